"""The audit log. Each entry's hash covers the one before, so the last stands for the whole case."""

import hashlib
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Kind = Literal["change", "note", "found", "unscored"]
"""A change can alter a finding or a verdict, and a note cannot. The other two are results that were shown."""
RESULTS = ("found", "unscored")


@dataclass(frozen=True)
class LogEntry:
    time: str  # ISO 8601, with the offset
    kind: Kind
    label: str  # of the item that it is about, if any; two are parted by a space
    seal: str  # the SHA-256 of the stored result for a result, and of the stored state for any other entry
    text: str
    hash: str

    @property
    def result(self) -> str:
        """A result in words, without the item's label."""
        return self.text.partition(": ")[2].removesuffix(".")


Draft = tuple[Kind, str, str, str]
"""An entry's kind, label, seal and text."""


def now_in_iso() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _hash(before: str, *fields: str) -> str:
    return hashlib.sha256("\n".join([before, *fields]).encode()).hexdigest()


def extended(log: tuple[LogEntry, ...], drafts: Iterable[Draft]) -> tuple[LogEntry, ...]:
    time, last, added = now_in_iso(), log[-1].hash if log else "", []
    for draft in drafts:
        last = _hash(last, time, *draft)
        added.append(LogEntry(time, *draft, last))
    return log + tuple(added)


def first_break(log: Sequence[LogEntry]) -> int | None:
    """Return the number, from 1, of the first entry that does not follow from those before it."""
    last = ""
    for number, entry in enumerate(log, 1):
        last = _hash(last, entry.time, entry.kind, entry.label, entry.seal, entry.text)
        if last != entry.hash:
            return number
    return None


@dataclass(frozen=True)
class History:
    """The score that an item had before the examiner changed anything that bears on it, and each such change."""

    first: str
    changes: tuple[str, ...]


def found_for(label: str, signature: int, result: str) -> str:
    """Return an entry's text. `signature` counts, from 1, those that the label's box has been on with a score shown."""
    return f"Found for {label}{f' (box on its signature {signature})' * (signature > 1)}: {result}."


def scores_shown(log: Sequence[LogEntry]) -> dict[str, list[list[int]]]:
    """Return where each label's scores are in the log: a list for each signature, with the latest one's last."""
    scored = dict[str, dict[str, list[int]]]()
    for number, entry in enumerate(log):
        if entry.kind == "found":
            own, signature = scored.setdefault(entry.label, {}), entry.text.partition(": ")[0]
            own[signature] = own.pop(signature, [])
            own[signature].append(number)
    return {label: list(own.values()) for label, own in scored.items()}


def histories(log: Sequence[LogEntry], labels: Iterable[str]) -> dict[str, History]:
    """Return the history of each of some items that had a score before some change.

    A result that gave way to another with no change between, as when the copy check of a batch ends, was not final.
    """
    shown = scores_shown(log)
    scored = {label: shown[label][-1] for label in labels if label in shown}
    changes, found = [number for number, entry in enumerate(log) if entry.kind == "change"], {}
    for label, numbers in scored.items():
        # A change to another item bears on this one if a new result followed, as when a copy alarm went.
        followed = {changes[at - 1] for number in numbers[1:] if (at := bisect(changes, number))}
        later = changes[bisect(changes, numbers[0]) :]
        if since := [at for at in later if at in followed or _bears_on(log[at], label)]:
            first = max(number for number in numbers if number < since[0])
            found[label] = History(log[first].result, tuple(log[at].text for at in since))
    return found


def _bears_on(change: LogEntry, label: str) -> bool:
    return label in change.label.split() or not change.label.startswith("Q")


def screened(log: Sequence[LogEntry]) -> set[str]:
    """Return the label of every questioned item that has had a result, even if it was removed since."""
    return {entry.label for entry in log if entry.kind in RESULTS}
