"""How the results differ from those that were first shown, for a reader who has no use for the log."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sigverify_gui.base.messages import MOST_NAMED, say
from sigverify_gui.case.audit.events import ResultShown, Shown
from sigverify_gui.case.audit.history import histories, scores_shown
from sigverify_gui.case.audit.log import RESULTS, LogEntry
from sigverify_gui.case.audit.recorder import shown_result
from sigverify_gui.case.snapshot import NOT_RECORDED, Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.report.printed_log import EXCERPT, hashes, shortened
from sigverify_gui.text import strength, wording

MOST_CHANGES = 8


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


def changed_results(
    now: Snapshot, items: Sequence[Item], listed: Iterable[Item]
) -> tuple[str | None, dict[str, dict[str, Any]]]:
    """Return what changed for the items as a whole, and the first and the final result of each that has another."""
    changes, known, excerpts = changes_in(now, items), hashes(listed), dict[str, str]()

    def excerpt(entry: LogEntry) -> str:
        if entry.hash not in excerpts:
            excerpts[entry.hash] = shortened(entry, known, EXCERPT)[0]
        return excerpts[entry.hash]

    stated = {}
    for label, change in changes.by_label.items():
        first, final, latest = change.first, change.final, change.entries[-MOST_CHANGES:]
        stated[label] = {
            "first": _in_words(first, change.ratios[0]),
            "final": _in_words(final, change.ratios[1]),
            "first_verdict": say(f"changes.{first.verdict}"),
            "first_score": None if first.score is None else wording.signed(first.score, 2),
            "final_score": None if final.score is None else wording.signed(final.score, 2),
            "verdict_changed": change.verdict_changed,
            "reads_otherwise": change.verdict_changed or change.ratios[0] != change.ratios[1],
            "changes": [excerpt(entry) for entry in latest],
            "earlier_changes": len(change.entries) - len(latest),
        }
    return _in_all(changes), stated


def _in_words(result: _AsPrinted, ratio: str | None) -> str:
    verdict = say(f"changes.{result.verdict}")
    return say("changes.with-ratio", verdict=verdict, ratio=ratio) if ratio else verdict


def _in_all(changes: Changes) -> str | None:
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
