"""Grouping a case's items away from the window's thread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sigverify_gui.base.arrays import Pixels
from sigverify_gui.base.parallel import Progress
from sigverify_gui.case.analysis.pictures import fetch
from sigverify_gui.case.analysis.results import ItemRead
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.engine.grouping.groups import Specimen, find_groups
from sigverify_gui.figures.comparison.groups import Board, small_picture
from sigverify_gui.imaging.region import SignatureRegion
from sigverify_gui.ui.case.panel import Panel

JOB = "grouping"
MOST_UNANNOUNCED = 30  # signatures, which take about a second and so need not wait for the analysis


class InkKey(NamedTuple):
    """All that an item's ink depends on."""

    region: SignatureRegion
    digest: str | None

    @classmethod
    def of(cls, now: Snapshot, item: Item) -> "InkKey":
        reading = now.reading(item)
        return cls(item.region, reading.digest if reading else None)


class Kept(NamedTuple):
    specimen: Specimen
    picture: Pixels
    is_straightened: bool


@dataclass(frozen=True, eq=False)
class Outcome:
    board: Board  # of those items that could be read
    kept: Mapping[InkKey, Kept]
    straightened: tuple[str, ...]  # labels


def group_items(now: Snapshot, items: Sequence[Item], earlier: Mapping[InkKey, Kept], progress: Progress) -> Outcome:
    """Group some items. Only those that an `earlier` grouping did not have are read."""
    keys = {item.label: InkKey.of(now, item) for item in items}
    kept = {key: earlier[key] for key in keys.values() if key in earlier}
    lacking = {item.region: item for item in items if keys[item.label] not in kept}
    for result in fetch(now, lacking.values(), progress):
        if isinstance(result, ItemRead) and (ink := result.ink):
            kept[keys[lacking[result.region].label]] = Kept(
                Specimen.of(ink), small_picture(ink), bool(ink.straightening)
            )
    read = {label: kept[key] for label, key in keys.items() if key in kept}
    grouping = find_groups([signature.specimen for signature in read.values()], progress)
    board = Board(grouping, tuple(read), tuple(signature.picture for signature in read.values()))
    return Outcome(board, kept, tuple(label for label, signature in read.items() if signature.is_straightened))


class GroupingRun:
    """Keeps one grouping up to date for a panel. A long one shows its progress, and stays stopped once cancelled."""

    def __init__(self, panel: Panel) -> None:
        self._workspace, self._arrived = panel.workspace, panel.redraw_if_seen
        self._forget()
        self._workspace.opened.connect(self._forget)
        self._workspace.jobs.idle.connect(self._show_if_stopped)

    def _forget(self) -> None:
        self._outcome: Outcome | None = None
        self._answered: object = None
        self._asked: object = None

    @property
    def is_stopped(self) -> bool:
        return self._asked is not None and not self._workspace.jobs.running(JOB)

    def _show_if_stopped(self) -> None:
        if self.is_stopped:
            self._arrived()

    def cancel(self) -> None:
        """Drop any work under way, so that the next call of `of` starts afresh."""
        self._workspace.jobs.cancel(JOB)
        self._asked = None

    def of(self, items: Sequence[Item]) -> Outcome | None:
        """Return the items' groups. Until a worker has found them return None, and then redraw."""
        now, earlier = self._workspace.now, self._outcome.kept if self._outcome else {}
        wanted = [(item.label, InkKey.of(now, item)) for item in items]
        if wanted == self._answered:
            self.cancel()
            return self._outcome

        def receive(outcome: Outcome) -> None:
            self._outcome, self._answered, self._asked = outcome, wanted, None
            self._arrived()

        if wanted != self._asked:
            self._asked = wanted
            self._workspace.jobs.start(
                lambda progress: [group_items(now, items, earlier, progress)],
                receive,
                JOB,
                beside=len(items) <= MOST_UNANNOUNCED,
            )
        return None
