"""What a reader must be told of how a case came about. None of it reaches a score."""

from collections.abc import Iterable
from functools import lru_cache

from sigverify_gui.casework.caveats import some_of
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import CaseState, Item
from sigverify_gui.engine.profile import FINGERPRINT_DIGITS, Profile

FITTED_ON = (
    "Files of this case are among those that the profile was fitted on. So its tests were not on other writers "
    "alone, and the result may look better than it would for a new writer."
)


@lru_cache(2)
def _fingerprints(profile: Profile) -> frozenset[str]:
    return frozenset(profile.fitted_on)


def fitted_on(profile: Profile, items: Iterable[Item]) -> str | None:
    seen = any(item.source.sha256[:FINGERPRINT_DIGITS] in _fingerprints(profile) for item in items)
    return FITTED_ON if seen else None


def lost_references(now: Snapshot, items: Iterable[Item]) -> str | None:
    """Return the alarms on removed references that none of some items carries. Nothing is left to check those by."""
    told = {title for item in items for title in now.lost_matches(item)} | {title for _, title in now.state.withdrawn}
    lost = (one.title for one in now.state.alarms if one.with_reference and not now.still_has(one))
    if not (untold := [title for title in dict.fromkeys(lost) if title not in told]):
        return None
    return (
        f"Another questioned image raised the copy alarm with {some_of(untold)}, which was then removed from the "
        "references. Nothing added since was checked against it."
    )


def search(state: CaseState) -> str | None:
    """Return how the known writer was picked, if by a search. Its answer is given only with its own signature."""
    if state.search is None:
        return None
    item = state.by_label.get(state.search.label)
    if item is None:
        return (
            "The known writer was picked after a search of enrolled writers, for a signature that is no longer in "
            "this case. The log has that search's answer. The error rates make no allowance for a search."
        )
    found = state.search.box is not None and state.search.box == item.cutting.box
    boxed = ", whose box was found on the page automatically" * found
    return f"The search was for {item.label}{boxed}. {state.search.account}"
