"""The warnings that a finding gets from the rest of its case."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sigverify_gui.base.caveat import Caveat
from sigverify_gui.casework.state import Item
from sigverify_gui.engine.finding import ONE_ACT, Finding
from sigverify_gui.imaging.ink import Ink

MOST_NAMED = 3
_OF_A_REFERENCE = {
    "found-on-page": "References that were found on their pages automatically",
    "low-resolution": "References that are small in pixels",
    "little-ink": "References with very little writing",
    "overprinted": "References that are heavily overprinted",
    "clipped": "References that may be cut short",
    "chosen-on-page": "References that were chosen on their pages for their likeness to the others",
    "writing-left-out": "References beside which other handwriting was left out",
    "obscured": "References of which a part is marked as obscured",
    "straightened": "References whose pictures were straightened, so that their proportions are estimates",
    "placed": "References whose ink comes from a separate object in a PDF",
}


def of_references(
    problems: Sequence[str],
    counted: Sequence[tuple[Item, Ink]],
    repeats: Sequence[Item],
    odd: Sequence[Item],
    kept: bool,
) -> tuple[Caveat, ...]:
    caveats = [Caveat("reference-unusable", f"A reference was left out. {problem}") for problem in problems]
    with_caveat: dict[str, list[str]] = defaultdict(list)
    for item, ink in counted:
        for caveat in ink.caveats:
            with_caveat[caveat.code].append(item.title)
    for code, names in with_caveat.items():
        caveats.append(Caveat(f"reference-{code}", f"{_OF_A_REFERENCE[code]}: {'; '.join(names)}."))
    if repeats:
        message = f"References that repeat another, and so are not counted: {'; '.join(one.title for one in repeats)}."
        caveats.append(Caveat("reference-repeat", message))
    if odd:
        which = "References that do not fit the rest" + ", but that the examiner kept" * kept
        caveats.append(Caveat("reference-odd", f"{which}: {'; '.join(one.title for one in odd)}."))
    return tuple(caveats)


def in_its_case(finding: Finding, copied: Sequence[Item], of_the_references: tuple[Caveat, ...]) -> Finding:
    named = f" That reference is {copied[0].title}." if copied else ""
    own = (replace(one, message=one.message + named) if one.code == "copy" else one for one in finding.caveats)
    return replace(finding, caveats=(*own, *of_the_references))


def some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + " and others" * (len(names) > MOST_NAMED)


def with_matches(
    finding: Finding, twins: Sequence[Item], lost: Sequence[str], same: Sequence[Item], withdrawn: Sequence[str]
) -> Finding:
    """Add the copy alarms for other questioned signatures and for removed ones, and the examiner's answers."""
    answers = [f"{item.title}, so the two are not separate evidence" for item in same]
    answers += [
        f"the reference {title}, which was therefore removed" if title.startswith("K") else f"{title}, since removed"
        for title in withdrawn
    ]
    said = "It raised the copy alarm. The examiner states that it is the same document as"
    finding = replace(
        finding, caveats=(*(Caveat("same-document", f"{said} {one}.") for one in answers), *finding.caveats)
    )
    messages = [f"It matches the questioned {some_of([item.title for item in twins])} {ONE_ACT}"] * bool(twins)
    if lost:
        messages.append(
            f"It matched {some_of(lost)}, later removed or given another box, more closely than a writer's own "
            "signatures come. The alarm stands unless the examiner answers that they are the same document."
        )
    alarms = tuple(Caveat("copy", message, withholds=True) for message in messages)
    return replace(finding, caveats=alarms + finding.caveats, log10_lr=None, at_bound=False) if alarms else finding
