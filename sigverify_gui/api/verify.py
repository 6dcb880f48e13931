"""Verifying signatures from Python. The command line is a thin layer over this."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import protect
from sigverify_gui.base.parallel import Progress, silent
from sigverify_gui.case.actions.annotations import headed
from sigverify_gui.case.actions.batch_region import GLIMPSE_PX, with_box
from sigverify_gui.case.actions.people import MOST_PEOPLE
from sigverify_gui.case.analysis.sensitivity import leave_each_out
from sigverify_gui.case.case import Case
from sigverify_gui.case.state import CaseState, Item, Paper
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.case.storage.case_file import is_case
from sigverify_gui.engine.profile.file import load_profile
from sigverify_gui.engine.profile.model import Profile
from sigverify_gui.engine.verification.finding import Method
from sigverify_gui.engine.verification.verdict import OperatingPoint
from sigverify_gui.imaging.files.page import read_page
from sigverify_gui.imaging.files.source import expand, printable, read_sources
from sigverify_gui.imaging.intake import known_signatures, questioned_signatures
from sigverify_gui.imaging.region import SignatureRegion, pages
from sigverify_gui.report.results import Result, result_of
from sigverify_gui.text import wording

NEAR_MISS = 2.0  # a limit that the validation misses by more than this factor is refused; by less, it is warned of
PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
References = Paths | Mapping[str, Paths]


class Verifier:
    """One known writer or several, enrolled once, against whom any number of signatures can be checked.

    `references` is a folder, a file, several of either, or a case file. It may also map people's names to their folders
    and files; each signature is then compared with the person whose name it bears. A case lends its references, and
    its profile, method, declarations and threshold for any that are not given here. `originals` declares that every
    item was scanned from ink on paper. Give at most one of the two limits, as a fraction; with neither, the two error
    rates are equal. Raises `SigverifyError` if nothing can be compared.
    """

    def __init__(
        self,
        references: References,
        *,
        method: Method | None = None,
        originals: bool | None = None,
        script: str | None = None,
        keep_odd_references: bool = False,
        profile: Profile | PathLike | None = None,
        max_forgeries_accepted: float | None = None,
        max_genuine_rejected: float | None = None,
        laboratory: str | None = None,
        logo: PathLike | None = None,
        paper: Paper | None = None,
        progress: Progress = silent,
    ) -> None:
        people, point = _files_by_person(references), _operating_point(max_forgeries_accepted, max_genuine_rejected)
        files = people.get("", [])
        lent = _lent(files[0]) if len(files) == 1 and is_case(files[0]) else None
        start = lent or Case().now.state
        chosen = {
            "method": method,
            "originals": None if originals is None else bool(originals),
            "script": script and printable(script),
        }
        options = replace(start.options, **{name: value for name, value in chosen.items() if value is not None})  # type: ignore[arg-type]
        profile = profile or start.profile
        profile = profile if isinstance(profile, Profile) else load_profile(profile)
        letterhead = headed(start.letterhead, laboratory, logo, paper)
        alarms, point = tuple(one for one in start.alarms if one.with_reference), point or start.operating_point
        state = CaseState(profile, profile.settings, options, point, start.people, letterhead=letterhead, alarms=alarms)
        self.case = Case(state)
        self.progress, self._autosave = progress, Autosave(self.case)
        if lent:
            self.case.borrow_references(lent.references)
        for name, files in ({} if lent else people).items():
            person = self.case.add_person(name).number if name else None
            self.case.add_references(known_signatures(read_sources(files, progress), progress), person=person)
        now = self.case.compute(progress)
        if keep_odd_references:
            self.case.keep_odd_references()
        for known in now.reference_sets.values():
            if known.model is None:
                raise SigverifyError(
                    f"{known.person.name}: {known.obstacle}" if known.person.name else str(known.obstacle)
                )
        if point and (threshold := now.threshold()) and not threshold.met:
            nearest = threshold.genuine_rejected if max_forgeries_accepted is None else threshold.forgeries_accepted
            if nearest.expected > NEAR_MISS * point.value:
                raise SigverifyError(wording.unmet(threshold))

    def verify(
        self, questioned: Paths, leave_out: bool = False, box: tuple[int, int, int, int] | None = None
    ) -> list[Result]:
        """Return a result for each page of each file, in order. One that cannot be judged gets one that says why.

        Where there are several people, each signature on a page gets a result.

        The copy check sets these against the references and one another. With `leave_out`, each ratio is also
        worked out without each reference in turn. A `box` is the x, y, width and height of the signature on the first
        page, and is used in the same place on every page.
        """
        return self.finish(self.add(questioned, box), leave_out)

    def add(self, questioned: Paths, box: tuple[int, int, int, int] | None = None) -> list[tuple[Path, Item]]:
        """Put signatures in the case, for `finish` to compare. Between the two, the case can be saved."""
        files = files_in(questioned)
        sources = read_sources(files)
        regions = [page for source in sources for page in pages(source)]
        if box and regions:
            items = self.case.add_questioned(_boxed(regions, box, self.progress))
        elif len(self.case.now.state.people) > 1:
            items = self.case.add_questioned(questioned_signatures(sources, self.progress))
        else:
            items = self.case.add_questioned(regions)
        file_of = {id(source): file for source, file in zip(sources, files, strict=True)}
        self.case.clear_undo()
        self._autosave.flush()
        return [(file_of[id(item.source)], item) for item in items]

    def finish(self, added: list[tuple[Path, Item]], leave_out: bool = False) -> list[Result]:
        """Compare what `add` returned."""
        items = tuple(item for _, item in added)
        now = self.case.compute(self.progress, items)
        if leave_out:
            self.case.work(leave_each_out(now, items, self.progress))
            now = self.case.part(items)
        self._autosave.flush()
        return [result_of(now, item, printable(str(file))) for file, item in added]

    def save(self, path: PathLike) -> None:
        """Write the case file, and keep it up to date until `close`. It replaces a file of that name."""
        self._autosave.move_to(Path(path)).result()

    def write_report(self, path: PathLike, *, annex: bool = False) -> None:
        """Write the PDF on every signature that has been verified so far, with the copy check among them all."""
        from sigverify_gui.report.case_report import write_report

        protect([self._autosave.path], Path(path))
        write_report(self.case.compute(self.progress), Path(path), self.progress, annex)

    def close(self) -> None:
        """Let go of the case file, so that it can be opened elsewhere."""
        self._autosave.close()

    def __enter__(self) -> "Verifier":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _files_by_person(references: References) -> dict[str, list[Path]]:
    """Return each person's files by their name, which is empty for a lone known writer."""
    if not isinstance(references, Mapping):
        people = {"": files_in(references)}
    else:
        people = {printable(name).strip(): files_in(paths) for name, paths in references.items()}
        if not people or "" in people or len(people) < len(references):
            raise SigverifyError("Each person needs a name of their own.")
        if len(people) > MOST_PEOPLE:
            raise SigverifyError(f"A case holds at most {MOST_PEOPLE} people; use identify to search among more.")
    for name, files in people.items():
        if not files:
            raise SigverifyError(f"There are no files among the references{f' of {name}' if name else ''}.")
    return people


