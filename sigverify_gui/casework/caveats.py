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
    "two-colours": "References from which a second colour of ink was removed",
    "placed": "References that were placed electronically in a PDF",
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


def with_twins(
    finding: Finding, twins: Sequence[Item], same_documents: Sequence[Item], withdrawn: Sequence[str]
) -> Finding:
    """Add the copy alarm for matches among the questioned signatures, and the examiner's answers to it."""
    answers = [f"{item.title}, so the two are not separate evidence" for item in same_documents]
    for answer in answers + [f"the reference {title}, which was therefore removed" for title in withdrawn]:
        message = f"It raised the copy alarm. The examiner states that it is the same document as {answer}."
        finding = replace(finding, caveats=(Caveat("same-document", message), *finding.caveats))
    if not twins:
        return finding
    named = ", ".join(item.title for item in twins[:MOST_NAMED]) + " and others" * (len(twins) > MOST_NAMED)
    alarm = Caveat("copy", f"It matches the questioned {named} {ONE_ACT}", withholds=True)
    return replace(finding, caveats=(alarm, *finding.caveats), log10_lr=None, at_bound=False)
