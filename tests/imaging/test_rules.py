import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigverify_gui.imaging.separation.paper import darkness_of
from sigverify_gui.imaging.separation.rules import find_rings, find_rules
from sigverify_gui.synthetic.writer import Writer

RADIUS = 100


def rules_in(darkness):
    written = (darkness > 40).view(np.uint8)
    return [
        *find_rules(darkness, written, RADIUS),
        *find_rings(darkness, written, written * (np.arange(written.shape[1]) < 190), RADIUS),
    ]


def drawn(points, width):
    return cv2.polylines(np.zeros((400, 400), np.uint8), [np.int32(16 * points)], False, 200, width, cv2.LINE_AA, 4)


@settings(max_examples=25)
@given(st.floats(0, 180), st.integers(1, 4))
def test_a_rule_is_found_at_any_angle_and_is_bare_except_where_a_stroke_crosses_it(degrees, width):
    along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    rule = drawn(200 + 150 * np.outer([-1, 1], along), width)
    stroke = drawn(200 + 30 * np.outer([-1, 1], along[::-1] * [-1, 1]), 3)
    (found,) = rules_in(np.maximum(rule, stroke))
    bare = found.drawn(np.zeros_like(rule), found.bare) > 0
    assert bare[rule > 100].mean() > 0.9
    assert not bare[stroke > 100].any()


def oval(across, down, turn, tremor=0):
    angles = np.linspace(0, 2 * np.pi, 200)
    rim = (across * np.cos(angles) + 1j * down * np.sin(angles) + tremor * np.sin(3 * angles)) * np.exp(1j * turn)
    return drawn(200 + np.column_stack([rim.real, rim.imag]), 2)


@pytest.mark.parametrize(("across", "down", "turn"), [(70, 70, 0), (130, 80, 0.3), (100, 50, 2)])
def test_a_stamps_ring_is_found_under_a_stroke_and_a_hands_loop_is_not(across, down, turn):
    ring, stroke = oval(across, down, turn), drawn(np.array([[200, 200], [230, 280], [215, 350]]), 3)
    (found,) = rules_in(np.maximum(ring, stroke))
    bare = found.drawn(np.zeros_like(ring), found.bare) > 0
    assert bare[ring > 100].mean() > 0.9
    assert bare[stroke > 100].mean() < 0.02
    assert rules_in(oval(across, down, turn, tremor=3)) == []


@pytest.mark.parametrize("rise_px", [4, 10])
def test_a_line_that_bows_as_a_hands_does_is_no_rule(rise_px):
    across = np.linspace(0, 1, 80)
    assert rules_in(drawn(np.column_stack([80 + 220 * across, 200 + rise_px * np.sin(np.pi * across)]), 2)) == []


def test_hardly_any_generated_signature_has_a_rule():
    """The generator's hand is steadier than a person's, and now and then draws a dead straight underline."""
    ruled = [rules_in(darkness_of(np.asarray(Writer(seed).genuine(0, scale=0.5)))) for seed in range(12)]
    assert sum(map(bool, ruled)) <= 1
