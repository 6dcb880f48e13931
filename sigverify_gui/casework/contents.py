"""All that a case file holds but the originals, and the checks that its parts agree with the log."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import msgspec

from sigverify_gui.base.packing import unpack
from sigverify_gui.casework.log import RESULTS, LogEntry, first_break
from sigverify_gui.casework.place import Place
from sigverify_gui.casework.state import CaseState, Item
from sigverify_gui.casework.worked import Reading, Roll
from sigverify_gui.engine.finding import Finding
from sigverify_gui.engine.profile import Profile
from sigverify_gui.engine.profile_file import fingerprint


@dataclass(frozen=True)
class Outcome:
    finding: Finding  # without the copy alarm among the questioned items, which follows from `group`
    group: str = ""  # a label that is the same for all that come from one act of writing


@dataclass(frozen=True)
class Row:
    """What is recorded of one item. A stale finding has no place here: `outcome` is then None."""

    reading: Reading | str
    outcome: bytes | None = None  # packed, as the log sealed it

    def unpacked(self) -> Outcome | None:
        return unpack(self.outcome, Outcome) if self.outcome else None


@dataclass(frozen=True)
class Tally:
    roll: Roll | None = None
    copies_checked: bool = False
    labels: dict[str, int] = field(default_factory=dict)  # how many K and Q labels have been given out
    scored_before: dict[str, tuple[Place, ...]] = field(default_factory=dict)  # for labels since removed or recut


@dataclass(frozen=True)
class StoredReport:
    pdf: bytes = field(repr=False)
    twin: bytes = field(repr=False)  # JSON, which names the PDF's SHA-256 and the log's last hash

    @staticmethod
    def twin_of(pdf: Path) -> Path:
        return pdf.with_name(f"{pdf.name}.json")


@dataclass(frozen=True)
class Contents:
    state: CaseState
    document: bytes  # the state as the log sealed it
    log: tuple[LogEntry, ...] = ()
    rows: dict[str, Row] = field(default_factory=dict)
    tally: Tally = Tally()
    report: StoredReport | None = None


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def to_document(state: CaseState) -> bytes:
    """Return the state as JSON, in which a profile and an original stand as their hashes."""
    parts = {one.name: getattr(state, one.name) for one in fields(state)}
    return msgspec.json.encode(parts | {"profile": fingerprint(state.profile)}, order="deterministic")


def from_document(document: bytes, profile: Profile) -> CaseState:
    parts = msgspec.json.decode(document, type=dict)
    if parts.get("profile") != fingerprint(profile):
        raise msgspec.ValidationError("the profile is not the one that the state names")
    state = msgspec.convert(parts | {"profile": profile}, CaseState)
    return replace(
        state,
        references=_as_recorded(state.references, parts.get("references", ())),
        questioned=_as_recorded(state.questioned, parts.get("questioned", ())),
    )


def _as_recorded(items: tuple[Item, ...], stored: Sequence[dict[str, Any]]) -> tuple[Item, ...]:
    """Format 1 straightened nothing, and its findings, marks and scales hold only for the pictures as they are."""
    return tuple(
        item if "straighten" in parts["cutting"] else replace(item, cutting=replace(item.cutting, straighten="off"))
        for item, parts in zip(items, stored, strict=True)
    )


@dataclass(frozen=True)
class _Twin:
    pdf_sha256: str
    log_hash: str


def disagreements(contents: Contents) -> list[str]:
    """Return each way in which the stored case is not the one that its log describes."""
    state, log, found = contents.state, contents.log, []
    if number := first_break(log):
        found.append(f"Entry {number} of the log does not follow from those before it.")
    if next((entry.seal for entry in reversed(log) if entry.kind not in RESULTS), None) != sha256(contents.document):
        found.append("The items, settings or opinion are not those that the log last recorded.")
    sealed = {entry.label: entry.seal for entry in log if entry.kind in RESULTS}
    for item in state.questioned:
        row, unseen = contents.rows.get(item.label), state.blind and item.view is None
        if row and row.outcome and not unseen and sha256(row.outcome) != sealed.get(item.label):
            found.append(f"The finding for {item.label} is not the one that the log last recorded.")
        elif state.authorisation and not (row and row.outcome) and item.label in sealed:
            found.append(f"The finding for {item.label} is missing.")
    if bool(state.authorisation) != bool(contents.report):
        found.append("The case and its authorised report do not belong together.")
    elif report := contents.report:
        twin = msgspec.json.decode(report.twin, type=_Twin)
        if twin.pdf_sha256 != sha256(report.pdf):
            found.append("The authorised report was changed after it was stored.")
        if not log or twin.log_hash != log[-1].hash:
            found.append("The log does not end in the hash that the authorised report prints.")
    return found
