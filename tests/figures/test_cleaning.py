"""The picture and the words of a cleaning, on layers that are set by the test."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageColor

from sigverify_gui.base.resources import resource
from sigverify_gui.figures.comparison import cleaning
from sigverify_gui.figures.comparison.ink_marks import InkMarks
from sigverify_gui.figures.comparison.signature import Placed
from sigverify_gui.figures.scene import LIGHT, Line, Markers
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import Scan, read_ink
from sigverify_gui.imaging.region import Step
from sigverify_gui.imaging.separation.cleaning import Layer, Removal
from sigverify_gui.retinas.settings import RetinaSettings

PEN, UNDER_BLOT, STAMP = np.s_[20:80, 30:34], np.s_[80:100, 30:34], np.s_[50:54, 120:190]


def scan_of(paper=(255, 255, 255), pen=(20, 20, 20), stamp=(200, 30, 30), reduced=1):
    """An upright stroke whose foot is in an obscured part, and a removed bar. It lies at (1000, 500) on its page."""
    pixels, layers = np.full((120, 200, 3), paper, np.uint8), np.zeros((120, 200), np.uint8)
    pixels[PEN], pixels[UNDER_BLOT], pixels[STAMP] = pen, pen, stamp
    layers[PEN], layers[80:110, 10:60], layers[STAMP] = Layer.SCORED, Layer.HIDDEN, Layer.REMOVED
    return Scan(pixels, (1000, 500, 1000 + 200 * reduced, 500 + 120 * reduced), layers)


@pytest.fixture(scope="module")
def ink(scans):
    traced = read_ink(Source.from_path(scans.genuine))
    return replace(traced, mended=np.zeros_like(traced.mended), removed=())


@pytest.mark.parametrize(
    "colours",
    [(), ((247, 149, 81), (150, 20, 20), (150, 20, 20)), ((200, 220, 255), (200, 80, 10), (11, 98, 176))],
    ids=["black on white", "red on orange", "the key's colours exchanged"],
)
def test_the_layers_look_the_same_on_any_ink_and_paper_and_differ_in_grey(colours):
    pixels = cleaning.recoloured(InkMarks(scan_of(*colours)))
    scored, hidden, removed = pixels[50, 31], pixels[90, 31], pixels[51, 150]
    for shown, layer in ((scored, Layer.SCORED), (hidden, Layer.HIDDEN), (removed, Layer.REMOVED)):
        assert shown.tolist() == pytest.approx(cleaning.INKS[layer], abs=10)
    assert pixels[10, 100].tolist() == pixels[100, 50].tolist() == [255, 255, 255]
    assert removed.mean() > 2 * scored.mean() - 10


def test_the_reports_key_has_the_figures_colours():
    template = resource("case.typ").read_text(encoding="utf-8")
    hidden = Line(np.empty((0, 2)), "second", tint=cleaning.HIDDEN_TINT).colour(LIGHT)
    removed = Line(np.empty((0, 2)), "reject", tint=1 - cleaning.REMOVED_OPACITY).colour(LIGHT)
    assert ImageColor.getrgb(removed) == cleaning.INKS[Layer.REMOVED]
    assert all(colour in template for colour in (hidden, removed, LIGHT["focus"]))


@pytest.mark.parametrize("reduced", [1, 3])
def test_a_mark_is_found_within_reach_and_outlined_in_the_pages_pixels(reduced):
    def on_page(*points):
        return np.array(points) * reduced + (1000, 500)

    marks = InkMarks(scan_of(reduced=reduced))
    stroke, bar = marks.at(*on_page((37, 30))[0], 5 * reduced), marks.at(*on_page((150, 52))[0], 1)
    assert (marks.toggled(stroke).tool, marks.toggled(bar).tool) == ("drop", "keep")
    assert marks.at(*on_page((50, 100))[0], 5 * reduced) is None  # bare paper in the obscured part
    assert marks.at(0, 0, 5) is None
    (outline,) = marks.outlines(stroke)
    assert np.array([outline.min(0), outline.max(0)]) == pytest.approx(on_page((28.5, 18.5), (35.5, 101.5)))
    assert [marks.after(mark, 1).number for mark in (None, stroke, bar)] == [stroke.number, bar.number, stroke.number]


def test_no_hidden_point_is_drawn_as_scored(ink):
    across = ink.on_page(ink.line.points)[:, 1]
    figure = cleaning.cleaning_figure(replace(ink, mended=across < 300), "")
    lines = [layer for layer in figure.layers if isinstance(layer, Line)]
    scored, hidden = (np.vstack([line.points for line in lines if line.role == role]) for role in ("ink", "second"))
    assert scored[:, 0].min() > 296
    assert hidden[:, 0].max() < 304
    assert f"{np.mean(across < 300):.0%} of the line is hidden" in figure.caption


def test_the_account_parts_what_was_automatic_from_what_was_done_by_hand(ink):
    assert cleaning.account(ink, ()) == "No mark was removed automatically. None of the line is marked as hidden."
    steps = [Step(tool, ((0, 0),)) for tool in ("drop", "obscure", "drop", "keep")]
    touched = replace(ink, removed=(Removal.PRINT,), mended=np.arange(len(ink.mended)) == 0)
    assert cleaning.account(touched, steps) == (
        "Removed automatically: marks taken for print. "
        "Corrected by hand: 1 click to keep a mark, 2 clicks to drop a mark, 1 part marked as obscured. "
        "Under 1% of the line is hidden."
    )


def test_only_a_click_whose_outcome_stands_is_marked_and_the_report_frames_it(ink):
    on_bar = ((1150, 551),)
    ink, steps = replace(ink, scan=scan_of()), [Step("keep", on_bar, 2), Step("drop", on_bar, 2)]
    labels = [entry.label for entry in cleaning.cleaning_figure(ink, "", steps).legend]
    assert labels == ["Scored", "Hidden", "Removed", "Dropped by hand"]
    printed = cleaning.measured_figure(Placed(ink, 0, RetinaSettings()), "", steps)
    ((x, y),) = next(layer.points for layer in printed.layers if isinstance(layer, Markers))
    assert printed.x.low < x < printed.x.high and printed.y.low < y < printed.y.high
