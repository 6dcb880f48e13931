"""Strokes of the pen's that look like print must stay, and print that looks like them must still go."""

import cv2
import numpy as np
import pytest
from PIL import ImageDraw, ImageOps

from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.imaging.separation import lifting
from sigverify_gui.imaging.separation.cleaning import Removal
from sigverify_gui.imaging.separation.glance import glance
from sigverify_gui.imaging.separation.rules import find_rules, is_pen_stroke
from sigverify_gui.imaging.separation.weight import has_pens_weight
from sigverify_gui.synthetic.writer import Writer

RADIUS = 100
ACROSS = np.linspace(0, 1, 300)
SCRAWL = np.column_stack([100 + 300 * ACROSS + 18 * np.cos(50 * ACROSS), 120 + 40 * np.sin(50 * ACROSS)])


def drawn(*paths, width=3, level=200):
    layer = np.zeros((300, 500), np.uint8)
    return cv2.polylines(layer, [np.int32(16 * np.array(path)) for path in paths], False, level, width, cv2.LINE_AA, 4)


def mask_of(darkness):
    return (darkness > 30).view(np.uint8)


def only_pen(written, supposed_print):
    foreign = mask_of(supposed_print) & (1 - mask_of(written))
    return lifting._is_only_pen(mask_of(written), foreign, np.maximum(written, supposed_print), RADIUS)


@pytest.mark.parametrize(
    ("width", "level", "alike"), [(3, 200, True), (3, 180, True), (8, 200, False), (1, 200, False), (3, 110, False)]
)
def test_a_line_has_the_pens_weight_if_it_is_as_broad_and_as_dark(width, level, alike):
    pen, line = drawn(SCRAWL), drawn([(60, 250), (440, 220)], width=width, level=level)
    assert has_pens_weight(np.maximum(pen, line), mask_of(line), mask_of(pen)) == alike


@pytest.mark.parametrize(
    ("end", "joined", "level", "is_pens"),
    [
        ((80, 250), True, 200, True),
        ((80, 250), False, 200, False),
        ((80, 250), True, 90, False),
        ((-9, 258), True, 200, False),
    ],
)
def test_a_straight_line_is_the_pens_if_it_turns_into_another_stroke_and_ends_in_the_picture(
    end, joined, level, is_pens
):
    writing = drawn(np.vstack([SCRAWL, [(440, 220)]]) if joined else SCRAWL)
    darkness = np.maximum(writing, drawn([(440, 220), end], level=level))
    (rule,) = find_rules(darkness, mask_of(darkness), RADIUS)
    assert is_pen_stroke(rule, darkness, mask_of(darkness)) == is_pens


@pytest.mark.parametrize(("level", "kept"), [(200, True), (120, False)])
def test_a_large_flourish_that_joins_the_writing_is_the_pens_if_it_has_its_weight(level, kept):
    turn = 5 * ACROSS
    flourish = np.column_stack(
        [200 + (110 + 20 * turn) * np.cos(turn), 140 + (70 + 9 * turn**1.2) * np.sin(turn + 0.3)]
    )
    writing, supposed_print = drawn(SCRAWL[:220]), drawn(np.vstack([SCRAWL[219], flourish]), level=level)
    assert mask_of(supposed_print).sum() > lifting.SCRAPS * mask_of(writing).sum()
    assert only_pen(writing, supposed_print) == kept


@pytest.mark.parametrize(("rise_px", "kept"), [(25, True), (0, False)])
def test_a_skipping_pens_stroke_is_told_from_a_dashed_line(rise_px, kept):
    stroke = np.column_stack([30 + 440 * ACROSS, 220 + rise_px * np.sin(3 * ACROSS)])
    assert only_pen(drawn(SCRAWL), drawn(*(stroke[start : start + 38] for start in range(0, 300, 50)))) == kept


def test_a_stroke_that_runs_out_of_the_second_looks_window_is_kept_whole():
    stroke, apart = drawn(SCRAWL), drawn([(400, 250), (480, 260)])
    window = np.zeros_like(stroke)
    window[:, :300] = 1
    kept = lifting._running_out_of(window, np.maximum(stroke, apart))
    assert kept[stroke > 30].all()
    assert not kept[apart > 0].any()


def test_most_generated_signatures_are_clean_at_a_glance_and_lose_nothing(saved):
    images = [Writer(seed).genuine(0, scale=0.5) for seed in range(20)]
    assert sum(glance(image).is_clean for image in images) >= 17
    assert sum(bool(read_ink(saved(image)).removed) for image in images) <= 1


@pytest.mark.parametrize(("width", "warned"), [(4, True), (12, False)])
def test_removing_a_line_of_the_pens_weight_is_warned_of(saved, signature, width, warned):
    image = ImageOps.expand(signature, 60, int(np.median(signature)))
    pen_level = int(np.quantile(signature, 0.01))
    ImageDraw.Draw(image).line([90, image.height - 70, image.width - 90, image.height - 50], pen_level, width)
    ink = read_ink(saved(image))
    assert ink.removed == (Removal.PRINT,)
    assert ("pen-like-removed" in [caveat.code for caveat in ink.caveats]) == warned


@pytest.mark.parametrize(
    "path", ["011/genuine/12.png", "001/genuine/09.png", "016/forged/by074-01.png", "100/genuine/05.png"]
)
def test_real_long_strokes_are_not_taken_for_print(corpora, path):
    assert read_ink(Source.from_path(corpora / "nfi" / path)).removed == ()
