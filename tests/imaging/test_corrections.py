"""Keeping, dropping and obscuring, on bars whose pixels are known."""

import numpy as np
import pytest

from sigverify_gui.imaging.separation.corrections import Selection, Step, correct

LEFT, RIGHT, RULE, DOT = np.s_[5:25, 10:13], np.s_[5:25, 40:43], np.s_[25:27, 5:50], np.s_[32:35, 60:63]


def mask(*parts):
    pixels = np.zeros((40, 70), np.uint8)
    for part in parts:
        pixels[part] = 1
    return pixels


def corrected(*steps):
    """Two kept bars stand on a removed rule, and a removed dot lies apart."""
    inked = mask(LEFT, RIGHT, RULE, DOT)
    selection = Selection(255 - 200 * inked, 200 * inked, inked, mask(LEFT, RIGHT), mask(), mask())
    correct(selection, steps)
    return selection


def click(tool, x, y, reach=2):
    return Step(tool, ((x, y),), reach)


@pytest.mark.parametrize(
    ("steps", "left"),
    [
        ([click("drop", 11, 6)], [RIGHT]),
        ([click("drop", 46, 10, 4)], [LEFT]),
        ([click("drop", 46, 10, 3)], [LEFT, RIGHT]),
        ([click("drop", 61, 33)], [LEFT, RIGHT]),
        ([click("drop", 30, 10, 50)], [LEFT]),
        ([click("keep", 61, 33)], [LEFT, RIGHT, DOT]),
        ([click("keep", 25, 26)], [LEFT, RIGHT, RULE]),
        ([click("keep", 25, 10)], [LEFT, RIGHT]),
        ([click("keep", 11, 24, 5)], [LEFT, RIGHT]),
        ([click("keep", -9, 900)], [LEFT, RIGHT]),
        ([click("keep", 61, 33), click("drop", 61, 33)], [LEFT, RIGHT]),
        ([click("drop", 11, 6), click("keep", 11, 6)], [LEFT, RIGHT, RULE]),
        ([click("keep", 25, 26), click("drop", 11, 6)], []),
    ],
)
def test_a_click_takes_the_nearest_whole_mark_within_reach(steps, left):
    selection = corrected(*steps)
    assert np.array_equal(selection.kept & selection.inked, mask(*left))
    assert not selection.hidden.any()


def test_a_kept_mark_is_insisted_on_and_brings_its_fringe_which_a_drop_takes_away():
    kept = corrected(click("keep", 61, 33))
    assert np.array_equal(kept.insisted, mask(DOT))
    assert np.array_equal(kept.kept, mask(LEFT, RIGHT, np.s_[30:37, 58:65]))
    assert np.array_equal(corrected(click("keep", 61, 33), click("drop", 61, 33)).kept, mask(LEFT, RIGHT))


def test_an_outline_hides_what_it_encloses_and_removes_nothing():
    selection = corrected(Step("obscure", ((8, 10), (20, 10), (20, 15), (8, 15))))
    assert np.array_equal(selection.hidden, mask(np.s_[10:16, 8:21]))
    assert np.array_equal(selection.kept, mask(LEFT, RIGHT))


def test_an_outline_may_leave_the_picture_and_the_brush_uncovers_it():
    outline = Step("obscure", ((-30, -5), (20, -5), (20, 90), (-30, 90)))
    assert np.array_equal(corrected(outline).hidden, mask(np.s_[:, :21]))
    hidden = corrected(outline, Step("restore", ((11, 10),), 2)).hidden
    assert (hidden[10, 11], hidden[20, 11]) == (0, 1)
