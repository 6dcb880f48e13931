"""What a replay found, in words."""

from sigverify_gui.case.audit.replay import Replay
from sigverify_gui.text.disclosures import release_with
from sigverify_gui.text.wording import counted
from sigverify_gui.version import ENGINE_VERSION


def replay_lines(found: Replay) -> list[str]:
    authorised = f"Authorised by {found.authorised_by}; the report prints the log's hash."
    lines = [
        f"Checked {counted(found.originals, 'original')} by SHA-256, and the log's {found.entries:,} entries.",
        f"The log's last hash is {found.log_hash}.",
        f"The case's seal is {found.seal}.",
        authorised if found.authorised_by else "This is a draft.",
        *(f"Differs: {difference}" for difference in found.differences),
    ]
    if found.recomputed is not None:
        agreed = "" if found.differences else " Every score and decision is as recorded."
        lines.append(f"Recomputed {counted(found.recomputed, 'finding')}.{agreed}")
    elif found.engine_version != ENGINE_VERSION:
        engines = f"the findings are from engine {found.engine_version}, and this is {ENGINE_VERSION}"
        lines.append(
            f"Checked but did not recompute: {engines}. To repeat them, use {release_with(found.engine_version)}."
        )
    else:
        lines.append("Nothing was recomputed, because the file failed its checks.")
    if found.unrecorded:
        lines.append(f"No finding is recorded yet for {counted(found.unrecorded, 'item')}.")
    return lines
