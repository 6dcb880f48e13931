"""The marks and colours of standings and votes, so that colour is never the only signal."""

from sigverify_gui.base.messages import say
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.standing import Standing, standing
from sigverify_gui.case.state import Item
from sigverify_gui.engine.verification.verdict import Ballot, Decision, borderline
from sigverify_gui.figures.scene import Role
from sigverify_gui.text.wording import standing_name

MARKS: dict[Ballot | Decision, str] = {"accept": "✓", "reject": "✗", "abstain": "–", "none": "–"}
ROLES: dict[Ballot | Decision, Role] = {"accept": "accept", "reject": "reject", "abstain": "muted", "none": "muted"}
STANDINGS: dict[Standing, tuple[str, Role]] = {
    Standing.COPY_ALARM: ("⚠", "reject"),
    Standing.NOT_CONSISTENT: ("✗", "reject"),
    Standing.NEEDS_CHOICE: ("⚠", "reject"),
    Standing.NOT_ASSESSABLE: ("–", "muted"),
    Standing.NO_VERDICT: ("–", "muted"),
    Standing.NOBODY: ("–", "muted"),
    Standing.NO_SIGNATURE: ("–", "muted"),
    Standing.CONSISTENT: ("✓", "accept"),
    Standing.HIDDEN: ("", "muted"),
    Standing.WAITING: ("", "muted"),
}


def is_borderline(now: Snapshot, item: Item) -> bool:
    finding = now.finding(item)
    return finding is not None and borderline(finding, now.decision(item, finding))


def standing_in_words(now: Snapshot, item: Item) -> str:
    name = standing_name(standing(now, item))
    return say("standing.borderline", standing=name) if is_borderline(now, item) else name


def marked(standing: Standing, words: str = "") -> tuple[str, Role]:
    """Return a standing's name, or other words, after its mark; and its colour."""
    mark, role = STANDINGS[standing]
    return f"{mark} {words or standing_name(standing)}".strip(), role
