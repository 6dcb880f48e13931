from dataclasses import replace

import numpy as np
import pytest

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.evaluation.folds import Partition
from sigverify_gui.evaluation.trials import Kind


def flawless(trials):
    """Make every retina right on every trial."""
    z_p = np.where(trials.genuine, 1, -1)[:, None] + np.random.default_rng(0).uniform(0, 0.1, trials.raw.z_p.shape)
    return replace(trials, raw=trials.raw.changed(distances=trials.raw.means - z_p * trials.raw.deviations))


@pytest.fixture(scope="module")
def profile(make_study):
    return make_study().fit_profile("Own")


def test_a_short_writer_and_a_bad_file_are_listed_and_the_run_goes_on(make_study, lab):
    study = make_study(lab.flawed)
    file, writer = study.trials.problems
    assert (file.writer, file.whole_writer, writer.writer, writer.whole_writer) == (
        "writer 002",
        False,
        "writer 007",
        True,
    )
    assert "letter.png" in file.message
    assert (study.not_assessed, len(study.trials.draws)) == (1, 6)
    assert (study.accuracy[Kind.SKILLED].genuine, study.accuracy[Kind.SKILLED].forged) == (25, 27)


@pytest.mark.parametrize("unreadable", [True, False])
def test_failures_count_as_errors(make_study, unreadable):
    def fail(trials):
        trials = flawless(trials)
        rows = np.concatenate([np.flatnonzero(trials.kind == kind)[::4] for kind in (Kind.GENUINE, Kind.SKILLED)])
        failed = np.isin(trials.row, rows)
        if unreadable:
            return replace(trials, assessed=~failed)
        return replace(trials, raw=trials.raw.changed(means=np.where(failed[:, None], np.nan, trials.raw.means)))

    study = make_study(change=fail)
    assert make_study(change=flawless).eer == 0
    assert (study.not_assessed, study.eer) == (12, pytest.approx(0.25))
    assert study.accuracy[Kind.SKILLED].interval[0] < 0.25 < study.accuracy[Kind.SKILLED].interval[1]


def test_skilled_and_random_forgeries_are_measured_apart(make_study):
    def strangers_pass(trials):
        passing = flawless(replace(trials, kind=np.where(trials.kind == Kind.RANDOM, Kind.GENUINE, trials.kind)))
        return replace(trials, raw=passing.raw)

    accuracy = make_study(change=strangers_pass).accuracy
    assert accuracy[Kind.SKILLED].curve.eer == 0
    assert accuracy[Kind.RANDOM].curve.eer > 0.25


def test_the_worst_errors_are_the_planted_ones(make_study):
    def planted(trials):
        kind = trials.kind.copy()
        kind[[0, 4]] = kind[[4, 0]]
        return replace(flawless(trials), kind=kind)

    study = make_study(change=planted)
    files = [study.trials.files[index] for index in study.trials.file[[4, 0]]]
    assert [(one.kind, one.file) for one in study.worst_errors()] == [
        ("Genuine rejected", files[0]),
        ("Forgery accepted", files[1]),
    ]
    assert make_study(change=flawless).worst_errors() == []


def test_a_frozen_profile_is_not_refitted(make_study, profile):
    study = make_study(profile=profile)
    alone = make_study(change=lambda trials: trials[trials.writer == 0], profile=profile)
    np.testing.assert_array_equal(alone.tested.scores, study.tested.scores[study.trials.writer == 0])


def test_a_profile_states_error_rates_from_unseen_writers(make_study, profile):
    (population,) = profile.tier(3).vote.populations
    assert (population.corpus, population.writers, population.forged) == ("clean", 6, 24)
    assert population.eer == pytest.approx(make_study(partition=Partition(repeats=1), draws=2).eer, abs=0.05)


def test_a_result_that_flatters_says_so(make_study, profile):
    assert make_study().warnings == make_study(profile=replace(profile, fitted_on=())).warnings == []
    assert "fitted on 66 of these files" in make_study(profile=profile).warnings[0]
    assert "flatters" in make_study(partition=Partition("resubstitution")).warnings[0]


def test_a_profile_from_another_engine_is_refused(make_study, profile):
    with pytest.raises(SigverifyError, match="fitted again"):
        make_study(profile=replace(profile, engine_version=-1))


def test_a_corpus_without_forgeries_is_refused(make_study):
    with pytest.raises(SigverifyError, match="forgeries"):
        _ = make_study(change=lambda trials: trials[trials.kind != Kind.SKILLED]).eer
