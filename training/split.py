"""Which writers, fonts, patterns and pages the separator learns from. Every figure is measured on the rest."""

import zlib
from pathlib import Path

from PIL import ImageFont

from sigverify_gui.evaluation.exhibits.patterns import PATTERNS
from sigverify_gui.evaluation.exhibits.stock import Stock, system_fonts
from training.letters import Letter, read_letter

# Each corpus's share of the samples. nfi may share people with dutch, and ssbi's sheets test the page finder.
CORPORA = {"cedar": 0.25, "dutch": 0.25, "chinese": 0.07, "hindi": 0.12, "bengali": 0.08, "svc": 0.08, "susig": 0.12}
UNSEEN_PATTERNS = "scallops", "rings"
FIRST_UNSEEN_LETTER = 200


def writers(corpus: Path, training: bool) -> list[Path]:
    """Return every other writer's folder."""
    return sorted(path for path in corpus.iterdir() if path.is_dir())[int(training) :: 2]


def letter_files(corpora: Path, training: bool) -> list[Path]:
    files = sorted((corpora / "pages" / "letters").glob("*.tif"))
    return [path for path in files if training != (int(path.stem) >= FIRST_UNSEEN_LETTER and int(path.stem) % 2 == 1)]


def letters(corpora: Path, training: bool) -> list[Letter]:
    return [read_letter(path) for path in letter_files(corpora, training)]


def _is_unseen(font: Path) -> bool:
    """One family of fonts in four is kept back, with all its weights and styles."""
    try:
        family = ImageFont.truetype(font).getname()[0] or ""
    except OSError:
        return True
    return zlib.crc32(" ".join(family.split()[:2]).encode()) % 4 == 0


def stock(pages: list[Letter], training: bool) -> Stock:
    return Stock(
        [font for font in system_fonts() if _is_unseen(font) != training],
        [page.print for page in pages if len(page.print.letters)],
        [name for name in PATTERNS if (name in UNSEEN_PATTERNS) != training],
    )
