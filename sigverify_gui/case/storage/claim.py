"""The sole right to change a case."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sigverify_gui.base.database import translate_errors
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import hide
from sigverify_gui.imaging.files.source import printable


class InUse(SigverifyError):
    """Another window has the case open for changes."""


class Claim:
    """A lock on a file beside the case, which the system takes back if the process dies.

    One on the case itself would be lost as soon as anything else in this process, such as a file dialog, opened and
    closed it.
    """

    def __init__(self, path: Path) -> None:
        real, self._name = path.resolve(), printable(path.name)
        self._file = real.with_name(f".{hashlib.sha256(os.fsencode(real.name.casefold())).hexdigest()[:16]}.lock")
        self._lock = FileLock(self._file, blocking=False, thread_local=False)
        self.renew()

    def renew(self) -> None:
        """Take the lock afresh, since one on a drive that has dropped holds nothing."""
        with suppress(OSError):
            self._lock.release()
        with translate_errors(f"{self._name} cannot be changed"):
            try:
                self._file.parent.stat()
                self._lock.acquire()
            except Timeout:
                raise InUse(f"{self._name} is open in another window or program.") from None
        hide(self._file)

    def close(self) -> None:
        with suppress(OSError):
            if self._lock.is_locked:
                self._lock.release()
                self._file.unlink()
