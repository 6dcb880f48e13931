import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QApplication, QGraphicsView

import sigverify_gui as sigverify
from sigverify_gui.api.identify import Gallery
from sigverify_gui.text import disclosures
from sigverify_gui.ui.identify import run as identify_run
from sigverify_gui.ui.identify.view import IdentifyView
from sigverify_gui.ui.widgets import dialogs


@pytest.fixture(scope="module")
def writers(lab, scans, tmp_path_factory):
    root = tmp_path_factory.mktemp("gallery") / "writers"
    shutil.copytree(scans.folder, root / "<b>Ann")
    shutil.copytree(lab.clean / "writer 001" / "genuine", root / "Bo", ignore=shutil.ignore_patterns("0[4-7].png"))
    (root / "Empty").mkdir()
    return root


@pytest.fixture
def view(no_leaks, qtbot):
    cases = []
    shown = IdentifyView(lambda *case: cases.append(case), cases.append)
    shown.cases = cases
    shown.resize(1350, 700)
    with qtbot.waitExposed(shown):
        shown.show()
    yield shown
    shown.jobs.close()
    shown.close()
    shown.deleteLater()


@pytest.fixture
def settle(view, qtbot):
    def wait():
        qtbot.waitUntil(lambda: not view.jobs.running(), timeout=120_000)
        QApplication.processEvents()

    return wait


@pytest.fixture
def answered(view, settle, writers, scans, documents, unusable):
    view.run.open(writers)
    view.run.add([scans.genuine, documents.stranger.path, next(iter(unusable))])
    settle()
    return view


def standings(view):
    return [row.standing.removesuffix(" ⚠") for row in view.questioned.rows]


def test_it_shows_what_the_api_gives_beside_the_references(answered, writers, scans, grey):
    (result,) = Gallery(writers).identify(scans.genuine)
    assert answered.run.answers[0].result == result
    assert answered.headline.text() == "Looks like the signature of <b>Ann"
    assert answered.headline.textFormat() == Qt.TextFormat.PlainText
    assert "not whether it is genuine" in answered.explanation.text()
    assert standings(answered) == ["Like <b>Ann", "None of these", "⚠ Not assessable"]
    assert [(row.name, row.picture is not None) for row in answered.candidates.rows] == [("1. <b>Ann", 1), ("2. Bo", 1)]
    assert all(grey(canvas.plot).std() > 5 for canvas in (answered.picture, answered.references))
    assert "Empty is not enrolled" in answered.problems.toPlainText()
    assert answered.minimumSizeHint().width() < 1100


def test_a_signature_found_on_a_page_is_shown_there_with_its_cleaning(answered, settle, documents, grey):
    assert not answered.place.isVisible()
    answered.run.add([documents.witnessed.path])
    settle()
    answered.questioned.choose(4)
    settle()
    outline = answered.place.figure.layers[-2].points
    middles = [np.reshape(answer.result.box, (2, 2)).mean(0) for answer in answered.run.answers[3:]]
    assert [all(outline.min(0) < one) and all(one < outline.max(0)) for one in middles] == [False, True, False]
    assert "emoved automatically" in answered.picture.figure.caption
    assert grey(answered.place.plot).std() > 5
    answered.questioned.choose(0)
    settle()
    assert not answered.place.isVisible()


def test_the_keyboard_reaches_each_answer_and_verifies_the_chosen_writer(answered, settle, qtbot, documents):
    qtbot.keyClick(answered.questioned, Qt.Key.Key_Down)
    settle()
    assert (answered.headline.text(), answered.cases) == ("None of these writers", [])
    qtbot.keyClick(answered.candidates, Qt.Key.Key_Down)
    assert not answered.verify.isEnabled()  # until it is this writer's references that it holds
    settle()
    qtbot.keyClick(answered.candidates, Qt.Key.Key_Return)
    ((writer, references, questioned, how),) = answered.cases
    assert "ranked number 2. The search itself named nobody." in str(how)
    assert writer == answered.run.answers[1].result.candidates[1].writer
    assert (references, answered.references.figure.title) == (
        answered.run.gallery.references(writer),
        f"Known: {writer}",
    )
    assert questioned.source.content == documents.stranger.path.read_bytes()
    qtbot.keyClick(answered.questioned, Qt.Key.Key_Down)
    settle()
    assert "the file is empty" in answered.explanation.text()
    assert (answered.verify.isEnabled(), answered.picture.figure, answered.references.figure) == (False, None, None)


def test_a_saved_gallery_can_be_dropped_after_the_signatures(answered, settle, drop, scans, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "choose_output", lambda _, __, name: tmp_path / name)
    answered.save.click()
    settle()
    assert answered.progress.message.text() == "Saved writers.siggallery."
    answered.clear.click()
    answered.run.gallery = None
    answered.run.add([scans.genuine])
    assert standings(answered) == ["Needs a gallery"]
    assert drop(answered, tmp_path / "writers.siggallery") == Qt.DropAction.CopyAction
    settle()
    answered.verify.click()
    assert [one.source.content for one in answered.cases[0][1]] == [path.read_bytes() for path in scans.references]


