from dataclasses import replace

import numpy as np
import pytest

from sigverify_gui.engine.evidence import COSTS
from sigverify_gui.evaluation import calibrate
from sigverify_gui.evaluation.fitting import fit_combined, fit_evidence, for_stating, with_evidence
from sigverify_gui.evaluation.folds import for_fitting
from sigverify_gui.evaluation.protocol import TWO_SITTINGS_FROM, Protocol


@pytest.fixture(scope="module")
def trials(make_study):
    return for_fitting(make_study().trials)


def with_raw(trials, **fields):
    return replace(trials, raw=replace(trials.raw, **fields))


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


@pytest.mark.parametrize("evidence", COSTS)
@pytest.mark.parametrize("part", [0, 1, 2, "retinas"])
def test_no_weight_rewards_a_worse_match_even_where_the_data_would(trials, evidence, part):
    if part == "retinas":
        perverse = with_raw(trials, distances=trials.raw.means * np.where(trials.genuine, 1.5, 1.0)[:, None])
    else:
        perverse = with_raw(trials, costs=trials.raw.costs + 9 * np.outer(trials.genuine, np.eye(3)[part]))
    fusion, ratio = fit_evidence(perverse, evidence)
    assert (fusion.weights[: len(COSTS[evidence]) + 1] >= 0).all()
    assert ratio.low <= 0 <= ratio.high


def test_the_ink_pattern_is_fitted_on_grey_scans_and_scores_only_those(trials):
    grey = trials.writer < 4
    mixed = with_raw(trials, grey=grey.astype(float))
    assert set(with_evidence(mixed, "ink").writer) == {0, 1, 2, 3}
    assert with_evidence(with_raw(trials, grey=1.0 * (trials.writer < 2)), "ink") is None
    declared, undeclared = (fit_combined(mixed, originals)(mixed)[:, 0] for originals in (True, False))
    np.testing.assert_array_equal(declared == undeclared, ~grey)


def test_a_profiles_rates_and_ratios_rest_on_scores_from_other_writers_weights(make_study, monkeypatch):
    seen = []

    def spying(train, evidence):
        fusion, ratio = fit_evidence(train, evidence)

        def scorer(features):
            fitted_on = {row.tobytes() for row in train.raw.features(evidence)}
            seen.append((evidence, any(row.tobytes() in fitted_on for row in features)))
            return fusion(features)

        return scorer, ratio

    monkeypatch.setattr(calibrate, "fit_evidence", spying)
    make_study().fit_profile("Own")
    assert set(seen) == {("shape", False), ("ink", False)}
