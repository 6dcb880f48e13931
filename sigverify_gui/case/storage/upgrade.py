"""From case format 1 to format 2. Format 1 kept facts as English, and this is the one place that reads them back."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
from msgspec.structs import asdict

from sigverify_gui.case.audit.events import Event, Facts, QuestionedAdded, ResultShown, Shown, Unread
from sigverify_gui.case.audit.log import LogRow
from sigverify_gui.case.state import FIRST_PERSON, ItemName
from sigverify_gui.case.storage import format1 as old
from sigverify_gui.case.storage import format2 as new
from sigverify_gui.case.storage.tables import METADATA, ResultRow, Tables

_TITLE = re.compile(r"([KQ]\d+) \((.*)\)", re.DOTALL)
_ADDED = re.compile(r"\), SHA-256 ([0-9a-f]{64}|unknown)(?:; Q(\d+) \(|\.\Z)")
_BOXED = re.compile(r"(Undone: |Redone: )?(Set|Put) the box of ")
_FOUND = re.compile(
    r"Found for Q\d+(?: \(box on its signature (?P<signature>\d+)\))?: score (?P<score>\S+) \((?P<basis>.*?)\)"
    r"(?:, log10 ratio (?P<ratio>[^,;]+))?(?P<warnings>.*); (?P<verdict>.+) at the threshold (?P<threshold>\S+)\."
)
_EVIDENCE = {"retina vote": "retinas", "shape only": "shape", "shape and ink pattern": "ink"}
_DECISIONS = {"consistent": "accept", "not consistent": "reject", "no verdict": "none"}
_REFUSALS = {
    "a box must be picked on the page": "recorded-choice",
    "no signature was found on the page": "recorded-no-signature",
    "the image is blank": "recorded-no-writing",
    "but no writing": "recorded-no-writing",
}


def facts_in(log: Sequence[LogRow]) -> list[Facts]:
    """Return the facts that a report needs from each entry of format 1."""
    signatures = _signatures(log)
    return [Facts(_event(row, signatures)) for row in log]


def _event(row: LogRow, signatures: dict[str, dict[int, int]]) -> Event:
    if row.kind == "found" and (found := _FOUND.fullmatch(row.text)):
        fields = {
            "score": found["score"],
            "evidence": _EVIDENCE.get(found["basis"]),
            "log10_lr": found["ratio"],
            "warnings": re.findall("“(.*?)”", found["warnings"]),
            "decision": _DECISIONS.get(found["verdict"]),
            "threshold": found["threshold"],
        }
        fields |= {
            name: str(fields[name]).removeprefix("+") for name in ("score", "log10_lr", "threshold") if fields[name]
        }
        shown = msgspec.convert(fields, Shown, strict=False)
        return ResultShown(row.label, shown, signatures[row.label][int(found["signature"] or 1)])
    if row.kind == "change" and (first := re.match(r"Added as questioned: Q(\d+) \(", row.text)):
        return QuestionedAdded(tuple(_added(row.text[first.end() :], int(first[1]))))
    return Unread()


def _added(text: str, number: int) -> Iterator[ItemName]:
    """Yield the items of one addition. Their labels run on, which tells the end of a name from a name's own words."""
    start = 0
    for end in _ADDED.finditer(text):
        if end[2] in (None, str(number + 1)):
            yield ItemName(f"Q{number}", text[start : end.start()], None, "" if end[1] == "unknown" else end[1])
            start, number = end.end(), number + 1


def _signatures(log: Sequence[LogRow]) -> dict[str, dict[int, int]]:
    """Return, by label, the true number of each signature that format 1 counted.

    It counted another whenever the ink lay elsewhere, even if only the cleaning had changed.
    """
    numbers, latest, unmoved = defaultdict[str, dict[int, int]](dict), dict[str, int](), set[str]()
    for row in log:
        if row.kind == "change" and _BOXED.match(row.text):
            unmoved = unmoved - {row.label} if row.label else set()
        elif row.kind == "found" and (found := _FOUND.fullmatch(row.text)):
            own = numbers[row.label]
            if_new = latest[row.label] if row.label in unmoved else max(own.values(), default=0) + 1
            latest[row.label] = own.setdefault(int(found["signature"] or 1), if_new)
            unmoved.add(row.label)
    return numbers


def upgraded(tables: Tables) -> Tables:
    """Return a file's documents and results in format 2. Its log stays as it is."""
    state = msgspec.json.decode(tables.documents["state"], type=old.State)
    tally = msgspec.json.decode(tables.documents[METADATA], type=old.Tally)
    readings = {
        label: msgspec.msgpack.decode(row.reading, type=old.Reading | str) for label, row in tables.results.items()
    }
    digests = {label: reading.digest for label, reading in readings.items() if isinstance(reading, old.Reading)}
    results = {}
    for label, row in tables.results.items():
        reading = _reading(readings[label])
        outcome = row.outcome and _outcome(msgspec.msgpack.decode(row.outcome, type=old.Outcome), reading, digests)
        results[label] = ResultRow(_packed(reading), None, _packed(outcome) if outcome else None)
    documents = {"state": _state(state), METADATA: _metadata(tally, _signatures(tables.log))}
    encoded = {name: msgspec.json.encode(document, order="deterministic") for name, document in documents.items()}
    return replace(tables, version=new.VERSION, documents={**tables.documents, **encoded}, results=results)


