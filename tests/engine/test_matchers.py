"""A new matcher needs one line in `MATCHERS`."""

import numpy as np
import pytest

from sigverify_gui.engine.profile.file import load_profile, save_profile
from sigverify_gui.engine.profile.model import REFERENCE_COUNTS
from sigverify_gui.engine.verification.matchers import MATCHERS, Feature
from sigverify_gui.engine.verification.writer import Settings, enrol, measure
from sigverify_gui.evaluation.calibrate import calibrate
from sigverify_gui.evaluation.corpus import open_corpus
from sigverify_gui.evaluation.protocol import Protocol
from sigverify_gui.evaluation.scoring import score


class LengthMatcher:
    """Compares the length of the line with the references' mean."""

    name = "length"
    features = (Feature("length", lambda scores: -scores["length gap"]),)

    def __init__(self):
        self.measured = 0

    def enrol(self, references, settings, learnt, progress):
        return np.mean([np.log(len(ink.line.points)) for ink in references])

    def measure(self, comparison):
        self.measured += 1
        return {"length gap": np.array(abs(np.log(len(comparison.ink.line.points)) - comparison.learnt["length"]))}


@pytest.fixture
def add_matcher():
    """Return a function that appends the matcher, and gives it."""
    before = list(MATCHERS)

    def add():
        MATCHERS.append(LengthMatcher())
        return MATCHERS[-1]

    yield add
    MATCHERS[:] = before


def test_it_is_enrolled_and_measured_and_an_earlier_profile_scores_as_before(combined, add_matcher):
    add_matcher()
    item = combined.state.questioned[0]
    references = [ink for _, ink in combined.counted_references()]
    model = enrol(references, Settings())
    raw = measure(combined.ink(item), model).raw
    usual = np.mean([np.log(len(ink.line.points)) for ink in references])
    assert model.learnt["length"] == pytest.approx(usual)
    assert raw.features(["length"]) == pytest.approx([-abs(np.log(len(combined.ink(item).line.points)) - usual)])
    assert combined.known().tier.weighing(raw).score == pytest.approx(combined.finding(item).score)


def test_its_scores_are_cached_and_those_from_before_it_are_not_reused(one_writer, add_matcher, tmp_path):
    def scored():
        return score([open_corpus(one_writer)], [Protocol(3, draws=1)], Settings(), tmp_path)[0].raw.scores

    assert "length gap" not in scored()
    matcher = add_matcher()
    first, measured = scored()["length gap"], matcher.measured
    assert measured == len(first) > 0
    np.testing.assert_array_equal(scored()["length gap"], first)
    assert matcher.measured == measured


@pytest.mark.slow
def test_calibrating_gives_it_a_weight_that_a_saved_profile_keeps(lab, add_matcher, monkeypatch, tmp_path):
    add_matcher()
    monkeypatch.setattr(
        "sigverify_gui.evaluation.calibrate.PROTOCOLS", [Protocol(count, draws=1) for count in REFERENCE_COUNTS]
    )
    save_profile(calibrate([open_corpus(lab.clean)], "Three matchers"), tmp_path / "three.sigprofile")
    weighing = load_profile(tmp_path / "three.sigprofile").tiers[0].weighing
    place = weighing.features.index("length")
    assert weighing.shape.weights[place] > 0
    assert len(weighing.with_ink.weights) == len(weighing.features) == 6
