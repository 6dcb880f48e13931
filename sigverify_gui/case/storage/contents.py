"""All that a case file holds but the originals, whatever its format."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sigverify_gui.base.messages import Message
from sigverify_gui.case.analysis.results import (
    CopiesChecked,
    Enrolled,
    Interpreted,
    ItemRead,
    LeftOut,
    Proposed,
    ReferenceSummary,
    Result,
)
from sigverify_gui.case.audit.log import LogEntry
from sigverify_gui.case.ink_summary import Reading
from sigverify_gui.case.place import Place
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import CaseState
from sigverify_gui.case.storage.tables import Tables
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.imaging.refusals import needs_choice
from sigverify_gui.imaging.region import SignatureRegion


@dataclass(frozen=True)
class Outcome:
    finding: Finding  # without the copy alarm among the questioned items, which follows from `group`
    group: str = ""  # a label that is the same for all that come from one act of writing
    person: int | None = None  # whose references it was compared with
    left_out: Mapping[str, float] | None = None  # log10 of the ratio without each reference, by its digest


@dataclass(frozen=True)
class Row:
    """What is recorded of one item. A stale finding has no place here: `outcome` is then None."""

    reading: Reading
    outcome: Outcome | None = None

    def is_same(self, other: "Row") -> bool:
        """Say whether two rows hold the very same results, so that nothing need be written."""
        first, second = self.outcome, other.outcome
        if self.reading is not other.reading or first is None or second is None:
            return self.reading is other.reading and first is second
        is_refusal = first.finding.rotation_deg is None and second.finding.rotation_deg is None
        same_finding = first.finding.reason == second.finding.reason if is_refusal else first.finding is second.finding
        return same_finding and (first.group, first.person, first.left_out) == (
            second.group,
            second.person,
            second.left_out,
        )


@dataclass(frozen=True)
class CaseMetadata:
    references: dict[int, ReferenceSummary] = field(default_factory=dict)  # by person
    copies_checked: bool = False
    labels: dict[str, int] = field(default_factory=dict)  # how many K and Q labels have been given out
    scored_before: dict[str, tuple[Place, ...]] = field(default_factory=dict)  # for labels since removed or moved


@dataclass(frozen=True)
class StoredReport:
    pdf: bytes = field(repr=False)
    sidecar: bytes = field(repr=False)  # JSON, which names the PDF's SHA-256 and the log's last hash

    @staticmethod
    def sidecar_of(pdf: Path) -> Path:
        return pdf.with_name(f"{pdf.name}.json")


@dataclass(frozen=True)
class Contents:
    state: CaseState
    document: bytes  # the state in the present format
    log: tuple[LogEntry, ...] = ()
    rows: dict[str, Row] = field(default_factory=dict)
    metadata: CaseMetadata = field(default_factory=CaseMetadata)
    report: StoredReport | None = None
    as_read: Tables | None = None  # of a file that must be copied byte for byte: authorised, or from another engine

    def snapshot(self) -> Snapshot:
        """Return the case with its recorded results."""
        now = Snapshot(self.state, self.log)
        results: list[Result] = [
            Enrolled(known.key, self.metadata.references[number])
            for number, known in now.reference_sets.items()
            if number in self.metadata.references
        ]
        groups = defaultdict[str, list[SignatureRegion]](list)
        for item in self.state.items:
            if (row := self.rows.get(item.label)) is None:
                continue
            person = row.outcome.person if row.outcome else None
            known = now.reference_sets.get(person or now.person_of(item) or 0)
            decided = needs_choice(row.reading) if isinstance(row.reading, Message) else row.reading.guidance
            if known or not decided or isinstance(row.reading, Message):
                results.append(ItemRead(item.region, row.reading, references=known.key if known and decided else None))
            if person is not None and now.person_of(item) is None:
                results.append(Proposed(now.people_key, item.region, person))
            if row.outcome and known:
                results.append(Interpreted(known.key, known.finding_key(item), row.outcome.finding))
                if row.outcome.left_out:
                    results.append(LeftOut(known.key, known.finding_key(item), row.outcome.left_out))
            if row.outcome and row.outcome.group:
                groups[row.outcome.group].append(item.region)
        now = now.including(results)
        # An item's group goes with its finding, so where one is missing the copy check must be run again.
        outcomes = sum(row.outcome is not None for row in self.rows.values())
        checked = self.metadata.copies_checked and outcomes == len(self.state.questioned)
        distinct = (tuple(dict.fromkeys(group)) for group in groups.values() if len(group) > 1)
        by_region = {region: group for group in distinct for region in group}
        among = frozenset(self.state.by_region if checked else ())
        return now.including([CopiesChecked(among, now.guided_digests, by_region)])


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
