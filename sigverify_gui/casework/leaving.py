"""What a case must notice when a signature leaves it, by removal, by undo, or because its box goes to another."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from sigverify_gui.casework.caveats import MOST_NAMED
from sigverify_gui.casework.ledger import Ledger
from sigverify_gui.casework.place import keeps_signature
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Alarm, CaseState, Item
from sigverify_gui.imaging.cutting import Cutting


def on_other_signatures(now: Snapshot, recut: Iterable[tuple[str, Cutting]], ledger: Ledger) -> frozenset[str]:
    """Return the labels whose new cuttings are of other signatures. A page that showed none has none to leave."""

    def leaves(item: Item, cutting: Cutting) -> bool:
        waiting = item.cutting.box is None and now.problem(item) and not item.view
        return not waiting and not keeps_signature(
            item.cutting, [now.place(item), *ledger.scored_in(now, item)], cutting
        )

    items = now.state.by_label
    return frozenset(label for label, cutting in recut if label in items and leaves(items[label], cutting))


def remembering_alarms(now: Snapshot, after: CaseState, recut: Iterable[str]) -> CaseState:
    """Return the next state with every copy alarm that may lose one of its two signatures, now or earlier.

    Only the reading of a new cutting will show whether it still has its signature.
    """
    leaving = (now.state.by_label.keys() - after.by_label.keys()) | set(recut)
    alarms = tuple(dict.fromkeys([*now.state.alarms, *(_alarms(now, leaving) if leaving else ())]))
    return after if alarms == after.alarms else replace(after, alarms=alarms)


def _alarms(now: Snapshot, leaving: set[str]) -> Iterator[Alarm]:
    # While a finding is being worked out again, only the log knows that it had an alarm.
    logged = {entry.label for entry in now.log if entry.kind == "found" and "“copy”" in entry.text}
    for item in now.state.questioned:
        own = now.own_finding(item)
        copied = own.copy_alarm if own else item.label in logged
        others = chain(now.copied_references(item) if copied else (), now.twins(item))
        for other in islice((one for one in others if {one.label, item.label} & leaving), MOST_NAMED):
            if not now.place(item).is_same_scan(now.place(other)):  # one file that was added twice needs no answer
                yield Alarm(now.place(item), now.place(other), other.title)
        for alarm in now.lost_alarms(item):  # each scan takes its own copy of the alarms that it shares
            yield replace(alarm, questioned=now.place(item))
