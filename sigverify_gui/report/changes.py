"""How the results differ from those that were first shown, for a reader who has no use for the log."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sigverify_gui.base.messages import MOST_NAMED, say
from sigverify_gui.case.audit import events
from sigverify_gui.case.audit.events import ResultShown, Shown
from sigverify_gui.case.audit.history import histories, scores_shown
from sigverify_gui.case.audit.log import RESULTS, LogEntry
from sigverify_gui.case.audit.recorder import shown_result
from sigverify_gui.case.snapshot import NOT_RECORDED, Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.engine.verification.verdict import borderline
from sigverify_gui.report.printed_log import EXCERPT, hashes, shortened
from sigverify_gui.text import strength, wording

MOST_CHANGES, MOST_IN_ALL = 8, 12  # lines for one item, and for the case
_ADJUSTMENTS = (
    events.ThresholdSet, events.BoxSet, events.CleaningCorrected, events.StraighteningChosen, events.OptionsSet,
    events.NotesSet, events.BoxPutOnPages,
)  # fmt: skip
"""Changes that are made over and over to one thing, so that the last stands for them all."""


@dataclass(frozen=True)
class _AsPrinted:
    """A result to the two decimals that are printed. A score that gave no verdict is no evidence, and is left out."""

    verdict: str = "no-score"  # a key of the catalogue's changes
    score: float | None = None
    log10_lr: float | None = None
    threshold: float | None = None

    @classmethod
    def of(cls, shown: Shown | None) -> "_AsPrinted":
        if shown is None:
            return cls()
        score = None if shown.decision == "none" else shown.score
        numbers = (None if value is None else round(value, 2) for value in (score, shown.log10_lr, shown.threshold))
        return cls("copy-alarm" if "copy" in shown.warnings else shown.decision, *numbers)


@dataclass(frozen=True)
class Change:
    """An item whose result is not the one that was first shown."""

    first: _AsPrinted
    final: _AsPrinted
    ratios: tuple[str | None, str | None]  # the first and the final, as they are stated
    entries: tuple[LogEntry, ...]

    @property
    def verdict_changed(self) -> bool:
        return self.first.verdict != self.final.verdict

    @property
    def reads_otherwise(self) -> bool:
        return self.verdict_changed or self.ratios[0] != self.ratios[1]

    @property
    def rescored(self) -> bool:
        return (self.first.score, self.first.log10_lr) != (self.final.score, self.final.log10_lr)


@dataclass(frozen=True)
class Changes:
    by_label: dict[str, Change]
    thresholds: tuple[tuple[float, float], ...]  # the first and the final, where they differ
    moved: tuple[str, ...]  # the labels whose box has had a score shown elsewhere


def changes_in(now: Snapshot, items: Sequence[Item]) -> Changes:
    by_label, thresholds = {}, dict[tuple[float, float], None]()
    for label, history in histories(now.log, (item.label for item in items if not now.hidden(item))).items():
        shown = shown_result(now, now.state.by_label[label])
        first, final = _AsPrinted.of(history.first), _AsPrinted.of(shown)
        if first.threshold is not None and final.threshold not in (None, first.threshold):
            thresholds[first.threshold, final.threshold or 0.0] = None
        if first != replace(final, threshold=first.threshold):
            last = shown.log10_lr if shown else None
            earlier = last if first.log10_lr == final.log10_lr else history.first.log10_lr
            first_ratio, final_ratio = (None if value is None else strength.ratio(value) for value in (earlier, last))
            by_label[label] = Change(first, final, (first_ratio, final_ratio), history.changes)
    scored = scores_shown(now.log)
    moved = tuple(item.label for item in items if len(scored.get(item.label, ())) > 1)
    return Changes(by_label, tuple(thresholds), moved)


def _only_set_aside(entry: LogEntry) -> tuple[str, ...]:
    """Return the references that an entry set aside, if that is all that it did."""
    event = entry.event
    if not isinstance(event, events.ReferencesSetAside) or event.back or event.within:
        return ()
    return event.aside if entry.facts == events.Facts(event) else ()


class ChangeLines:
    """Changes in words, with those of one kind to one thing on a single line."""

    def __init__(self, listed: Iterable[Item]) -> None:
        self._hashes = hashes(listed)
        self._excerpts: dict[str, str] = {}

    def _excerpt(self, entry: LogEntry) -> str:
        if entry.hash not in self._excerpts:
            self._excerpts[entry.hash] = shortened(entry, self._hashes, EXCERPT)[0]
        return self._excerpts[entry.hash]

    def _line(self, entries: Sequence[LogEntry]) -> str:
        last = self._excerpt(entries[-1])
        if len(entries) == 1:
            return last
        if all(map(_only_set_aside, entries)):
            return say("log.aside", labels=[label for entry in entries for label in _only_set_aside(entry)])
        is_one_change = all(entry.facts == entries[-1].facts for entry in entries)
        return say("log.repeated" if is_one_change else "changes.last-of-many", entry=last, count=len(entries))

    def of(self, entries: Iterable[LogEntry], most: int) -> dict[str, Any]:
        """Return the latest lines, and how many changes they leave out."""
        groups: dict[object, list[LogEntry]] = {}
        others = 0  # a setting aside joins only those straight before it, since another change may bring one back
        for entry in entries:
            key: object
            if _only_set_aside(entry):
                key = others
            else:
                others += 1
                key = (
                    (type(entry.event), entry.label) if isinstance(entry.event, _ADJUSTMENTS) else self._excerpt(entry)
                )
            groups[key] = groups.pop(key, [])
            groups[key].append(entry)
        runs = list(groups.values())
        return {"changes": [self._line(run) for run in runs[-most:]], "earlier_changes": sum(map(len, runs[:-most]))}


def all_changes(now: Snapshot, changes: Changes, lines: ChangeLines) -> dict[str, Any]:
    """Return the changes that bear on any altered result, each told once."""
    bearing = {entry.hash for change in changes.by_label.values() for entry in change.entries}
    return lines.of((entry for entry in now.log if entry.hash in bearing), MOST_IN_ALL)


def changed_results(changes: Changes, lines: ChangeLines) -> dict[str, dict[str, Any]]:
    """Return the first and the final result of each item that has another, with what changed."""
    stated = {}
    for label, change in changes.by_label.items():
        first, final = change.first, change.final
        stated[label] = {
            "first": _in_words(first, change.ratios[0]),
            "final": _in_words(final, change.ratios[1]),
            "first_verdict": say(f"changes.{first.verdict}"),
            "first_score": None if first.score is None else wording.signed(first.score, 2),
            "final_score": None if final.score is None else wording.signed(final.score, 2),
            "verdict_changed": change.verdict_changed,
            "reads_otherwise": change.reads_otherwise,
            **lines.of(change.entries, MOST_CHANGES),
        }
    return stated


def _in_words(result: _AsPrinted, ratio: str | None) -> str:
    verdict = say(f"changes.{result.verdict}")
    return say("changes.with-ratio", verdict=verdict, ratio=ratio) if ratio else verdict


def result_in_words(shown: Shown) -> str:
    """Return a result as it was shown, with the strength of its evidence if it had one."""
    verdict = say(f"changes.{_AsPrinted.of(shown).verdict}")
    if shown.log10_lr is None:
        return verdict.capitalize()
    if borderline(Finding(log10_lr=shown.log10_lr), shown.decision):
        verdict = say("standing.borderline", standing=verdict)
    ratio = strength.ratio(shown.log10_lr)
    return say("changes.with-strength", strength=strength.headline(shown.log10_lr), ratio=ratio, verdict=verdict)


def changes_in_words(changes: Changes) -> str | None:
    """Return what changed for the items as a whole."""

    def named(labels: Sequence[str]) -> str:
        return (
            say("changes.labels", labels=labels)
            if len(labels) <= MOST_NAMED
            else say("changes.many", count=len(labels))
        )

    sentences = []
    if changes.thresholds:
        moves = [say("changes.from-to", first=first, final=final) for first, final in changes.thresholds]
        sentences.append(say("changes.threshold", moves=moves))
    if rescored := [label for label, change in changes.by_label.items() if change.rescored]:
        sentences.append(say("changes.rescored", which=named(rescored)))
    if flipped := [label for label, change in changes.by_label.items() if change.verdict_changed]:
        sentences.append(say("changes.flipped", which=named(flipped)))
    elif sentences:
        sentences.append(say("changes.none-flipped"))
    if changes.moved:
        sentences.append(say("changes.moved", which=named(changes.moved)))
    return " ".join(sentences) or None


def unlogged(now: Snapshot) -> int:
    """Count the results that the log lacks, as when an interrupted case is reported on without being changed."""
    last = {entry.label: entry.event for entry in now.log if entry.kind in RESULTS}

    def is_logged(item: Item) -> bool:
        event, finding, shown = last.get(item.label), now.finding(item), shown_result(now, item)
        if finding is None or finding is NOT_RECORDED or now.hidden(item):
            return True
        if shown is None or not isinstance(event, ResultShown):
            return event is not None and shown is None and not isinstance(event, ResultShown)
        logged = event.result
        same = (logged.score, logged.log10_lr, logged.warnings) == (shown.score, shown.log10_lr, shown.warnings)
        return same or now.from_other_engine

    return sum(not is_logged(item) for item in now.state.questioned)
