"""Checking a case file, and repeating every number in it from the originals that it holds."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

from sigverify_gui.base.database import translate_errors
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.parallel import Progress, silent
from sigverify_gui.case.analysis.compute import finished
from sigverify_gui.case.analysis.sensitivity import leave_each_out
from sigverify_gui.case.audit.checks import disagreements
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.case.storage.case_file import CaseFile
from sigverify_gui.version import RELEASES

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
    seal: str  # stands for all that the file holds, with any authorised report
    repeated_by: str | None  # the release that has that engine


def replay(case: str | PathLike[str], progress: Progress = silent, *, seal: str | None = None) -> Replay:
    """Check a case's hashes and log, and work every finding out again. The file is not changed.

    With `seal`, it is also a difference if the case has another.
    """
    with closing(CaseFile(Path(case))) as file:
        tables, contents = file.load()
        state, log_hash = contents.state, contents.log[-1].hash if contents.log else ""
        with translate_errors(f"{file.name} could not be opened"):
            recorded = contents.snapshot()
            differences = disagreements(tables, contents, recorded)
        if seal is not None and "".join(seal.lower().split()) != file.seal:
            differences.append("The case does not have the seal that was quoted.")
        differences += _check_originals(file, recorded, progress)
        items = [item for item in state.questioned if (row := contents.rows.get(item.label)) and row.outcome]
        recomputed = None if differences or recorded.from_other_engine else len(items)
        if recomputed:
            again = finished(Snapshot(state), progress)
            with_left_out = [item for item in items if _left_out(recorded, item)]
            again = again.including(leave_each_out(again, with_left_out, progress))
            for item in (*state.references, *items):
                differences += (f"{item.title}: {words}." for words in _differences(recorded, again, item))
    return Replay(
        originals=len({item.source.sha256 for item in state.items if not item.source.problem}),
        entries=len(contents.log),
        log_hash=log_hash,
        authorised_by=state.authorisation.by if state.authorisation else None,
        engine_version=state.engine_version,
        recomputed=recomputed,
        unrecorded=len(state.questioned) - len(items),
        differences=tuple(differences),
        seal=file.seal,
        repeated_by=RELEASES.get(state.engine_version),
    )


def _check_originals(file: CaseFile, now: Snapshot, progress: Progress) -> list[str]:
    """Check each original's hash, and have every item read its bytes from the file."""
    sources, differences = [item.source for item in now.state.items if not item.source.problem], []
    distinct = {source.sha256: source for source in sources}
    for done, source in enumerate(distinct.values()):
        progress("Checking the originals", done, len(distinct))
        try:
            file.original(source)
        except SigverifyError as error:
            differences.append(str(error))
    if file.original_sizes().keys() - distinct.keys():
        differences.append("The file holds an original that belongs to no item.")
    for source in sources:
        source.let_go(partial(file.original, source))
    return differences


def _left_out(now: Snapshot, item: Item) -> dict[str, float]:
    known = now.known(item)
    ratios = known.results.left_out.get(known.finding_key(item), {})
    return {reference.label: ratios[digest] for digest, reference in known.counted.items() if digest in ratios}


def _differences(recorded: Snapshot, again: Snapshot, item: Item) -> Iterator[str]:
    was, now = recorded.reading(item), again.reading(item)
    is_final = recorded.known(item).summary is not None
    if was and is_final and (now is None or (was.digest, was.box) != (now.digest, now.box)):
        yield "its ink is not read as it was"
    if item.is_reference:
        return
    # Where a batch was cut short before the copy check, that has left nothing to compare.
    with_alarms = recorded.copies_checked or recorded.state.authorisation
    old, new = (side.unhidden_finding(item) if with_alarms else side.own_finding(item) for side in (recorded, again))
    assert old and new
    numbers = {"score": (old.score, new.score), "log10 ratio": (old.log10_lr, new.log10_lr)}
    if old.score is not None and (first := recorded.threshold(item)) and (second := again.threshold(item)):
        numbers["threshold"] = first.score, second.score
    for label, ratio in _left_out(recorded, item).items():
        numbers[f"log10 ratio without {label}"] = ratio, _left_out(again, item).get(label)
    for name, (before, after) in numbers.items():
        if before != after and (before is None or after is None or not abs(before - after) <= ROUNDING):
            yield f"the {name} was {_number(before)} and is now {_number(after)}"
    words = {
        "person was": tuple(side.known(item).person.name or "nobody" for side in (recorded, again)),
        "decision was": (recorded.decision(item, old), again.decision(item, new)),
        "warnings were": tuple(", ".join(caveat.code for caveat in side.caveats) or "none" for side in (old, new)),
    }
    for name, (then, since) in words.items():
        if then != since:
            yield f"the {name} “{then}”, and now “{since}”"


def _number(value: float | None) -> str:
    return "none" if value is None else f"{value:+.3f}"
