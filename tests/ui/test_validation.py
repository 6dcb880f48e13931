import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton

from sigverify_gui.engine.profile.file import load_profile
from sigverify_gui.evaluation import scoring
from sigverify_gui.evaluation.exhibits import trials
from sigverify_gui.lab.experiments import experiment
from sigverify_gui.ui.app import exports
from sigverify_gui.ui.validation.run import ON_DEMAND
from sigverify_gui.ui.widgets import dialogs


def control(view, text):
    (found,) = (one for one in view.findChildren(QAbstractButton) if one.text() == text)
    return found


@pytest.fixture
def view(window, lab):
    window.mode.setCurrentIndex(list(window.MODES).index("Validation"))
    window.validation.references.setValue(3)
    window.validation.method.setCurrentText("retina-vote")
    window.validation.run.choose(out=lab.out)
    return window.validation


@pytest.fixture
def press(view, qtbot):
    """Return a function that presses a button and waits for the work that it starts."""

    def pressed(text):
        assert control(view, text).isEnabled()
        with qtbot.waitSignal(view.run.jobs.idle, timeout=120_000):
            control(view, text).click()

    return pressed


@pytest.fixture
def measured(view, press, drop, lab):
    drop(view, lab.flawed)
    press("Run")
    return view


def test_nothing_can_be_run_or_saved_without_a_corpus(view):
    assert not any(control(view, text).isEnabled() for text in ("Run", "Save profile…", "Export report…"))


@pytest.mark.slow
def test_a_combined_run_plots_its_ratios(view, press, drop, lab, grey):
    view.references.setValue(5)
    view.method.setCurrentText("combined")
    drop(view, lab.clean)
    press("Run")
    canvases = [view.canvases["ratios", index] for index in range(3)]
    view.tabs.setCurrentWidget(canvases[0].parentWidget())
    assert [one.figure.title for one in canvases] == ["Tippett plot", "PAV plot", "Empirical cross-entropy"]
    assert all(grey(one.plot).std() > 3 for one in canvases)


def test_identification_is_compared_when_it_is_asked_for(view, press, drop, lab, grey):
    view.identification.setChecked(True)
    drop(view, lab.clean)
    press("Run")
    view.tabs.setCurrentWidget(view.canvases["identification", 0].parentWidget())
    for index, table in enumerate(view.run.sections["identification"].tables):
        assert grey(view.canvases["identification", index].plot).std() > 3
        assert view.tables["identification", index].item(9, 2).text() == table.text()[9][2]


@pytest.fixture
def simulating(view, one_writer):
    """The view, ready to put one writer under one condition."""
    view.run.choose(one_writer)
    view.fitting.setCurrentIndex(1)
    view.exhibits.click()
    view.conditions.setCurrentText("A grey stamp")
    view.questioned.setValue(1)
    return view


def test_exhibits_are_tabled_plotted_pictured_and_exported(
    simulating, press, qtbot, grey, monkeypatch, tmp_path, pdf_text
):
    press("Run")
    page, section = simulating.exhibits_page, simulating.run.sections["exhibits"]
    simulating.tabs.setCurrentWidget(page)
    for grid, table in zip(page.tables, section.tables, strict=True):
        assert [grid.item(1, place).text() for place in range(grid.columnCount())] == table.text()[1]
    qtbot.waitUntil(lambda: bool(page.example.figure), timeout=60_000)
    assert page.example.figure.title == "A grey stamp"
    assert grey(page.example.plot).std() > 3
    assert (page.note.isVisible(), simulating.errors.isVisible()) == (True, False)
    page.tables[1].setCurrentCell(0, 0)
    qtbot.waitUntil(lambda: bool(page.example.figure), timeout=60_000)
    assert (page.example.figure.title, page.tables[0].currentRow()) == ("Clean", 0)
    control(page, "Plot").click()
    assert grey(page.plot.plot).std() > 3

    qtbot.waitUntil(lambda: not simulating.run.jobs.running())
    monkeypatch.setattr(dialogs, "choose_output", lambda _, title, suggestion: tmp_path / suggestion)
    press("Export report…")
    assert "A grey stamp 6" in pdf_text(tmp_path / "validation.pdf")
    simulating.conditions.setCurrentText("A fold")
    assert simulating.outdated.isVisible()


def test_cancelling_the_exhibits_keeps_the_other_results(simulating, qtbot, monkeypatch):
    begun, cancelled, simulate, made = threading.Event(), threading.Event(), trials.simulate, []

    def held(*arguments):
        made.append(arguments)
        begun.set()
        cancelled.wait(60)
        return simulate(*arguments)

    monkeypatch.setattr(trials, "simulate", held)
    simulating.conditions.setCurrentText("Every condition")
    simulating.start.click()
    qtbot.waitUntil(lambda: begun.is_set() and "Simulating" in simulating.progress.message.text(), timeout=60_000)
    with qtbot.waitSignal(simulating.run.jobs.idle, timeout=60_000):
        simulating.progress.cancel.click()
        cancelled.set()
    assert (len(made), "exhibits" in simulating.run.sections) == (1, False)
    assert simulating.headline.isVisible()
    assert not simulating.notice.isVisible()