def _packed(record: object) -> bytes:
    return msgspec.msgpack.encode(record, order="deterministic")


def _recorded(section: str, words: str) -> new.Message:
    return new.Message(f"{section}.recorded", {"words": words}, "")


def _name(title: str, sha256: str = "") -> new.ItemName:
    if (found := _TITLE.fullmatch(title)) is None:
        raise msgspec.ValidationError("an item's title has no label")
    return new.ItemName(found[1], found[2], None, sha256)


def _place(place: old.Place) -> new.Place:
    return new.Place(place.sha256, place.page, place.box, place.digest, None)


def _item(item: old.Item, person: int | None) -> new.Item:
    """Format 1 straightened nothing, and its findings, marks and scales hold only for the pictures as they are."""
    cutting, source = item.cutting, item.cutting.source
    problem = _recorded("refusal", source.problem) if source.problem else None
    region = new.Region(
        new.Source(source.name, source.sha256, problem), cutting.page, cutting.box, cutting.steps, "off"
    )
    return new.Item(
        item.label,
        region,
        new.Notes(**asdict(item.notes), signed=None, exhibit="", received=""),
        item.view,
        person,
        set_aside=False,
        checked=False,
        conclusion=None,
    )


def _state(state: old.State) -> new.State:
    fields, details, search = asdict(state), state.details, state.search
    fields["options"] = fields.pop("terms")
    fields.update(
        people=(new.Person(FIRST_PERSON, details.known_writer),),
        references=tuple(_item(item, FIRST_PERSON) for item in state.references),
        questioned=tuple(_item(item, None) for item in state.questioned),
        details=new.Details(details.identifier, details.examiner, details.reviewer, details.request, "", ""),
        letterhead=new.Letterhead(
            **asdict(state.letterhead), address="", qualifications="", declaration="", own_scale=()
        ),
        # A report that format 1 stored has all that an annex holds.
        report_options=new.ReportOptions(annex=state.authorisation is not None, page_pictures=False),
        review=None,
        withdrawn=tuple((label, _name(title)) for label, title in state.withdrawn),
        alarms=tuple(
            new.Alarm(_place(alarm.questioned), _place(alarm.other), _name(alarm.title, alarm.other.sha256))
            for alarm in state.alarms
        ),
        search=search and new.Search(search.label, _recorded("search", search.account), search.box),
    )
    return new.State(**fields)


def _places(places: Sequence[old.Place], numbers: dict[int, int]) -> tuple[new.Place, ...]:
    """Return one place for each signature, round all those that format 1 had for it."""
    merged: dict[int, new.Place] = {}
    for counted, place in enumerate(map(_place, places), 1):
        first = merged.setdefault(numbers.get(counted, counted), place)
        if first.box and place.box:
            left, top, right, bottom = zip(first.box, place.box, strict=True)
            first.box = min(left), min(top), max(right), max(bottom)
    return tuple(merged.values())


def _metadata(tally: old.Tally, signatures: dict[str, dict[int, int]]) -> new.Metadata:
    references = {}
    if roll := tally.roll:
        obstacle = _recorded("reason", roll.obstacle) if roll.obstacle else None
        references[str(FIRST_PERSON)] = new.ReferenceSummary(roll.counted, roll.rescans, roll.odd, obstacle)
    scored_before = {label: _places(places, signatures.get(label, {})) for label, places in tally.scored_before.items()}
    return new.Metadata(references, tally.copies_checked, tally.labels, scored_before)


def _reading(reading: old.Reading | str) -> new.InkSummary | new.Message:
    if isinstance(reading, old.Reading):
        return new.InkSummary(reading.digest, reading.box, reading.sketch, reading.extent, None, None)
    subject, _, cause = reading.removesuffix(".").rpartition(": ")  # a file's name may hold any words
    key = next((key for words, key in _REFUSALS.items() if words in cause), "recorded")
    return new.Message(f"refusal.{key}", {"words": cause}, subject)


def _outcome(outcome: old.Outcome, reading: new.InkSummary | new.Message, digests: dict[str, str]) -> new.Outcome:
    finding, fields = outcome.finding, asdict(outcome.finding)
    alarms = (caveat.message for caveat in finding.caveats if caveat.code == "copy")
    copied = (found[1] for words in alarms if (found := re.search(r"That reference is (K\d+) \(", words)))
    reason = reading if isinstance(reading, new.Message) else _recorded("reason", finding.reason or "")
    fields.update(
        reason=reason if finding.reason else None,
        caveats=tuple(
            new.Caveat(caveat.code, _recorded("warning", caveat.message), caveat.withholds)
            for caveat in finding.caveats
        ),
        evidence=None if finding.score is None else finding.evidence or "retinas",
        copies=tuple(digests[label] for label in copied if label in digests),
    )
    upgraded = new.Finding(**fields, grade=None, visible=1.0, ink_share=0.0, leans_on=None)
    return new.Outcome(upgraded, outcome.group, FIRST_PERSON, None)
