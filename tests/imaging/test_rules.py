import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigverify_gui.imaging.separation.paper import darkness_of
from sigverify_gui.imaging.separation.rules import find_rules
from sigverify_gui.synthetic import Writer

RADIUS = 100


def rules_in(darkness):
    return list(find_rules(darkness, (darkness > 40).view(np.uint8), RADIUS))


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


@pytest.mark.parametrize("rise_px", [4, 10])
def test_a_line_that_bows_as_a_hands_does_is_no_rule(rise_px):
    across = np.linspace(0, 1, 80)
    assert rules_in(drawn(np.column_stack([80 + 220 * across, 200 + rise_px * np.sin(np.pi * across)]), 2)) == []


def test_no_generated_signature_has_a_rule():
    assert not any(rules_in(darkness_of(np.asarray(Writer(seed).genuine(0, scale=0.5)))) for seed in range(12))
