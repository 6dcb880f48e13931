"""Grouping signatures by likeness, from Python. It needs no references."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from sigverify_gui.api.verify import Paths, files_in
from sigverify_gui.base.arrays import Box
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.messages import Message, say
from sigverify_gui.base.parallel import Progress, in_parallel, serial_blas, silent
from sigverify_gui.engine.grouping.groups import Specimen, check_count, find_groups
from sigverify_gui.engine.grouping.rates import cautions
from sigverify_gui.imaging.files.source import printable, read_sources
from sigverify_gui.imaging.ink import Ink, every_ink
from sigverify_gui.imaging.region import SignatureRegion, as_json, page_name, pages


@dataclass(frozen=True)
class Grouped:
    """One signature and its group, or one page and the reason why it has none."""

    file: str
    page: int | None  # from 1; None in a file of a single page
    box: Box | None  # left, top, right and bottom in the file's stored pixels; None for a whole image
    group: int | None  # from 1, the largest first
    reason: str | None
    warnings: tuple[tuple[str, str], ...]  # on its picture, each a code and a message
    copies: tuple[str, ...]  # the names of the others that come from the same act of writing
    caution: str  # what groups can show, with their measured error rates

    @property
    def name(self) -> str:
        return _name(self.file, self.page, self.box)

    def as_dict(self) -> dict[str, Any]:
        """Return what `sigverify group --json` prints."""
        return {
            "file": self.file,
            "page": self.page or 1,
            "box": as_json(self.box),
            "group": self.group,
            "reason": self.reason,
            "warnings": [{"code": code, "message": words} for code, words in self.warnings],
            "copies": list(self.copies),
            "caution": self.caution,
        }


class _Read(NamedTuple):
    file: str
    page: int | None
    box: Box | None
    specimen: Specimen | None
    reason: str | None = None
    warnings: tuple[tuple[str, str], ...] = ()


def group(files: Paths, *, progress: Progress = silent) -> list[Grouped]:
    """Return a row for each signature on each page of some files or folders, in the order given.

    A group is a lead, and no evidence of who signed. Raises `SigverifyError` if there are no files, or too many.
    """
    rows = _read_all(files, progress)
    usable = {place: row.specimen for place, row in enumerate(rows) if row.specimen}
    grouping = find_groups(list(usable.values()), progress)
    numbers = dict(zip(usable, grouping.numbers, strict=True))
    names = [_name(rows[place].file, rows[place].page, rows[place].box) for place in usable]
    copies = {place: tuple(names[other] for other in grouping.copies_of(index)) for index, place in enumerate(usable)}
    caution = " ".join(map(str, cautions(grouping.distinct)))
    return [
        Grouped(row.file, row.page, row.box, numbers.get(at), row.reason, row.warnings, copies.get(at, ()), caution)
        for at, row in enumerate(rows)
    ]


def _name(file: str, page: int | None, box: Box | None) -> str:
    return f"{page_name(file, page)} at ({box[0]}, {box[1]})" if box else page_name(file, page)


@serial_blas
def _read_all(files: Paths, progress: Progress) -> list[_Read]:
    """The limit is checked on the files, the pages and the signatures, each as soon as it can be counted."""
    paths = files_in(files)
    if not paths:
        raise SigverifyError(say("grouping.no-files"))
    check_count(len(paths))
    sources = zip(paths, read_sources(paths, progress), strict=True)
    regions = [(printable(str(path)), region) for path, source in sources for region in pages(source)]
    check_count(len(regions))
    rows: list[_Read] = []
    for done, on_page in enumerate(in_parallel(lambda named: _read(*named), regions, "Reading", progress), 1):
        rows += on_page
        check_count(len(rows) + len(regions) - done)
    return rows


def _read(file: str, page: SignatureRegion) -> list[_Read]:
    """Return a page's signatures without their pictures. A fault on one page stops no other."""
    try:
        return [_row(file, region, ink) for region, ink in every_ink(page)]
    except Exception as error:
        return [_row(file, page, page.refuse("fault", kind=type(error).__name__, detail=str(error)).reason)]


def _row(file: str, region: SignatureRegion, ink: Ink | Message) -> _Read:
    if isinstance(ink, Message):
        return _Read(file, region.page, region.box, None, str(ink))
    warnings = tuple((caveat.code, caveat.message) for caveat in ink.caveats)
    return _Read(file, region.page, ink.box, Specimen.of(ink), None, warnings)
