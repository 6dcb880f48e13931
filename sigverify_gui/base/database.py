"""Opening one of our SQLite files, and saying in plain words why that or a later step failed."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from sigverify_gui.base.errors import SigverifyError

BUSY_WAIT_S = 20
DAMAGED = "the file is damaged"
_READ_ONLY = "the file or its folder is read-only"
_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program is holding it",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_PERM: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: "the file or its folder is missing, or may not be written to",
    sqlite3.SQLITE_IOERR: "the disk is full, failing or disconnected",
    sqlite3.SQLITE_NOTADB: "the file is of another kind, or is damaged",
}


def connect(path: Path, create: bool = False) -> sqlite3.Connection:
    """Return a connection that begins no transaction unasked, and that any one thread at a time may use."""
    address = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
    # A Windows share's address has its server where SQLite allows only the local machine.
    address = "file:////" + address[7:] if not address.startswith("file:///") else address
    return sqlite3.connect(address, BUSY_WAIT_S, isolation_level=None, check_same_thread=False, uri=True)


@contextmanager
def translate_errors(failure: str) -> Iterator[None]:
    """Turn a database's or a record's error into a sentence that begins with `failure`."""
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise SigverifyError(f"{failure}: {_CAUSES.get(code, DAMAGED)}.") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise SigverifyError(f"{failure}: {DAMAGED}.") from error
    except OSError as error:
        raise SigverifyError(f"{failure}: {error.strerror}.") from error
