import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction

from sigverify_gui.cli import run
from sigverify_gui.text import wording
from sigverify_gui.text.log import sentence
from sigverify_gui.ui.widgets import dialogs

LEFT = Qt.MouseButton.LeftButton


def menu(window, start):
    return next(one for one in window.findChildren(QAction) if one.text().replace("&", "").startswith(start))


def listed(panel):
    model = panel.list.model()
    return [model.index(row).data() for row in range(model.rowCount())]


@pytest.fixture
def export(window, finish, qtbot, monkeypatch):
    def press(path):
        monkeypatch.setattr(dialogs, "choose_output", lambda *_: path)
        qtbot.mouseClick(window.finding.export, LEFT)
        return finish()

    return press


def test_the_four_actions(window, finish, drop, export, scans, qtbot, monkeypatch, tmp_path, pdf_text):
    assert "Start by adding the references" in window.finding.explanation.text()
    monkeypatch.setattr(dialogs, "choose_folder", lambda *_: [scans.folder])
    menu(window, "Add a folder of references").trigger()
    assert len(finish().known().model.digests) == 5
    assert not window.finding.export.isEnabled()

    disputed = Path(shutil.copy(scans.imitation, tmp_path / "é #1 50%25.png"))
    assert drop(window, disputed) == Qt.DropAction.CopyAction
    item = finish().state.questioned[0]
    before = window.workspace.now.threshold(item)

    slider = window.finding.threshold.slider
    qtbot.keyClick(slider, Qt.Key.Key_PageUp)
    after = window.workspace.now.threshold(item)
    assert after.step == slider.value() > before.step
    assert wording.consequences(after) in window.finding.threshold.consequences.text().lower()
    assert window.finding.headline.text().endswith("support for an imitation rather than the known writer")
    assert window.finding.verdict.text().endswith("not consistent")

    export(tmp_path / "report.pdf")
    first, whole = pdf_text(tmp_path / "report.pdf", 0), pdf_text(tmp_path / "report.pdf")
    panel, finding = window.finding, window.workspace.now.finding(window.workspace.selection.questioned)
    ratio = f"{panel.headline.text()} {panel.explanation.text()}"
    explanation = wording.explanation(finding, window.workspace.now.verdict(item))
    assert any(explanation in note for note in panel.all_notes())
    verdict = f"Verdict: Not consistent with the references. {explanation}"
    assert f"Q1 · {disputed.name} · shape and ink pattern {ratio} {verdict}" in whole
    assert f"{ratio} Yes-or-no test: Not consistent with the references." in first
    assert f"{wording.frequency(after.forgeries_accepted.expected)} skilled imitations consistent" in first
    assert f"{wording.frequency(after.genuine_rejected.expected)} of the writers' own signatures" in first
    assert "Found for Q1" in (tmp_path / "report.pdf.json").read_text("utf-8")
    assert "The operating point is a threshold set by hand, stricter" in whole
    assert window.status.progress.message.text() == "Exported report.pdf."


def test_the_window_and_the_command_line_give_the_same_numbers(window, finish, drop, scans, qtbot, capsys):
    files = scans.genuine, scans.imitation, scans.turned
    drop(window.questioned, *files)
    drop(window.references, *reversed(scans.references))
    finish()
    qtbot.keyClick(window.finding.threshold.preset, Qt.Key.Key_Down)
    now = window.workspace.now
    run(["verify", str(scans.folder), *map(str, files), "--json", "--max-forgeries-accepted", "0.05"])
    for line, item in zip(map(json.loads, capsys.readouterr().out.splitlines()), now.state.questioned, strict=True):
        finding, verdict = now.finding(item), now.verdict(item)
        assert (line["score"], line["rotation_deg"]) == (finding.score, finding.rotation_deg)
        assert (line["decision"], line["threshold"]) == (verdict.decision, verdict.threshold.score)
        assert [vote["vote"] for vote in line["votes"]] == [vote.ballot for vote in verdict.votes]


def test_the_first_folder_dropped_is_the_references_and_a_drop_on_a_picture_is_questioned(window, finish, drop, scans):
    drop(window, scans.folder)
    finish()
    drop(window.compare.pair.reference.plot.viewport(), scans.genuine, scans.imitation)
    state = finish().state
    assert (len(state.references), len(state.questioned)) == (5, 2)


def test_a_drag_of_something_that_is_not_a_file_is_declined(window, drop):
    for target in (window, window.references):
        assert drop(target, QUrl("data:text/plain,signature")) == Qt.DropAction.IgnoreAction


