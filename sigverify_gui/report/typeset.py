"""Data and a template to PDF/A. The data goes in as JSON, so users' text can never become markup."""

import json
import re
import unicodedata
from typing import Any, cast

import typst

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import resource
from sigverify_gui.figures.scene import Figure
from sigverify_gui.report.svg import to_svg
from sigverify_gui.version import ENGINE_VERSION, __version__

SOFTWARE = f"Sigverify {__version__}, engine {ENGINE_VERSION}"
FULL_WIDTH, HALF_WIDTH = 640, 312  # of the text block, in CSS pixels
_NO_GLYPH = re.compile(r'the text `?"(.+)"`? could not be displayed', re.DOTALL)
_ESCAPE = re.compile(r"\\u\{([0-9a-f]+)\}")


def drawn(figure: Figure, width: float, height: float) -> dict[str, str]:
    """Return a figure as a template takes it."""
    return {"title": figure.title, "caption": figure.caption, "svg": to_svg(figure, width, height)}


def typeset(template: str, data: dict[str, Any], png_ppi: int | None = None) -> bytes:
    """Return the PDF, or a PNG. A character that no font has is shown by its code, since PDF/A allows no gap."""
    compiler, missing = typst.Compiler(str(resource(template))), set[str]()
    while True:
        # Encoded piece by piece, a long report does not hold the interpreter, and so the window, all the while.
        text = "".join(json.JSONEncoder().iterencode(_printable(data | {"software": SOFTWARE}, missing)))
        try:
            pdf = compiler.compile(format="pdf", sys_inputs={"data": text}, pdf_standards=["a-2b"])
            return cast(
                bytes, compiler.compile(format="png", sys_inputs={"data": text}, ppi=png_ppi) if png_ppi else pdf
            )
        except typst.TypstError as error:
            found = _NO_GLYPH.search(error.message)
            named = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), found[1]) if found else ""
            if not (new := {character for character in named if not character.isascii()} - missing):
                raise SigverifyError(f"The PDF could not be typeset: {error.message}.") from error
            missing |= new


def _printable(data: Any, missing: set[str]) -> Any:
    """Show control and private characters by their code too: they have no glyph, or reorder the text round them."""
    if isinstance(data, dict):
        return {key: _printable(value, missing) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_printable(value, missing) for value in data]
    if isinstance(data, str) and not (data.isprintable() and not any(character in data for character in missing)):
        hidden = {one for one in set(data) if unicodedata.category(one)[0] == "C" and one not in "\n\u200c\u200d"}
        return data.translate({ord(one): f"[U+{ord(one):04X}]" for one in hidden | missing})
    return data
