"""What simulated print is made from: this computer's fonts, and any real print that is supplied."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from sigverify_gui.base.arrays import Indices, Pixels
from sigverify_gui.base.cached import cached_property

FONT_FOLDERS = "/usr/share/fonts", "/System/Library/Fonts", f"{os.environ.get('WINDIR', 'C:/Windows')}/Fonts"
SET_PX = 48  # words are set once at this size, and scaled
WORDS_TO_A_FONT = 24
# Each script's letters, and its share of the text.
SCRIPTS = {
    "Latin": ("eeeeetttaaaooiinnsshhrrddlcumwfgypbvkjxqz", 0.76),
    "Cyrillic": ("".join(map(chr, range(0x430, 0x450))), 0.04),
    "Greek": ("".join(map(chr, range(0x3B1, 0x3C9))), 0.02),
    "Chinese": ("".join(map(chr, range(0x4E00, 0x9F00, 37))), 0.06),
    "Devanagari": ("".join(map(chr, [*range(0x915, 0x929), *range(0x93E, 0x943)])), 0.04),
    "Bengali": ("".join(map(chr, [*range(0x995, 0x9A9), *range(0x9BE, 0x9C3)])), 0.02),
    "Arabic": ("".join(map(chr, range(0x627, 0x63B))), 0.04),
    "Hebrew": ("".join(map(chr, range(0x5D0, 0x5EB))), 0.02),
}
Typeface = tuple[Path | None, str]
"""A font file, or None for Pillow's own, and a script that it covers."""


@dataclass(frozen=True)
class RealPrint:
    """The print of a real page, without its handwriting."""

    cover: Pixels  # 255 is ink
    letters: Indices  # (n, 2), the x and y of each typed letter
    letter_px: float  # their usual height


def system_fonts() -> list[Path]:
    files = (path for folder in FONT_FOLDERS for path in Path(folder).rglob("*"))
    return sorted(path for path in files if path.suffix.lower() in (".ttf", ".otf", ".ttc"))


@dataclass(frozen=True)
class Stock:
    """Training and testing use different stock, so that a test meets nothing that was learnt."""

    fonts: Sequence[Path] = field(default_factory=system_fonts)
    pages: Sequence[RealPrint] = ()
    patterns: Sequence[str] = ()  # names in `patterns.PATTERNS`; none means all

    @cached_property
    def _fonts_by_script(self) -> dict[str, list[Path | None]]:
        found: dict[str, list[Path | None]] = {"Latin": [None]}
        for path in self.fonts:
            with suppress(OSError):  # a font that FreeType cannot draw
                font = load_font(path, 16)
                missing = bytes(font.getmask("\U0010ffff"))
                for script, (letters, _) in SCRIPTS.items():
                    if all(bytes(font.getmask(letter)) != missing for letter in letters[::7][:4]):
                        found.setdefault(script, []).append(path)
        return found

    def fingerprint(self) -> str:
        """Return a SHA-256 of everything in the stock. A font's name counts, since it seeds the font's words."""
        digest = hashlib.sha256(repr(list(self.patterns)).encode())
        for path in self.fonts:
            with suppress(OSError):
                digest.update(path.read_bytes() + os.fsencode(path.name))
        for page in self.pages:
            digest.update(page.cover.tobytes() + page.letters.tobytes() + repr(page.letter_px).encode())
        return digest.hexdigest()

    def typeface(self, random: Generator) -> Typeface:
        scripts = list(self._fonts_by_script)
        shares = np.array([SCRIPTS[script][1] for script in scripts])
        script = scripts[random.choice(len(scripts), p=shares / shares.sum())]
        fonts = self._fonts_by_script[script]
        return fonts[random.integers(len(fonts))], script


def load_font(path: Path | None, size_px: float) -> ImageFont.FreeTypeFont:
    font = ImageFont.truetype(path, size_px) if path else ImageFont.load_default(size_px)
    assert isinstance(font, ImageFont.FreeTypeFont)
    return font


def set_text(text: str, font: ImageFont.FreeTypeFont) -> Pixels:
    """Return the cover of some text, 1.5 times as high as the font's size, with its baseline at 1.1 times."""
    cover = Image.new("L", (round(font.getlength(text) + font.size / 8) + 1, round(1.5 * font.size)))
    ImageDraw.Draw(cover).text((1, round(1.1 * font.size)), text, 255, font, "ls")
    return np.asarray(cover)


@lru_cache(maxsize=512)
def _words(typeface: Typeface, capitals: bool) -> list[Pixels]:
    path, script = typeface
    font = load_font(path, SET_PX)
    letters = list(SCRIPTS[script][0])
    random = np.random.default_rng(list((path.name if path else "").encode(errors="replace")))
    words = []
    for _ in range(WORDS_TO_A_FONT):
        word = "".join(random.choice(letters, random.integers(1, 10)))
        if script == "Latin":
            forms = word, word.title(), str(random.integers(99999)), word.title() + random.choice(list(".,:)/-&"))
            word = forms[random.choice(4, p=[0.4, 0.3, 0.1, 0.2])]
        words.append(set_text(word.upper() if capitals else word, font))
    return words


def line_of_text(random: Generator, typeface: Typeface, size_px: float, width_px: float, capitals: bool) -> Pixels:
    """Return the cover of a line of made-up words that is at most about so wide."""
    words = _words(typeface, capitals and typeface[1] == "Latin")
    zoom = size_px / SET_PX
    space = np.zeros((len(words[0]), SET_PX // 3), np.uint8)
    line = [space[:, :1]]
    width = 0
    while width * zoom < width_px:
        line += [words[random.integers(len(words))], space]
        width += line[-2].shape[1] + space.shape[1]
    cover = np.hstack(line)[:, : round(width_px / zoom) + 1]
    size = max(1, round(cover.shape[1] * zoom)), max(1, round(len(cover) * zoom))
    return np.asarray(cv2.resize(cover, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC))
