"""What a recorded review covers."""

from sigverify_gui.case.audit import events
from sigverify_gui.case.snapshot import Snapshot

_NO_CHANGE = (
    events.Exported, events.Authorised, events.DraftBegun, events.Reviewed, events.ViewTyped, events.ReportOptionsSet,
    events.ResultShown, events.NoScoreShown, events.LeftOutShown,
)  # fmt: skip
"""A new result follows from a change, which has an entry of its own."""


def changes_since_review(now: Snapshot) -> int:
    """Count the changes that were made to a case after its review; none without a review. An undo is a change too."""
    review, count = now.state.review, 0
    if review is None:
        return 0
    for entry in reversed(now.log):
        if entry.event == events.Reviewed(review.by, review.time) and entry.facts.step == "done":
            break
        count += not isinstance(entry.event, _NO_CHANGE)
    return count
