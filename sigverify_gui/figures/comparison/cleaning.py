"""What became of the ink round a signature: scored, hidden or removed.

The scan's own colours are set aside, so that the three look the same on any ink and paper. They differ without colour
too: a thin dark line, a broad band, and pale ink with no line.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.figures.comparison.ink_marks import InkMarks
from sigverify_gui.figures.comparison.pages import supplied_figure
from sigverify_gui.figures.comparison.signature import MARGIN, Placed, hidden_strokes, scored_strokes
from sigverify_gui.figures.scene import Area, Axis, Figure, Layer, Line, Markers, Shape
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.imaging.separation import cleaning
from sigverify_gui.imaging.separation.corrections import Step, Tool
from sigverify_gui.text import wording

INKS = {
    cleaning.Layer.PAPER: (190, 195, 203),
    cleaning.Layer.REMOVED: (233, 185, 157),  # as the key's: the "reject" colour at REMOVED_OPACITY on white
    cleaning.Layer.SCORED: (11, 98, 176),
    cleaning.Layer.HIDDEN: (10, 138, 106),
}
REMOVED_OPACITY, HIDDEN_TINT = 0.4, 0.25
GRAIN, FAINTEST = 0.06, 0.45  # of the usual ink: paper up to the first is white, and no ink is paler than the second
PRINTED_WEIGHT = 0.55  # of the lines and markers in the report's small pictures
_CLICKS: dict[Tool, tuple[Shape, str]] = {"keep": ("triangle", "Kept by hand"), "drop": ("diamond", "Dropped by hand")}
_STEPS: dict[Tool, tuple[str, str]] = {
    "keep": ("click", "to keep a mark"),
    "drop": ("click", "to drop a mark"),
    "erase": ("stroke", "of the eraser"),
    "restore": ("stroke", "of the restoring brush"),
    "colour": ("click", "to pick the ink's colour"),
    "obscure": ("part", "marked as obscured"),
}
_NOWHERE = np.empty((0, 2))


def cleaning_figure(ink: Ink, title: str, steps: Sequence[Step] = (), marks: InkMarks | None = None) -> Figure:
    """Show the cleaning in the page's pixels. `marks` saves finding those of the ink's scan again."""
    marks = marks or InkMarks(ink.scan)
    figure = supplied_figure(_recoloured(ink, marks), title)
    keys: list[Layer] = [
        Line(_NOWHERE, "ink", 1.5, label="Scored"),
        Line(_NOWHERE, "second", 6, label="Hidden", tint=HIDDEN_TINT),
        Area(_NOWHERE, "reject", REMOVED_OPACITY, "Removed"),
    ]
    line = _line(ink, lambda points: ink.on_page(points)[:, ::-1] + 0.5, 1.0)
    layers = (*figure.layers, *keys, *line, *_by_hand(steps, marks, 1.0))
    return replace(figure, caption=_caption("The scan is recoloured.", ink, steps), layers=layers)


def untouched_figure(ink: Ink, title: str, steps: Sequence[Step] = ()) -> Figure:
    """Show the scan in the place of `cleaning_figure`, with as much text round it, so that nothing moves."""
    figure = supplied_figure(ink, title)
    key = Area(_NOWHERE, "paper", label="The scan as it was supplied")
    return replace(figure, caption=_caption("The scan is untouched.", ink, steps), layers=(*figure.layers, key))


def measured_figure(placed: Placed, title: str, steps: Sequence[Step] = ()) -> Figure:
    """Show the cleaning as the matcher has the ink, small and without a key, in a frame that takes in each click."""
    marks = InkMarks(placed.ink.scan)
    picture = replace(placed, ink=_recoloured(placed.ink, marks)).scan
    by_hand = [
        replace(layer, points=placed.from_page(layer.points), label="")
        for layer in _by_hand(steps, marks, PRINTED_WEIGHT)
    ]
    layers = [picture, *_line(placed.ink, placed.at, PRINTED_WEIGHT), *by_hand, *placed.scale_bar()]
    figure = placed.figure(title, f"The scan is recoloured. {account(placed.ink, steps)}", layers, cleaned=False)
    clicks = np.vstack([_NOWHERE, *(layer.points for layer in by_hand if isinstance(layer, Markers))])
    corners = [(figure.x.low, figure.y.low), (figure.x.high, figure.y.high)]
    framed = np.vstack([corners, clicks - MARGIN, clicks + MARGIN])
    (left, top), (right, bottom) = framed.min(0).tolist(), framed.max(0).tolist()
    return replace(figure, x=Axis(left, right), y=Axis(top, bottom))


def account(ink: Ink, steps: Sequence[Step]) -> str:
    """Say what was removed automatically, what the examiner then did, and how much of the line is hidden."""
    removed = (
        f"Removed automatically: {', '.join(wording.removals(ink))}."
        if ink.removed
        else "No mark was removed automatically."
    )
    return " ".join(filter(None, [removed, corrections_in_words(steps), _hidden_in_words(ink)]))


def corrections_in_words(steps: Sequence[Step]) -> str:
    """Count what the examiner did, and not its outcome, since one step may undo another."""
    counts = Counter(step.tool for step in steps)
    done = [f"{wording.counted(counts[tool], noun)} {rest}" for tool, (noun, rest) in _STEPS.items() if counts[tool]]
    return f"Corrected by hand: {', '.join(done)}." if done else ""


def _hidden_in_words(ink: Ink) -> str:
    share = float(ink.mended.mean())
    if not share:
        return "None of the line is marked as hidden."
    amount = "Under 1%" if share < 0.01 else "Over 99%" if 0.99 < share < 1 else f"{share:.0%}"
    return f"{amount} of the line is hidden."


def _caption(opening: str, ink: Ink, steps: Sequence[Step]) -> str:
    caption = f"{opening} {account(ink, steps)}"
    if ink.mended.any():  # the retinas still see it, and in a reference it is still matched against
        caption += " In a questioned signature, that is left out of the stroke score."
    if ink.straightening:
        caption += f" It is shown as it lies on the page, and was {ink.straightening.words} before it was measured."
    return caption


def _recoloured(ink: Ink, marks: InkMarks) -> Ink:
    return replace(ink, scan=replace(ink.scan, pixels=recoloured(marks)))


def recoloured(marks: InkMarks) -> Pixels:
    """Return the scan in RGB on white, with each layer's ink in that layer's colour and at full strength."""
    index = marks.layers.astype(np.uint16) << 8 | marks.darkness
    counts = np.bincount(index.ravel(), minlength=256 * len(INKS)).reshape(-1, 256).cumsum(1)
    usual = (counts < counts[:, -1:] / 2).sum(1)  # each layer's median darkness
    paper, levels = usual[cleaning.Layer.PAPER], np.arange(256)
    shares = ((levels - paper) / np.maximum(usual[:, None] - paper, 1)).clip(FAINTEST, 1)
    shares[cleaning.Layer.PAPER] = ((levels - paper) / max(usual[1:].max() - paper, 1) - GRAIN).clip(0, 1)
    colours = np.array([INKS[layer] for layer in cleaning.Layer])
    table = np.rint(255 - shares[..., None] * (255 - colours[:, None])).astype(np.uint8)
    return np.asarray(table.reshape(-1, 3).take(index, axis=0), np.uint8)


def _line(ink: Ink, place: Callable[[Floats], Floats], weight: float) -> list[Line]:
    hidden = [Line(place(stroke), "second", 6 * weight, tint=HIDDEN_TINT) for stroke in hidden_strokes(ink)]
    return hidden + [Line(place(stroke), "ink", 1.5 * weight) for stroke in scored_strokes(ink)]


def _by_hand(steps: Sequence[Step], marks: InkMarks, weight: float) -> list[Line | Markers]:
    """Return the outlines of obscured parts, and a marker for each click whose outcome still stands."""
    outlines = [np.array([*step.path, step.path[0]]) + 0.5 for step in steps if step.tool == "obscure"]
    layers: list[Line | Markers] = [
        Line(outline, "focus", 1.6 * weight, dashed=True, label="" if number else "Marked as obscured")
        for number, outline in enumerate(outlines)
    ]
    for tool, (shape, name) in _CLICKS.items():
        if places := [step.path[0] for step in steps if step.tool == tool and marks.holds(step)]:
            points = np.array(places) + 0.5
            layers += [Markers(points, "paper", shape, 16 * weight), Markers(points, "focus", shape, 11 * weight, name)]
    return layers
