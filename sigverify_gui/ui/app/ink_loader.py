"""The pictures that the views are showing. A case keeps few in memory, so the rest are read when they are asked for."""

from collections.abc import Callable, Sequence
from itertools import islice

from sigverify_gui.case.analysis.pictures import fetch, lacks_strokes
from sigverify_gui.case.analysis.results import ItemRead, Result
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.figures.comparison.signature import Placed
from sigverify_gui.figures.comparison.wall import charted_items
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.region import SignatureRegion
from sigverify_gui.ui.app.jobs import JobRunner

RECENT = 8


class InkLoader:
    def __init__(self, jobs: JobRunner, arrived: Callable[[Sequence[Result]], None]) -> None:
        self.inks: dict[SignatureRegion, Ink] = {}  # replaced and never changed, since snapshots hold it
        self._jobs, self._arrived = jobs, arrived
        self._asked: set[tuple[SignatureRegion, bool]] = set()
        self._placed: dict[tuple[object, ...], Placed] = {}

    def ink(self, now: Snapshot, item: Item, strokes: bool = False) -> Ink | None:
        """Return an item's ink if it is in memory. Otherwise, or if its `strokes` are wanted and are not, ask."""
        ink, request = now.ink(item), (item.region, strokes)
        lacking = ink is None or (strokes and lacks_strokes(now, item))
        is_coming = now.recorded(item) is None and self._jobs.busy and len(now.state.questioned) <= RECENT
        if lacking and not (is_coming or now.problem(item) or request in self._asked):
            self._asked.add(request)
            self._jobs.start(
                lambda progress: [list(fetch(now, [item], progress, strokes))],
                lambda results: self._keep(now, request, results),
                beside=True,
            )
        return ink

    def forget_requests(self) -> None:
        self._asked.clear()

    def _keep(self, now: Snapshot, request: tuple[SignatureRegion, bool], results: Sequence[Result]) -> None:
        read = {result.region: result.ink for result in results if isinstance(result, ItemRead) and result.ink}
        if read:
            self._asked.discard(request)
        inks, needed = self.inks | read, {item.region for item in (*now.state.references, *charted_items(now.state))}
        stale = [region for region in inks if region not in needed][:-RECENT]
        self.inks = {region: ink for region, ink in inks.items() if region not in stale}
        self._arrived(results)

    def placed(self, now: Snapshot, item: Item) -> Placed | None:
        """Return an item's ink, aligned with the references. The last few are kept with what was drawn from them."""
        ink, turn, settings = self.ink(now, item), now.rotation_deg(item), now.state.settings.retinas
        key = item.region, ink and ink.guidance, item.notes.dpi, turn, settings
        if ink and key not in self._placed:
            recent = islice(self._placed.items(), max(len(self._placed) - RECENT, 0), None)
            self._placed = {**dict(recent), key: Placed(ink, turn, settings)}
        return self._placed.get(key) if ink else None