def test_another_gallery_replaces_every_answer_but_a_bad_one_does_not(answered, settle, drop, writers, scans, tmp_path):
    before = standings(answered)
    drop(answered, scans.folder)
    settle()
    assert ("is not a gallery" in answered.notice.text.text(), standings(answered)) == (True, before)
    shutil.copytree(writers / "Bo", tmp_path / "Bo")
    answered._open(tmp_path)
    settle()
    assert standings(answered) == ["None of these", "None of these", "⚠ Not assessable"]
    assert (answered.references.figure.title, answered.notice.isVisible()) == ("Known: Bo", False)


def test_cancelled_files_say_so_and_can_be_resumed(answered, settle, scans, monkeypatch):
    release, thumbnail = threading.Event(), identify_run._thumbnail
    monkeypatch.setattr(identify_run, "_thumbnail", lambda ink: release.wait(30) and thumbnail(ink))
    answered.run.add([scans.turned, scans.turned])
    answered.progress.cancel.click()
    release.set()
    settle()
    assert standings(answered)[3:] == ["Not identified yet"]
    answered.resume.click()
    settle()
    assert (standings(answered)[3:], answered.resume.isVisible()) == (["Like <b>Ann"], False)


def test_a_file_that_changed_since_its_answer_is_not_shown_under_it(answered, settle, scans, documents, tmp_path):
    answered.run.add([Path(shutil.copy(scans.genuine, changing := tmp_path / "changing.png"))])
    settle()
    shutil.copy(documents.stranger.path, changing)
    answered.questioned.choose(3)
    settle()
    assert ("was changed" in answered.notice.text.text(), answered.verify.isEnabled()) == (True, False)
    answered.run.add([changing])
    settle()
    assert standings(answered)[3:] == ["None of these"]


def test_every_control_says_what_it_does_and_takes_the_focus(answered):
    controls = [*answered.findChildren(QAbstractButton), *answered.findChildren(QAbstractScrollArea)]
    controls = [one for one in controls if not isinstance(one, QGraphicsView)]
    assert len(controls) > 12
    assert all(
        one.toolTip() and one.accessibleName() and one.focusPolicy() & Qt.FocusPolicy.TabFocus for one in controls
    )


def test_away_from_the_gallery_a_folder_is_the_gallery_first_and_questioned_after(view, settle, drop, writers, scans):
    view.layout().setContentsMargins(40, 40, 0, 0)  # so that the drops land on neither card
    for folder in (writers, scans.folder):
        QApplication.processEvents()
        drop(view, folder)
        settle()
    assert standings(view) == ["Like <b>Ann"] * 5
    assert "the very image" in view.warnings.text()


def test_one_signature_of_a_sheet_is_verified_and_all_are_exported(answered, settle, documents, tmp_path, monkeypatch):
    answered.clear.click()
    assert not answered.export.isEnabled()
    answered.run.add([documents.sheet.path])
    settle()
    answered.questioned.choose(4)
    settle()
    answered.verify.click()
    assert answered.questioned.rows[4].name == "sheet.png, signature 5"
    assert answered.cases[0][2].box == answered.run.answers[4].result.box
    monkeypatch.setattr(dialogs, "choose_output", lambda _, __, name: tmp_path / name)
    answered.export.click()
    settle()
    assert (tmp_path / "identification.csv").read_text("utf-8-sig").count(",named,<b>Ann,") == 12


@pytest.mark.parametrize("named", [1, 2])
def test_a_whole_search_opens_as_a_case_that_replays(window, finish, qtbot, writers, lab, scans, documents, named):
    view, workspace = window.identify, window.workspace
    by_bo = lab.clean / "writer 001" / "genuine" / "05.png"
    files, names = [documents.stranger.path, scans.genuine, by_bo][: named + 1], ["<b>Ann", "Bo"][:named]
    window.mode.setCurrentIndex(list(window.MODES).index("Identify"))
    assert not view.as_case.isEnabled()
    view.run.open(writers)
    view.run.add(files)
    qtbot.waitUntil(lambda: not view.jobs.running(), timeout=120_000)
    qtbot.mouseClick(view.as_case, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: not view.jobs.running(), timeout=120_000)
    now = finish()
    assert window.compare.isVisible()
    counts = {known.person.name: len(known.items) for known in now.reference_sets.values()}
    assert counts == {name: view.run.gallery.writers[name] for name in names}
    assert [item.source.content for item in now.state.questioned] == [path.read_bytes() for path in files]
    stranger, *others = now.state.questioned
    assert (bool(now.person_of(stranger)), now.decision(stranger)) == (False, "none")
    assert [now.known(item).person.name for item in others] == names
    assert now.decision(others[0]) == "accept"
    assert "search" in disclosures.search(now.state)
    workspace.autosave.flush()
    assert sigverify.replay(workspace.autosave.path).differences == ()
