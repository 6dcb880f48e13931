import shutil

import numpy as np
import pytest

from sigverify_gui.engine.profile.file import save_profile
from sigverify_gui.evaluation.trials import Kind
from sigverify_gui.lab import exhibits


@pytest.fixture
def evaluate(sigverify, lab):
    usual = "--method", "retina-vote", "--references", 3, "--draws", 1, "--partition", "k-fold", "--out", lab.out
    return lambda *arguments: sigverify("evaluate", *usual, *arguments)


@pytest.mark.slow
def test_json_has_a_line_for_each_corpus_with_the_promised_keys(evaluate, lab, make_study):
    outcome = evaluate(lab.clean, lab.flawed, "--json")
    clean, flawed = outcome.lines
    promised = {"corpus": "clean", "method": "retina-vote", "references": 3, "cllr": None, "not_assessed": 0}
    assert clean.items() >= (promised | {"eer": make_study().eer}).items()
    assert clean["eer_interval"][0] <= clean["eer"] < clean["eer_interval"][1]
    assert (flawed["not_assessed"], flawed["writers"], flawed["writers_left_out"]) == (1, 6, 1)
    assert (outcome.status, outcome.err) == (1, "")


def test_a_plain_run_prints_the_rates_and_leaves_nothing_behind(evaluate, lab, make_study, tmp_path):
    outcome = evaluate(lab.clean)
    skilled, promised = (line for line in outcome.out.splitlines() if "Skilled forgeries" in line)
    assert "accepted" in promised
    assert skilled.split()[2] == f"{make_study().eer:.1%}"
    assert "Random forgeries" in outcome.out
    assert "Per writer" in outcome.out
    assert (outcome.status, list(tmp_path.iterdir())) == (0, [])


def test_what_was_left_out_is_printed_and_reported(evaluate, lab, tmp_path, pdf_text):
    outcome = evaluate(lab.flawed, "--report", "run.pdf", "--csv", "scores.csv")
    for text in (outcome.out, pdf_text(tmp_path / "run.pdf")):
        assert [one for one in ("letter.png", "writer 007", "1 writer and 1 file") if one not in text] == []
    assert "writer 001/forged/misfiled.png,forged" in (tmp_path / "scores.csv").read_text("utf-8-sig")


def test_one_command_prints_the_thesis_tables(evaluate, lab):
    lines = evaluate(lab.clean, "-e", "thesis").out.splitlines()
    assert [line.split()[0] for line in lines if line.startswith("10.")] == [f"10.{n}" for n in range(1, 11)]


def test_a_profile_that_was_fitted_on_the_same_files_is_warned_of(evaluate, lab, make_study, tmp_path, pdf_text):
    save_profile(make_study().fit_profile("Own"), tmp_path / "own.sigprofile")
    renamed = shutil.copytree(lab.clean, tmp_path / "renamed")
    outcome = evaluate(renamed, "--profile", "own.sigprofile", "--json", "--report", "run.pdf")
    for text in (outcome.err, *outcome.lines[0]["warnings"], pdf_text(tmp_path / "run.pdf")):
        assert "was fitted on 66 of these files" in text
    assert evaluate(lab.clean, "--profile", "default", "--json").lines[0]["warnings"] == []


def test_a_frozen_profile_can_be_reported_on_two_writers(evaluate, lab, tmp_path):
    for writer in ("writer 001", "writer 002"):
        shutil.copytree(lab.clean / writer, tmp_path / "two" / writer)
    assert evaluate("two", "--profile", "default").status == 0
    outcome = evaluate("two", "--profile", "default", "--report", "run.pdf")
    assert (outcome.status, outcome.err) == (0, "")


def test_exhibits_are_printed_and_reported_under_each_condition(evaluate, one_writer, tmp_path, pdf_text):
    options = "--method", "combined", "--references", 5, "--profile", "default", "--questioned", 1
    conditions = "--condition", "typed-name+fax", "--condition", "cluttered-references", "--condition", "clean"
    outcome = evaluate(one_writer, *options, *conditions, "--json", "--report", "run.pdf")
    rows = outcome.lines[0]["tables"]["Simulated exhibits"]
    assert (outcome.status, outcome.err) == (0, "")
    assert [(row["key"], row["Trials"]) for row in rows] == [
        ("clean", 2),
        ("typed-name+fax", 2),
        ("cluttered-references", 2),
    ]
    assert all(row["Cllr"] > 0 for row in rows)
    reported = pdf_text(tmp_path / "run.pdf")
    printed = " ".join(evaluate(one_writer, *options, *conditions).out.split())
    wanted = "Cluttered references", f"{rows[0]['Cllr']:.2f}", "conditions are simulated", "With only 1 writer"
    assert [one for one in wanted if one not in reported or one not in printed] == []
    assert [one for one in ("Verdicts under each condition", "Worst errors") if one not in reported] == []


def test_the_exhibits_flag_runs_every_condition(evaluate, one_writer, monkeypatch):
    monkeypatch.setattr(exhibits, "TITLES", {"clean": "Clean", "fold": "A fold"})
    outcome = evaluate(one_writer, "--profile", "default", "--exhibits", "--json")
    rows = outcome.lines[0]["tables"]["Simulated exhibits"]
    assert [(row["key"], row["Trials"], row["Cllr"]) for row in rows] == [("clean", 4, None), ("fold", 4, None)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--references", 2), "references"),
        (("--references", 8), "more than 8"),
        (("--draws", 0), "draws"),
        (("--folds", 1), "2 or more folds"),
        (("--folds", 7), "there are 6"),
        (("--seed", -1), "seed"),
        (("--partition", "random"), "choose from"),
        (("--method", "guess"), "guess"),
        (("-e", "nothing"), "choose from"),
        (("--condition", "typed-name+coffee"), "no condition “coffee”"),
        (("--condition", "fax+cluttered-references"), "cannot be joined"),
        (("--exhibits", "--questioned", 0), "1 to 100 questioned"),
        (("--questioned", 1), "only to exhibits"),
        (("--profile", "absent.sigprofile"), "could not be opened"),
        (("--csv", "nowhere/scores.csv"), "no folder"),
        ((".",), "not a corpus"),
    ],
)
def test_a_run_that_cannot_be_made_names_its_cause(evaluate, lab, arguments, cause):
    assert cause in evaluate(lab.clean, *arguments).refusal


def test_a_signature_of_the_corpus_is_never_overwritten(evaluate, lab, tmp_path):
    file = shutil.copytree(lab.clean, tmp_path / "copy") / "writer 001/genuine/01.png"
    before = file.read_bytes()
    assert "never written to" in evaluate("copy", "--csv", file, "--force").refusal
    assert file.read_bytes() == before


@pytest.mark.parametrize("flags", [(), ("--originals",)])
def test_the_combined_method_gives_cllr_from_five_references(evaluate, lab, make_study, flags):
    few, enough = (
        evaluate(lab.clean, "--method", "combined", "--references", count, "--json", *flags).lines[0]
        for count in (3, 5)
    )
    tested = make_study(method="combined", references=5, originals=bool(flags)).tested
    ratios, kind = 10**tested.log10_lr, tested.trials.kind
    cost = np.log2(1 + 1 / ratios[kind == Kind.GENUINE]).mean() + np.log2(1 + ratios[kind == Kind.SKILLED]).mean()
    assert (few["cllr"], enough["method"], enough["cllr"]) == (None, "combined", pytest.approx(cost / 2))
    assert 0 < enough["cllr"] < 1
