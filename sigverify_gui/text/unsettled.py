"""What is still open in a case, in words."""

from sigverify_gui.base.messages import say
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.unsettled import unsettled
from sigverify_gui.text.labels import label_ranges

MOST_LISTED = 8


def unsettled_in_words(now: Snapshot) -> list[str]:
    reviewer = now.state.review.by if now.state.review else ""
    return [
        say(f"unsettled.{matter.code}", labels=label_ranges(matter.labels, MOST_LISTED), by=reviewer)
        for matter in unsettled(now)
    ]
