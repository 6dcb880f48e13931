"""A page's two vanishing points, from its print.

Lines of type and level rules meet at the first. Upright rules meet at the second; without them it lies on the margin,
where the lines' spacing would shrink to nothing. Points are homogeneous, so that parallel lines are no special case.
"""

import math

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask
from sigverify_gui.imaging.straightening.print_lines import PrintLines

STEEPEST = 0.7  # the slope of a line that may be level on the page
LONG_TEXT = 14  # in heights of the type; a shorter run does not show its direction
FEWEST_LEVEL = 4
FEWEST_UPRIGHT = 3
MOST_LINES = 40
ON_LINE_PX = 1.5  # at a line's ends
LEAST_AGREEMENT = 0.7  # of all the lines' length
FEWEST_ON_MARGIN, MARGIN_SHARE = 6, 0.4  # rows, and their share of all
LEAST_SKEW_DEG = 3.0  # from a right angle, between the margin and some row
EVEN_GAPS = 0.12  # the most that one gap differs from the next
SHORTEST_RUN = 4  # rows
LEAST_NOISE_PX = 0.25  # in a line's place
MOST_ROW_NOISE = 0.04  # a share of the rows' spacing
MOST_DOUBT = 0.08  # the standard error of a vanishing point's nearness, times the picture's diagonal
OUTLINE_MARGIN = 0.04  # of each side, so that the outline does not run through the type
LEAST_SIDE_SHARE = 0.08  # of the diagonal


def print_corners(lines: PrintLines, diagonal: float) -> Floats | None:
    """Return the (x, y) in the picture of a rectangle round the print; None unless the print settles its shape."""
    steps = np.abs(lines.rules[:, 1] - lines.rules[:, 0])
    long = lines.text[:, 1, 0] - lines.text[:, 0, 0] >= LONG_TEXT * lines.type_px
    level = np.concatenate([lines.text[long], lines.rules[steps[:, 1] < STEEPEST * steps[:, 0]]])
    upright = lines.rules[steps[:, 0] < STEEPEST * steps[:, 1]]
    if (meeting := _vanishing_point(level, FEWEST_LEVEL, diagonal)) is None:
        return None
    across, agreeing = meeting
    if swapped := _vanishing_point(upright[..., ::-1], FEWEST_UPRIGHT, diagonal):
        down: Floats | None = swapped[0][[1, 0, 2]]
    else:
        down = _along_margin(lines, across, diagonal)
    if down is None:
        return None
    corners = _enclosing(agreeing.reshape(-1, 2), np.column_stack([across, down, (0, 0, 1)]))
    if corners is None or np.linalg.norm(corners - np.roll(corners, 1, 0), axis=1).min() < LEAST_SIDE_SHARE * diagonal:
        return None
    return np.asarray(corners @ lines.to_picture[:, :2].T + lines.to_picture[:, 2])


def _enclosing(points: Floats, from_page: Floats) -> Floats | None:
    """Return the corners of the smallest rectangle round some points, along the page's own axes."""
    on_page = np.column_stack([points, np.ones(len(points))]) @ np.linalg.inv(from_page).T
    if on_page[:, 2].min() <= 0:
        return None
    places = on_page[:, :2] / on_page[:, 2:]
    margin = OUTLINE_MARGIN * np.ptp(places, axis=0)
    left, top = places.min(0) - margin
    right, bottom = places.max(0) + margin
    corners = np.array([(left, top, 1), (right, top, 1), (right, bottom, 1), (left, bottom, 1)]) @ from_page.T
    return corners[:, :2] / corners[:, 2:] if corners[:, 2].min() > 0 else None


def _consensus(x: Floats, y: Floats, tolerances: Floats | float, votes: Floats) -> Mask:
    """Return the points near the straight line, through some two of them, that gathers most votes."""
    first, second = np.triu_indices(len(x), 1)
    runs = x[second] - x[first]
    slopes = (y[second] - y[first]) / np.where(runs == 0, np.inf, runs)
    misses = np.abs(y[first, None] + slopes[:, None] * (x - x[first, None]) - y) / tolerances
    return np.asarray(misses[((1 - np.square(misses)).clip(0) @ votes).argmax()] <= 1)


def _vanishing_point(segments: Floats, fewest: int, diagonal: float) -> tuple[Floats, Floats] | None:
    """Return the point where nearly level segments meet, and the segments that agree on it.

    The slopes of segments that meet at one point are linear in their heights.
    """
    segments = segments[np.argsort(-np.abs(segments[:, 1, 0] - segments[:, 0, 0]), kind="stable")[:MOST_LINES]]
    if len(segments) < fewest:
        return None
    runs, rises = (segments[:, 1] - segments[:, 0]).T
    slopes = rises / runs
    lengths = np.abs(runs)
    heights = segments[:, 0, 1] - slopes * segments[:, 0, 0]
    kept = _consensus(heights, slopes, 2 * ON_LINE_PX / lengths, lengths)
    if kept.sum() < fewest or lengths[kept].sum() < LEAST_AGREEMENT * lengths.sum():
        return None
    if np.ptp(heights[kept]) < LEAST_SIDE_SHARE * diagonal:
        return None
    weights = lengths[kept] / 2
    (change, slope), covariance = np.polyfit(heights[kept], slopes[kept], 1, w=weights, cov="unscaled")
    noise = max(float(np.std((slope + change * heights[kept] - slopes[kept]) * weights)), LEAST_NOISE_PX)
    if noise * math.sqrt(covariance[0, 0]) * diagonal > MOST_DOUBT:
        return None
    return np.array([1, slope, -change]), segments[kept]


