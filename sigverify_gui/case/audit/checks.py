"""Whether a stored case is the one that its log and its seal describe."""

from collections.abc import Iterator
from itertools import chain

import msgspec

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.case.audit.events import Authorised
from sigverify_gui.case.audit.log import RESULTS, first_break
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.storage.contents import Contents, StoredReport, sha256
from sigverify_gui.case.storage.tables import SEAL, Tables


class _Stated(msgspec.Struct):
    label: str
    decision: str


class _StatedFinding(_Stated):
    score: float | None
    log10_lr: float | None


class _Sidecar(msgspec.Struct):
    pdf_sha256: str
    log_hash: str
    findings: list[_StatedFinding]
    statements: list[_Stated] = []


def disagreements(tables: Tables, contents: Contents, now: Snapshot) -> list[str]:
    """Return each way in which a file fails its checks, given its tables, what they hold, and that as a snapshot."""
    found = []
    if number := first_break(tables.log):
        found.append(f"Entry {number} of the log does not follow from those before it.")
    if _is_ambiguous(tables):
        found.append("A name or an entry of the log is not as Sigverify writes it.")
    state_seals = (row.seal for row in reversed(tables.log) if row.fields or row.kind not in RESULTS)
    if next(state_seals, None) != sha256(tables.documents["state"]):
        found.append("The items, settings or opinion are not those that the log last recorded.")
    if bool(contents.state.authorisation) != bool(contents.report):
        found.append("The case and its authorised report do not belong together.")
    elif contents.report:
        found += _of_report(contents.report, now)
    found += _of_results_in_format_1(tables, contents) if tables.version == 1 else _of_seal(tables, contents)
    return found


def _is_ambiguous(tables: Tables) -> bool:
    """The hashes join cells with line feeds, so one in the wrong cell could give other tables the same seal."""
    cells = (cell for row in tables.log for cell in (row.time, row.label, row.seal, row.text[:1]))
    if any("\n" in cell for cell in chain(tables.documents, tables.results, cells)):
        return True
    return any(row.text and row.fields is not None for row in tables.log)


def _of_seal(tables: Tables, contents: Contents) -> Iterator[str]:
    digests, last = tables.digests, contents.log[-1] if contents.log else None
    if last and isinstance(last.event, Authorised) and last.event.results_sha256 != digests.of_results:
        yield "The stored readings or findings are not those that were authorised."
    if tables.documents.get(SEAL) != digests.seal(tables.version, last.hash if last else "").encode():
        yield "What the file holds does not match its seal."


def _of_results_in_format_1(tables: Tables, contents: Contents) -> Iterator[str]:
    """Format 1 stores no seal, but each result in its log has the hash of the finding."""
    state = contents.state
    sealed = {row.label: row.seal for row in tables.log if row.kind in RESULTS}
    for item in state.questioned:
        outcome = tables.results[item.label].outcome if item.label in tables.results else None
        unseen = state.blind and item.view is None
        if outcome and not unseen and sha256(outcome) != sealed.get(item.label):
            yield f"The finding for {item.label} is not the one that the log last recorded."
        elif state.authorisation and not outcome and item.label in sealed:
            yield f"The finding for {item.label} is missing."


def _of_report(report: StoredReport, now: Snapshot) -> Iterator[str]:
    sidecar, log_hash = msgspec.json.decode(report.sidecar, type=_Sidecar), now.log[-1].hash if now.log else ""
    if sidecar.pdf_sha256 != sha256(report.pdf):
        yield "The authorised report was changed after it was stored."
    elif not _prints_hash(report, log_hash):
        yield "The stored PDF does not print this case's hash."
    if sidecar.log_hash != log_hash:
        yield "The log does not end in the hash that the authorised report prints."
    for stated in (*sidecar.findings, *sidecar.statements):
        item = now.state.by_label.get(stated.label)
        finding = now.finding(item) if item else None
        agrees = item is not None and finding is not None and stated.decision == now.decision(item, finding)
        if finding and isinstance(stated, _StatedFinding):
            agrees &= (stated.score, stated.log10_lr) == (finding.score, finding.log10_lr)
        if not agrees:
            yield f"The authorised report does not state the case's finding for {stated.label}."


def _prints_hash(report: StoredReport, log_hash: str) -> bool:
    from sigverify_gui.imaging.files.pdf import prints  # slow to import

    try:
        return prints(report.pdf, log_hash)
    except NotAssessable:
        return False
