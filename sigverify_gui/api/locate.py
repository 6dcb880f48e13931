"""Finding and cutting out the signatures on pages, from Python."""

import io
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, Literal

from sigverify_gui.api.pages import on_each_page
from sigverify_gui.api.verify import PathLike, Paths, files_in
from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.base.files import make_folder, write_whole
from sigverify_gui.base.parallel import Progress, silent
from sigverify_gui.imaging.detection.locate import PossibleSignature, survey
from sigverify_gui.imaging.files.page import Page, read_page
from sigverify_gui.imaging.files.source import printable
from sigverify_gui.imaging.ink import extract
from sigverify_gui.imaging.region import Box, SignatureRegion, stored_box, with_margin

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
    """Yield each page's signatures, with only a few pages in memory. With `out`, save each as a new PNG there."""

    def search(path: Path, region: SignatureRegion) -> tuple[Path, Located, list[bytes]]:
        blank = Located(printable(str(path)), region.page or 1, ())
        try:
            page = read_page(region.source, blank.page)
        except NotAssessable as error:
            return path, replace(blank, reason=str(error)), []
        possible = _boxes(page)
        located = replace(blank, boxes=tuple(_found(page, one) for one in possible))
        return path, located, [_crop(page, one.box) for one in possible if out]

    for path, located, crops in on_each_page(search, files_in(files), "Searching", progress):
        yield _with_saved(located, crops, Path(out, f"{path.stem[:80]}-p{located.page}")) if out else located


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


def _found(page: Page, possible: PossibleSignature) -> Found:
    box = possible.box
    left, top, right, bottom = stored_box(page, box)
    try:
        placed = bool(page.placed) and any(caveat.code == "placed" for caveat in extract(page, box).caveats)
    except NotAssessable:
        placed = False
    kind: Kind = "initials" if possible.initials else "signature"
    return Found(left, top, right - left, bottom - top, kind, round(possible.score, 3), placed, None)


def _crop(page: Page, box: Box) -> bytes:
    content, tags = io.BytesIO(), {"dpi": (page.dpi, page.dpi)} if page.dpi else {}
    page.image.crop(with_margin(box, page.image.size, SAVED_MARGIN)).save(content, "PNG", **tags)
    return content.getvalue()


def _with_saved(located: Located, crops: list[bytes], stem: Path) -> Located:
    boxes = (replace(box, saved=_saved(crop, stem)) for box, crop in zip(located.boxes, crops, strict=True))
    return replace(located, boxes=tuple(boxes))


def _saved(crop: bytes, stem: Path) -> str:
    """Write a crop under the first name that is free, so that nothing is replaced."""
    make_folder(stem.parent)
    path = next(one for n in count(1) if not os.path.lexists(one := stem.with_name(f"{stem.name}-{n}.png")))
    write_whole(path, crop)
    return printable(path.name)
