"""A case as one SQLite file. Each save is one transaction, so the file always holds a whole case."""

import sqlite3
import threading
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from sigverify_gui.base.database import DAMAGED, connect, translate_errors
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import CASE_APPLICATION_ID, holds_case
from sigverify_gui.case.audit.log import LogRow
from sigverify_gui.case.storage import codec, format2
from sigverify_gui.case.storage.claim import Claim
from sigverify_gui.case.storage.contents import Contents, sha256
from sigverify_gui.case.storage.tables import SEAL, Digests, ResultRow, Tables
from sigverify_gui.imaging.files.source import Source, printable

SUFFIX = ".sigcase"
APPLICATION_ID = int.from_bytes(CASE_APPLICATION_ID)
PART_BYTES = 256 << 20  # SQLite holds under a gigabyte in one value
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE documents (name TEXT PRIMARY KEY, content BLOB NOT NULL) STRICT;
CREATE TABLE originals (sha256 TEXT, part INTEGER, content BLOB NOT NULL, PRIMARY KEY (sha256, part)) STRICT;
CREATE TABLE results (label TEXT PRIMARY KEY, reading BLOB NOT NULL, imprint BLOB, outcome BLOB) STRICT;
CREATE TABLE log (
    number INTEGER PRIMARY KEY, time TEXT, kind TEXT, label TEXT, seal TEXT, text TEXT, hash TEXT
) STRICT;
CREATE TRIGGER no_edits BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'the log only grows'); END;
CREATE TRIGGER no_cuts BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'the log only grows'); END;
PRAGMA user_version = 1;
COMMIT;
"""
"""The tables of format 1. The first save in format 2 adds the log's column of fields."""
_PRAGMAS = (
    "secure_delete = ON",  # what is deleted is overwritten
    "temp_store = MEMORY",
    "synchronous = EXTRA",  # with a rollback journal, a commit is safe only once the folder has been synced too
    "fullfsync = ON",  # on macOS, a plain sync leaves the data in the drive's cache
)
Answer = TypeVar("Answer")


def is_case(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


class CaseFile:
    """An open case file, which any thread may use. After a failure it connects afresh, for a drive that is back."""

    def __init__(self, path: Path, create: bool = False, name: str = "") -> None:
        self.path, self.name = path, printable(name or path.name)
        self.saved: Contents | None = None
        self.seal = ""  # of what was last loaded or saved
        self._digests = Digests({}, {})
        self._lock = threading.RLock()
        self._claim: Claim | None = None
        self._database: sqlite3.Connection | None = None
        with translate_errors(f"{self.name} could not be {'written' if create else 'opened'}"):
            self._connect(create)

    def _connect(self, create: bool = False) -> sqlite3.Connection:
        if not create:
            self.path.stat()
        database = connect(self.path, create)
        try:
            for pragma in _PRAGMAS:
                database.execute(f"PRAGMA {pragma}")
            if create:
                database.executescript(_SCHEMA)
            if _pragma(database, "application_id") != APPLICATION_ID:
                raise SigverifyError(f"{self.name} is not a Sigverify case.")
            if _pragma(database, "user_version") > format2.VERSION:
                raise SigverifyError(f"{self.name} was written by a newer Sigverify; upgrade to open it.")
            if self._claim:
                self._claim.renew()
        except BaseException:
            database.close()
            raise
        self._database = database
        return database

    def _run(self, failure: str, work: Callable[[sqlite3.Connection], Answer]) -> Answer:
        """Do some work and, if the connection that it was given has gone bad, once more on a new one."""
        with self._lock, translate_errors(failure):
            if self._database:
                try:
                    return work(self._database)
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL):
                        raise
                    self._disconnect()
            return work(self._connect())

    def _disconnect(self) -> None:
        if self._database:
            with suppress(sqlite3.Error):
                self._database.close()
        self._database = None

    def close(self) -> None:
        with self._lock:
            self._disconnect()
            if self._claim:
                self._claim.close()
            self._claim = None

    def claim(self) -> None:
        """Take the sole right to write, and try it. Raises `InUse`, or else says why the file cannot be changed."""

        def try_to_write(database: sqlite3.Connection) -> None:
            try:
                database.execute("BEGIN IMMEDIATE")
                database.execute(f"PRAGMA user_version = {format2.VERSION}")
            finally:
                database.rollback()

        self._claim = self._claim or Claim(self.path)
        self._run(f"{self.name} cannot be changed", try_to_write)

    @property
    def authorised(self) -> bool:
        query = "SELECT 1 FROM documents WHERE name = 'report' AND length(content)"
        return bool(self._run(f"{self.name} could not be opened", lambda database: database.execute(query).fetchall()))

    def load(self) -> tuple[Tables, Contents]:
        """Read everything but the originals, which `original` then gives one at a time."""
        failure = f"{self.name} could not be opened"
        tables = self._run(failure, _read_tables)
        with translate_errors(failure):
            self.adopt(codec.decode(tables, self.name), tables.digests, tables.version)
        assert self.saved is not None
        return tables, self.saved

    def adopt(self, contents: Contents, digests: Digests, version: int) -> None:
        """Take the file to hold some contents."""
        self.saved, self._digests = contents, digests
        self.seal = digests.seal(version, contents.log[-1].hash if contents.log else "")

    def take_over_from(self, other: "CaseFile") -> None:
        """Take the file to hold what another does, which has been renamed to it."""
        self.saved, self._digests, self.seal = other.saved, other._digests, other.seal

    def original(self, source: Source) -> bytes:
        failure = f"{source.name} could not be read from {self.name}"
        query = "SELECT part, content FROM originals WHERE sha256 = ? ORDER BY part"
        parts = self._run(failure, lambda database: database.execute(query, (source.sha256,)).fetchall())
        content = b"".join(part for index, (number, part) in enumerate(parts) if number == index)
        if sha256(content) != source.sha256:
            raise SigverifyError(f"{failure}: {DAMAGED}, for the original no longer has its SHA-256.")
        return content

    def original_sizes(self) -> dict[str, int]:
        """Return the bytes in each stored original, by its SHA-256."""
        query = "SELECT sha256, sum(length(content)) FROM originals GROUP BY sha256"
        return dict(self._run(f"{self.name} could not be read", lambda database: database.execute(query).fetchall()))

    def save(self, contents: Contents) -> None:
        """Write whatever differs from what was last loaded or saved. If it fails, the file is as it was."""
        self._run(f"{self.name} could not be saved", lambda database: self._save(database, contents))

    def _save(self, database: sqlite3.Connection, contents: Contents) -> None:
        with database:
            database.execute("BEGIN IMMEDIATE")
            count, last = database.execute("SELECT coalesce(max(number), 0), hash FROM log").fetchone()
            if count > len(contents.log) or (count and contents.log[count - 1].hash != last):
                raise SigverifyError(f"{self.name} could not be saved: another window has changed it.")
            old, version = self.saved, contents.as_read.version if contents.as_read else format2.VERSION
            # A save that seemed to fail may have reached the file, and then its log is longer than was thought.
            if old and (count != len(old.log) or old.as_read or old.report is not contents.report):
                old = None
            if _pragma(database, "user_version") < version:
                database.execute("ALTER TABLE log ADD COLUMN fields TEXT")
                database.execute(f"PRAGMA user_version = {version}")
            digests = self._save_changes(database, contents, old) if old else _save_whole(database, contents)
            if version > 1:
                seal = digests.seal(version, contents.log[-1].hash if contents.log else "")
                _put_documents(database, {SEAL: seal.encode()} if seal != self.seal or not old else {})
            if old is None or old.document is not contents.document:
                _save_originals(database, contents)
            columns = len(LogRow._fields) - (version == 1)
            rows = ((number, *entry.row[:columns]) for number, entry in enumerate(contents.log[count:], count + 1))
            database.executemany(f"INSERT INTO log VALUES (?{', ?' * columns})", rows)
        self.adopt(contents, digests, version)

    def _save_changes(self, database: sqlite3.Connection, new: Contents, old: Contents) -> Digests:
        documents, gone = codec.encode_documents(new, old), old.rows.keys() - new.rows.keys()
        results = {label: codec.encode_row(row) for label, row in new.rows.items() if row is not old.rows.get(label)}
        database.executemany("DELETE FROM results WHERE label = ?", zip(gone))
        _put_documents(database, documents)
        _put_results(database, results)
        digests = self._digests.updated(documents, results)
        for label in gone:
            del digests.results[label]
        return digests


