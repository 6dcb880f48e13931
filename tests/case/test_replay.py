import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

import sigverify_gui as sigverify
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case import reference_set
from sigverify_gui.case.actions.annotations import SetOpinion
from sigverify_gui.case.actions.items import Remove
from sigverify_gui.case.actions.options import Recompute, SetOperatingPoint
from sigverify_gui.case.analysis import results as analysis_results
from sigverify_gui.case.audit.events import Exported
from sigverify_gui.case.storage.autosave import Autosave, left_behind
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.verification.verdict import OperatingPoint
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.text.log import sentence
from sigverify_gui.version import ENGINE_VERSION


@pytest.fixture
def path(saved_case, tmp_path):
    return Path(shutil.copy(saved_case, tmp_path))


@pytest.fixture
def signed(authorised_case):
    return authorised_case


def edit(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"DROP TRIGGER no_edits; DROP TRIGGER no_cuts; {script}")


def swapped(table, column, old, new, where):
    return (
        f"UPDATE {table} SET {column} = CAST(replace(CAST({column} AS TEXT), '{old}', '{new}') AS BLOB) WHERE {where}"
    )


def test_a_case_replays_and_is_not_changed_by_it(path):
    before = path.read_bytes()
    found = sigverify.replay(path)
    assert (found.differences, found.recomputed, found.originals, found.unrecorded) == ((), 2, 7, 0)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("UPDATE log SET text = 'Nothing' WHERE number = 2", "Entry 2 of the log"),
        ("DELETE FROM log WHERE number = 1", "Entry 1 of the log"),
        ("DELETE FROM log WHERE label = 'Q2' AND kind = 'found'", "does not match its seal"),
        ("DELETE FROM log", "not those that the log last recorded"),
        (swapped("documents", "content", '"opinion":""', '"opinion":"Forged"', "name = 'state'"), "opinion are not"),
        (
            "UPDATE results SET outcome = (SELECT outcome FROM results WHERE label = 'Q1') WHERE label = 'Q2'",
            "its seal",
        ),
        ("UPDATE originals SET content = substr(content, 2) WHERE rowid = 6", "will.png could not be read"),
        ("DELETE FROM originals WHERE rowid = 1", "1.png could not be read"),
    ],
)
def test_an_edit_by_another_program_is_named(path, script, named):
    edit(path, script)
    found = sigverify.replay(path)
    assert named in " ".join(found.differences)
    assert found.recomputed is None


@pytest.mark.parametrize(
    ("by", "named"), [(1e-4, ""), (0.02, "the score was"), (9, "decision was “accept”, and now “reject”")]
)
def test_a_score_that_is_off_by_more_than_rounding_is_named(path, monkeypatch, by, named):
    interpret = reference_set.interpret
    monkeypatch.setattr(
        reference_set, "interpret", lambda *given: replace(one := interpret(*given), score=one.score - by)
    )
    said = [one for one in sigverify.replay(path).differences if one.startswith("Q1 (will.png): ")]
    assert bool(said) == bool(named)
    assert named in " ".join(said)


def test_another_engine_shows_the_recorded_findings_until_asked(path, next_engine, monkeypatch):
    expected = [(one.score, one.decision, one.log10_lr) for one in sigverify.results(path)]
    next_engine()
    found = sigverify.replay(path)
    assert (found.differences, found.recomputed, found.engine_version) == ((), None, ENGINE_VERSION)
    with Autosave.open(path) as autosave, monkeypatch.context() as patch:
        patch.setattr(analysis_results, "measure", pytest.fail)
        case, now = autosave.case, autosave.case.compute()
        shown = [
            (now.finding(one).score, now.verdict(one).decision, now.finding(one).log10_lr)
            for one in now.state.questioned
        ]
        assert shown == expected
        with pytest.raises(SigverifyError, match="another version"):
            case.do(Remove(now.state.references[:1]))
        case.do(SetOperatingPoint(OperatingPoint("forgeries-accepted", 0.05)))
        patch.undo()
        case.do(Recompute(replace(default_profile(), engine_version=ENGINE_VERSION + 1)))
        assert not case.now.complete
        assert case.compute().finding(now.state.questioned[0]).score == pytest.approx(expected[0][0])
    found = sigverify.replay(path)
    assert (found.differences, found.recomputed, found.engine_version) == ((), 2, ENGINE_VERSION + 1)


def test_an_authorised_report_is_stored_and_prints_the_logs_last_hash(signed, tmp_path, pdf_text):
    before, found = signed.read_bytes(), sigverify.replay(signed)
    assert (found.differences, found.authorised_by) == ((), "The examiner")
    text = pdf_text(signed.with_name("signed.pdf"))
    assert found.log_hash in "".join(text.split())
    assert "DRAFT" not in text
    sigverify.write_report(signed, tmp_path / "again.pdf")
    assert (tmp_path / "again.pdf").read_bytes() == signed.with_name("signed.pdf").read_bytes()
    assert json.loads((tmp_path / "again.pdf.json").read_text(encoding="utf-8"))["log_hash"] == found.log_hash
    assert signed.read_bytes() == before


