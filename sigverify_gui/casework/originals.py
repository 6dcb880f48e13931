"""Making sure that no output lands on a piece of evidence."""

import hashlib
from contextlib import suppress
from pathlib import Path

from sigverify_gui.base.files import protect
from sigverify_gui.casework.state import CaseState


def protect_originals(state: CaseState, output: Path) -> None:
    """Refuse an output that is an item's file. A case keeps no paths, so once reopened it knows them by content."""
    protect((item.source.origin for item in state.items), output)
    with suppress(OSError):
        if output.is_file() and output.stat().st_size:
            with output.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
            protect([output] * any(item.source.sha256 == digest for item in state.items), output)
