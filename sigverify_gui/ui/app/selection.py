"""What the examiner has pointed at. It is no part of the case."""

from dataclasses import dataclass, replace

from sigverify_gui.case.reference_set import ReferenceSet
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.imaging.refusals import has_no_signature


@dataclass(frozen=True)
class Selection:
    questioned: Item | None = None
    reference: Item | None = None
    chosen: bool = False  # the questioned item was picked by hand, and is not merely the first
    on_reference: bool = False  # which of the two the single-signature views show
    duplicate: Item | None = None  # another questioned item, which takes the reference's place beside the first
    person: int | None = None  # whose references are listed, where that is not the questioned item's person
    stand_in: Item | None = None  # a reference, which takes the questioned item's place on the bench
    retina: int | None = None  # from 0
    point: int | None = None  # among the questioned signature's scored points
    page: int | None = None  # of the subject's file, where the Page view has left the subject's own
    angle: int = 0  # the sinogram's cursor, in steps
    observation: int | None = None  # the point of the chart that new marks join

    @property
    def subject(self) -> Item | None:
        return (self.reference if self.on_reference else self.questioned) or self.reference or self.questioned

    @property
    def first(self) -> Item | None:
        """The first of the bench's pair."""
        return self.stand_in or self.questioned

    @property
    def other(self) -> Item | None:
        return self.duplicate or self.reference

    def known(self, now: Snapshot) -> ReferenceSet:
        """Return the references to list: the chosen person's, or else those that the questioned item is set against."""
        borne = now.shown_person(self.questioned) if self.questioned else None
        return now.reference_sets.get(self.person or (borne.number if borne else 0)) or now.known()

    def changed(self, **changes: object) -> "Selection":
        """Return the selection with some changes, less whatever depended on what it had before."""
        new = replace(self, **changes)  # type: ignore[arg-type]
        if "questioned" in changes and "chosen" not in changes:
            new = replace(new, chosen=True)
        if new.questioned != self.questioned:
            new = replace(new, point=None)
        if "questioned" in changes and "person" not in changes:
            new = replace(new, person=None)
        if isinstance(reference := changes.get("reference"), Item):
            new = replace(new, person=reference.person)
        if "duplicate" not in changes and (new.questioned != self.questioned or "reference" in changes):
            new = replace(new, duplicate=None)
        if "stand_in" not in changes and changes.keys() & {"questioned", "reference", "duplicate"}:
            new = replace(new, stand_in=None)
        return new if new.subject == self.subject else replace(new, page=None)

    def kept_in(self, now: Snapshot) -> "Selection":
        """Follow each item by its label, which a change of box keeps; or else go to the first that may be signed."""
        state = now.state

        def successor(chosen: Item | None, items: tuple[Item, ...] = ()) -> Item | None:
            return (chosen and state.by_label.get(chosen.label)) or next(iter(items), None)

        questioned = successor(self.questioned, state.questioned)
        if questioned and not self.chosen and has_no_signature(now.problem(questioned)):
            pages = (item for item in state.questioned if item.source == questioned.source)
            questioned = next((item for item in pages if not has_no_signature(now.problem(item))), questioned)
        same = bool(questioned and self.questioned and questioned.region == self.questioned.region)
        selection = replace(
            self, questioned=questioned, person=self.person if self.person in now.reference_sets else None
        )
        listed, reference = selection.known(now).listed, successor(self.reference)
        return replace(
            selection,
            reference=reference if reference in listed else next(iter(selection.known(now).items or listed), None),
            duplicate=successor(self.duplicate) if same else None,
            stand_in=successor(self.stand_in),
            point=self.point if same else None,
            page=self.page if same or self.on_reference else None,
            retina=self.retina if (self.retina or 0) < state.settings.retinas.retinas else None,
            observation=self.observation if (self.observation or 0) < len(state.observations) else None,
        )