def test_a_bad_file_is_named_with_the_cause_while_the_others_are_judged(judged, finish, drop, unusable):
    drop(judged, *unusable)
    now = finish()
    assert [row.split(": – ")[1] for row in listed(judged.questioned)[2:]] == [
        "No signature" if cause == "blank" else "Not assessable" for cause in unusable.values()
    ]
    for item, (path, cause) in zip(now.state.questioned[2:], unusable.items(), strict=True):
        judged.workspace.select(questioned=item)
        assert judged.finding.headline.text() == "Not assessable"
        assert judged.finding.explanation.text().startswith(f"{path.name}: ")
        assert cause in judged.finding.explanation.text()
        assert judged.finding.votes.seen is None


def test_an_empty_folder_gets_a_notice_and_the_window_still_says_what_to_do(window, finish, drop, tmp_path):
    drop(window, tmp_path)
    finish()
    assert window.notice.isVisible()
    assert f"no files in {tmp_path.name}" in window.notice.text.text()
    assert "Start by adding the references" in window.finding.explanation.text()


def test_removing_a_reference_clears_the_verdict_at_once_and_undo_brings_it_back(judged, finish):
    finding, before = judged.finding, judged.finding.headline.text()
    menu(judged.references, "Remove from the case").trigger()
    assert (finding.headline.text(), finding.votes.seen, finding.export.isEnabled()) == ("Working…", None, False)
    assert len(finish().known().model.digests) == len(listed(judged.references)) == 4
    menu(judged, "Undo remove").trigger()
    assert (finding.headline.text(), len(listed(judged.references))) == (before, 5)


def test_the_references_that_were_found_on_pages_are_marked_as_checked_in_one_step(
    window, finish, make_case, documents, scans, qtbot
):
    window.workspace.open(
        make_case([documents.will.path, *documents.others[:3]], [scans.genuine], method="retina-vote")
    )
    before, panel = finish(), window.references
    assert (panel.check_all.text(), panel.check_all.isVisible()) == ("Mark 1 found signature as checked", True)
    assert ["⚠" in row for row in listed(panel)] == [True, False, False, False]
    qtbot.mouseClick(panel.check_all, LEFT)
    now = finish()
    assert [item.checked for item in now.state.items] == [True, False, False, False, False]
    assert (listed(panel)[0].endswith("✓ Checked"), panel.check_all.isVisible()) == (True, False)
    assert now.finding(now.state.questioned[0]).score == before.finding(before.state.questioned[0]).score
    window.workspace.case.undo()
    assert (finish().state, panel.check_all.isVisible()) == (before.state, True)


def test_an_export_never_replaces_an_original(window, finish, drop, export, scans, tmp_path):
    original = Path(shutil.copy(scans.genuine, tmp_path))
    drop(window, original)
    finish()
    export(original)
    assert "originals" in window.notice.text.text()
    assert original.read_bytes() == scans.genuine.read_bytes()


def test_an_export_that_fails_says_so_and_is_not_logged(judged, export, tmp_path):
    now = export(tmp_path / "absent" / "report.pdf")
    assert "report.pdf could not be written" in judged.notice.text.text()
    assert not any("Exported" in sentence(entry) for entry in now.log)


def test_a_bad_profile_gets_a_notice_and_changes_nothing(judged, finish, scans, monkeypatch):
    before = judged.workspace.now.state
    monkeypatch.setattr(dialogs, "choose_file", lambda *_: scans.genuine)
    menu(judged, "Choose a profile").trigger()
    assert finish().state == before
    assert "will.png: the file is not a Sigverify profile" in judged.notice.text.text()


def test_a_case_is_discarded_only_when_the_examiner_agrees(judged, finish, monkeypatch):
    judged.workspace.case.record_view(judged.workspace.selection.questioned, "Fluent")
    for agreed, left in (("stay", 5), ("discard", 0)):
        monkeypatch.setattr(dialogs, "save_or_discard", lambda *_, answer=agreed: answer)
        menu(judged, "New case").trigger()
        assert len(finish().state.references) == len(listed(judged.references)) == left


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only names that are Unicode")
def test_a_dropped_file_whose_name_is_not_utf_8_opens(judged, finish, drop, scans, tmp_path):
    path = tmp_path / os.fsdecode(b"M\xfcller.png")
    shutil.copy(scans.turned, path)
    drop(judged.questioned, QUrl.fromEncoded(path.as_uri().encode()))
    now = finish()
    item = now.state.questioned[-1]
    assert (item.source.content, now.decision(item)) == (scans.turned.read_bytes(), "accept")
    assert item.source.name.isprintable() and item.source.name.endswith("ller.png")
    judged.workspace.autosave.flush()
