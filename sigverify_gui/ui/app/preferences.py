"""What the window remembers between runs. None of it is evidence."""

from pathlib import Path

import msgspec
from PySide6.QtCore import QByteArray, QSettings, QStandardPaths

from sigverify_gui.case.state import Letterhead

RECENT_CASES = 8


def local_folder() -> Path:
    """Return the one folder that the window writes to unasked. On Windows it does not roam with the user."""
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation), "Sigverify")


def unnamed_folder() -> Path:
    return local_folder() / "unnamed"


def _settings() -> QSettings:
    return QSettings(str(local_folder() / "window.ini"), QSettings.Format.IniFormat)


def remember(name: str, value: str | QByteArray) -> None:
    _settings().setValue(name, value)


def text(name: str) -> str:
    return str(_settings().value(name, "", str))


def layout(name: str) -> QByteArray:
    value = _settings().value(name)
    return value if isinstance(value, QByteArray) else QByteArray()


def recent_cases() -> list[Path]:
    return [Path(line) for line in text("recent").splitlines()]


def remember_case(path: Path) -> None:
    recent = list(dict.fromkeys([path.absolute(), *recent_cases()]))[:RECENT_CASES]
    remember("recent", "\n".join(map(str, recent)))


def letterhead() -> Letterhead:
    """Return the letterhead that was last set, for a new case."""
    try:
        return msgspec.json.decode(text("letterhead"), type=Letterhead)
    except msgspec.DecodeError:
        return Letterhead()


def remember_letterhead(chosen: Letterhead) -> None:
    remember("letterhead", msgspec.json.encode(chosen).decode())
