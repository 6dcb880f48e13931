"""What a reader must be told of how a case came about. None of it reaches a score."""

from collections.abc import Iterable
from functools import lru_cache

from sigverify_gui.base.messages import say
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import CaseState, Item
from sigverify_gui.engine.profile.model import FINGERPRINT_DIGITS, Profile
from sigverify_gui.version import RELEASES


@lru_cache(2)
def _fingerprints(profile: Profile) -> frozenset[str]:
    return frozenset(profile.fitted_on)


def fitted_on(profile: Profile, items: Iterable[Item]) -> str | None:
    """Return the warning that the profile was fitted on one of some items' files, if it was."""
    seen = any(item.source.sha256[:FINGERPRINT_DIGITS] in _fingerprints(profile) for item in items)
    return say("disclosure.fitted-on") if seen else None


def release_with(engine_version: int) -> str:
    """Name the release that repeats an engine's numbers."""
    release = RELEASES.get(engine_version)
    return say("disclosure.release", release=release) if release else say("disclosure.unknown-release")


def lost_references(now: Snapshot, items: Iterable[Item]) -> str | None:
    """Return the alarms on removed references that none of some items carries. Nothing is left to check those by."""
    told = {name.label for item in items for name in now.alarms.lost_matches(item)}
    told |= {name.label for _, name in now.state.withdrawn}
    lost = (alarm.name for alarm in now.state.alarms if alarm.with_reference and not now.alarms.still_has(alarm))
    untold = [name.title for name in dict.fromkeys(lost) if name.label not in told]
    return say("disclosure.lost-references", references=untold) if untold else None


def search(state: CaseState) -> str | None:
    """Return how the known writer was picked, if by a search. Its answer is given only with its own signature."""
    if state.search is None:
        return None
    if state.search.account.code == "search.several":
        return str(state.search.account)
    item = state.by_label.get(state.search.label)
    if item is None:
        return say("disclosure.search-gone")
    was_found = state.search.box is not None and state.search.box == item.region.box
    code = "disclosure.search-found" if was_found else "disclosure.search"
    return say(code, label=item.label, account=state.search.account)
