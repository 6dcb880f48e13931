import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigverify_gui.base.messages import say
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.figures.validation import ratio_plots
from sigverify_gui.text import strength


@given(st.floats(-3, 3))
def test_rounding_keeps_one_figure_and_never_overstates(log10_lr):
    allowed = [digit * 10**power for power in range(4) for digit in range(1, 10)]
    assert strength.times(log10_lr) == max(one for one in allowed if one <= 10 ** abs(log10_lr) * (1 + 1e-8))


@pytest.mark.parametrize(
    ("times", "shown", "term"),
    [
        (1.999, "1", None),
        (2, "2", "weak"),
        (9.999, "9", "weak"),
        (10, "10", "moderate"),
        (30, "30", "moderate"),
        (99.99, "90", "moderate"),
        (100, "100", "moderately strong"),
        (1000, "1,000", "moderately strong"),
    ],
)
def test_the_verbal_terms_change_at_2_10_and_100_on_both_sides(times, shown, term):
    ratio = math.log10(times)
    assert (strength.ratio(ratio), strength.ratio(-ratio)) == (shown, f"1/{shown}" if term else "1")
    sides = "the known writer", "an imitation"
    for signed, (side, other) in ((ratio, sides), (-ratio, sides[::-1])):
        neither = "Support for neither the known writer nor an imitation"
        expected = f"{term.capitalize()} support for {side} rather than {other}" if term else neither
        assert strength.headline(signed) == expected


def test_the_sentence_puts_the_favoured_proposition_first_and_mentions_a_bound():
    own, imitated = say("strength.own"), say("strength.imitated")
    rounded = strength.sentence(Finding(log10_lr=1.5))
    assert rounded.endswith(f"are 30 times more likely if {own} than if {imitated}. The figure is rounded down.")
    bounded = strength.sentence(Finding(log10_lr=-1.5, at_bound=True))
    assert f"30 times more likely if {imitated} than if {own}." in bounded and "no stronger one" in bounded
    assert "neither makes them twice as likely" in strength.sentence(Finding(log10_lr=-0.2))


def test_the_range_without_one_reference_names_its_two_ends():
    said = strength.left_out_sentence({"K1": 0.5, "K2": 1.7, "K3": -0.4})
    assert "between 1/2 (without K3) and 50 (without K2)" in said
    assert strength.left_out_sentence({"K1": 1.01, "K2": 1.02}).endswith("the ratio is 10.")


def test_the_tippett_plot_shows_the_share_at_or_above_each_ratio():
    figure = ratio_plots.tippett(np.array([-0.5, 1.5, 2.5, 2.5, -2.5, 0.5]), np.arange(6) < 4)
    shown = {line.label: np.interp([-3, -1, 0, 1, 2, 3], *line.points.T).tolist() for line in figure.legend}
    assert shown == {"Genuine": [100, 100, 75, 75, 50, 0], "Skilled forgeries": [100, 50, 50, 0, 0, 0]}
