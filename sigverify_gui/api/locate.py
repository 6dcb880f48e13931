"""Finding and region out the signatures on pages, from Python."""

import io
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any, Literal

from sigverify_gui.api.verify import PathLike, Paths, files_in
from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.files import make_folder, write_whole
from sigverify_gui.base.parallel import Progress, silent
from sigverify_gui.imaging.detection.locate import PossibleSignature, survey
from sigverify_gui.imaging.files.page import Page, read_page
from sigverify_gui.imaging.files.source import Source, printable
from sigverify_gui.imaging.ink import extract
from sigverify_gui.imaging.region import Box, pages, stored_box, with_margin

SAVED_MARGIN = 0.03
Kind = Literal["signature", "initials"]


@dataclass(frozen=True)
class Found:
    """A box in the file's stored pixels, after the EXIF turn and before any squaring."""

    x: int
    y: int
    width: int
    height: int
    kind: Kind  # small writing in the margin is taken for initials
    score: float  # ranks the boxes of a page; it is no probability
    placed: bool  # its ink comes from a separate object in a PDF. A saved crop no longer shows that
    saved: str | None


@dataclass(frozen=True)
class Located:
    file: str
    page: int
    boxes: tuple[Found, ...]
    reason: str | None = None  # why the page could not be read

    def as_dict(self) -> dict[str, Any]:
        """Return what `sigverify locate --json` prints."""
        return asdict(self)


def locate(files: Paths, *, out: PathLike | None = None, progress: Progress = silent) -> Iterator[Located]:
    """Yield each page's signatures, one page in memory at a time. With `out`, save each as a new PNG there."""
    for path in files_in(files):
        regions = pages(Source.from_path(path))
        for number, region in enumerate(regions, 1):
            progress(f"Searching {region.source.name}", number - 1, len(regions))
            try:
                page = read_page(region.source, number)
            except NotAssessable as error:
                yield Located(printable(str(path)), number, (), str(error))
                continue
            stem = Path(out, f"{path.stem[:80]}-p{number}") if out else None
            yield Located(printable(str(path)), number, tuple(_found(page, one, stem) for one in _boxes(page)))


def _boxes(page: Page) -> list[PossibleSignature]:
    found = survey(page)
    if found is not None:
        return found
    try:
        ink = extract(page)
    except NotAssessable:
        return []
    points, pen = ink.on_page(ink.line.points)[:, ::-1], ink.pen_px / ink.zoom
    left, top = (points.min(0) - pen).clip(0).astype(int).tolist()
    right, bottom = (points.max(0) + pen + 1).clip(0, page.image.size).astype(int).tolist()
    return [PossibleSignature((left, top, right, bottom), 1.0)]


def _found(page: Page, possible: PossibleSignature, stem: Path | None) -> Found:
    box = possible.box
    left, top, right, bottom = stored_box(page, box)
    try:
        placed = bool(page.placed) and any(caveat.code == "placed" for caveat in extract(page, box).caveats)
    except NotAssessable:
        placed = False
    kind: Kind = "initials" if possible.initials else "signature"
    saved = _saved(page, box, stem) if stem else None
    return Found(left, top, right - left, bottom - top, kind, round(possible.score, 3), placed, saved)


def _saved(page: Page, box: Box, stem: Path) -> str:
    """Write a crop under the first name that is free, so that nothing is replaced."""
    make_folder(stem.parent)
    path = next(one for n in count(1) if not os.path.lexists(one := stem.with_name(f"{stem.name}-{n}.png")))
    content, tags = io.BytesIO(), {"dpi": (page.dpi, page.dpi)} if page.dpi else {}
    page.image.crop(with_margin(box, page.image.size, SAVED_MARGIN)).save(content, "PNG", **tags)
    write_whole(path, content.getvalue())
    return printable(path.name)
