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
UNRELATED_BITS, SEEDS, LARGEST_ZOOM = 40, 12, 3.0
AGREED_PX, AGREED_SHARE = 4.2, 0.057  # the second is of the distance from the seed, and allows for a stretch
TURNS, OUTLINE_POINTS, ROUNDS, SLACK = 24, 96, 16, 0.15


@kernel
def places(pairs: Indices, unit: int) -> Places:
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
    a, b = a.conjugate() * shrink, -b * shrink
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
            total, power = total + weights[at], power + weights[at] * squared(here[at])
            start, end, cross = (
                start + weighted,
                end + weights[at] * there[at],
                cross + there[at] * weighted.conjugate(),
            )
    a = (cross - end * start.conjugate() * (1 / total)) * (1 / (power - squared(start) / total))
    return (a, 0j, (end - a * start) * (1 / total)), total


@kernel
def by_chords(one: Chords, other: Chords) -> tuple[Pose, float]:
    """Return the pose on which most pairs of like chords agree, and their weight. Each of the likest seeds one."""
    here, there, weights = _like_chords(one, other)
    pose, most, untried, agreeing = UNMOVED, 0.0, weights.copy(), np.empty(len(weights))
    for _ in range(SEEDS):
        seed, likest = -1, 0.0
        for at in range(0, len(untried), 2):
            if untried[at] > likest:
                seed, likest = at, untried[at]
        if seed < 0:
            break
        untried[seed], chord = 0, here[seed + 1] - here[seed]
        a = (there[seed + 1] - there[seed]) * chord.conjugate() * (1 / squared(chord))
        t, middle, support = there[seed] - a * here[seed], here[seed] + 0.5 * chord, 0.0
        for at in range(0, len(weights), 2):
            agreed = True
            for end in (at, at + 1):
                allowed = AGREED_PX**2 + AGREED_SHARE**2 * squared(here[end] - middle)
                agreed &= squared(a * here[end] + t - there[end]) < allowed
            agreeing[at] = agreeing[at + 1] = weights[at] * agreed
            untried[at] *= not agreed
            support += agreeing[at]
        if support > most and LARGEST_ZOOM**-2 < squared(a) < LARGEST_ZOOM**2:
            pose, most = _similarity(here, there, agreeing)[0], support
    return pose, most


@kernel
def _like_chords(one: Chords, other: Chords) -> tuple[Places, Places, Floats]:
    """Return the two ends of each chord, the ends of the other's likest chord, and how alike they are."""
    (landmarks, chords, codes), (their_landmarks, their_chords, their_codes) = one, other
    ours, theirs, along, across = (
        places(landmarks, PER_PX),
        places(their_landmarks, PER_PX),
        their_codes[0],
        their_codes[1],
    )
    here, there = np.empty(chords.size, np.complex128), np.empty(chords.size, np.complex128)
    weights, found = np.empty(chords.size), 0
    for chord in range(len(chords)):
        best, first, second = BITS << 8, codes[0, chord], codes[1, chord]
        for at in range(len(along)):  # with the index in the low byte, a plain minimum finds it, and vectorises
            best = min(best, (ones(first ^ along[at]) + ones(second ^ across[at])) << 8 | at)
        for end in range(2 if best >> 8 < UNRELATED_BITS else 0):
            here[found], there[found] = ours[chords[chord, end]], theirs[their_chords[best & 255, end]]
            weights[found] = (1 - (best >> 8) / UNRELATED_BITS) ** 2
            found += 1
    return here[:found], there[:found], weights[:found]


def unstretched(one: Imprint, pose: Pose) -> Pose:
    """Return the turn, scale and shift that move a line most nearly as a pose does."""
    line, (a, b, t) = places(one.points, PER_PX), pose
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
    return min((_settled(ours, theirs, start, SLACK * theirs.std()) for start in starts), key=lambda fit: fit[1])[0]


@kernel
def _settled(ours: Places, theirs: Places, pose: Pose, slack: float) -> tuple[Pose, float]:
    """Iterate closest points, and return the misfit too. Pairing both ways keeps either line from shrinking."""
    count, misfit = len(ours), 0.0
    here, there = np.empty(2 * count, np.complex128), np.empty(2 * count, np.complex128)
    for _ in range(ROUNDS):
        gaps = np.full(2 * count, np.inf)
        for i in range(count):
            moved = pose[0] * ours[i] + pose[2]
            for j in range(count):
                gap = squared(moved - theirs[j])
                for at in (i, count + j):
                    if gap < gaps[at]:
                        gaps[at], here[at], there[at] = gap, ours[i], theirs[j]
        for at in range(2 * count):
            gaps[at] = 1 / (1 + gaps[at] / slack**2)
        pose, nearness = _similarity(here, there, gaps)
        misfit = 1 - nearness / (2 * count)
    return pose, misfit
