"""What is still open in a case, which the examiner is shown before authorising its report."""

from dataclasses import dataclass

from sigverify_gui.case.audit.events import BoxSet
from sigverify_gui.case.audit.review import changes_since_review
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.standing import Standing, standing
from sigverify_gui.case.state import Item


@dataclass(frozen=True)
class Unsettled:
    code: str  # a key of the catalogue's section on them
    labels: tuple[str, ...] = ()


def automatic_boxes(now: Snapshot) -> set[str]:
    """Return the labels whose box the examiner did not draw.

    The references on a sheet are given their boxes as they are added, so theirs count as drawn only if the log says so.
    """
    drawn = {(entry.event.item.label, entry.event.box) for entry in now.log if isinstance(entry.event, BoxSet)}

    def is_drawn(item: Item) -> bool:
        if item.region.box is None or item.region.box_was_found:
            return False
        return not item.is_reference or (item.label, item.region.box) in drawn

    boxed = (item for item in now.state.items if (reading := now.reading(item)) and reading.box)
    return {item.label for item in boxed if not is_drawn(item)}


def unsettled(now: Snapshot) -> list[Unsettled]:
    """Return what is open among the items that the report is on and the references in use, the gravest first.

    A copy alarm counts on any row, since picking other rows for the report does not answer it.
    """
    state, automatic = now.state, automatic_boxes(now)
    standings = {item.label: standing(now, item) for item in state.reported}
    signed = [item for item in state.reported if standings[item.label] != Standing.NO_SIGNATURE]
    examined = [*signed, *(item for item in state.references if not item.set_aside)]
    not_reported = [item for item in state.questioned if item.label not in standings]
    concerned = {
        "no-conclusion": [item for item in signed if item.conclusion is None],
        "other-person": [item for item in signed if item.conclusion and not now.conclusion(item)],
        "off-scale": [item for item in signed if now.conclusion(item) not in (None, *state.letterhead.scale)],
        "open-alarm": [item for item in signed if standings[item.label] == Standing.COPY_ALARM],
        "alarm-not-reported": [item for item in not_reported if standing(now, item) == Standing.COPY_ALARM],
        "odd-references": [item for known in now.reference_sets.values() if not known.keeps_odd for item in known.odd],
        "unpicked": [item for item in signed if standings[item.label] == Standing.NEEDS_CHOICE],
        "unchecked": [item for item in examined if item.label in automatic and not item.checked],
        "no-source": [item for item in examined if not item.notes.provenance],
        "unrecorded": [state.by_label[label] for label, _ in state.unrecorded],
    }
    of_the_case = {
        "no-opinion": not state.opinion.strip(),
        "no-examiner": not state.details.examiner.strip(),
        "changed-since-review": changes_since_review(now) > 0,
    }
    found = [Unsettled(code, tuple(item.label for item in items)) for code, items in concerned.items() if items]
    return found + [Unsettled(code) for code, is_open in of_the_case.items() if is_open]
