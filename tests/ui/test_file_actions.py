import gc
import json
import shutil
import weakref
from pathlib import Path

import pytest
from PySide6.QtWidgets import QDialog, QLineEdit

import sigverify_gui as sigverify
from sigverify_gui.case.actions.annotations import SetOpinion
from sigverify_gui.case.case import Case
from sigverify_gui.case.dates import PartialDate
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.cli import run
from sigverify_gui.ui.app import preferences
from sigverify_gui.ui.app.window import Window
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case import report_forms
from sigverify_gui.ui.widgets import dialogs
from sigverify_gui.version import ENGINE_VERSION


@pytest.fixture
def path(saved_case, tmp_path):
    return Path(shutil.copy(saved_case, tmp_path / "R&D <b>.sigcase"))


@pytest.fixture
def opened(window, drop, finish, path):
    drop(window.references, path)
    finish()
    return window


@pytest.fixture
def started(window, drop, finish, scans):
    drop(window, scans.folder)
    finish()
    drop(window, scans.genuine)
    finish()
    return window


def files_in(folder):
    return sorted(one.name for one in folder.rglob("*") if one.is_file())


def test_a_dropped_case_opens_is_listed_as_recent_and_gives_the_command_lines_numbers(opened, path, scans, capsys):
    now = opened.workspace.now
    assert (opened.windowTitle(), preferences.recent_cases()) == (f"{path.name} – Sigverify", [path])
    assert opened.compare.pair.questioned.figure is not None
    opened.file_actions.new()
    for arguments in ([], [scans.genuine, scans.imitation]):
        run(["verify", str(path), *map(str, arguments), "--json"])
        lines = map(json.loads, capsys.readouterr().out.splitlines())
        expected = [(now.finding(one).score, now.verdict(one).decision) for one in now.state.questioned]
        assert [(line["score"], line["decision"]) for line in lines] == expected


def test_what_is_still_being_typed_or_slid_is_saved_on_closing(opened, path, qtbot):
    opened.turn_to("Report")
    qtbot.keyClicks(opened.report.opinion.text, "In my view")
    opened.finding.threshold.slider.setValue(opened.finding.threshold.slider.maximum())
    point = opened.workspace.now.state.operating_point
    opened.quit()
    with Autosave.open(path) as autosave:
        assert (autosave.case.now.state.opinion, autosave.case.now.state.operating_point) == ("In my view", point)
    assert sigverify.replay(path).differences == ()


@pytest.mark.parametrize(("answer", "items", "left"), [("open", 6, 1), ("later", 0, 1), ("discard", 0, 0)])
def test_an_unnamed_case_is_offered_at_the_next_start(started, qtbot, monkeypatch, answer, items, left):
    started.close()
    monkeypatch.setattr(dialogs, "recover_or_discard", lambda *_: answer)
    second = Window(Workspace(preferences.unnamed_folder()))
    second.file_actions.offer_unnamed()
    qtbot.waitUntil(lambda: not second.workspace.jobs.running(), timeout=60_000)
    assert len(second.workspace.now.state.items) == items
    second.close()
    second.deleteLater()
    assert len(files_in(preferences.unnamed_folder())) == left


@pytest.mark.parametrize("answer", ["save", "discard"])
def test_nothing_but_preferences_is_left_once_a_case_is_saved_or_discarded(
    started, local_folder, tmp_path, monkeypatch, answer
):
    monkeypatch.setattr(dialogs, "save_or_discard", lambda *_: answer)
    monkeypatch.setattr(dialogs, "choose_output", lambda *_: tmp_path / "mine.sigcase")
    started.quit()
    assert (files_in(local_folder), files_in(tmp_path)) == (["window.ini"], ["mine.sigcase"] * (answer == "save"))
    assert "will.png" not in (local_folder / "window.ini").read_text()


def test_a_case_that_is_open_elsewhere_gets_a_notice_and_the_present_one_stays(judged, path, drop, finish, monkeypatch):
    monkeypatch.setattr(dialogs, "save_or_discard", lambda *_: "discard")
    with Autosave.open(path):
        drop(judged, path)
        assert finish().state.options.method == "retina-vote"
    assert "open in another window" in judged.notice.text.text()


def test_a_failed_save_stays_on_show_until_the_case_is_saved_elsewhere(opened, finish, qtbot, tmp_path, monkeypatch):
    opened.workspace.autosave._file._database.execute("PRAGMA max_page_count = 1")
    opened.workspace.do(SetOpinion("Long. " * 5000))
    qtbot.waitUntil(opened.standing.isVisible)
    assert "the disk is full" in opened.standing.text.text()
    monkeypatch.setattr(dialogs, "save_or_discard", lambda *_: "stay")
    assert not opened.file_actions.may_leave()
    monkeypatch.setattr(dialogs, "choose_output", lambda *_: tmp_path / "rescued.sigcase")
    opened.standing.button.click()
    finish()
    qtbot.waitUntil(opened.standing.isHidden)
    opened.quit()
    with Autosave.open(tmp_path / "rescued.sigcase") as autosave:
        assert autosave.case.now.state.opinion.startswith("Long.")


def test_authorising_locks_the_case_and_a_new_draft_leaves_its_file_alone(
    opened, path, finish, drop, scans, monkeypatch
):
    monkeypatch.setattr(report_forms, "ask_authoriser", lambda *_: "The examiner")
    opened.file_actions.authorise()
    finish()
    assert "Authorised by The examiner" in opened.standing.text.text()
    opened.workspace.autosave.flush()
    signed = path.read_bytes()
    drop(opened, scans.turned)
    assert "cannot be changed" in opened.notice.text.text()
    opened.standing.button.click()
    finish()
    drop(opened, scans.turned)
    assert len(finish().state.questioned) == 3
    assert (opened.standing.isVisible(), opened.workspace.autosave.named, path.read_bytes() == signed) == (
        False,
        False,
        True,
    )


