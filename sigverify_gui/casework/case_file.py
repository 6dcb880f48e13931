"""A case as one SQLite file. Each save is one transaction, so the file always holds a whole case."""

import hashlib
import os
import threading
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from sigverify_gui.base.database import DAMAGED, connect, plainly
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.packing import pack, unpack
from sigverify_gui.casework.contents import Contents, Row, StoredReport, Tally, from_document, sha256
from sigverify_gui.casework.log import Kind, LogEntry
from sigverify_gui.casework.worked import Reading
from sigverify_gui.engine import profile_file
from sigverify_gui.imaging.files.source import Source, printable
from sigverify_gui.strokes.copies import Imprint
from sigverify_gui.version import ENGINE_VERSION

SUFFIX = ".sigcase"
APPLICATION_ID, FORMAT_VERSION = int.from_bytes(b"SigC"), 2
PART_BYTES = 256 << 20  # SQLite holds under a gigabyte in one value
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE documents (name TEXT PRIMARY KEY, content BLOB NOT NULL) STRICT;
CREATE TABLE originals (sha256 TEXT, part INTEGER, content BLOB NOT NULL, PRIMARY KEY (sha256, part)) STRICT;
CREATE TABLE results (label TEXT PRIMARY KEY, reading BLOB NOT NULL, imprint BLOB, outcome BLOB) STRICT;
CREATE TABLE log (
    number INTEGER PRIMARY KEY, time TEXT, kind TEXT, label TEXT, seal TEXT, text TEXT, hash TEXT
) STRICT;
CREATE TRIGGER no_edits BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'the log only grows'); END;
CREATE TRIGGER no_cuts BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'the log only grows'); END;
COMMIT;
"""
_PRAGMAS = "secure_delete = ON", "temp_store = MEMORY"  # what is deleted is overwritten, and nothing goes to temp


class InUse(SigverifyError):
    """Another window has the case open for changes."""


class Claim:
    """The sole right to change a case, which the system takes back if the process dies.

    It is a lock on a file beside the case. One on the case itself would be lost as soon as anything else in this
    process, such as a file dialog, opened and closed it.
    """

    def __init__(self, path: Path) -> None:
        real = path.resolve()
        self._file = real.with_name(f".{hashlib.sha256(os.fsencode(real.name.casefold())).hexdigest()[:16]}.lock")
        self._lock = FileLock(self._file, blocking=False, thread_local=False)
        with plainly(f"{printable(path.name)} cannot be changed"):
            try:
                real.parent.stat()
                self._lock.acquire()
            except Timeout:
                raise InUse(f"{printable(path.name)} is open in another window or program.") from None

    def close(self) -> None:
        self._lock.release()
        with suppress(OSError):
            self._file.unlink()


def is_case(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


class CaseFile:
    """An open case file. Any thread may read originals, but only while nothing else is being done."""

    def __init__(self, path: Path, create: bool = False, name: str = "") -> None:
        self.path, self.name = path, printable(name or path.name)
        self._reading = threading.Lock()
        self.saved: Contents | None = None
        self._claim: Claim | None = None
        with plainly(f"{self.name} could not be {'written' if create else 'opened'}"):
            if not create:
                path.stat()
            self._database = connect(path, create)
            try:
                for pragma in _PRAGMAS:
                    self._database.execute(f"PRAGMA {pragma}")
                if create:
                    self._database.executescript(_SCHEMA)
                self._check_format()
            except BaseException:
                self.close()
                raise

    def _check_format(self) -> None:
        if self._database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise SigverifyError(f"{self.name} is not a Sigverify case.")
        if self._database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise SigverifyError(f"{self.name} was written by a newer Sigverify; upgrade to open it.")

    def claim(self) -> None:
        """Take the sole right to write, and try it. Raises `InUse`, or else says why the file cannot be changed."""
        self._claim = self._claim or Claim(self.path)
        with plainly(f"{self.name} cannot be changed"):
            try:
                self._database.execute("BEGIN IMMEDIATE")
                self._database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            finally:
                self._database.rollback()

    @property
    def authorised(self) -> bool:
        with plainly(f"{self.name} could not be opened"):
            return bool(
                self._database.execute("SELECT 1 FROM documents WHERE name = 'report' AND length(content)").fetchall()
            )

    def close(self) -> None:
        self._database.close()
        if self._claim:
            self._claim.close()
        self._claim = None

    def load(self) -> Contents:
        """Read everything but the originals, which `original` then gives one at a time."""
        with plainly(f"{self.name} could not be opened"), self._database:
            run = self._database.execute
            run("BEGIN")
            documents = msgspec.convert(dict(run("SELECT name, content FROM documents")), _Documents)
            profile = profile_file.from_source(Source.from_bytes(f"The profile in {self.name}", documents.profile))
            state = from_document(documents.state, profile)
            columns = run("SELECT time, kind, label, seal, text, hash FROM log ORDER BY number").fetchall()
            log = tuple(LogEntry(*row) for row in msgspec.convert(columns, list[tuple[str, Kind, str, str, str, str]]))
            ours = state.engine_version == ENGINE_VERSION
            rows = {
                label: Row(_reading(reading, imprint if ours else None), outcome)
                for label, reading, imprint, outcome in run("SELECT label, reading, imprint, outcome FROM results")
            }
            report = StoredReport(documents.report, documents.twin) if documents.report else None
            tally = msgspec.json.decode(documents.tally, type=Tally)
            self.saved = Contents(state, documents.state, log, rows, tally, report)
            return self.saved

    def original(self, source: Source) -> bytes:
        failure = f"{source.name} could not be read from {self.name}"
        with plainly(failure), self._reading:
            query = "SELECT content FROM originals WHERE sha256 = ? ORDER BY part"
            content = b"".join(part for (part,) in self._database.execute(query, (source.sha256,)))
        if sha256(content) != source.sha256:
            raise SigverifyError(f"{failure}: {DAMAGED}, for the original no longer has its SHA-256.")
        return content

    def save(self, contents: Contents) -> None:
        """Write whatever differs from what was last loaded or saved. If it fails, the file is as it was."""
        with plainly(f"{self.name} could not be saved"), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            first = len(self.saved.log) if self.saved else 0
            if self._database.execute("SELECT coalesce(max(number), 0) FROM log").fetchone()[0] != first:
                raise SigverifyError(f"{self.name} could not be saved: another window has changed it.")
            changes = self._database.total_changes
            self._save_documents(contents, self.saved)
            if not self.saved or self.saved.document is not contents.document:
                self._save_originals(contents)
            self._save_rows(contents.rows, self.saved.rows if self.saved else {})
            entries = ((number, *vars(entry).values()) for number, entry in enumerate(contents.log[first:], first + 1))
            self._database.executemany("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?)", entries)
            if self._database.total_changes > changes:  # an older case keeps its format until something is written
                self._database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self.saved = contents

    def _save_documents(self, new: Contents, old: Contents | None) -> None:
        changed = {}
        if not old or old.document is not new.document:
            changed["state"] = new.document
        if not old or old.state.profile is not new.state.profile:
            changed["profile"] = profile_file.to_bytes(new.state.profile)
        if not old or old.tally != new.tally:
            changed["tally"] = msgspec.json.encode(new.tally, order="deterministic")
        if (old and old.report) is not new.report:
            changed["report"], changed["twin"] = vars(new.report or StoredReport(b"", b"")).values()
        self._database.executemany("REPLACE INTO documents VALUES (?, ?)", changed.items())

    def _save_originals(self, contents: Contents) -> None:
        wanted = {item.source.sha256: item.source for item in contents.state.items if not item.source.problem}
        present = {digest for (digest,) in self._database.execute("SELECT sha256 FROM originals")}
        self._database.executemany("DELETE FROM originals WHERE sha256 = ?", zip(present - wanted.keys()))
        for digest, source in wanted.items():
            content = memoryview(b"" if digest in present else source.content)
            for part, start in enumerate(range(0, len(content), PART_BYTES)):
                values = digest, part, content[start : start + PART_BYTES]
                self._database.execute("INSERT INTO originals VALUES (?, ?, ?)", values)

    def _save_rows(self, new: dict[str, Row], old: dict[str, Row]) -> None:
        self._database.executemany("DELETE FROM results WHERE label = ?", zip(old.keys() - new.keys()))
        changed = (
            (label, *_packed(row.reading), row.outcome) for label, row in new.items() if row is not old.get(label)
        )
        self._database.executemany("REPLACE INTO results VALUES (?, ?, ?, ?)", changed)


class _Documents(msgspec.Struct):
    state: bytes
    profile: bytes
    tally: bytes
    report: bytes = b""
    twin: bytes = b""


def _packed(reading: Reading | str) -> tuple[bytes, bytes | None]:
    """The imprint is stored apart, since it belongs to one engine version and not to the format."""
    if isinstance(reading, str) or reading.imprint is None:
        return pack(reading), None
    return pack(replace(reading, imprint=None)), pack(reading.imprint)


def _reading(packed: bytes, imprint: bytes | None) -> Reading | str:
    reading: Reading | str = unpack(packed, Reading | str)  # type: ignore[arg-type]
    if imprint and isinstance(reading, Reading):
        with suppress(msgspec.DecodeError):  # it is made again from the original when it is needed
            return replace(reading, imprint=unpack(imprint, Imprint))
    return reading


def refuse_if_authorised(path: Path) -> None:
    """Refuse to replace a file that is an authorised case."""
    try:
        with closing(CaseFile(path)) as file:
            authorised = file.authorised
    except SigverifyError:
        return
    if authorised:
        raise SigverifyError(f"{file.name} is an authorised case, and is never replaced. Choose another name.")
