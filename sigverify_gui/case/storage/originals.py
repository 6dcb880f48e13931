"""Making sure that no output lands on a piece of evidence."""

import hashlib
from contextlib import suppress
from pathlib import Path

from sigverify_gui.base.files import protect
from sigverify_gui.case.state import CaseState
from sigverify_gui.case.storage.case_file import refuse_if_authorised


def protect_originals(state: CaseState, output: Path) -> None:
    """Refuse an output that is an item's file or an authorised case. A reopened case knows its files by content."""
    protect((item.source.origin for item in state.items), output)
    refuse_if_authorised(output)
    with suppress(OSError):
        if output.is_file() and output.stat().st_size:
            with output.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
            if digest in state.by_file:
                protect([output], output)
