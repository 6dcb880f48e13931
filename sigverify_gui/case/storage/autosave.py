"""Keeping a case in its file as it changes. The writing is done on a thread of its own, in order."""

import secrets
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from sigverify_gui.base.database import translate_errors
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import is_same_file, remove_unfinished, replacing
from sigverify_gui.case.audit.checks import disagreements
from sigverify_gui.case.audit.events import CaseBegun
from sigverify_gui.case.case import Case
from sigverify_gui.case.storage.case_file import SUFFIX, CaseFile
from sigverify_gui.case.storage.claim import Claim, InUse
from sigverify_gui.case.storage.contents import Contents
from sigverify_gui.case.storage.originals import protect_originals
from sigverify_gui.imaging.files.source import Source, printable

HELD_MB = 128  # of originals stay in memory, so that a usual case can be saved elsewhere if its drive goes


class Autosave:
    """Saves each change. A save that fails loses nothing: the case stays in memory, and the next one tries again.

    A case with no file yet gets one in the `unnamed` folder at its first change. An action waits `patience_s` for
    its save, unless it adds files, which takes longer. With None, every action waits until its save is done.
    """

    def __init__(self, case: Case, unnamed: Path | None = None, patience_s: float | None = None) -> None:
        self.case, self.unnamed, self._patience_s = case, unnamed, patience_s
        self.problem: str | None = None  # why the last save failed
        self.on_saved: Callable[[], None] = lambda: None  # called from the writing thread, also after a failure
        self._file: CaseFile | None = None
        self._lock = threading.RLock()
        self._writer = ThreadPoolExecutor(1, "sigverify-save")
        self._wanted, self._pending = case.contents, Future[None]()
        self._pending.set_result(None)
        self._fetching: dict[int, Source] = {}  # those whose bytes are in the file alone
        self._let_go_for, self._closed = b"", False
        case.observe(self._changed)

    @classmethod
    def open(
        cls, path: Path, unnamed: Path | None = None, patience_s: float | None = None, looking: bool = False
    ) -> "Autosave":
        """Open a case. If it is authorised, or one is only `looking`, its file is never written to."""
        file, barred = CaseFile(path), None
        try:
            if not (looking or file.authorised):
                try:
                    file.claim()
                    remove_unfinished(path.parent, path)
                except InUse:
                    raise
                except SigverifyError as error:
                    barred = f"{error} Save it under another name to go on working."
            tables, contents = file.load()
            with translate_errors(f"{file.name} could not be opened"):
                case = Case(contents)
                if found := disagreements(tables, contents, case.now):
                    raise SigverifyError(f"{file.name} is damaged, or was changed by another program. {found[0]}")
            case.barred = barred
        except BaseException:
            file.close()
            raise
        autosave = cls(case, unnamed, patience_s)
        autosave._file, autosave._closed = file, looking
        for source in (item.source for item in contents.state.items if not item.source.problem):
            autosave._fetch_from_file(source)
        if not looking:
            autosave._writer.submit(autosave._let_go, contents)
        return autosave

    @property
    def path(self) -> Path | None:
        return self._file.path if self._file else None

    @property
    def seal(self) -> str:
        """The hash that stands for all that the file holds; empty without a file."""
        return self._file.seal if self._file else ""

    @property
    def named(self) -> bool:
        return bool(self.path and not (self.unnamed and self.path.parent == self.unnamed))

    @property
    def slow(self) -> bool:
        """Whether the last action has yet to reach the file."""
        saved = self._file and self._file.saved
        return not self._pending.done() and not (saved and saved.document is self._wanted.document)

    def _changed(self) -> None:
        contents, acted = self.case.contents, self.case.contents.document is not self._wanted.document
        if (
            contents is not self._wanted
            and not self._closed
            and (self._file or not self._pending.done() or (self.unnamed and (acted or self.problem)))
        ):
            adds_files = len(contents.state.items) > len(self._wanted.state.items)
            self._wanted = contents
            self._pending = self._writer.submit(self._save)
            if acted and (self._patience_s is None or not adds_files):
                wait([self._pending], self._patience_s)

    def flush(self) -> None:
        """Wait until the file holds the case as it stands, or raise what prevents that."""
        if self.problem and not self._closed:
            self._pending = self._writer.submit(self._save)
        self._pending.result()
        if self.problem:
            raise SigverifyError(self.problem)

    def _save(self) -> None:
        contents = self._wanted
        try:
            self._hold_removed(contents)
            if self._file is None and self.unnamed:
                self._move(None)
            elif self._file and self._file.saved is not contents:
                with self._lock:
                    self._file.save(contents)
                self._let_go(contents)
            self.problem = None
        except SigverifyError as error:
            self.problem = str(error)
        self.on_saved()

    def _hold_removed(self, contents: Contents) -> None:
        """Undo can bring an item back after its bytes have been erased from the file."""
        if self._file and self._file.saved and self._file.saved.document is not contents.document:
            for key in self._fetching.keys() - {id(item.source) for item in contents.state.items}:
                with suppress(SigverifyError):  # an original that is damaged can still be removed
                    self._fetching.pop(key).hold()

    def _let_go(self, contents: Contents) -> None:
        """Have the first originals in memory, and leave the rest to the file."""
        if contents.document is self._let_go_for or self._file is None:
            return
        self._let_go_for, held = contents.document, dict[str, bytes]()
        with suppress(SigverifyError):  # an original that cannot be read says so when it is needed
            sizes, room = self._file.original_sizes(), HELD_MB << 20
            for source in (item.source for item in contents.state.items if not item.source.problem):
                if source.sha256 not in held and sizes.get(source.sha256, room + 1) <= room and not self._closed:
                    held[source.sha256] = source.content
                    room -= sizes[source.sha256]
                if source.sha256 in held:
                    self._fetching.pop(id(source), None)
                    source.hold(held[source.sha256])
                elif id(source) not in self._fetching:
                    self._fetch_from_file(source)

    def _fetch_from_file(self, source: Source) -> None:
        self._fetching[id(source)] = source
        source.let_go(partial(Autosave._original, weakref.ref(self), source))

    @staticmethod
    def _original(weak: "weakref.ref[Autosave]", source: Source) -> bytes:
        """A source holds this object weakly, so that a closed case is freed without waiting for a collection."""
        try:
            if autosave := weak():
                with autosave._lock:
                    if autosave._file:
                        return autosave._file.original(source)
            raise SigverifyError("The case has been closed.")
        except SigverifyError:
            if source.origin and (again := Source.from_path(source.origin)).sha256 == source.sha256:
                return again.content
            raise

    def move_to(self, path: Path | None) -> "Future[None]":
        """Go on in a new file or, with None, an unnamed one. A named file that is left stays as it is."""
        if not self.case.now.log:
            self.case.note(CaseBegun())
        self._wanted = self.case.contents
        moved = self._writer.submit(self._move, path)
        self._pending = self._writer.submit(self._save)
        return moved

    def _move(self, path: Path | None) -> None:
        contents, old, was_named = self._wanted, self._file, self.named
        path = path.absolute() if path else self._unnamed_path()
        with translate_errors(f"{printable(path.name)} could not be saved"):
            if old and is_same_file(path, old.path):
                old.save(contents)
                return
            protect_originals(contents.state, path)
            self._hold_removed(contents)
            with closing(Claim(path)):
                remove_unfinished(path.parent, path)
                with replacing(path, with_case=True) as fresh, closing(CaseFile(fresh, True, path.name)) as written:
                    written.save(contents)
                    Path(f"{path}-journal").unlink(missing_ok=True)  # the old file's would be played back into this one
            new = CaseFile(path)
            new.take_over_from(written)
            if not contents.report or path.parent == self.unnamed:  # there it is about to become a new draft
                new.claim()
            with self._lock:
                self._file, self.case.barred = new, None
                if old:
                    old.close()
            self._let_go(contents)
            if old and not was_named:
                old.path.unlink(missing_ok=True)

    def _unnamed_path(self) -> Path:
        if self.unnamed is None:
            raise SigverifyError("The case needs a file to be saved in.")
        with translate_errors("The folder for unnamed cases could not be made"):
            self.unnamed.mkdir(0o700, parents=True, exist_ok=True)
        return self.unnamed / f"unnamed-{secrets.token_hex(4)}{SUFFIX}"

    def close(self, discard: bool = False) -> None:
        """Finish saving. An unnamed case stays, to be offered again, unless it is discarded or holds nothing."""
        self._closed = True
        self.case.ignore(self._changed)
        self._writer.shutdown()
        with self._lock:
            unwanted = self.path if not self.named and (discard or not self.case.now.state.items) else None
            if self._file:
                self._file.close()
            self._file = None
        if unwanted:
            with translate_errors("The unnamed case could not be deleted"):
                unwanted.unlink(missing_ok=True)

    def __enter__(self) -> "Autosave":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def left_behind(unnamed: Path) -> list[Path]:
    """Return the unnamed cases that nothing has open, the newest first, and delete any half-written one."""
    found = []
    remove_unfinished(unnamed)
    for path in unnamed.glob(f"*{SUFFIX}"):
        with suppress(SigverifyError, OSError):
            Claim(path).close()
            found.append((path.stat().st_mtime, path))
    return [path for _, path in sorted(found, reverse=True)]
