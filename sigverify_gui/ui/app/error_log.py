"""What the window does with an error: a plain message and, for one that nobody foresaw, a line in a log."""

import platform
from contextlib import suppress

from sigverify_gui.base.errors import SigverifyError, explained, where_raised
from sigverify_gui.case.audit.log import now_in_iso
from sigverify_gui.ui.app import preferences
from sigverify_gui.version import __version__

LONGEST_LOG_BYTES = 200_000


def reported(error: BaseException) -> str:
    """Return what to tell the examiner. An error's text may name evidence, so only its kind and place are logged."""
    if isinstance(error, SigverifyError):
        return str(error)
    log = preferences.local_folder() / "errors.log"
    heading = f"{now_in_iso()} {type(error).__name__} in Sigverify {__version__} on {platform.platform()}"
    with suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        earlier = log.read_bytes()[-LONGEST_LOG_BYTES:] if log.exists() else b""
        log.write_bytes(earlier + "\n  ".join([heading, *where_raised(error)]).encode() + b"\n")
        return f"{explained(error)} Where it happened is noted, without any evidence, in {log}."
    return explained(error)
