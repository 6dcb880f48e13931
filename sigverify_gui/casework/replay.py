"""Checking a case file, and repeating every number in it from the originals that it holds."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

from sigverify_gui.base.database import plainly
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.work import Progress, silent
from sigverify_gui.casework.case import Case
from sigverify_gui.casework.case_file import CaseFile
from sigverify_gui.casework.contents import disagreements
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Item

ROUNDING = 0.005  # scores and log ratios are printed to two decimals


@dataclass(frozen=True)
class Replay:
    originals: int
    entries: int
    log_hash: str
    authorised_by: str | None
    engine_version: int  # that recorded the findings
    recomputed: int | None  # findings; None if the file's checks failed, or the engine is another version
    unrecorded: int  # items of an interrupted batch, which have no finding to repeat
    differences: tuple[str, ...]


def replay(case: str | PathLike[str], progress: Progress = silent) -> Replay:
    """Check a case's hashes and log, and work every finding out again. The file is not changed."""
    with closing(CaseFile(Path(case))) as file:
        contents = file.load()
        with plainly(f"{file.name} could not be opened"):
            differences, recorded = disagreements(contents), Case(contents).now
        state = contents.state
        sources = [item.source for item in state.items if not item.source.problem]
        distinct = {source.sha256: source for source in sources}
        for done, source in enumerate(distinct.values()):
            progress("Checking the originals", done, len(distinct))
            try:
                file.original(source)
            except SigverifyError as error:
                differences.append(str(error))
        for source in sources:
            source.let_go(partial(file.original, source))
        items = [item for item in state.questioned if (row := contents.rows.get(item.label)) and row.outcome]
        recomputed = None if differences or recorded.foreign else len(items)
        if recomputed:
            again = Case(state).compute(progress)
            differences += (f"{item.title}: {said}." for item in items for said in _differences(recorded, again, item))
    return Replay(
        len(distinct), len(contents.log), contents.log[-1].hash if contents.log else "",
        state.authorisation.by if state.authorisation else None, state.engine_version, recomputed,
        len(state.questioned) - len(items), tuple(differences),
    )  # fmt: skip


def _differences(recorded: Snapshot, again: Snapshot, item: Item) -> Iterator[str]:
    # Where a batch was cut short before the copy check, that has left nothing to compare.
    look = (
        Snapshot.unhidden_finding if recorded.copies_checked or recorded.state.authorisation else Snapshot.own_finding
    )
    old, new = look(recorded, item), look(again, item)
    assert old and new
    numbers = {"score": (old.score, new.score), "log10 ratio": (old.log10_lr, new.log10_lr)}
    if old.score is not None and (was := recorded.threshold(item)) and (now := again.threshold(item)):
        numbers["threshold"] = was.score, now.score
    for name, (before, after) in numbers.items():
        if before != after and (before is None or after is None or not abs(before - after) <= ROUNDING):
            said = ("none" if value is None else f"{value:+.3f}" for value in (before, after))
            yield "the {} was {} and is now {}".format(name, *said)
    words = {
        "decision was": (recorded.decision(old), again.decision(new)),
        "warnings were": tuple(", ".join(one.code for one in finding.caveats) or "none" for finding in (old, new)),
    }
    for name, (then, since) in words.items():
        if then != since:
            yield f"the {name} “{then}”, and now “{since}”"
