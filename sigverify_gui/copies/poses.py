"""First guesses at how one imprint lies on another.

Here a place is the complex number row + i column, and a pose (a, b, t) takes z to a z + b conj(z) + t:
`a` turns and scales, `b` stretches and `t` shifts.
"""

import numpy as np
from numpy.typing import NDArray

from sigverify_gui.base.arrays import Floats, Indices
from sigverify_gui.base.kernels import kernel
from sigverify_gui.copies.chords import BITS, ones
from sigverify_gui.copies.imprint import PER_PX, Imprint

Places = NDArray[np.complex128]
Pose = tuple[complex, complex, complex]
Chords = tuple[Indices, Indices, Indices]  # an imprint's landmarks, chords and codes

UNMOVED: Pose = 1 + 0j, 0j, 0j
UNRELATED_BITS = 40
SEEDS = 12
LARGEST_ZOOM = 3.0
# How far a chord's end may lie from where a seed's pose puts it.
AGREED_PX = 4.2
AGREED_SHARE = 0.057  # of the distance from the seed; it allows for a stretch
TURNS = 24
OUTLINE_POINTS = 96
ROUNDS = 16
SLACK = 0.15


@kernel
def places(pairs: Indices, unit: int) -> Places:
    """Return (n, 2) fixed-point (row, column) pairs as complex numbers. `unit` is the fixed point's scale."""
    out = np.empty(len(pairs), np.complex128)
    for at in range(len(pairs)):
        out[at] = complex(pairs[at, 0] / unit, pairs[at, 1] / unit)
    return out


@kernel
def squared(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag


@kernel
def inverse(pose: Pose) -> Pose:
    a, b, t = pose
    shrink = 1 / (squared(a) - squared(b))
    a = a.conjugate() * shrink
    b = -b * shrink
    return a, b, -(a * t + b * t.conjugate())


def as_matrix(pose: Pose) -> Floats:
    """Return the (2, 3) matrix that does to (row, column, 1) what the pose does."""
    a, b, t = pose
    columns = np.array([a + b, 1j * (a - b), t])
    return np.array([columns.real, columns.imag])


@kernel
def _similarity(here: Places, there: Places, weights: Floats) -> tuple[Pose, float]:
    """Return the turn, scale and shift that best take some places to others, and the sum of the weights."""
    total, power, start, end, cross = 0.0, 0.0, 0j, 0j, 0j
    for at in range(len(weights)):
        if weights[at]:
            weighted = weights[at] * here[at]
            total = total + weights[at]
            power = power + weights[at] * squared(here[at])
            start = start + weighted
            end = end + weights[at] * there[at]
            cross = cross + there[at] * weighted.conjugate()
    a = (cross - end * start.conjugate() * (1 / total)) * (1 / (power - squared(start) / total))
    return (a, 0j, (end - a * start) * (1 / total)), total


@kernel
def by_chords(one: Chords, other: Chords) -> tuple[Pose, float]:
    """Return the pose on which most pairs of similar chords agree, and the total weight of those pairs.

    Up to `SEEDS` of the most similar pairs each propose a pose.
    """
    here, there, weights = _like_chords(one, other)
    pose = UNMOVED
    most = 0.0
    untried = weights.copy()
    agreeing = np.empty(len(weights))
    for _ in range(SEEDS):
        seed, best_weight = -1, 0.0
        for at in range(0, len(untried), 2):
            if untried[at] > best_weight:
                seed = at
                best_weight = untried[at]
        if seed < 0:
            break
        untried[seed] = 0
        chord = here[seed + 1] - here[seed]
        a = (there[seed + 1] - there[seed]) * chord.conjugate() * (1 / squared(chord))
        t = there[seed] - a * here[seed]
        middle = here[seed] + 0.5 * chord
        support = 0.0
        for at in range(0, len(weights), 2):
            agreed = True
            for end in (at, at + 1):
                allowed = AGREED_PX**2 + AGREED_SHARE**2 * squared(here[end] - middle)
                agreed &= squared(a * here[end] + t - there[end]) < allowed
            agreeing[at] = agreeing[at + 1] = weights[at] * agreed
            untried[at] *= not agreed
            support += agreeing[at]
        if support > most and LARGEST_ZOOM**-2 < squared(a) < LARGEST_ZOOM**2:
            pose = _similarity(here, there, agreeing)[0]
            most = support
    return pose, most


@kernel
def _like_chords(one: Chords, other: Chords) -> tuple[Places, Places, Floats]:
    """Return the two ends of each chord, the ends of the other's most similar chord, and how alike the two are."""
    landmarks, chords, codes = one
    their_landmarks, their_chords, their_codes = other
    ours = places(landmarks, PER_PX)
    theirs = places(their_landmarks, PER_PX)
    along = their_codes[0]
    across = their_codes[1]
    here = np.empty(chords.size, np.complex128)
    there = np.empty(chords.size, np.complex128)
    weights = np.empty(chords.size)
    found = 0
    for chord in range(len(chords)):
        best = BITS << 8
        first = codes[0, chord]
        second = codes[1, chord]
        for at in range(len(along)):  # with the index in the low byte, a plain minimum finds it, and vectorises
            best = min(best, (ones(first ^ along[at]) + ones(second ^ across[at])) << 8 | at)
        for end in range(2 if best >> 8 < UNRELATED_BITS else 0):
            here[found] = ours[chords[chord, end]]
            there[found] = theirs[their_chords[best & 255, end]]
            weights[found] = (1 - (best >> 8) / UNRELATED_BITS) ** 2
            found += 1
    return here[:found], there[:found], weights[:found]


def unstretched(one: Imprint, pose: Pose) -> Pose:
    """Return the turn, scale and shift that move a line most nearly as a pose does."""
    line = places(one.points, PER_PX)
    a, b, t = pose
    return _similarity(line, a * line + b * line.conj() + t, np.ones(len(line)))[0]


def by_outline(one: Imprint, other: Imprint, hint: Pose) -> Pose:
    """Return the turn, scale and shift that bring two lines nearest as wholes, however unlike their details are."""
    ours, theirs = (
        places(line.points, PER_PX)[np.linspace(0, len(line.points) - 1, OUTLINE_POINTS).astype(int)]
        for line in (one, other)
    )
    zoom = theirs.std() / ours.std()
    turns = zoom * np.exp(2j * np.pi * np.arange(TURNS) / TURNS)
    starts = [hint, *((a, 0j, theirs.mean() - a * ours.mean()) for a in turns)]
    return min(
        (_closest_point_fit(ours, theirs, start, SLACK * theirs.std()) for start in starts), key=lambda fit: fit[1]
    )[0]


@kernel
def _closest_point_fit(ours: Places, theirs: Places, pose: Pose, slack: float) -> tuple[Pose, float]:
    """Refine a pose by iterated closest points, and return it with its misfit.

    Points are paired both ways, which keeps either line from shrinking.
    """
    count = len(ours)
    misfit = 0.0
    here = np.empty(2 * count, np.complex128)
    there = np.empty(2 * count, np.complex128)
    for _ in range(ROUNDS):
        gaps = np.full(2 * count, np.inf)
        for i in range(count):
            moved = pose[0] * ours[i] + pose[2]
            for j in range(count):
                gap = squared(moved - theirs[j])
                for at in (i, count + j):
                    if gap < gaps[at]:
                        gaps[at] = gap
                        here[at] = ours[i]
                        there[at] = theirs[j]
        for at in range(2 * count):
            gaps[at] = 1 / (1 + gaps[at] / slack**2)
        pose, nearness = _similarity(here, there, gaps)
        misfit = 1 - nearness / (2 * count)
    return pose, misfit