def test_another_engines_findings_are_shown_with_an_offer_to_recompute(window, path, next_engine, drop, finish):
    next_engine()
    drop(window, path)
    finish()
    for name in window.views:
        window.turn_to(name)
        assert finish().known().model is None
    assert window.finding.headline.text().endswith("support for the known writer")
    assert "consistent" in window.finding.verdict.text() and "not" not in window.finding.verdict.text()
    assert f"from engine {ENGINE_VERSION}, which release" in window.standing.text.text()
    assert f"this is engine {ENGINE_VERSION + 1}" in window.standing.text.text()
    window.standing.button.click()
    assert finish().known().model is not None
    assert not window.standing.isVisible()


def test_the_preview_shows_a_page_and_writes_nothing(opened, finish, tmp_path, grey):
    before = files_in(tmp_path)
    opened.preview()
    finish()
    preview = opened.report.preview
    assert preview.page.maximum() > 2
    assert (grey(preview.sheet) < 100).mean() > 0.005
    assert files_in(tmp_path) == before


def test_notes_change_only_the_fields_that_were_edited(opened, monkeypatch):
    def fill_in(name, text):
        def accept(dialog):
            next(one for one in dialog.findChildren(QLineEdit) if one.accessibleName() == name).setText(text)
            return True

        monkeypatch.setattr(QDialog, "exec", accept)
        opened.references.edit_notes()

    fill_in("Date signed", "May 2019")
    opened.references.list.selectAll()
    fill_in("Source", "The bank")
    notes = [(item.notes.provenance, item.notes.signed) for item in opened.workspace.now.state.references]
    assert notes == [("The bank", PartialDate(2019, 5))] + [("The bank", None)] * 4


def test_the_layout_is_remembered(window):
    window._splitters["layout/lists"].setSizes([200, 440])
    sizes = window._splitters["layout/lists"].sizes()
    window.close()
    second = Window(Workspace())
    second.resize(window.size())
    second.show()
    assert second._splitters["layout/lists"].sizes() == pytest.approx(sizes, abs=10)
    second.close()
    second.deleteLater()


def test_a_will_opens_on_its_signed_page_and_its_original_can_be_saved_again(
    window, drop, finish, documents, tmp_path, monkeypatch
):
    drop(window, documents.two_pages)
    finish()
    assert window.workspace.selection.questioned.region.page == 2
    monkeypatch.setattr(dialogs, "choose_output", lambda *_: tmp_path / "back.tif")
    next(one for one in window.questioned.list.actions() if one.text().startswith("Save the original")).trigger()
    finish()
    assert (tmp_path / "back.tif").read_bytes() == documents.two_pages.read_bytes()


def test_a_typed_view_is_saved_unasked_and_authorising_warns_of_it(opened, qtbot, monkeypatch):
    opened.options.blind.click()
    qtbot.keyClicks(opened.finding.own_view.text, "Half a thought")
    qtbot.waitUntil(lambda: bool(opened.workspace.now.state.unrecorded))
    opened.workspace.autosave.flush()
    with Autosave.open(opened.workspace.autosave.path, looking=True) as saved:
        assert saved.case.now.state.unrecorded == (("Q1", "Half a thought"),)
    asked = []
    monkeypatch.setattr(dialogs, "filled_in", lambda _, title, rows, verb: asked.append(rows[1][1].text()))
    opened.file_actions.authorise()
    assert "view of Q1 is typed but not recorded" in asked[0]


@pytest.mark.parametrize("answer", ["record", "leave", "stay"])
def test_leaving_blind_mode_asks_about_a_typed_view(opened, qtbot, monkeypatch, answer):
    opened.options.blind.click()
    qtbot.keyClicks(opened.finding.own_view.text, "Half a thought")
    monkeypatch.setattr(dialogs, "ask", lambda *_: answer)
    opened.options.blind.click()
    state = opened.workspace.now.state
    assert state.blind == opened.options.blind.isChecked() == (answer == "stay")
    assert bool(state.questioned[0].view) == (not state.unrecorded) == (answer == "record")


def test_nothing_typed_or_adjusted_in_one_case_shows_in_the_next(opened, make_case, finish, qtbot):
    opened.compare.turn_to(opened.compare.overlay)
    finish()
    opened.compare.overlay.boxes["Turn"].setValue(20)
    opened.turn_to("Report")
    qtbot.keyClicks(opened.report.opinion.text, "Of the first case")
    opened.turn_to("Clean")
    opened.workspace.open(make_case())
    finish()
    assert opened.compare.overlay.boxes["Turn"].value() == 0
    opened.turn_to("Report")
    assert opened.report.opinion.text.toPlainText() == ""


def test_a_closed_case_leaves_memory_even_if_the_collector_ignores_it(window, drop, finish, scans):
    """The program freezes what exists at its start, which includes the first case."""
    gc.freeze()
    try:
        drop(window, scans.folder)
        finish()
        drop(window, scans.genuine)
        finish()
        window.compare.pair.true_scale.click()
        for name in window.views:
            window.turn_to(name)
            for part in window.compare.parts.buttons() if name == "Compare" else ():
                part.click()
                finish()
            finish()
        now = window.workspace.now
        held = [weakref.ref(now.ink(item)) for item in now.state.items]
        del now
        window.workspace.open(Case(), discard=True)
        finish()
        gc.collect()
        assert [one() is None for one in held] == [True] * len(held)
    finally:
        gc.unfreeze()
