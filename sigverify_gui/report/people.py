"""What the report says of each person's references, and of every set of them that was tried."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sigverify_gui.base.messages import say
from sigverify_gui.case.audit.events import ResultShown
from sigverify_gui.case.audit.history import reference_sets_tried
from sigverify_gui.case.audit.recorder import shown_result
from sigverify_gui.case.reference_set import ReferenceSet
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item, Person
from sigverify_gui.figures.verification.references import consistency
from sigverify_gui.report.changes import result_in_words
from sigverify_gui.text.labels import label_ranges

MOST_RESULTS = 12  # of one set, that are printed one by one
IN_THE_TABLE = frozenset({"reference-found-on-page", "reference-repeat", "reference-unusable"})
"""Warnings that the table of exhibits gives row by row."""


def name_of(now: Snapshot, person: Person) -> str:
    """Return a person's name, which is empty for the only person of a case if they have none."""
    return person.title if len(now.state.people) > 1 else person.name


def person_entry(now: Snapshot, known: ReferenceSet, covered: Sequence[Item]) -> dict[str, Any]:
    compared = [item for item in covered if now.known(item) is known]
    findings = filter(None, map(now.finding, compared))
    caveats = dict.fromkeys(caveat for finding in findings for caveat in finding.caveats if caveat.of_references)
    return {
        "name": name_of(now, known.person),
        "references": [item.label for item in known.listed],
        "set_aside": [item.label for item in known.listed if item.set_aside],
        "distinct": known.distinct,
        "questioned": [item.label for item in compared],
        "consistency": None if known.odd or not known.tier else consistency(now, known),
        "warnings": [caveat.observed for caveat in caveats if caveat.code not in IN_THE_TABLE],
    }


def sets_tried(now: Snapshot, covered: Sequence[Item]) -> list[dict[str, Any]]:
    """Return each set of references with its results, for the items that had a score with any but their present one."""
    tried, people = reference_sets_tried(now.log), {person.number: person for person in now.state.people}
    names: dict[int, str] = {}
    by_set: dict[tuple[int, str], list[dict[str, Any]]] = {}
    for item in covered:
        known, events = now.known(item), tried.get(item.label, [])
        present = known.person.number, " ".join(reference.label for reference in known.items)
        earlier = [event for event in events if (event.person, event.references) != present]
        if not earlier or now.hidden(item):
            continue
        for event in earlier:
            person = people.get(event.person)
            names[event.person] = name_of(now, person) if person else event.name or Person(event.person).title
            by_set.setdefault((event.person, event.references), []).append(_earlier(event, events))
        if shown := shown_result(now, item):
            names[known.person.number] = name_of(now, known.person)
            by_set.setdefault(present, []).append(
                {"label": item.label, "result": result_in_words(shown), "final": True}
            )
    return [
        {
            "person": names[number],
            "references": labels.split(),
            "in_brief": label_ranges(labels.split()),
            "results": results,
        }
        for (number, labels), results in by_set.items()
    ]


def _earlier(event: ResultShown, all_of_its_label: Sequence[ResultShown]) -> dict[str, Any]:
    words = result_in_words(event.result)
    if any(other.signature != event.signature for other in all_of_its_label):
        words = say("changes.on-signature", result=words, number=event.signature)
    return {"label": event.label, "result": words, "final": False}


def printed_sets(sets: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return what `sets_tried` gave, with a long list of results counted by kind."""

    def rows(results: Sequence[dict[str, Any]]) -> Sequence[dict[str, Any]]:
        if len(results) <= MOST_RESULTS:
            return results
        counts = Counter((result["result"], result["final"]) for result in results)
        return [
            {"label": say("changes.many", count=count), "result": words, "final": final}
            for (words, final), count in counts.most_common()
        ]

    return [tried | {"results": rows(tried["results"])} for tried in sets]
