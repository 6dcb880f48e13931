"""An exhibit's limits, and what they may and may not do to a score."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from sigverify_gui.engine.verification.condition import GRADES, LIMITS, chief_limit, grade_of, limits
from sigverify_gui.engine.verification.finding import ComparisonOptions, interpret
from sigverify_gui.engine.verification.matchers import all_features
from sigverify_gui.engine.verification.verdict import OperatingPoint, decide
from sigverify_gui.imaging.appearance import Look, appearance
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer

IDEAL = np.array([{Look.RADIUS: math.log(150), Look.GREY: 1}.get(look, 0.0) for look in Look])
NO = np.array(False)


def changed(**looks):
    return np.array([looks.get(look.name, IDEAL[look]) for look in Look])


def applying(own, usual=IDEAL, warped=NO):
    return {
        name: value
        for name, value in zip(
            [*LIMITS, "undone", "unknown"], limits(own, usual, warped, np.array(0.0), True), strict=True
        )
        if value
    }


def chief(own, usual=IDEAL, warped=NO):
    applied = limits(own, usual, warped, np.array(0.0), True)
    return chief_limit(own, usual, applied, applied)


def test_an_ideal_original_has_no_limit():
    assert applying(IDEAL) == {}


def test_a_small_picture_limits_the_comparison_on_either_side_and_the_sentence_says_which():
    small = changed(RADIUS=math.log(90) - 0.25)
    assert applying(small) == applying(IDEAL, small) == {"resolution": pytest.approx(0.5)}
    assert "pixels in this signature. A 600 dpi" in str(chief(small))
    assert "pixels in the references. A 600 dpi" in str(chief(IDEAL, small))


def test_proportions_are_another_limit_once_they_are_undone():
    squeezed = changed(ELONGATION=0.6)
    assert [*applying(squeezed), *applying(squeezed, warped=~NO)] == ["proportions", "undone"]
    assert chief(squeezed, warped=~NO).code == "limit.proportions"


def test_a_plain_cause_is_named_before_a_costlier_symptom():
    assert chief(changed(FORKS=2, DOUBT=0.3)).code == "limit.doubt"


def test_a_black_and_white_scan_cannot_be_declared_real_ink():
    assert set(applying(changed(GREY=0))) == {"copy", "black-and-white", "unknown"}


def test_the_grades_change_at_their_floors():
    found = grade_of(np.array([1, 0.75, 0.74, 0.5, 0.49, 0.25, 0.24, 0]))
    assert [GRADES[one] for one in found] == [grade for grade in GRADES for _ in range(2)]


@given(st.lists(st.floats(-2, 2), min_size=len(Look), max_size=len(Look)), st.integers(0, 1))
def test_no_appearance_makes_a_score_stronger_than_both_opinions_or_turns_them_round(combined, change, which):
    raw, weighing = combined.known().measurement(combined.state.questioned[which]).raw, combined.known().tier.weighing
    opinions = 0, weighing.by_shape(raw.features(all_features())), weighing.with_ink(raw.features(all_features()))
    assert min(opinions) - 1e-9 <= weighing(raw.changed(looks=raw.looks + change)).score <= max(opinions) + 1e-9


def test_a_grade_without_error_rates_gets_no_verdict_and_is_told_what_would_help(combined):
    found = combined.known().measurement(combined.state.questioned[0])
    spoilt = replace(found, raw=found.raw.changed(looks=found.raw.looks + (np.arange(len(Look)) == Look.LENGTH)))
    weighing = replace(combined.known().tier.weighing, losses=np.full(len(LIMITS) + 2, 0.3))
    tier = replace(combined.known().tier, combined={"good": combined.known().tier.combined["good"]}, weighing=weighing)
    finding = interpret(spoilt, combined.known().model, tier, ComparisonOptions())
    assert (decide(finding, tier, OperatingPoint()).decision, finding.log10_lr) == ("none", None)
    assert finding.caveats[0].message.endswith("as other marks would add. Check its box and its cleaning.")


def looks_of(image):
    return appearance(read_ink(Source.from_bytes("made.png", png(image))))


def test_the_appearance_of_a_drawn_zigzag_is_what_its_geometry_gives():
    corners, page = (
        np.array([(60 + 80 * step, 80 + 140 * (step % 2)) for step in range(7)]),
        Image.new("L", (600, 300), 245),
    )
    ImageDraw.Draw(page).line(corners.ravel().tolist(), 40, 4, "curve")
    across, down, looks = 480 / math.sqrt(12), 140 / math.sqrt(12), looks_of(page)
    radius = math.hypot(across, down)
    expected = {Look.RADIUS: radius, Look.LENGTH: 6 * math.hypot(80, 140) / radius, Look.ELONGATION: across / down}
    assert {look: math.exp(looks[look]) for look in expected} == pytest.approx(expected, rel=0.06)
    assert looks[[Look.GREY, Look.CUTS, Look.HIDDEN]].tolist() == [0, 0, 0]


@pytest.mark.parametrize("tone", [lambda level: 0.75 * level, lambda level: 255 - 0.5 * (255 - level)])
def test_paper_brightness_and_ink_darkness_are_no_limit(tone):
    image = Writer(57).genuine(20)
    assert applying(looks_of(image.point(tone)), looks_of(image)) == {}
