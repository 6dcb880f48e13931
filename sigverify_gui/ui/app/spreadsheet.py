"""The regional settings by which the user's spreadsheet reads a CSV file."""

import ctypes
import sys

from PySide6.QtCore import QLocale

from sigverify_gui.base.tables import Spreadsheet

_LOCALE_SLIST = 0x0C


def local_spreadsheet() -> Spreadsheet:
    decimal_mark, separator = QLocale().decimalPoint(), _list_separator()
    if decimal_mark not in (".", ","):  # the digits that are written are Latin ones
        decimal_mark = "."
    if len(separator) != 1 or separator in (decimal_mark, '"'):
        separator = ";" if decimal_mark == "," else ","
    return Spreadsheet(separator, decimal_mark)


def _list_separator() -> str:
    """Return the list separator in Windows's regional settings. Other systems have none."""
    found = ctypes.create_unicode_buffer(8)
    if sys.platform == "win32":
        ctypes.windll.kernel32.GetLocaleInfoEx(None, _LOCALE_SLIST, found, len(found))
    return str(found.value)
