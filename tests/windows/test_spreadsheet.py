"""The window's CSV is for the user's own spreadsheet, and the command line's is the same everywhere."""

import sys

import pytest
from PySide6.QtCore import QLocale

from sigverify_gui.base.tables import Spreadsheet, to_csv
from sigverify_gui.ui.app import spreadsheet


def line(row, *marks):
    return to_csv([row], *marks).decode("utf-8-sig").strip()


def test_only_a_spreadsheets_csv_follows_the_locale():
    row = ["007", "a;b.png", -1.5, 2, None, "1.5 mm"]
    assert line(row) == "007,a;b.png,-1.5,2,,1.5 mm"
    assert line(row, Spreadsheet(";", ",")) == '\'007;"a;b.png";-1,5;2;;1.5 mm'


@pytest.mark.parametrize("text", ["007", "1E5", "3-4", "1/2", "12:30", "1.10", "50%", "MAR-1", "1 May", "TRUE", "=1"])
def test_text_that_would_be_converted_is_marked(text):
    assert line([text], Spreadsheet()) == f"'{text}"


@pytest.mark.parametrize("text", ["007.png", "Q1", "May", "writer 007", "accept"])
def test_other_text_is_left_alone(text):
    assert line([text], Spreadsheet()) == text


@pytest.mark.parametrize(
    ("locale", "listed", "marks"),
    [
        ("en_GB", "", ",."),
        ("de_DE", "", ";,"),
        ("de_CH", ";", ";."),
        ("en_GB", "|", "|."),
        ("de_DE", ",", ";,"),
        ("ar_EG", ";", ";."),
    ],
)
def test_the_marks_come_from_the_regional_settings(monkeypatch, locale, listed, marks):
    monkeypatch.setattr(spreadsheet, "QLocale", lambda: QLocale(locale))
    monkeypatch.setattr(spreadsheet, "_list_separator", lambda: listed)
    assert spreadsheet.local_spreadsheet() == Spreadsheet(*marks)


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows itself")
def test_windows_gives_its_list_separator():
    import winreg

    with winreg.OpenKey(winreg.HKEY_CURRENT_USER, r"Control Panel\International") as key:
        assert spreadsheet._list_separator() == winreg.QueryValueEx(key, "sList")[0]
