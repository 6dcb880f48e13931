import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest

from sigverify_gui.base.errors import Cancelled, SigverifyError
from sigverify_gui.evaluation.folds import Partition
from sigverify_gui.evaluation.trials import Kind
from sigverify_gui.fusion.normalise import NORMALISATIONS
from sigverify_gui.fusion.rules import RULES
from sigverify_gui.lab.experiments import ALL, chosen_experiments, experiment
from sigverify_gui.lab.summary import headline, scores_csv
from sigverify_gui.report.lab_report import write_lab_report


def kept(trials, rows):
    return replace(trials[rows], row=np.arange(rows.sum()))


def with_raw(trials, **fields):
    return replace(trials, raw=trials.raw.changed(**fields))


def no_errors(trials):
    factors = np.where(trials.genuine, 1, 9) + trials.row / len(trials) / 10
    return with_raw(trials, distances=trials.raw.means * factors[:, None])


def silent_retina(trials):
    return with_raw(trials, means=np.where(np.arange(trials.raw.means.shape[1]) == 2, np.nan, trials.raw.means))


def empty_retinas(trials):
    empty = np.random.default_rng(0).random(trials.raw.distances.shape) < 0.3
    return with_raw(trials, distances=np.where(empty, np.inf, trials.raw.distances))


def one_forgery_each(trials):
    return kept(trials, (trials.kind != Kind.SKILLED) | (np.cumsum(trials.kind == Kind.SKILLED) % 4 == 0))


CORPORA = {
    "no errors": no_errors,
    "three writers": lambda trials: kept(trials, trials.writer < 3),
    "some without forgeries": lambda trials: kept(trials, (trials.kind != Kind.SKILLED) | (trials.writer % 2 == 0)),
    "one forgery each": one_forgery_each,
    "a silent retina and empty ones": lambda trials: silent_retina(empty_retinas(trials)),
}


@pytest.fixture(scope="module")
def study(make_study):
    return make_study()


@pytest.fixture(scope="module")
def sections(study):
    return {name: experiment(study, name) for name in chosen_experiments(["all"])}


@pytest.fixture(scope="module", params=CORPORA)
def degenerate(request, make_study):
    return make_study(change=CORPORA[request.param], partition=Partition("hold-out"))


@pytest.mark.parametrize("name", ALL)
def test_every_experiment_gives_plain_numbers_on_a_degenerate_corpus(degenerate, name):
    if name == "ratios":  # which only the combined method gives, from five references
        plan = replace(degenerate.plan, method="combined", references=5, originals=True)
        degenerate = type(degenerate)(degenerate.corpus, plan, degenerate.cache)
    section = experiment(degenerate, name)
    assert section.tables
    for table in section.tables:
        assert table.rows or name in ("errors", "left-out")
        text = json.dumps([headline(degenerate), table.records(), table.text(), table.note])
        assert not {"nan", "infinity", "inf"} & set("".join(c if c.isalpha() else " " for c in text.lower()).split())


def test_every_table_and_plot_reaches_the_report(study, sections, tmp_path, pdf_text):
    write_lab_report([(study, list(sections.values()))], tmp_path / "all.pdf")
    text = pdf_text(tmp_path / "all.pdf")
    figures = [figure.title for section in sections.values() for figure in section.figures]
    tables = [table.title for section in sections.values() for table in section.tables if table.rows]
    assert [title for title in tables + figures if title not in text] == []
    assert {"ROC curve", "DET curve", "Score distributions", "Maximum attainable ROC curve"} <= set(figures)


def test_the_thesis_tables_agree_with_each_other(sections):
    tables = sections["thesis"].tables
    assert [table.title.split()[0] for table in tables] == [f"10.{number}" for number in range(1, 11)]
    best = [row for table in tables[:6] for row in table.records() if row["Best"]]
    assert [(row["Size"], row["μζ"]) for row in tables[6].records()] == [
        (best[place]["Size"], best[place]["μζ"]) for place in (0, 3, 1, 4, 2, 5)
    ]
    assert [sum(row["Times"] for row in table.records()) for table in tables[7:9]] == [3, 3]
    assert sum(row["Mean rank"] for row in tables[9].records()) == pytest.approx(sum(range(17)))


def test_the_wider_search_fits_at_least_as_well_and_the_same_with_every_retina(sections):
    wide, narrow = (sections["thesis"].tables[place].records() for place in (0, 3))
    assert all(a["ζ"] >= b["ζ"] - 1e-9 for a, b in zip(wide, narrow, strict=True))
    assert wide[-1]["ζ"] == pytest.approx(narrow[-1]["ζ"])


def test_one_table_compares_every_rule(sections):
    (table,) = sections["rules"].tables
    assert list(table.columns) == ["Rule", *NORMALISATIONS]
    assert [row[0] for row in table.rows] == list(RULES)
    gaps = [(row["Rule"], name) for row in table.records() for name, cell in row.items() if cell is None]
    assert gaps == [("product", "z"), ("rms", "z")]


def test_no_rule_beats_chance_on_noise(make_study):
    def noise(trials):
        z_p = np.random.default_rng(0).normal(size=trials.raw.z_p.shape)
        return with_raw(trials, distances=trials.raw.means - z_p * trials.raw.deviations)

    (table,) = experiment(make_study(change=noise, partition=Partition("hold-out")), "rules").tables
    eers = [cell for row in table.rows for cell in row[1:] if cell is not None]
    assert min(eers) > 0.25
    assert np.mean(eers) == pytest.approx(0.5, abs=0.1)


def test_normalisations_that_see_forgeries_say_so(sections):
    rows = sections["normalisations"].tables[0].records()
    assert [row["Normalisation"] for row in rows if "Experiments only" in row["Use"]] == ["z-n", "fpr", "r", "ch"]


def test_references_are_compared_as_far_as_the_corpus_allows(sections, study):
    few, more = sections["references"].tables[0].records()
    assert (few["References"], more["References"], few["EER"]) == (3, 5, pytest.approx(study.eer))


def test_failures_count_as_errors_in_the_thesis_tables_too(make_study):
    def failing(trials):
        trials = replace(no_errors(trials), assessed=trials.row % 4 > 0)
        return with_raw(trials, means=np.where(trials.assessed[:, None], trials.raw.means, np.nan))

    study = make_study(change=failing)
    (table,) = experiment(study, "ensemble-size").tables
    assert min(row["μζ"] for row in table.records()) == pytest.approx(study.eer, abs=0.1)


def test_exported_scores_are_the_studys_and_a_failure_is_blank(make_study, lab):
    study = make_study(lab.flawed)
    rows = list(csv.DictReader(io.StringIO(scores_csv([study]).decode("utf-8-sig"))))
    np.testing.assert_allclose([float(row["score"] or "nan") for row in rows], study.scores, atol=1e-6)
    assert [row["file"] for row in rows if not row["score"]] == ["writer 002/genuine/letter.png"]
    assert {row["label"] for row in rows} == {"genuine", "forged", "random"}


@pytest.mark.parametrize("name", [name for name in ALL if name not in ("left-out", "retinas")])
def test_an_experiment_can_be_cancelled(make_study, name):
    def cancel(*_):
        raise Cancelled

    study = make_study()
    assert len(study.trials)
    study.progress = cancel
    with pytest.raises(Cancelled):
        experiment(study, name)


def test_an_unknown_experiment_is_refused_with_the_choices(study):
    with pytest.raises(SigverifyError, match="choose from summary"):
        experiment(study, "everything")
