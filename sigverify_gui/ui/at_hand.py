"""The pictures that the views are showing. A case keeps few in memory, so the rest are read when they are asked for."""

from collections.abc import Callable, Mapping
from itertools import islice

from sigverify_gui.casework.analysis import holding
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Item
from sigverify_gui.figures.signature import Placed
from sigverify_gui.figures.wall import charted_items
from sigverify_gui.imaging.cutting import Cutting
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.ui.jobs import JobRunner

RECENT = 8


class AtHand:
    def __init__(self, jobs: JobRunner, arrived: Callable[[], None]) -> None:
        self.inks: dict[Cutting, Ink] = {}
        self._jobs, self._arrived = jobs, arrived
        self._asked: set[Cutting] = set()
        self._placed: dict[tuple[object, ...], Placed] = {}

    def ink(self, now: Snapshot, item: Item) -> Ink | None:
        ink = now.ink(item)
        if ink is None and not now.problem(item) and item.cutting not in self._asked:
            self._asked.add(item.cutting)
            self._jobs.start(
                lambda progress: [holding(now, [item], progress).held],
                lambda held: self._keep(now, item, held),
                beside=True,
            )
        return ink

    def forget_requests(self) -> None:
        self._asked.clear()

    def _keep(self, now: Snapshot, item: Item, held: Mapping[Cutting, Ink]) -> None:
        if item.cutting in held:
            self._asked.discard(item.cutting)
            self.inks[item.cutting] = held[item.cutting]
        needed = {one.cutting for one in (*now.state.references, *charted_items(now.state))}
        for cutting in [one for one in self.inks if one not in needed][:-RECENT]:
            del self.inks[cutting]
        self._arrived()

    def placed(self, now: Snapshot, item: Item) -> Placed | None:
        """Return an item's ink, aligned with the references. The last few are kept with what was drawn from them."""
        ink, turn, settings = self.ink(now, item), now.rotation_deg(item), now.state.settings.retinas
        key = item.cutting, ink and ink.guidance, item.notes.dpi, turn, settings
        if ink and key not in self._placed:
            recent = islice(self._placed.items(), max(len(self._placed) - RECENT, 0), None)
            self._placed = {**dict(recent), key: Placed(ink, turn, settings)}
        return self._placed.get(key) if ink else None
