"""A caption says what was done to the picture above it, and calls only an untouched one the scan."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from sigverify_gui.case.markup import Overlay
from sigverify_gui.figures.comparison.cleaning import cleaning_figure, measured_figure, untouched_figure
from sigverify_gui.figures.comparison.lineup import lineup
from sigverify_gui.figures.comparison.overlay import Superimposed
from sigverify_gui.figures.comparison.pages import supplied_figure
from sigverify_gui.figures.comparison.signature import Placed, cleaned_figure, retinas_figure, scan_figure
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.imaging.region import SignatureRegion, Step
from sigverify_gui.retinas.settings import RetinaSettings
from sigverify_gui.synthetic.corpus import png

UNTOUCHED = re.compile("as (it was |they were )?(scanned|supplied)|untouched")
ERASER = (Step("erase", ((300, 0), (300, 400)), 25),)


@pytest.fixture(scope="module")
def inks(scans, alter):
    plain = SignatureRegion(Source.from_path(scans.genuine))
    ruled = Source.from_bytes("ruled.png", png(alter.ruled(Image.open(scans.genuine))))
    return {"plain": read_ink(plain), "cleaned": read_ink(ruled), "erased": read_ink(replace(plain, steps=ERASER))}


def placed(ink):
    return Placed(ink, 0, RetinaSettings())


@pytest.mark.parametrize(
    "draw",
    [
        lambda ink, other: cleaned_figure(placed(ink), ""),
        lambda ink, other: retinas_figure(placed(ink), "", None),
        lambda ink, other: Superimposed(placed(ink), other).figure(Overlay("Q1", "K1")),
        lambda ink, other: Superimposed(placed(other), ink).figure(Overlay("Q1", "K1"), remarks=False),
        lambda ink, other: lineup("", "Two.", [("first", ink), ("second", other)], 1),
    ],
    ids=["line", "retinas", "overlay", "overlaid", "lineup"],
)
def test_a_cleaned_picture_says_what_was_done_and_is_never_called_the_scan(inks, draw):
    captions = {name: draw(ink, inks["plain"]).caption for name, ink in inks.items()}
    assert "after cleaning" not in captions["plain"]
    assert "after cleaning, which removed marks taken for print" in captions["cleaned"]
    assert "after cleaning, with corrections by hand" in captions["erased"]
    assert [caption for caption in captions.values() if UNTOUCHED.search(caption)] == []


def test_the_picture_that_is_called_the_scan_has_the_file_s_own_pixels(inks, scans):
    ink = inks["erased"]
    supplied = np.asarray(Image.open(scans.genuine).crop(ink.scan.box))
    for figure in (scan_figure(placed(ink), ""), supplied_figure(ink, ""), untouched_figure(ink, "", ERASER)):
        assert UNTOUCHED.search(figure.caption)
        np.testing.assert_array_equal(figure.layers[0].pixels, supplied)


def test_a_recoloured_picture_says_so_and_counts_the_corrections(inks):
    for figure in (cleaning_figure(inks["erased"], "", ERASER), measured_figure(placed(inks["erased"]), "", ERASER)):
        assert figure.caption.startswith("The scan is recoloured.")
        assert "Corrected by hand: 1 stroke of the eraser." in figure.caption
        assert not UNTOUCHED.search(figure.caption)
