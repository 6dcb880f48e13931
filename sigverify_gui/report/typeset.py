"""Data and a template to PDF/A. The data goes in as JSON, so users' text can never become markup."""

import io
import re
import unicodedata
from functools import cache
from typing import Any, cast

import msgspec
import typst
from PIL import Image

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.resources import resource
from sigverify_gui.figures.scene import Figure
from sigverify_gui.report.svg import to_svg
from sigverify_gui.version import ENGINE_VERSION, __version__

RELEASE = f"Sigverify {__version__}"
SOFTWARE = f"{RELEASE}, engine {ENGINE_VERSION}"
FULL_WIDTH, HALF_WIDTH = 640, 312  # of the text block, in CSS pixels
REMEMBERED_RUNS = 10  # Typst keeps the pictures and pages of so many documents, until empty ones push them out
_NO_GLYPH = re.compile(r'the text `?"(.+?)"`? could not be displayed')
_ESCAPE = re.compile(r"\\u\{([0-9a-f]+)\}")
_HARMLESS = "\n\u061c\u200c\u200d\u200e\u200f"  # the joiners and direction marks of ordinary Arabic and Persian text


def drawn(figure: Figure, width: float, height: float, lossless: bool = False) -> dict[str, str]:
    """Return a figure as a template takes it."""
    return {"title": figure.title, "caption": figure.caption, "svg": to_svg(figure, width, height, lossless)}


def filling_height(figure: Figure, tallest: float) -> float:
    """Return the height at which a picture fills the text's width, up to a limit."""
    return min(FULL_WIDTH * (figure.y.high - figure.y.low) / (figure.x.high - figure.x.low), tallest)


@cache
def _fonts() -> typst.Fonts:
    """Finding the system's fonts holds the interpreter, and so the window."""
    return typst.Fonts()


def typeset(template: str, data: dict[str, Any], png_ppi: int | None = None, tagged: bool = True) -> bytes:
    """Return the PDF, or a PNG. A character that no font has is shown by its code, since PDF/A allows no gap."""
    try:
        return _compiled(template, data, png_ppi, tagged)
    finally:
        for _ in range(REMEMBERED_RUNS + 1):
            typst.Compiler(b"", font_paths=_fonts()).compile(format="svg")


def _compiled(template: str, data: dict[str, Any], png_ppi: int | None, tagged: bool) -> bytes:
    compiler, missing = typst.Compiler(str(resource(template)), font_paths=_fonts()), set[str]()
    data = msgspec.to_builtins(data | {"software": SOFTWARE, "release": RELEASE})
    while True:
        inputs = {"data": msgspec.json.encode(_printable(data, missing)).decode()}
        try:
            pdf = compiler.compile(format="pdf", sys_inputs=inputs, pdf_standards=["a-2b"], pdf_tags=tagged)
            if png_ppi is None:
                return cast(bytes, pdf)
            return _with_resolution(
                cast(bytes, compiler.compile(format="png", sys_inputs=inputs, ppi=png_ppi)), png_ppi
            )
        except typst.TypstError as error:
            # The diagnostic names every gap at once, where the message names only the first.
            named = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), "".join(_NO_GLYPH.findall(error.diagnostic)))
            if not (new := {character for character in named if not character.isascii()} - missing):
                raise SigverifyError(f"The PDF could not be typeset: {error.message}.") from error
            missing |= new


def _with_resolution(png: bytes, ppi: int) -> bytes:
    """Return a PNG with its resolution recorded, so that a word processor places it at its true size."""
    content = io.BytesIO()
    with Image.open(io.BytesIO(png)) as image:
        image.convert("RGB").save(content, "PNG", dpi=(ppi, ppi), compress_level=3)
    return content.getvalue()


def _printable(data: Any, missing: set[str]) -> Any:
    """Show control and private characters by their code too: they have no glyph, or reorder the text round them."""
    if isinstance(data, dict):
        return {key: _printable(value, missing) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_printable(value, missing) for value in data]
    if isinstance(data, str) and not (data.isprintable() and (data.isascii() or missing.isdisjoint(data))):
        text = data.replace("\r\n", "\n").replace("\t", " ")
        hidden = {
            one for one in set(text) if one in missing or (unicodedata.category(one)[0] == "C" and one not in _HARMLESS)
        }
        return text.translate({ord(one): f"[U+{ord(one):04X}]" for one in hidden})
    return data
