import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from sigverify_gui.engine.verification.verdict import place, point_at
from sigverify_gui.figures.comparison.signature import Placed, retinas_figure, vote_label
from sigverify_gui.figures.scene import Line, Picture, Text, linear_axis
from sigverify_gui.figures.verification import roc, rotation
from sigverify_gui.figures.verification.sinogram import Sinogram
from sigverify_gui.figures.verification.votes import margins, margins_figure
from sigverify_gui.text import wording


@pytest.fixture(params=[0, 2], ids=["level", "turned"])
def placed(voted, request):
    item = voted.state.questioned[request.param]
    return Placed(voted.ink(item), voted.rotation_deg(item), voted.state.settings.retinas)


def labelled(figure, label):
    return next(layer.points for layer in figure.legend if layer.label == label)


def test_the_traced_line_lies_on_the_ink_of_both_pictures(placed):
    line = placed.at(np.vstack(list(placed.ink.line.strokes())))
    for picture in (placed.scan, placed.cleaned()):
        columns, rows = np.linalg.solve(picture.matrix[:, :2], (line - picture.matrix[:, 2]).T).astype(int)
        assert np.mean(picture.pixels[rows, columns] < np.median(picture.pixels) - 30) > 0.95
        assert np.linalg.det(picture.matrix[:, :2]) > 0  # not mirrored


def test_the_scale_bar_is_as_long_as_it_says_and_needs_a_resolution(placed):
    bar, text = placed.scale_bar()
    scan_px = np.ptp(bar.points[:, 0]) / np.hypot(*placed.scan.matrix[:, 0])
    assert scan_px / 300 * 25.4 == pytest.approx(float(text.text.removesuffix(" mm")), rel=0.01)
    assert replace(placed, ink=replace(placed.ink, dpi=None)).scale_bar() == []


def test_retinas_are_numbered_by_rows_from_the_top_left(placed):
    badges = [layer for layer in retinas_figure(placed, "", None).layers if isinstance(layer, Text)]
    assert [badge.text for badge in badges] == [str(number) for number in range(1, placed.settings.retinas)]
    assert badges == sorted(badges, key=lambda badge: (badge.y, badge.x))
    assert [placed.nearest_retina(badge.x + 1, badge.y) for badge in badges] == list(range(len(badges)))


def test_the_gap_between_the_paths_is_the_reported_turn(placed, voted):
    figure = rotation.path_figure(placed, voted.known().model)
    gap = labelled(figure, "Viterbi path")[:, 1] - labelled(figure, "Reference path")[:, 1]
    assert gap.mean() * 360 / placed.settings.states == pytest.approx(placed.rotation_deg, abs=0.01)
    assert wording.turn(placed.rotation_deg) in rotation.after_figure(placed).title


@pytest.mark.parametrize("eighths", range(4))
def test_the_projection_is_the_ink_summed_along_the_arrow_that_is_drawn(placed, eighths):
    sinogram, angle = Sinogram(placed, placed.settings.retinas - 1), eighths * placed.settings.angles // 4
    arrow = [layer for layer in sinogram.on_signature(angle).layers if isinstance(layer, Line)][-1].points
    along = placed.drawing.points[:, ::-1] @ (arrow[1] - arrow[0]) / np.hypot(*(arrow[1] - arrow[0]))
    beams, values = sinogram.projection(angle).layers[-1].points.T
    shares = np.linspace(0.05, 0.95, 19)
    drawn = np.quantile(beams, shares, weights=values, method="inverted_cdf")
    expected = np.quantile(along, shares, weights=placed.drawing.lengths, method="inverted_cdf")
    np.testing.assert_allclose(drawn - drawn.mean(), expected - expected.mean(), atol=4)
    assert sinogram.before(angle).layers[-1].points[0, 0] == 45 * eighths


def test_the_second_half_of_the_decimated_sinogram_mirrors_the_first(placed):
    (picture,) = (layer for layer in Sinogram(placed, 7).after().layers if isinstance(layer, Picture))
    first, second = np.split(picture.pixels, 2, axis=1)
    assert first.shape == (placed.settings.local_beams, placed.settings.angles, 3)
    np.testing.assert_array_equal(second, first[::-1])


def test_an_empty_retina_says_so_and_has_no_sinogram(placed):
    small = replace(placed, settings=replace(placed.settings, radius_px=8))
    empty = next(one for one in (Sinogram(small, n) for n in range(len(small.centres))) if one.before(0) is None)
    assert (empty.after(0), empty.projection(0)) == (None, None)
    assert "No ink" in empty.on_signature(0).layers[-1].text


