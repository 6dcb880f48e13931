"""How the results differ from those that the log recorded, in words for a reader who has no use for the log."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sigverify_gui.casework.caveats import MOST_NAMED, some_of
from sigverify_gui.casework.log import RESULTS, histories, scores_shown
from sigverify_gui.casework.snapshot import NOT_RECORDED, Snapshot
from sigverify_gui.casework.state import Item
from sigverify_gui.figures import strength, wording
from sigverify_gui.report.printed_log import EXCERPT, hashes, shortened

MOST_CHANGES = 8
_RESULT = re.compile(r"score (\S+) \(.*?\)(?:, log10 ratio ([^,;]+))?(.*); (.+) at the threshold (\S+)")


@dataclass(frozen=True)
class _Shown:
    """A result, read back from the log's words. A score that gave no verdict is no evidence, and is left out."""

    verdict: str = "no score"
    score: str | None = None
    log10_lr: float | None = None
    threshold: str | None = None

    @classmethod
    def of(cls, result: str | None) -> "_Shown":
        if not (found := _RESULT.fullmatch(result or "")):
            return cls()
        score, ratio, warnings, verdict, threshold = found.groups()
        return cls(
            "a copy alarm" if "“copy”" in warnings else verdict,
            None if verdict == "no verdict" else wording.signed(float(score), 2),
            float(ratio) if ratio else None,
            wording.signed(float(threshold), 2),
        )

    @property
    def words(self) -> str:
        if self.log10_lr is None:
            return self.verdict
        return f"{self.verdict}, with a likelihood ratio of about {strength.ratio(self.log10_lr)}"


def changed_results(
    now: Snapshot, items: Sequence[Item], listed: Iterable[Item]
) -> tuple[str | None, dict[str, dict[str, Any]]]:
    """Return what changed for the items as a whole, and the first and the final result of each that has another."""
    known, short, changed = hashes(listed), dict[str, str](), {}
    thresholds, flipped, rescored = dict[str, None](), list[str](), list[str]()
    for label, history in histories(now.log, (one.label for one in items if not now.hidden(one))).items():
        item = now.state.by_label[label]
        first, final, finding = _Shown.of(history.first), _Shown.of(now.result(item)), now.finding(item)
        if final.threshold not in (None, first.threshold):
            thresholds[f"from {first.threshold} to {final.threshold}"] = None
        if first == replace(final, threshold=first.threshold):
            continue
        alike = first.log10_lr == final.log10_lr
        final = replace(final, log10_lr=finding.log10_lr if finding else None)  # the log rounds it
        first = replace(first, log10_lr=final.log10_lr) if alike else first
        rescored += [label] * (first.score != final.score or not alike)
        flipped += [label] * (first.verdict != final.verdict)
        latest = history.changes[-MOST_CHANGES:]
        short |= {one: shortened(one, known, EXCERPT) for one in latest if one not in short}
        changed[label] = {
            "first": first.words,
            "final": final.words,
            "first_verdict": first.verdict,
            "first_score": first.score,
            "final_score": final.score,
            "verdict_changed": first.verdict != final.verdict,
            "reads_otherwise": first.words != final.words,
            "changes": [short[one] for one in latest],
            "earlier_changes": len(history.changes) - len(latest),
        }
    return _in_all(list(thresholds), rescored, flipped, _moved(now, items)), changed


def _moved(now: Snapshot, items: Sequence[Item]) -> list[str]:
    shown = scores_shown(now.log)
    return [item.label for item in items if len(shown.get(item.label, ())) > 1]


def _in_all(thresholds: list[str], rescored: list[str], flipped: list[str], moved: list[str]) -> str | None:
    def named(labels: list[str]) -> str:
        return some_of(labels) if len(labels) <= MOST_NAMED else wording.counted(len(labels), "signature")

    said = [f"The threshold went {some_of(thresholds)}."] * bool(thresholds)
    said += [f"Changes to the case altered the score or the ratio of {named(rescored)}."] * bool(rescored)
    if said or flipped:
        said.append(f"The verdict changed for {named(flipped)}." if flipped else "No verdict changed.")
    if moved:
        said.append(
            f"For {named(moved)}, the box has also been elsewhere, and what it held there was scored. "
            "The log keeps that."
        )
    return " ".join(said) or None


def unlogged(now: Snapshot) -> int:
    """Count the results that the log lacks, as when an interrupted case is reported on without being changed."""
    last = {entry.label: entry for entry in now.log if entry.kind in RESULTS}

    def logged(item: Item) -> bool:
        entry, finding = last.get(item.label), now.finding(item)
        if finding is None or finding is NOT_RECORDED or now.hidden(item):
            return True
        if entry is None or (entry.kind == "found") != (finding.score is not None):
            return False
        return finding.score is None or now.foreign or entry.result.startswith(f"{finding.describe()};")

    return sum(not logged(item) for item in now.state.questioned)