def test_a_run_shows_its_rate_its_plots_and_what_was_left_out(measured, grey, qtbot):
    assert f"flawed: equal error rate {measured.run.study.eer:.1%}" in measured.headline.text()
    assert "1 signature could not be assessed" in measured.details.text()
    assert [one for one in ("letter.png", "writer 007") if one not in measured.left_out.toPlainText()] == []
    assert measured.tabs.tabText(measured.tabs.count() - 1) == "Left out (2)"
    assert not measured.notice.isVisible()
    drawn = [canvas for (name, _), canvas in measured.canvases.items() if name not in ("ratios", "identification")]
    assert len(drawn) == 6
    measured.tabs.setCurrentWidget(measured.canvases["ratios", 0].parentWidget())
    assert [bool(measured.canvases["ratios", index].figure) for index in range(3)] == [False] * 3
    for canvas in drawn:
        measured.tabs.setCurrentWidget(canvas.parentWidget())
        qtbot.waitUntil(lambda: not measured.run.jobs.busy, timeout=120_000)
        assert canvas.figure
        assert grey(canvas.plot).std() > 3


def test_a_slow_experiment_waits_for_its_tab_but_the_report_has_them_all(
    measured, press, qtbot, monkeypatch, tmp_path, pdf_text
):
    assert measured.run.sections.keys().isdisjoint(ON_DEMAND)
    with qtbot.waitSignal(measured.run.jobs.idle, timeout=120_000):
        measured.tabs.setCurrentWidget(measured.canvases["references", 0].parentWidget())
    assert measured.run.sections.keys() & ON_DEMAND == {"references"}
    monkeypatch.setattr(dialogs, "choose_output", lambda _, title, suggestion: tmp_path / suggestion)
    press("Export report…")
    printed = pdf_text(tmp_path / "validation.pdf")
    for name in ON_DEMAND:
        assert experiment(measured.run.study, name).figures[0].title in printed


def test_clicking_a_worst_error_opens_it_against_its_references(measured, window, qtbot):
    for row in (0, measured.errors.count() - 1):
        error, item = measured.run.overview.errors[row], measured.errors.item(row)
        measured.errors.scrollToItem(item)
        where = measured.errors.visualItemRect(item).center()
        qtbot.mouseClick(measured.errors.viewport(), Qt.MouseButton.LeftButton, pos=where)
        opened = window.error_window.workspace
        qtbot.waitUntil(lambda opened=opened: not opened.jobs.running(), timeout=120_000)
        (questioned,), references = opened.now.state.questioned, opened.now.state.references
        assert error.name in item.text()
        assert questioned.source.content == error.file.read_bytes()
        assert [one.source.content for one in references] == [file.read_bytes() for file in error.draw.references]
        assert opened.now.finding(questioned).score is not None
    assert not window.workspace.now.state.questioned


@pytest.mark.slow
def test_a_saved_profile_can_be_chosen_for_a_case_whose_report_names_it(
    measured, press, judged, finish, monkeypatch, tmp_path, pdf_text
):
    profile, report = tmp_path / "Ink room.sigprofile", tmp_path / "case.pdf"
    monkeypatch.setattr(dialogs, "choose_output", lambda *_: profile)
    monkeypatch.setattr(dialogs, "choose_file", lambda *_: profile)
    monkeypatch.setattr(dialogs, "filled_in", lambda _, title, rows: rows[1][1].setCurrentText("Chinese") or True)
    press("Save profile…")
    assert load_profile(profile).tiers[0].scripts == {"chinese": 6}
    assert [tier.references for tier in load_profile(profile).tiers] == [3, 5]
    next(one for one in judged.findChildren(QAction) if one.text() == "Choose a &profile…").trigger()
    assert finish().state.profile.name == "Ink room"
    exports.report_to(judged.workspace, report)
    finish()
    assert judged.notice.text.text() == ""
    assert "Ink room" in pdf_text(report)

    measured.fitting.setCurrentIndex(1)
    press("Run")
    assert "“Ink room” was fitted on" in measured.details.text()


def test_results_never_stand_beside_another_corpus_or_other_options(measured, drop, lab):
    def standing():
        return measured.outdated.isVisible(), control(measured, "Save profile…").isEnabled()

    assert standing() == (False, True)
    measured.originals.click()
    assert standing() == (True, False)
    measured.originals.click()
    assert standing() == (False, True)
    measured.method.setCurrentText("combined")
    assert standing() == (True, False)
    drop(measured, lab.clean)
    assert (standing(), measured.headline.isVisible(), measured.errors.count()) == ((False, False), False, 0)


def test_the_report_and_the_scores_are_exported(measured, press, monkeypatch, tmp_path, pdf_text):
    monkeypatch.setattr(dialogs, "choose_output", lambda _, title, suggestion: tmp_path / suggestion)
    press("Export report…")
    press("Export scores…")
    assert f"{measured.run.study.eer:.1%}" in pdf_text(tmp_path / "validation.pdf")
    assert len((tmp_path / "scores.csv").read_bytes().splitlines()) == len(measured.run.study.trials) + 1


def test_cancelling_stops_the_scoring_and_shows_no_result(view, lab, qtbot, monkeypatch, tmp_path):
    begun, cancelled, enrol = threading.Event(), threading.Event(), scoring.enrol

    def held(*arguments):
        begun.set()
        cancelled.wait(60)
        return enrol(*arguments)

    monkeypatch.setattr(scoring, "enrol", held)
    view.run.choose(lab.clean, tmp_path)
    view.start.click()
    qtbot.waitUntil(begun.is_set, timeout=60_000)
    with qtbot.waitSignal(view.run.jobs.idle, timeout=60_000):
        view.progress.cancel.click()
        cancelled.set()
    assert (view.run.study, view.progress.message.text()) == (None, "Cancelled.")
    assert view.start.isEnabled()
    assert not view.notice.isVisible()
    assert not list(tmp_path.glob("cache/*"))


def test_a_folder_that_is_no_corpus_is_explained(view, press, drop, scans):
    drop(view, scans.folder)
    press("Run")
    assert view.notice.isVisible()
    assert "not a corpus" in view.notice.text.text()
    assert view.start.isEnabled()
