"""Where a questioned item stands, in one word."""

from enum import StrEnum

from sigverify_gui.case.snapshot import HIDDEN, Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.imaging.refusals import is_unsigned, needs_choice


class Standing(StrEnum):
    """From the most to the least pressing. Each value is what JSON and CSV hold, however it is shown."""

    COPY_ALARM = "Copy alarm"
    NOT_CONSISTENT = "Not consistent"
    NEEDS_CHOICE = "Needs your choice"
    NOT_ASSESSABLE = "Not assessable"
    NO_VERDICT = "No verdict"
    NOBODY = "Nobody's name"
    NO_SIGNATURE = "No signature found"
    CONSISTENT = "Consistent"
    HIDDEN = "Hidden"
    WAITING = "Waiting"


def standing(now: Snapshot, item: Item, finding: Finding | None = None) -> Standing:
    """`finding` saves looking the item's up."""
    finding = finding or now.finding(item)
    if finding is None:
        return Standing.WAITING
    if finding is HIDDEN:
        return Standing.HIDDEN
    if (decided := now.decision(item, finding)) != "none":
        return Standing.CONSISTENT if decided == "accept" else Standing.NOT_CONSISTENT
    if finding.copy_alarm:
        return Standing.COPY_ALARM
    if finding.rotation_deg is not None:
        return Standing.NO_VERDICT
    if finding.is_nobodys:
        return Standing.NOBODY
    if needs_choice(finding.reason):
        return Standing.NEEDS_CHOICE
    return Standing.NO_SIGNATURE if is_unsigned(finding.reason) else Standing.NOT_ASSESSABLE
