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


def typeset(template: str, data: dict[str, Any]) -> bytes:
    """Return the PDF. A character that no installed font has is shown by its code, since PDF/A allows no gap."""
    text = json.dumps(_printable(data | {"software": SOFTWARE}), ensure_ascii=False)
    compiler = typst.Compiler(str(resource(template)))
    while True:
        try:
            return cast(bytes, compiler.compile(format="pdf", sys_inputs={"data": text}, pdf_standards=["a-2b"]))
        except typst.TypstError as error:
            missing = _NO_GLYPH.search(error.message)
            named = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), missing[1]) if missing else ""
            codes = {ord(character): _code(character) for character in named if not character.isascii()}
            if text.translate(codes) == text:
                raise SigverifyError(f"The PDF could not be typeset: {error.message}.") from error
            text = text.translate(codes)


def _code(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def _printable(data: Any) -> Any:
    """Show control and private characters by their code: they have no glyph, or reorder the text round them."""
    if isinstance(data, dict):
        return {key: _printable(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_printable(value) for value in data]
    if isinstance(data, str) and not data.isprintable():
        return "".join(_code(c) if unicodedata.category(c)[0] == "C" and c not in "\n\u200c\u200d" else c for c in data)
    return data
