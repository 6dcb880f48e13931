"""Which warnings the window puts first, and why the parts of a finding seem to disagree."""

from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.messages import say
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.engine.verification.verdict import Verdict
from sigverify_gui.text import disclosures, strength, wording

SETTLED_BY_CHECKING = "found-on-page", "chosen-on-page", "writing-left-out", "pen-like-removed"
_GRAVEST = (
    "unlike", "few-references", "too-simple", "script", "same-document", "limited", "far-in-time", "one-day", "clipped",
)  # fmt: skip


def _gravity(caveat: Caveat) -> tuple[bool, int, bool]:
    rank = _GRAVEST.index(caveat.code) if caveat.code in _GRAVEST else len(_GRAVEST)
    return not caveat.withholds, rank, caveat.code in SETTLED_BY_CHECKING


def is_open(caveat: Caveat, item: Item) -> bool:
    """Say whether a warning on an item still needs the examiner's eye."""
    return not (item.checked and caveat.code in SETTLED_BY_CHECKING)


def on_finding(now: Snapshot, item: Item) -> list[str]:
    """Return the warnings on a finding itself, gravest first. Those on its references are left to their list."""
    finding = now.finding(item)
    if finding is None:
        return []
    caveats = wording.other_caveats(finding, now.verdict(item))
    own = sorted((caveat for caveat in caveats if not caveat.of_references and is_open(caveat, item)), key=_gravity)
    grave = [caveat.message for caveat in own if caveat.code not in SETTLED_BY_CHECKING]
    disclosed = (
        disclosures.lost_references(now, [item]),
        disclosures.search(now.state),
        disclosures.fitted_on(now.state.profile, (item, *now.known(item).items)),
    )
    return [*grave, *filter(None, disclosed), *(caveat.message for caveat in own[len(grave) :])]


def on_reference(now: Snapshot, reference: Item) -> list[Caveat]:
    """Return the open warnings on a reference's picture, gravest first."""
    ink = now.ink(reference)
    return sorted((caveat for caveat in ink.caveats if is_open(caveat, reference)), key=_gravity) if ink else []


def why_they_differ(finding: Finding, verdict: Verdict) -> str:
    """Return why the verdict or the votes point away from the finding's leading statement; empty if they do not."""
    if verdict.decision == "none" or not finding.is_combined:
        return ""
    accepted, (accepting, voting) = verdict.decision == "accept", verdict.tally
    has_side = finding.log10_lr is not None and strength.degree(finding.log10_lr) is not None
    for_writer = (finding.log10_lr or 0) > 0 if has_side else accepted
    if for_writer != accepted:
        return say("differ.strict" if for_writer else "differ.lenient")
    if voting and (2 * accepting >= voting) != for_writer:
        return say("differ.votes-reject" if for_writer else "differ.votes-accept")
    return ""