def test_the_sign_of_every_margin_agrees_with_its_vote(voted):
    for step in range(voted.rates().first, voted.rates().last + 1, 5):
        now = replace(voted, state=replace(voted.state, operating_point=point_at(voted.rates(), step)))
        for item in now.state.questioned:
            seen = margins(now, item)
            by_sign = ["abstain" if np.isnan(one) else "accept" if one >= 0 else "reject" for one in seen.values]
            assert [vote.ballot for vote in seen.votes] == by_sign


def test_abstaining_and_empty_retinas_are_put_in_words_and_drawn_finite(voted):
    seen = margins(voted, voted.state.questioned[0])
    votes = (replace(seen.votes[0], ballot="abstain"), replace(seen.votes[1], ballot="reject"), *seen.votes[2:])
    seen = replace(seen, votes=votes, questioned=np.array([np.nan, -np.inf, *seen.questioned[2:]]))
    assert list(map(vote_label, votes[:2], seen.values)) == ["abstains", "✗ empty"]
    assert all(np.isfinite(layer.points).all() for layer in margins_figure(seen, 0).layers)


def test_the_roc_marks_the_threshold_and_where_the_verdict_flips(voted):
    rates = voted.rates()
    for step in (rates.first, voted.threshold().step, rates.last):
        threshold = place(point_at(rates, step), rates)
        figure = roc.roc_figure(rates, threshold, threshold.score)
        ((x, y),) = labelled(figure, "Threshold")
        assert x**2 == pytest.approx(threshold.forgeries_accepted.expected)
        assert (1 - y) ** 2 == pytest.approx(threshold.genuine_rejected.expected)
        np.testing.assert_allclose(labelled(figure, "Verdict flips"), [[x, y]])
        assert roc.nearest_step(rates, x, y) == step
    assert "Verdict flips" not in [layer.label for layer in roc.roc_figure(rates, threshold, None).legend]


def test_a_projection_has_room_for_the_whole_of_the_one_beside_it(voted):
    settings = voted.state.settings.retinas
    items = voted.state.references[0], voted.state.questioned[2]  # the turned scan reaches further from its centre
    sinograms = [Sinogram(Placed(voted.ink(item), 0, settings), settings.retinas - 1) for item in items]
    for own, beside in product(sinograms, repeat=2):
        figure = own.projection(0, beside, ("Own", "Beside"))
        beams, line = labelled(figure, "Beside").T
        assert figure.x.low <= beams.min() and beams.max() <= figure.x.high and line.max() <= figure.y.high


def test_the_roc_ticks_stand_where_their_rates_are_plotted():
    assert min(len(roc.X.ticks), len(roc.Y.ticks)) >= 4
    for (x, across), (y, up) in product(roc.X.ticks, roc.Y.ticks):
        np.testing.assert_allclose(roc.position(int(across[:-1]) / 100, 1 - int(up[:-1]) / 100), [[x, y]])


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-13, 2.6), (0.001, 0.0042), (-256, 256)])
def test_an_axis_has_a_few_true_ticks_within_its_range(low, high):
    axis = linear_axis(low, high, "")
    assert 2 <= len(axis.ticks) <= 8
    for at, text in axis.ticks:
        assert axis.low - 1e-9 <= at <= axis.high + 1e-9
        assert float(text.replace("−", "-")) == pytest.approx(at)


@pytest.mark.parametrize(
    ("rate", "words"),
    [(0, "under 1 in 1,000"), (0.0005, "about 1 in 1,000"), (0.004, "about 4 in 1,000"), (0.0096, "about 1 in 100")],
)
def test_a_rate_is_never_rounded_to_none(rate, words):
    assert wording.frequency(rate) == words


def test_turns_are_anticlockwise_when_positive():
    assert (wording.turn(4.9), wording.turn(-176.4)) == ("4.9° anticlockwise", "176.4° clockwise")


@pytest.mark.parametrize(
    ("decision", "headline"),
    [("accept", "Consistent with the references"), ("reject", "Not consistent with the references")],
)
def test_no_signature_is_called_genuine_or_forged(voted, decision, headline):
    item = voted.state.questioned[0]
    both = voted.finding(item), replace(voted.verdict(item), decision=decision)
    assert wording.headline(*both) == headline
    assert not re.search("genuine|forge", wording.explanation(*both), re.IGNORECASE)
