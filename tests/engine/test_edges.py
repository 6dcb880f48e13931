"""Worked examples at the ties and bounds of the engine's rules."""

import statistics
from dataclasses import replace

import numpy as np
import pytest

from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.verification.matchers import retina_likeness
from sigverify_gui.engine.verification.review import review
from sigverify_gui.engine.verification.verdict import Verdict, Vote
from sigverify_gui.engine.verification.writer import measure
from sigverify_gui.figures.verification.batch import ORDER, Batch
from sigverify_gui.strokes import matcher


@pytest.mark.parametrize(("decision", "disagree"), [("accept", False), ("reject", True)])
def test_a_tied_vote_accepts(decision, disagree):
    votes = Vote(1, "accept", True), Vote(2, "reject", True), Vote(3, "reject", False), Vote(4, "abstain", True)
    assert Verdict(decision, votes).votes_disagree == disagree


def test_a_retina_that_abstains_does_not_dilute_the_others():
    means, distances = np.array([2.0, 2.0, np.nan, 2.0]), np.array([1.0, 2.0, np.inf, np.inf])
    assert retina_likeness(distances, means) == pytest.approx((np.log(2) + 0 - 0.8) / 3)


def test_the_weights_are_not_carried_past_the_largest_tier():
    profile = default_profile()
    np.testing.assert_array_equal(profile.tier(100).weighing.shape.weights, profile.tiers[-1].weighing.shape.weights)


def test_the_references_spread_is_the_sample_deviation(combined):
    model = combined.known().model.retinas
    unfloored = replace(model, settings=replace(model.settings, least_spread=1e-9))
    assert unfloored.usual[1][-1] == pytest.approx(statistics.stdev(unfloored.distances[:, -1].tolist()))


@pytest.mark.parametrize(("gap", "odd"), [(0.77, ()), (0.79, (3,))])
def test_a_reference_is_odd_from_the_stated_gap(gap, odd):
    pairs = np.full((6, 6), -2.0)
    pairs[3, :] = pairs[:, 3] = -2 + gap
    assert review(pairs).odd == odd


def test_the_references_costs_against_each_other_are_symmetric(combined):
    np.testing.assert_array_equal(combined.known().model.strokes.pairs, combined.known().model.strokes.pairs.T)


def test_of_many_references_the_nearest_are_blended(combined, monkeypatch):
    monkeypatch.setattr(matcher, "MOST_BLENDED", 1)
    monkeypatch.setattr(matcher, "LEAST_BEND", 1e6)  # every point then weighs the same, as it does in `pairs`
    found = measure(combined.ink(combined.state.questioned[0]), combined.known().model).strokes
    assert found.costs[:, matcher.SHAPE].mean() == pytest.approx(found.pairs.min(), abs=1e-4)


def test_a_row_of_a_batch_at_the_threshold_is_consistent(combined):
    first, second, _ = (combined.threshold(item).score for item in combined.state.questioned)
    batch = replace(Batch.of(combined), scores=np.array([first, np.nextafter(second, -9), 9]))
    assert [ORDER[index] for index in batch.standings(combined)] == ["Consistent", "Not consistent", "Consistent"]
