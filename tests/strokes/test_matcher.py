from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from sigverify_gui.base import parallel
from sigverify_gui.engine.verification.matchers import all_features
from sigverify_gui.engine.verification.writer import enrol, measure
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.strokes import matcher
from sigverify_gui.strokes.parts import fit_parts
from sigverify_gui.strokes.trace import RADIUS, trace
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer

WRITER = Writer(57)
TURN = np.linspace(0, 2 * np.pi, 300)
ODD_PATHS = {
    "closed loop": np.column_stack([250 + 150 * np.cos(TURN), 130 + 70 * np.sin(TURN)]),
    "tiny scribble": np.column_stack([200 + 16 * TURN, 120 + 23 * np.sin(2.5 * TURN)]),
    "tick": np.array([[100, 130], [150, 200], [330, 40]]),
}


def ink_of(image):
    return read_ink(Source.from_bytes("made.png", png(image)))


def odd_ink(name):
    page = np.full((260, 500), 245, np.uint8)
    return ink_of(Image.fromarray(cv2.polylines(page, [ODD_PATHS[name].astype(np.int32)], False, 40, 2, cv2.LINE_AA)))


@pytest.fixture(scope="module")
def genuine():
    return WRITER.genuine(20)


@pytest.fixture(scope="module")
def drift(combined):
    """Return how far a picture's shape score lies from the genuine one's, as a share of the gap to the imitation."""

    def score(ink):
        return combined.known().tier.weighing.by_shape(
            measure(ink, combined.known().model).raw.features(all_features())
        )

    own, imitation, _ = (score(combined.ink(item)) for item in combined.state.questioned)
    return lambda image: abs(score(ink_of(image)) - own) / (own - imitation)


def test_a_turned_signature_gets_nearly_the_same_score(genuine, drift):
    paper = genuine.getpixel((0, 0))
    drifts = [
        drift(genuine.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=paper))
        for degrees in (12, -47, 90, 180, 215)
    ]
    assert np.mean(drifts) < 0.1
    assert max(drifts) < 0.15  # one picture's crossings are traced a little differently at each turn


@pytest.mark.parametrize("wrong_by", [8, 180, 100])
def test_a_wrong_rough_turn_is_mended(combined, wrong_by):
    traced = trace(combined.ink(combined.state.questioned[0]))
    guides = combined.known().model.strokes.guide_outlines
    error = matcher.likely_turns(traced, guides, wrong_by)[0] - matcher.likely_turns(traced, guides, 0)[0]
    assert abs((error + 180) % 360 - 180) < 2


MATERIALS = {
    "greyer paper": lambda image: image.point(lambda level: 0.75 * level),
    "whiter paper": lambda image: image.point(lambda level: min(255, 1.1 * level)),
    "fainter ink": lambda image: image.point(lambda level: 255 - 0.5 * (255 - level)),
    "darker ink": lambda image: image.point(lambda level: 255 * (level / 255) ** 1.6),
    "broader pen": lambda image: Image.fromarray(cv2.erode(np.asarray(image), np.ones((2, 2), np.uint8))),
    "photocopy": lambda image: image.convert("L").point(lambda level: 255 * (level > 190)),
}


@pytest.mark.parametrize("change", MATERIALS)
def test_the_shape_score_hardly_moves_with_paper_ink_or_pen(genuine, drift, change):
    assert drift(MATERIALS[change](genuine)) < 0.1


@pytest.fixture
def pattern(combined):
    """Return a function from a gain and a gamma to the ink pattern under that rising change of grey levels."""
    ink = combined.ink(combined.state.questioned[0])
    return lambda gain, gamma: trace(replace(ink, darkness=128 * gain * (ink.darkness / 128) ** gamma)).ink


def test_the_ink_pattern_does_not_change_when_the_grey_levels_are_scaled(pattern):
    np.testing.assert_allclose(pattern(0.6, 1), pattern(1, 1), atol=0.01)


@pytest.mark.parametrize("gamma", [0.5, 2])
def test_the_ink_pattern_hardly_changes_when_the_grey_levels_are_bent(pattern, gamma):
    """Levels are averaged before they are ranked, so close values can change places."""
    for before, after in zip(pattern(1, 1).T, pattern(1, gamma).T, strict=True):
        assert np.corrcoef(before, after)[0, 1] > 0.98


def test_a_trace_has_the_standard_size_and_leads_back_onto_the_ink(combined):
    ink = combined.ink(combined.state.questioned[0])
    traced = trace(ink)
    samples = traced.samples
    radius = np.sqrt(np.average(np.square(samples.points).sum(1), weights=samples.lengths))
    assert radius == pytest.approx(RADIUS, rel=0.01)
    assert np.median(ink.darkness[tuple(np.rint(traced.in_ink(traced.scored)).astype(int).T)]) > 100


def test_order_and_threads_change_nothing_past_the_most_that_are_blended(combined, monkeypatch):
    inks = [ink_of(WRITER.genuine(number, scale=0.5)) for number in range(matcher.MOST_BLENDED + 2)]
    questioned, found = combined.ink(combined.state.questioned[0]), []
    for threads, references in ((1, inks), (3, inks[::-1])):
        monkeypatch.setattr(parallel, "cores", lambda threads=threads: threads)
        found.append(measure(questioned, enrol(references, combined.state.settings)))
    np.testing.assert_equal(found[0].raw.scores, found[1].raw.scores)
    np.testing.assert_equal(vars(found[0].strokes), vars(found[1].strokes))
    assert found[0].strokes.matches.shape[1] == len(inks)
    assert np.isfinite(found[0].raw.features(all_features())).all()


def test_a_lone_reference_matches_itself_point_for_point_and_has_no_baseline(combined):
    traced = trace(combined.ink(combined.state.references[0]))
    model = matcher.enrol([traced], [0.0])
    found = matcher.measure(traced, [0.0], model, fit_parts(traced, [0.0], model.parts))
    assert np.isnan(model.baseline).all()
    np.testing.assert_allclose(found.matches[:, 0], found.points, atol=0.01)
    np.testing.assert_allclose(found.costs.mean(0), [np.log(matcher.RESIDUAL_FLOOR), 0], atol=0.05)


@pytest.mark.parametrize("name", ODD_PATHS)
def test_odd_ink_has_finite_costs_on_either_side_and_matches_badly(combined, name):
    odd, usual = trace(odd_ink(name)), combined.known().model.strokes
    assert len(odd.ends) == (0 if name == "closed loop" else 2)
    own = combined.known().measurement(combined.state.questioned[0]).raw.costs[matcher.SHAPE]
    for questioned, model in ((odd, usual), (usual.references[0].trace, matcher.enrol([odd], [0.0]))):
        costs = matcher.measure(questioned, [0.0], model, fit_parts(questioned, [0.0], model.parts)).costs
        assert np.isfinite(costs).all()
        assert costs[:, matcher.SHAPE].mean() > own + 1