def _pragma(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])


def _read_tables(database: sqlite3.Connection) -> Tables:
    with database:
        database.execute("BEGIN")
        version = _pragma(database, "user_version")
        documents = dict(database.execute("SELECT name, content FROM documents"))
        results = {
            label: row for label, *row in database.execute("SELECT label, reading, imprint, outcome FROM results")
        }
        log = database.execute("SELECT * FROM log ORDER BY number").fetchall()
    rows = msgspec.convert([row[1:] for row in log], tuple[LogRow, ...])
    # An entry under the wrong number is not in its place in the chain.
    rows = tuple(row if log[index][0] == index + 1 else row._replace(hash="") for index, row in enumerate(rows))
    return Tables(
        version,
        msgspec.convert(documents, dict[str, bytes], builtin_types=(bytes,)),
        msgspec.convert(results, dict[str, ResultRow], builtin_types=(bytes,)),
        rows,
    )


def _put_documents(database: sqlite3.Connection, documents: Mapping[str, bytes]) -> None:
    database.executemany("REPLACE INTO documents VALUES (?, ?)", documents.items())


def _put_results(database: sqlite3.Connection, results: Mapping[str, ResultRow]) -> None:
    database.executemany("REPLACE INTO results VALUES (?, ?, ?, ?)", ((label, *row) for label, row in results.items()))


def _save_whole(database: sqlite3.Connection, contents: Contents) -> Digests:
    tables = codec.encode(contents)
    database.execute("DELETE FROM documents")
    database.execute("DELETE FROM results")
    _put_documents(database, tables.documents)
    _put_results(database, tables.results)
    return tables.digests


def _save_originals(database: sqlite3.Connection, contents: Contents) -> None:
    wanted = {item.source.sha256: item.source for item in contents.state.items if not item.source.problem}
    present = {digest for (digest,) in database.execute("SELECT sha256 FROM originals")}
    database.executemany("DELETE FROM originals WHERE sha256 = ?", zip(present - wanted.keys()))
    for digest, source in wanted.items():
        content = memoryview(b"" if digest in present else source.content)
        for part, start in enumerate(range(0, len(content), PART_BYTES)):
            database.execute(
                "INSERT INTO originals VALUES (?, ?, ?)", (digest, part, content[start : start + PART_BYTES])
            )


def refuse_if_authorised(path: Path) -> None:
    """Refuse to replace a file that is an authorised case, whatever it is called."""
    if not holds_case(path):
        return
    try:
        with closing(connect(path)) as database:
            authorised = database.execute(
                "SELECT 1 FROM documents WHERE name = 'report' AND length(content)"
            ).fetchall()
    except sqlite3.DatabaseError:
        return
    if authorised:
        raise SigverifyError(
            f"{printable(path.name)} is an authorised case, and is never replaced. Choose another name."
        )
