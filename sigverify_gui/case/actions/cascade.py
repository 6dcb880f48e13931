"""What becomes of all that was said of an item, or drawn on it, when it leaves the case or its box moves."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from sigverify_gui.case.audit.events import LostWork
from sigverify_gui.case.markup import Mark, Observation
from sigverify_gui.case.state import CaseState, Item
from sigverify_gui.imaging.region import SignatureRegion


def with_items(
    state: CaseState, changed: Mapping[str, Item | None], elsewhere: frozenset[str] = frozenset()
) -> CaseState:
    """Replace or remove items by label. Those that are `elsewhere` stand for another signature, and start afresh."""

    def swapped(items: tuple[Item, ...]) -> tuple[Item, ...]:
        kept = filter(None, (changed.get(item.label, item) for item in items))
        return tuple(map(afresh, kept))

    def afresh(item: Item) -> Item:
        if item.checked and item.region != state.by_label[item.label].region:
            item = replace(item, checked=False)
        if item.label in elsewhere:
            item = replace(item, view=None, conclusion=None, person=item.person if item.is_reference else None)
        return item

    def place(item: Item | None) -> object:
        return item and (item.region.page, item.region.box)

    moved = {label for label, item in changed.items() if place(item) != place(state.by_label.get(label))}
    removed = {label for label, item in changed.items() if item is None}
    gone, search = removed | elsewhere, state.search

    def still_shown(mark: Mark) -> bool:
        if mark.label not in moved:
            return True
        item, (x, y) = changed[mark.label], mark.points[-1]
        if mark.label in gone or not (item and item.region.box):
            return False
        left, top, right, bottom = item.region.box
        return left <= x <= right and top <= y <= bottom

    def remaining(point: Observation) -> Observation:
        lost = (*point.lost, *(mark.label for mark in point.marks if not still_shown(mark)))
        return replace(point, marks=tuple(filter(still_shown, point.marks)), lost=tuple(dict.fromkeys(lost)))

    return replace(
        state,
        references=swapped(state.references),
        questioned=swapped(state.questioned),
        observations=tuple(one for one in map(remaining, state.observations) if one.marks or one.text),
        overlays=tuple(one for one in state.overlays if gone.isdisjoint(one.pair)),
        same_documents=frozenset(filter(gone.isdisjoint, state.same_documents)),
        withdrawn=tuple(one for one in state.withdrawn if one[0] not in gone),
        unrecorded=tuple(one for one in state.unrecorded if one[0] not in gone),
        search=replace(search, label="") if search and search.label in gone else search,
        picked=state.picked - removed,
    )


def with_item(state: CaseState, label: str, change: Callable[[Item], Item]) -> CaseState:
    return with_items(state, {label: change(state.by_label[label])}) if label in state.by_label else state


def with_regions(
    state: CaseState, regions: Iterable[tuple[str, SignatureRegion]], elsewhere: frozenset[str] = frozenset()
) -> CaseState:
    items = state.by_label
    return with_items(
        state, {label: replace(items[label], region=new) for label, new in regions if label in items}, elsewhere
    )


def _region(state: CaseState, label: str) -> SignatureRegion | None:
    return state.by_label[label].region if label in state.by_label else None


def lost_work(before: CaseState, after: CaseState) -> LostWork | None:
    """Return the examiner's work that a change of items took with it; None if there was none."""
    if before.items == after.items:
        return None

    def viewed(state: CaseState) -> list[str]:
        return [*(item.label for item in state.questioned if item.view), *dict(state.unrecorded)]

    def marks(state: CaseState) -> list[Mark]:
        return [mark for point in state.observations for mark in point.marks]

    def answered(state: CaseState) -> list[tuple[str, str]]:
        return [*sorted(state.same_documents), *((label, name.label) for label, name in state.withdrawn)]

    def concluded(state: CaseState) -> list[str]:
        return [item.label for item in state.questioned if item.conclusion]

    # A conclusion that the examiner withdraws leaves its item where it was.
    displaced = (label for label in concluded(before) if before.by_label[label].region != _region(after, label))
    still_concluded = set(concluded(after))
    views, drawn, answers = set(viewed(after)), set(marks(after)), set(answered(after))
    lost = LostWork(
        views=tuple(dict.fromkeys(label for label in viewed(before) if label not in views)),
        marks=tuple(dict.fromkeys(mark.label for mark in marks(before) if mark not in drawn)),
        overlays=tuple(overlay.pair for overlay in before.overlays if overlay not in after.overlays),
        answers=tuple(dict.fromkeys(pair[0] for pair in answered(before) if pair not in answers)),
        searches=(before.search.label,) if before.search and before.search != after.search else (),
        conclusions=tuple(label for label in displaced if label not in still_concluded),
    )
    return None if lost == LostWork() else lost
