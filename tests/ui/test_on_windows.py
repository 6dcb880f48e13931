"""What shows only on Windows, but can be caught anywhere."""

import csv

import pytest
from PySide6.QtCore import QEvent, QLocale, QObject

from sigverify_gui.ui.app import exports, spreadsheet
from sigverify_gui.ui.widgets import dialogs


class Watcher(QObject):
    def __init__(self):
        super().__init__()
        self.shown = []

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Show and watched.isWidgetType() and watched.isWindow():
            self.shown.append(type(watched).__name__)
        return False


@pytest.fixture
def windows_shown(qapp):
    watcher = Watcher()
    qapp.installEventFilter(watcher)
    yield watcher.shown
    qapp.removeEventFilter(watcher)


def test_no_other_window_flashes_up_at_the_start_or_when_a_case_opens(windows_shown, judged):
    assert windows_shown == ["Window"]


def test_the_csv_opens_in_columns_in_germany(judged, finish, tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheet, "QLocale", lambda: QLocale("de_DE"))
    monkeypatch.setattr(dialogs, "choose_output", lambda *_: tmp_path / "rows.csv")
    exports.table(judged, judged.workspace)
    now = finish()
    first, _ = csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines(), delimiter=";")
    whole, decimals = first["score"].split(",")
    assert float(f"{whole}.{decimals}") == pytest.approx(now.finding(now.state.questioned[0]).score, abs=1e-3)
