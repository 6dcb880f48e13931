"""What the log says of how the results came about."""

from bisect import bisect
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from sigverify_gui.case.audit.events import QuestionedAdded, ResultShown, Shown
from sigverify_gui.case.audit.log import RESULTS, LogEntry
from sigverify_gui.case.state import ItemRole


@dataclass(frozen=True)
class History:
    """The result that an item had before the examiner changed anything that bears on it, and each such change."""

    first: Shown
    changes: tuple[LogEntry, ...]


def scores_shown(log: Sequence[LogEntry]) -> dict[str, list[list[int]]]:
    """Return where each label's scores are in the log: a list for each signature, with the latest one's last."""
    scored = dict[str, dict[int, list[int]]]()
    for number, entry in enumerate(log):
        if isinstance(event := entry.event, ResultShown):
            signatures = scored.setdefault(event.label, {})
            signatures[event.signature] = signatures.pop(event.signature, [])
            signatures[event.signature].append(number)
    return {label: list(signatures.values()) for label, signatures in scored.items()}


def histories(log: Sequence[LogEntry], labels: Iterable[str]) -> dict[str, History]:
    """Return the history of each of some items that had a score before some change.

    A result that gave way to another with no change between, as when the copy check of a batch ends, was not final.
    """
    shown, found = scores_shown(log), {}
    changes = [number for number, entry in enumerate(log) if entry.kind == "change"]
    for label in filter(shown.__contains__, labels):
        numbers = shown[label][-1]
        # A change to another item bears on this one if a new result followed, as when a copy alarm went.
        followed = {changes[at - 1] for number in numbers[1:] if (at := bisect(changes, number))}
        later = changes[bisect(changes, numbers[0]) :]
        if since := [number for number in later if number in followed or _bears_on(log[number], label)]:
            first = log[max(number for number in numbers if number < since[0])].event
            assert isinstance(first, ResultShown)
            found[label] = History(first.result, tuple(log[number] for number in since))
    return found


def _bears_on(change: LogEntry, label: str) -> bool:
    concerned = change.label.split()
    return label in concerned or not concerned or ItemRole(concerned[0][0]) == ItemRole.REFERENCE


def screened(log: Sequence[LogEntry]) -> set[str]:
    """Return the label of every questioned item that has had a result, even if it was removed since."""
    return {entry.label for entry in log if entry.kind in RESULTS}


def labels_of_files(log: Iterable[LogEntry], hashes: Container[str]) -> set[str]:
    """Return the questioned labels that were ever given to some files."""
    additions = (entry.event for entry in log if isinstance(entry.event, QuestionedAdded))
    return {name.label for event in additions for name in event.items if name.sha256 and name.sha256 in hashes}


def reference_sets_tried(log: Sequence[LogEntry]) -> dict[str, list[ResultShown]]:
    """Return, for each label, the last result that was shown with each set of references, in the order of trying.

    Entries of format 1 do not say which references they rest on, and are left out.
    """
    tried = dict[str, dict[tuple[int, str], ResultShown]]()
    for entry in log:
        if isinstance(event := entry.event, ResultShown) and event.references:
            tried.setdefault(event.label, {})[event.person, event.references] = event
    return {label: list(results.values()) for label, results in tried.items()}
