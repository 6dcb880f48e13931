"""Between a case's records and the structs of the present format.

Fields go by name, and the structs refuse one that is missing or unknown, so a rename cannot change the format unseen.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

import msgspec

from sigverify_gui.base.messages import Message
from sigverify_gui.base.packing import from_plain, pack, to_plain, unpack
from sigverify_gui.case.audit.events import Facts
from sigverify_gui.case.audit.log import LogEntry, LogRow
from sigverify_gui.case.ink_summary import InkSummary, Reading
from sigverify_gui.case.state import CaseState
from sigverify_gui.case.storage import format2, upgrade
from sigverify_gui.case.storage.contents import CaseMetadata, Contents, Outcome, Row, StoredReport
from sigverify_gui.case.storage.tables import METADATA, SEAL, ResultRow, Tables
from sigverify_gui.copies.imprint import Imprint
from sigverify_gui.engine.profile import file as profile_file
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.version import ENGINE_VERSION

_FACTS = msgspec.json.Decoder(Facts)


def _stored(record: object, struct: Any) -> Any:
    return msgspec.convert(to_plain(record), struct)


def encode_state(state: CaseState) -> bytes:
    """Return the state as JSON, in which a profile and an original stand as their hashes."""
    parts = {field.name: getattr(state, field.name) for field in fields(state)}
    parts["profile"] = profile_file.fingerprint(state.profile)
    return msgspec.json.encode(_stored(parts, format2.State), order="deterministic")


def encode_row(row: Row) -> ResultRow:
    reading, imprint = row.reading, None
    if isinstance(reading, InkSummary):
        imprint = pack(reading.imprint) if reading.imprint else None
        stored = _stored(
            {name: value for name, value in vars(reading).items() if name != "imprint"}, format2.InkSummary
        )
    else:
        stored = _stored(reading, format2.Message)
    return ResultRow(pack(stored), imprint, pack(_stored(row.outcome, format2.Outcome)) if row.outcome else None)


def encode_documents(new: Contents, old: Contents | None = None) -> dict[str, bytes]:
    """Return the documents, but for the seal and any that are as in `old`."""
    documents = {}
    if old is None or old.document is not new.document:
        documents["state"] = new.document
    if old is None or old.state.profile is not new.state.profile:
        documents["profile"] = profile_file.to_bytes(new.state.profile)
    if old is None or old.metadata != new.metadata:
        documents[METADATA] = msgspec.json.encode(_stored(new.metadata, format2.Metadata), order="deterministic")
    if new.report and (old is None or old.report is not new.report):
        documents |= {"report": new.report.pdf, "twin": new.report.sidecar}
    return documents


def encode(contents: Contents) -> Tables:
    """Return the whole of a case's tables, sealed."""
    if contents.as_read:
        return contents.as_read
    results = {label: encode_row(row) for label, row in contents.rows.items()}
    tables = Tables(format2.VERSION, encode_documents(contents), results, tuple(entry.row for entry in contents.log))
    return replace(tables, documents={**tables.documents, SEAL: tables.seal.encode()})


def decode(tables: Tables, name: str) -> Contents:
    """Read tables of any format. Raises `msgspec.DecodeError` if they are not a case."""
    if missing := {"state", "profile", METADATA} - tables.documents.keys():
        raise msgspec.ValidationError(f"there is no {min(missing)}")
    documents, results = _present_format(tables)
    profile = profile_file.from_source(Source.from_bytes(f"The profile in {name}", documents["profile"]))
    stored = msgspec.json.decode(documents["state"], type=format2.State)
    if stored.profile != profile_file.fingerprint(profile):
        raise msgspec.ValidationError("the profile is not the one that the state names")
    state = from_plain(to_plain(stored) | {"profile": profile}, CaseState)
    ours = state.engine_version == ENGINE_VERSION
    report = StoredReport(documents["report"], documents.get("twin", b"")) if documents.get("report") else None
    return Contents(
        state,
        documents["state"],
        _entries(tables.log),
        {label: _row(row, with_imprint=ours) for label, row in results.items()},
        from_plain(to_plain(msgspec.json.decode(documents[METADATA], type=format2.Metadata)), CaseMetadata),
        report,
        tables if report or not ours or tables.version != format2.VERSION else None,
    )


def _present_format(tables: Tables) -> tuple[Mapping[str, bytes], Mapping[str, ResultRow]]:
    if tables.version == 1:
        tables = upgrade.upgraded(tables)
    return tables.documents, tables.results


def _entries(log: tuple[LogRow, ...]) -> tuple[LogEntry, ...]:
    """A case that began in format 1 keeps those entries as they were written."""
    of_format_1 = iter(upgrade.facts_in([row for row in log if row.fields is None]))
    return tuple(LogEntry(row, next(of_format_1) if row.fields is None else _FACTS.decode(row.fields)) for row in log)


def _row(row: ResultRow, with_imprint: bool) -> Row:
    stored = msgspec.msgpack.decode(row.reading, type=format2.InkSummary | format2.Message)
    reading: Reading
    if isinstance(stored, format2.Message):
        reading = from_plain(to_plain(stored), Message)
    else:
        reading = from_plain(to_plain(stored), InkSummary)
        if with_imprint and row.imprint:
            with suppress(msgspec.DecodeError):  # it is made again from the original when it is needed
                reading = replace(reading, imprint=unpack(row.imprint, Imprint))
    if row.outcome is None:
        return Row(reading)
    return Row(reading, from_plain(to_plain(unpack(row.outcome, format2.Outcome)), Outcome))
