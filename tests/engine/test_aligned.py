from dataclasses import replace

import numpy as np
import pytest

from sigverify_gui.engine.verification.aligned import tracer
from sigverify_gui.engine.verification.finding import ComparisonOptions, interpret
from sigverify_gui.engine.verification.writer import Settings, enrol, measure
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.retinas import matcher as retinas
from sigverify_gui.strokes import matcher as strokes


@pytest.fixture
def ring_errs_by(monkeypatch):
    def err(degrees):
        real = retinas.align
        monkeypatch.setattr(retinas, "align", lambda *given: ((real(*given)[0] + degrees + 180) % 360 - 180, None))

    return err


@pytest.mark.parametrize("wrong_by", [180, 100])
def test_the_strokes_overrule_a_large_wrong_turn_under_either_method(voted, ring_errs_by, wrong_by):
    ink, model = voted.ink(voted.state.questioned[0]), voted.known().model
    right = measure(ink, model).rotation_deg
    ring_errs_by(wrong_by)
    measured = (measure(ink, model, with_strokes=both) for both in (True, False))
    (turn, raw), (same_turn, alone) = ((found.rotation_deg, found.raw) for found in measured)
    assert turn == same_turn == pytest.approx(right, abs=5)
    assert np.array_equal(raw.distances, alone.distances)
    assert np.array_equal(raw.part_gains, alone.part_gains)


def test_strokes_that_were_compared_the_other_way_up_than_is_shown_are_mentioned(voted, ring_errs_by):
    ink, model = voted.ink(voted.state.questioned[0]), voted.known().model
    turned = replace(ink, line=ink.line.moved(-np.eye(2), np.array(ink.darkness.shape) - 1.0))
    ring_errs_by(180)
    finding = interpret(measure(turned, model), model, voted.known().tier, ComparisonOptions())
    assert abs(finding.rotation_deg) < 30
    assert any("which way up" in one.message for one in finding.caveats)


def test_a_slightly_tilted_real_signature_is_not_compared_on_its_head(corpora):
    inks = [read_ink(Source.from_path(path)) for path in sorted((corpora / "dutch" / "016").glob("genuine/*"))]
    model = enrol(inks[:8], Settings())
    turns = [measure(ink, model).stroke_turn_deg for ink in inks[8:]]
    assert np.cos(np.radians(turns)).min() > 0.8


def test_the_full_comparison_settles_which_way_up_a_signature_is_when_its_outline_cannot(voted):
    traced, model = tracer(voted.ink(voted.state.questioned[0]))(), voted.known().model.strokes
    (turn,) = strokes.likely_turns(traced, model.guide_outlines, 0)
    right = strokes.measure(traced, [turn], model, None)
    for turns in ([turn, 180], [180, turn]):
        assert np.array_equal(strokes.measure(traced, turns, model, None).costs, right.costs)