def _along_margin(lines: PrintLines, across: Floats, diagonal: float) -> Floats | None:
    """Return the second vanishing point, from a straight margin and the spacing of the rows along it."""
    if len(lines.text) < FEWEST_ON_MARGIN:
        return None
    heights, ends = _rows(lines, across)
    margins = [margin for side in (0, 1) if (margin := _margin(ends[:, side]))]
    if not margins:
        return None
    _, lean, offset = max(margins)
    slopes = across[1] - across[2] * heights
    nearness = _nearness((heights + slopes * offset) / (1 - slopes * lean), diagonal)
    if nearness is None:
        return None
    # Short lines and capitals shift a row, so beside a square margin the spacing can only confirm that a page is flat.
    if np.degrees(np.abs(np.arctan(slopes) + math.atan(lean))).max() < LEAST_SKEW_DEG:
        return np.array([lean, 1, 0]) if abs(nearness) * diagonal <= MOST_DOUBT else None
    return np.array([lean + offset * nearness, 1, nearness])


def _rows(lines: PrintLines, across: Floats) -> tuple[Floats, Floats]:
    """Join runs of type into rows. Return each one's height at x = 0, and its two ends, which are NaN if cut off."""
    x, y = lines.text.mean(1).T
    heights = (y - across[1] * x) / (1 - across[2] * x)
    order = np.argsort(heights, kind="stable")
    rows = np.split(order, np.flatnonzero(np.diff(heights[order]) > 0.6 * lines.type_px) + 1)
    left, right = lines.text[..., 0].T
    ends = np.where(lines.cut[..., None], np.nan, lines.text)
    return (
        np.array([np.average(heights[row], weights=(right - left)[row]) for row in rows]),
        np.array([(ends[row[left[row].argmin()], 0], ends[row[right[row].argmax()], 1]) for row in rows]),
    )


def _margin(ends: Floats) -> tuple[int, float, float] | None:
    """Return how many rows end on one line, x = offset + lean * y, with its lean and its offset."""
    x, y = ends[np.isfinite(ends[:, 0])][: 2 * MOST_LINES].T
    if len(x) < FEWEST_ON_MARGIN:
        return None
    kept = _consensus(y, x, ON_LINE_PX, np.ones(len(x)))
    if kept.sum() < max(FEWEST_ON_MARGIN, MARGIN_SHARE * len(x)):
        return None
    lean, offset = np.polyfit(y[kept], x[kept], 1).tolist()
    return (int(kept.sum()), lean, offset) if abs(lean) < STEEPEST else None


def _nearness(places: Floats, diagonal: float) -> float | None:
    """Return one over the y at which rows, evenly spaced on the page, would crowd together.

    Each run of even rows keeps a spacing of its own, so that a heading in smaller type is not taken for distance.
    """
    gaps = np.diff(places)
    breaks = np.flatnonzero(np.abs(np.diff(gaps)) > EVEN_GAPS * gaps[1:]) + 1
    even = np.split(np.arange(len(gaps)), breaks)
    runs = [places[run[0] : run[-1] + 2] for run in even if len(run) + 1 >= SHORTEST_RUN]
    freedom = sum(len(run) - 2 for run in runs) - 1
    if freedom < SHORTEST_RUN:
        return None
    tried = np.linspace(-3, 3, 1201) / diagonal
    tried = tried[(1 - tried[:, None] * places[[0, -1]]).min(1) > 0.1]
    squares = np.zeros(len(tried))
    for run in runs:
        depths = 1 - tried[:, None] * run
        on_page = run / depths
        numbers = np.arange(len(run)) - (len(run) - 1) / 2
        fitted = on_page.mean(1, keepdims=True) + np.outer(on_page @ numbers / (numbers @ numbers), numbers)
        squares += np.square((on_page - fitted) * np.square(depths)).sum(1)
    noise = max(math.sqrt(squares.min() / freedom), LEAST_NOISE_PX)
    best = float(tried[squares.argmin()])
    likelihoods = np.exp((squares.min() - squares) / (2 * noise**2))
    doubt = math.sqrt(np.average(np.square(tried - best), weights=likelihoods))
    return best if noise <= MOST_ROW_NOISE * np.median(gaps) and doubt * diagonal <= MOST_DOUBT else None