def _boxed(regions: list[SignatureRegion], box: tuple[int, int, int, int], progress: Progress) -> list[SignatureRegion]:
    (x, y, width, height), first = box, regions[0]
    size = read_page(first.source, first.page or 1, GLIMPSE_PX).stored_size
    if not (0 <= x < x + width <= size[0] and 0 <= y < y + height <= size[1]):
        raise SigverifyError(f"The box does not lie within {first.name}, which is {size[0]} × {size[1]} pixels.")
    return with_box(regions, (x, y, x + width, y + height), size, progress)


def _lent(path: Path) -> CaseState:
    """Return a case's state with its references in memory, and a profile that this engine can use."""
    with Autosave.open(path, looking=True) as autosave:
        state = autosave.case.now.state
        for item in state.references:
            item.source.hold()
    return replace(state, profile=load_profile("default")) if autosave.case.now.from_other_engine else state


def verify(references: References, questioned: Paths, **options: Any) -> list[Result]:
    """Enrol a writer and check signatures in one call. The options are those of `Verifier`."""
    return Verifier(references, **options).verify(questioned)


def files_in(paths: Paths) -> list[Path]:
    return expand(map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths))


def _operating_point(forgeries: float | None, genuine: float | None) -> OperatingPoint | None:
    if forgeries is not None and genuine is not None:
        raise SigverifyError("Limit either the forgeries accepted or the genuine rejected; one fixes the other.")
    if forgeries is not None:
        return OperatingPoint("forgeries-accepted", float(forgeries))
    return None if genuine is None else OperatingPoint("genuine-rejected", float(genuine))
