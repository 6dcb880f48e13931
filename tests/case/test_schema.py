"""The records of a case and the structs of its format have the same fields, and the format is written down.

`format-2.txt` lists every stored field. Until a release has written format 2, run this file as a script to list them
afresh. After that, a change needs format 3.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

import msgspec
import pytest
from msgspec import inspect

from sigverify_gui.case.audit import events
from sigverify_gui.case.case import Case
from sigverify_gui.case.ink_summary import InkSummary
from sigverify_gui.case.state import CaseState, Details
from sigverify_gui.case.storage import format2
from sigverify_gui.case.storage.codec import encode_state
from sigverify_gui.case.storage.contents import CaseMetadata, Outcome

RECORDS = inspect.StructType, inspect.DataclassType, inspect.NamedTupleType
STORED = {
    CaseState: format2.State,
    CaseMetadata: format2.Metadata,
    InkSummary: format2.InkSummary,
    Outcome: format2.Outcome,
}
STORED_APART = "profile.", "imprint"


def parts(kind):
    """Return the types that a union or a collection is made of."""
    single = (getattr(kind, name) for name in ("item_type", "key_type", "value_type") if hasattr(kind, name))
    return [*getattr(kind, "types", ()), *getattr(kind, "item_types", ()), *single]


def field_paths(kind, within=()):
    """Yield the dotted name of every field at any depth."""
    if not isinstance(kind, RECORDS):
        for part in parts(kind):
            yield from field_paths(part, within)
    else:
        for field in kind.fields:
            yield ".".join([*within, field.name])
            yield from field_paths(field.type, (*within, field.name)) if field.name != "arguments" else ()


def written_out(kind, records):
    """Return a type in words, and add a line to `records` for each record in it."""
    name = type(kind).__name__.removesuffix("Type")
    if isinstance(kind, RECORDS):
        if kind.cls not in records:
            records[kind.cls] = ""
            fields = (f"{field.encode_name}: {written_out(field.type, records)}" for field in kind.fields)
            tag = f" [{kind.tag}]" if getattr(kind, "tag", None) else ""
            records[kind.cls] = f"{kind.cls.__name__}{tag}({', '.join(fields)})"
        return kind.cls.__name__
    if isinstance(kind, inspect.LiteralType):
        return " | ".join(map(repr, kind.values))
    inner = [written_out(part, records) for part in parts(kind)]
    if isinstance(kind, inspect.UnionType):
        return " | ".join(sorted(inner))
    return f"{name}[{', '.join(inner)}]" if inner else name


def schema():
    records = {}
    for kind in inspect.multi_type_info([*STORED.values(), events.Facts]):
        written_out(kind, records)
    return sorted(records.values())


@pytest.mark.parametrize("record", STORED, ids=lambda record: record.__name__)
def test_every_field_of_a_record_is_in_its_struct_and_no_other(record):
    own, stored = (set(field_paths(inspect.type_info(kind))) for kind in (record, STORED[record]))
    assert {path for path in own if not path.startswith(STORED_APART)} == stored


def test_a_field_that_the_format_lacks_is_refused_and_not_dropped():
    @dataclass(frozen=True)
    class Longer(Details):
        court: str = ""

    with pytest.raises(msgspec.ValidationError, match="unknown field `court`"):
        encode_state(replace(Case().now.state, details=Longer()))


def test_every_event_can_be_read_back():
    tagged = {kind for kind in events.Fields.__subclasses__() if kind.__struct_config__.tag}
    assert tagged == set(get_args(events.Event))


def test_the_structs_and_the_events_are_those_that_are_written_down():
    """Some events hold records of the model, so a change to one of those changes the format too."""
    assert schema() == Path(__file__).with_name("format-2.txt").read_text("utf-8").splitlines()


if __name__ == "__main__":
    print(*schema(), sep="\n")
