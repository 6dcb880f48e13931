"""Generated documents with known signatures on them: a letter, a sheet of specimens and a cheque."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageOps

from sigverify_gui.imaging.region import Box
from sigverify_gui.synthetic.writer import Writer

A4_INCHES = (8.27, 11.69)
CHEQUE_INCHES = (8.0, 3.6)
SIGNATURE_INCHES = 2.0
WRITER_PX = 730
CLAUSES = (
    "I revoke all former wills and declare this to be my last will and testament.",
    "My executors shall pay my debts and funeral expenses out of my estate.",
    "I give my books, papers and instruments to the library of the town.",
    "The residue shall be divided equally among those who survive me.",
    "No trustee shall be liable for a loss that was incurred in good faith.",
    "Any gift that fails shall be added to the residue and pass with it.",
)


@dataclass(frozen=True)
class Document:
    """A picture, and the left, top, right and bottom of each signature's ink in reading order."""

    image: Image.Image
    boxes: tuple[Box, ...]


class _Paper:
    """A sheet to type, rule and sign on. Places are in inches."""

    def __init__(self, inches: tuple[float, float], dpi: int, colour: str = "white") -> None:
        self.dpi = dpi
        self.image = Image.new("L" if colour == "white" else "RGB", [round(side * dpi) for side in inches], colour)
        self.draw = ImageDraw.Draw(self.image)
        self.boxes: list[Box] = []

    def type(self, left: float, top: float, text: str, points: float = 12) -> None:
        font = ImageFont.load_default(points * self.dpi / 72)
        self.draw.text((left * self.dpi, top * self.dpi), text, "#181818", font)

    def rule(self, *corners: float) -> None:
        self.draw.rectangle([at * self.dpi for at in corners], outline="#303030", width=max(1, self.dpi // 120))

    def sign(self, signature: Image.Image, across: float, down: float, ink: str = "black") -> None:
        """Lay a scan's ink, without its paper, with its centre at a place."""
        grey = np.asarray(signature.convert("L"), np.float32)
        cover = (1 - grey / np.median(grey)).clip(0)
        cover = np.where(cover > 0.08, cover / cover.max(), 0)
        rows, columns = np.nonzero(cover > 0.25)
        cover = cover[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
        left = round(across * self.dpi - cover.shape[1] / 2)
        top = round(down * self.dpi - len(cover) / 2)
        box = left, top, left + cover.shape[1], top + len(cover)
        tinted = ImageOps.colorize(Image.fromarray((255 * cover).astype(np.uint8)), "white", ink)
        self.image.paste(ImageChops.multiply(self.image.crop(box), tinted.convert(self.image.mode)), box)
        self.boxes.append(box)

    def finished(self) -> Document:
        return Document(self.image, tuple(self.boxes))


def _signature(seed: int, number: int, dpi: int, inches: float = SIGNATURE_INCHES) -> Image.Image:
    return Writer(seed).genuine(number, scale=inches * dpi / WRITER_PX)


def letter(seed: int, *, signatures: int = 1, lines: int = 18, dpi: int = 200, imitated: bool = False) -> Document:
    """Return a typed will on A4, signed on ruled lines by up to four writers, of whom `Writer(seed)` is first.

    With `imitated`, that first signature is an imitation.
    """
    random = np.random.default_rng(seed)
    paper = _Paper(A4_INCHES, dpi)
    paper.type(2.4, 0.9, "LAST WILL AND TESTAMENT", 18)
    for line in range(lines):
        paper.type(1, 1.7 + 0.24 * line, CLAUSES[random.integers(len(CLAUSES))])
    for index in range(signatures):
        left = 1 + 3.6 * (index % 2)
        top = 2.1 + 0.24 * lines + 1.9 * (index // 2)
        paper.type(left, top, "Witnessed by" if index else "Signed by")
        paper.rule(left, top + 1.1, left + 2.7, top + 1.105)
        paper.type(left, top + 1.3, "Witness" if index else "Testator")
        if imitated and index == 0:
            signature = Writer(seed).imitation(0, scale=SIGNATURE_INCHES * dpi / WRITER_PX)
        else:
            signature = _signature(seed + index, 0, dpi)
        paper.sign(signature, left + 1.3, top + 0.75)
    return paper.finished()


def sheet(seed: int, *, count: int = 12, columns: int = 3, ruled: bool = False, dpi: int = 200) -> Document:
    """Return the first `count` genuine signatures of `Writer(seed)` on one sheet."""
    return tiled([_signature(seed, number, dpi) for number in range(count)], columns=columns, ruled=ruled, dpi=dpi)


def tiled(signatures: Sequence[Image.Image], *, columns: int = 3, ruled: bool = False, dpi: int = 200) -> Document:
    """Return scans of signatures laid out in a grid. A ruled sheet has a heading, and a box round each."""
    width, height = 1.25 * np.max([signature.size for signature in signatures], 0) / dpi
    paper = _Paper((columns * width + 1, math.ceil(len(signatures) / columns) * height + 1.5), dpi)
    if ruled:
        paper.type(0.5, 0.4, "Specimen signatures")
    for index, signature in enumerate(signatures):
        left = 0.5 + width * (index % columns)
        top = 1 + height * (index // columns)
        if ruled:
            paper.rule(left, top, left + width, top + height)
        paper.sign(signature, left + width / 2, top + height / 2)
    return paper.finished()


def cheque(seed: int, *, dpi: int = 200) -> Document:
    """Return a cheque in colour, with a security pattern and a logo, signed in blue by `Writer(seed)`."""
    paper = _Paper(CHEQUE_INCHES, dpi, "#dcf0e0")
    across = np.arange(0, paper.image.width, 4)
    for down in range(0, paper.image.height, dpi // 16):
        wave = down + dpi / 20 * np.sin(across * 12 / dpi + down)
        paper.draw.line(np.column_stack([across, wave]).ravel().tolist(), "#c4e2cc")
    paper.draw.ellipse([0.3 * dpi, 0.2 * dpi, 0.8 * dpi, 0.7 * dpi], "#d85020")
    paper.type(1, 0.3, "Example Savings Bank", 16)
    for top, text in ((1.0, "Pay the bearer or order"), (1.45, "The sum of four hundred and twenty only")):
        paper.type(0.4, top, text)
        paper.rule(0.4, top + 0.22, 5.8, top + 0.225)
    paper.rule(6.1, 1.3, 7.6, 1.7)
    paper.type(6.3, 1.4, "420.00")
    paper.type(5.9, 3.0, "Please sign above", 8)
    paper.type(1.5, 3.25, "000123 456789012 345678 90")
    paper.sign(_signature(seed, 0, dpi, 1.7), 6.4, 2.5, "#182880")
    return paper.finished()
