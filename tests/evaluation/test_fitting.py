from dataclasses import replace

import numpy as np
import pytest

from sigverify_gui.evaluation import calibrate
from sigverify_gui.evaluation.fitting import fit_combined, for_stating, pen_blind, refitted_scorer
from sigverify_gui.evaluation.folds import for_fitting
from sigverify_gui.evaluation.protocol import TWO_SITTINGS_FROM, Protocol
from sigverify_gui.evaluation.weighing import fit_weighing
from sigverify_gui.fusion.logistic import Linear
from sigverify_gui.imaging.appearance import Look


@pytest.fixture(scope="module")
def trials(make_study):
    return for_fitting(make_study().trials)


def with_raw(trials, **fields):
    return replace(trials, raw=trials.raw.changed(**fields))


@pytest.mark.parametrize("count", [20, 24, 25])
@pytest.mark.parametrize("references", [3, 8, 16])
def test_a_later_trial_never_shares_a_sitting_with_its_references(count, references):
    files = list(range(count))
    *mixed, later = Protocol(references).drawn("A", files, files)
    assert [one.later for one in (*mixed, later)] == [False, False, False, True]
    assert len(set(later.references)) == min(references, count // 2)
    assert max(later.references) < count // 2
    assert later.questioned == files[count // 2 :]


@pytest.mark.parametrize("unreadable", [(0, 1, 2, 3), (20, 21, 22, 23)])
def test_unreadable_files_do_not_move_the_line_between_the_sittings(unreadable):
    files = list(range(24))
    later = Protocol(10).drawn("A", files, [one for one in files if one not in unreadable])[-1]
    assert max(later.references) < 12
    assert later.questioned == files[12:]


def test_a_writer_with_few_signatures_has_one_sitting():
    files = list(range(TWO_SITTINGS_FROM - 1))
    assert [one.later for one in Protocol(5).drawn("A", files, files)] == [False] * 3


def test_files_in_no_known_order_are_never_taken_for_a_later_sitting():
    files = list(range(24))
    assert not any(one.later for one in Protocol(5, sittings=False).drawn("A", files, files))


def test_the_earliest_protocol_is_one_draw_of_the_first_usable_files():
    (draw,) = Protocol(3, earliest=True).drawn("A", [0, 1, 2, 3, 4, 5], [0, 2, 3, 4, 5])
    assert (draw.references, draw.questioned) == ([0, 2, 3], [1, 4, 5])


@pytest.mark.parametrize("writers", [1, 3, 5])
def test_later_trials_carry_at_least_half_of_the_genuine_weight_however_few(trials, writers):
    some = replace(trials, later=trials.writer < writers, corpus=trials.writer % 2)
    stated = some[for_stating(some)]
    weights = stated.labels().weights
    assert (weights[stated.genuine].sum(), weights[~stated.genuine].sum()) == pytest.approx((1, 1))
    assert weights[stated.genuine & stated.later].sum() >= 0.5
    assert (stated.genuine.sum(), stated.later[~stated.genuine].sum()) == (trials.genuine.sum(), 0)


@pytest.mark.parametrize("part", [0, 1, "retinas"])
def test_no_weight_rewards_a_worse_match_even_where_the_data_would(trials, part):
    if part == "retinas":
        perverse = with_raw(trials, distances=trials.raw.means * np.where(trials.genuine, 1.5, 1.0)[:, None])
    else:
        perverse = with_raw(trials, costs=trials.raw.costs + 9 * np.outer(trials.genuine, np.eye(2)[part]))
    weighing, ratio = fit_combined(perverse)
    assert min(*weighing.shape.weights[:2], *weighing.with_ink.weights[[0, 1, 3]], *weighing.losses) >= 0
    assert ratio.low <= 0 <= ratio.high


def test_the_fit_finds_the_losses_that_made_the_labels():
    random, shape = np.random.default_rng(0), Linear(np.array([2.0, 0, 0]), 0.0)
    features, limits = random.normal(size=(40_000, 5)), random.integers(2, size=(40_000, 3)).astype(float)
    share, visible = np.exp(-1.5 * limits[:, 1]), np.exp(-0.9 * limits[:, 0])
    genuine = random.logistic(size=len(limits)) < visible * (2 * features[:, 0] + share * 3 * features[:, 3])
    found = fit_weighing(
        shape, features, limits, genuine, np.full(len(limits), 2 / len(limits)), 1e-6, np.zeros((2, 3))
    )
    np.testing.assert_allclose([found.losses, found.ink_losses], [[0.9, 0, 0], [0, 1.5, 0]], atol=0.15)
    np.testing.assert_allclose(found.with_ink.weights, [2, 0, 0, 3, 0], atol=0.25)


def test_a_pen_that_gives_the_label_away_is_weighed_until_it_does_not(trials):
    many = trials[np.tile(np.arange(len(trials)), 5)]
    other_pen = np.random.default_rng(0).random(len(many)) < np.where(many.genuine, 0.2, 0.8)
    looks = many.raw.usual_looks + np.outer(other_pen, np.arange(len(Look)) == Look.PEN)
    weights = pen_blind(with_raw(many, looks=looks)).weights
    genuine, forged = (weights[side & other_pen].sum() for side in (many.genuine, ~many.genuine))
    assert genuine == pytest.approx(forged, abs=0.08)


@pytest.mark.slow
def test_a_profiles_rates_and_ratios_rest_on_scores_from_other_writers_weights(make_study, monkeypatch):
    seen = []

    def spying(train):
        def scorer(tested):
            seen.append(set(train.writer) & set(tested.writer))
            return refitted_scorer(train)(tested)

        return scorer

    monkeypatch.setattr(calibrate, "refitted_scorer", spying)
    make_study().fit_profile("Own")
    assert seen and not any(seen)