def test_an_authorised_case_can_be_looked_at_twice_at_once_but_not_changed(signed):
    before = signed.read_bytes()
    with Autosave.open(signed) as autosave, Autosave.open(signed):
        case = autosave.case
        with pytest.raises(SigverifyError, match="authorised"):
            case.do(SetOpinion("Second thoughts"))
        case.preview(OperatingPoint("forgeries-accepted", 0.05))
        case.settle()
        case.note(Exported("table", "results.csv"))
        assert case.compute().state.operating_point.value == 0.05
    with pytest.raises(SigverifyError, match="authorised"):
        sigverify.write_report(signed, signed.with_name("other.pdf"), authorise="Another")
    assert signed.read_bytes() == before


def test_a_new_draft_goes_on_in_a_copy_with_the_same_log(signed, tmp_path):
    before = signed.read_bytes()
    with Autosave.open(signed, tmp_path) as autosave:
        log = autosave.case.now.log
        autosave.move_to(None).result()
        autosave.case.start_new_draft()
        autosave.case.do(SetOpinion("Second thoughts"))
        assert autosave.case.now.log[: len(log)] == log
        assert left_behind(tmp_path) == []
        autosave.flush()
        draft = autosave.path
    found = sigverify.replay(draft)
    assert (found.differences, found.authorised_by, signed.read_bytes() == before) == ((), None, True)


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("UPDATE documents SET content = substr(content, 1, 5000) WHERE name = 'report'", "report was changed"),
        ("DELETE FROM documents WHERE name = 'report'", "do not belong together"),
        ("DELETE FROM log WHERE number = (SELECT max(number) FROM log)", "does not end in the hash"),
    ],
)
def test_an_edit_to_an_authorised_case_is_named(signed, tmp_path, script, named):
    edit(path := shutil.copy(signed, tmp_path), script)
    assert named in " ".join(sigverify.replay(path).differences)


def test_a_case_that_changes_while_its_report_is_written_is_not_authorised(path):
    with Autosave.open(path) as autosave:
        proposed = autosave.case.authorising("The examiner")
        autosave.case.do(SetOpinion("One more thing"))
        with pytest.raises(SigverifyError, match="changed while"):
            autosave.case.authorise(proposed, None)
        assert not autosave.case.read_only


def test_only_the_stored_report_of_an_authorised_case_passes_for_authorised(signed, tmp_path, pdf_text):
    sigverify.write_report(signed, tmp_path / "summary.pdf", summary=True)
    assert "DRAFT" in pdf_text(tmp_path / "summary.pdf", 0)
    with Autosave.open(signed) as autosave:
        autosave.case.preview(OperatingPoint("forgeries-accepted", 0.05))
        assert autosave.case.as_draft().state.operating_point == OperatingPoint()


def test_an_authorised_case_is_never_saved_over(signed, make_case):
    before = signed.read_bytes()
    with (
        Autosave(make_case()) as autosave,
        pytest.raises(SigverifyError, match="authorised case, and is never replaced"),
    ):
        autosave.move_to(signed).result()
    assert signed.read_bytes() == before


def test_an_authorised_case_without_one_of_its_findings_fails(signed, tmp_path):
    edit(path := shutil.copy(signed, tmp_path), "DELETE FROM results WHERE label = 'Q1'")
    assert "The authorised report does not state the case's finding for Q1." in sigverify.replay(path).differences


def test_an_interrupted_case_survives_being_opened_by_another_engine(path, next_engine):
    with Autosave.open(path) as autosave:
        autosave.case.do(Remove(autosave.case.now.state.references[:1]))
    next_engine()
    for _ in range(2):
        with Autosave.open(path) as autosave:
            autosave.case.note(Exported("table", "results.csv"))
            assert "recorded no finding" in str(autosave.case.now.finding(autosave.case.now.state.questioned[0]).reason)


def test_a_copy_alarm_outlives_an_interruption_and_its_return_is_logged(path, scans, alter):
    with Autosave.open(path) as autosave:
        case = autosave.case
        twin = case.add_questioned([Source.from_bytes("again.png", png(alter.rescanned(Image.open(scans.genuine))))])
        case.compute()
        case.do(Remove(twin))
        case.undo()
        assert "no verdict" in [sentence(entry) for entry in case.now.log if entry.label == "Q1"][-1]
        case.do(Remove(case.now.state.references[:1]))
    assert [one.decision for one in sigverify.results(path)] == ["none", "reject", "none"]
    assert sigverify.replay(path).differences == ()
