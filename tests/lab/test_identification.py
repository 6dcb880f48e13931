from dataclasses import replace

import numpy as np
import pytest

import sigverify_gui
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.engine.global_descriptor import at_every_turn, index_sketches
from sigverify_gui.engine.identification.identifier import default_identifier
from sigverify_gui.engine.identification.template import compare
from sigverify_gui.engine.verification.writer import Settings
from sigverify_gui.evaluation import attempts as scoring
from sigverify_gui.evaluation.attempts import Exercise, Scored, score_attempts
from sigverify_gui.evaluation.folds import Partition
from sigverify_gui.evaluation.identifier import as_a_gallery, fit_identifier
from sigverify_gui.fusion.attempts import Attempts, ranks
from sigverify_gui.fusion.identification import COMBINATIONS, DEFAULT_COMBINATION, Combination
from sigverify_gui.lab.experiments import experiment
from sigverify_gui.lab.identification import held_out


def drawn(seed, gap, level=0.0, count=900, writers=30):
    scores = np.random.default_rng(seed).normal(level, size=(count, 9, 3))
    scores[:, 0] += gap
    return Attempts(scores, (np.arange(count)[:, None] * writers // count + np.arange(9)) % writers)


def test_both_tables_compare_every_combination_and_agree_with_their_curves(make_study):
    section = experiment(make_study(), "identification")
    assert [table.title for table in section.tables] == [
        f"Identification: {scores} scores, 3 references" for scores in ("full", "retina")
    ]
    for table, figure in zip(section.tables, section.figures, strict=True):
        rates, curves = {row[0]: row[2] for row in table.rows}, {line.label: line.points for line in figure.layers}
        assert (set(rates), table.rows[0][0]) == (set(COMBINATIONS), DEFAULT_COMBINATION)
        assert {name: points[0, 1] / 100 for name, points in curves.items()} == pytest.approx(rates)
        assert {points[-1, 1] for points in curves.values()} == {100}
        assert rates[DEFAULT_COMBINATION] > 0.9


def test_no_fit_sees_a_writer_that_it_is_tested_on():
    def fit(training):
        return lambda scores, writers: np.isin(writers, training.writers).astype(float)

    with_writer, _ = held_out(drawn(0, 1), Combination(fit, "Low"), Partition())
    assert not with_writer[:, 0].any()
    assert with_writer[:, 1:].any()


@pytest.mark.parametrize("name", COMBINATIONS)
def test_no_combination_beats_chance_on_noise(name):
    with_writer, _ = held_out(drawn(1, 0, count=300), COMBINATIONS[name], Partition())
    assert (ranks(with_writer) == 1).mean() < 1 / 9 + 0.06


def test_each_score_belongs_to_its_signature_and_its_candidate(lab):
    writers, exercise = sigverify_gui.open_corpus(lab.clean).writers[:4], Exercise(2, 1, 2, shortlisted=True)
    attempts = score_attempts(writers, exercise, Settings()).attempts
    entrants = [scoring._enter(number, writer, exercise, Settings()) for number, writer in enumerate(writers)]
    first = index_sketches([one.template.sketches for one in entrants]).likeness(
        at_every_turn(entrants[2].probes[0].trace.samples)
    )
    assert attempts.writers[2].tolist() == [2, *(one for one in np.argsort(-first) if one != 2)][:3]
    for scores, writer in zip(attempts.scores[2], attempts.writers[2], strict=True):
        np.testing.assert_allclose(
            scores, [first[writer], *compare(entrants[writer].template, entrants[2].probes)[0]], 1e-5
        )


def test_too_few_writers_are_refused(lab):
    with pytest.raises(SigverifyError, match="needs 3 writers"):
        score_attempts(sigverify_gui.open_corpus(lab.clean).writers[:2], Exercise(1, 1, 5), Settings())


def test_one_threshold_gives_equal_errors_at_counts_whose_raw_scores_differ():
    identifier = fit_identifier({3: drawn(2, 2), 10: drawn(3, 2, level=5)}, Settings())
    for count, level in ((3, 0), (10, 5)):
        tested = drawn(4, 2, level)
        named, misnamed = as_a_gallery(identifier, Scored(tested, np.full(tested.writers.shape, count), 0))
        missed, false = (named < 0).mean(), (misnamed >= 0).mean()
        assert (missed, false) == pytest.approx((0.12, 0.12), abs=0.04)


def test_a_writer_whom_the_first_stage_misses_is_an_error():
    attempts = drawn(5, 9, count=2)
    scores = attempts.scores.copy()
    scores[1, 0, 0] = scores[1, 1:, 0].min() - 0.01
    named, _ = as_a_gallery(default_identifier(), Scored(replace(attempts, scores=scores), np.full((2, 9), 5), 0))
    assert np.isfinite(named).tolist() == [True, False]
