"""Closing the gaps between two lines that nearly coincide, and measuring what is left."""

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices
from sigverify_gui.base.kernels import kernel
from sigverify_gui.copies.imprint import PER_PX, UNIT, freehand
from sigverify_gui.copies.poses import Places, Pose, inverse, places, squared

Line = tuple[Indices, Indices, Indices]  # an imprint's points, directions and bends
Laid = tuple[Places, Places, Indices, Indices]  # places, directions, each cell's first point, each point's next

REACH_PX, PARALLEL = 5.0, 0.9  # a counterpart is within this distance, and its direction within this cosine
COINCIDENT_PX, WIDEST_GAP_PX = 0.7, 1.5
GRID = 64
# For each step: the points used, the slack in pixels, and the share under the slack below which a copy is hopeless,
# first of all points and then of those with a counterpart.
STEPS = (
    (48, 4.0, 0.0, 0.0),
    (48, 3.0, 0.25, 0.0),
    (64, 2.0, 0.3, 0.0),
    (64, 1.5, 0.3, 0.0),
    (64, 1.0, 0.25, 0.5),
    (128, 1.0, 0.3, 0.65),
    (256, 1.0, 0.3, 0.7),
)
STIFFNESS, LARGEST_STRETCH = 2000.0, 0.06  # of b to a, which makes one axis 13% longer than the other


@kernel
def fitted(one: Line, other: Line, pose: Pose, rigid: bool, may_give_up: bool) -> tuple[Pose, float, float, float]:
    """Return a pose refined, the share that coincides, the mean gap, and how much that coincides is bent.

    It gives up, with a share of 0, where a rough fit is far from what a copy's would be.
    """
    ours, theirs = _laid(one), _laid(other)
    for points, slack, least_share, least_of_near in STEPS:
        pose, close, near = _closer(ours, theirs, pose, max(1, len(ours[0]) // points), slack, rigid)
        if may_give_up and close < max(least_share, least_of_near * near):
            return pose, 0.0, WIDEST_GAP_PX, 0.0
    share, near, gaps, bent = _tally(ours, theirs, pose, one[2])
    their_share, their_near, their_gaps, their_bent = _tally(theirs, ours, inverse(pose), other[2])
    gap = (gaps + their_gaps) / (near + their_near) if near else WIDEST_GAP_PX
    return pose, max(share, their_share), gap, np.sqrt(bent * their_bent)


@kernel
def _laid(line: Line) -> Laid:
    points = places(line[0], PER_PX)
    firsts, nexts = np.full(GRID * GRID, -1, np.int16), np.empty(len(points), np.int16)
    for at in range(len(points)):
        cell = _cell(points[at].real, points[at].imag)
        nexts[at], firsts[cell] = firsts[cell], at
    return points, places(line[1], UNIT), firsts, nexts


@kernel
def _cell(row: float, column: float) -> int:
    """The grid wraps round, so every place has a cell."""
    down, right = int(np.floor(row / (2 * REACH_PX))), int(np.floor(column / (2 * REACH_PX)))
    return down % GRID * GRID + right % GRID


@kernel
def _gaps(one: Laid, other: Laid, pose: Pose, every: int | np.int64) -> tuple[Places, Floats]:
    """Return, beside some points of a line, the normal of the other line and the gap along it, or infinity."""
    (points, directions, _, _), (their_points, their_directions, firsts, nexts), (a, b, t) = one, other, pose
    count = (len(points) + every - 1) // every
    normals, gaps = np.empty(count, np.complex128), np.full(count, np.inf)
    for at in range(count):
        z, way = points[at * every], directions[at * every]
        z, way = a * z + b * z.conjugate() + t, a * way + b * way.conjugate()
        nearest, least, parallel = -1, REACH_PX**2, PARALLEL**2 * squared(way)
        for down in (-REACH_PX, REACH_PX):
            for right in (-REACH_PX, REACH_PX):
                near = firsts[_cell(z.real + down, z.imag + right)]
                while near >= 0:
                    distance = squared(their_points[near] - z)
                    if (distance < least) & ((their_directions[near] * way.conjugate()).real ** 2 > parallel):
                        nearest, least = near, distance
                    near = nexts[near]
        if nearest >= 0:
            # On an arc, the step between two points is parallel to the mean of their directions.
            theirs = their_directions[nearest]
            mean = theirs * np.sign((theirs * way.conjugate()).real) + way * (1 / np.sqrt(squared(way)))
            normals[at] = 1j * mean * (1 / np.sqrt(squared(mean)))
            gaps[at] = ((their_points[nearest] - z) * normals[at].conjugate()).real
    return normals, gaps


@kernel
def _closer(one: Laid, other: Laid, pose: Pose, every: int, slack: float, rigid: bool) -> tuple[Pose, float, float]:
    """Take a Gauss-Newton step that discounts gaps over `slack`. Return also the shares under it, and in reach."""
    normals, gaps = _gaps(one, other, pose, every)
    points, (a, b, t) = one[0], pose
    centre, system, close, near = points[len(points) // 2], np.zeros((6, 7)), 0, 0
    for at in range(len(gaps)):
        if gaps[at] < np.inf:
            normal, z = normals[at], points[at * every] - centre
            turn, stretch = normal * z.conjugate(), normal * z * (not rigid)
            row = normal.real, normal.imag, turn.real, turn.imag, stretch.real, stretch.imag, gaps[at]
            weight = 1 / (1 + (gaps[at] / slack) ** 2) ** 2
            close, near = close + (abs(gaps[at]) < slack), near + 1
            for i in range(6):
                for j in range(7):
                    system[i, j] += weight * row[i] * row[j]
    for i in range(6):  # damping keeps the system positive definite, so it needs no pivoting
        system[i, i] += 0.05 if i < 2 else STIFFNESS / every
    for i in range(6):
        for k in range(6):
            factor = system[k, i] / system[i, i] * (k != i)
            for j in range(7):
                system[k, j] -= factor * system[i, j]
    for i in range(6):
        system[i, 6] /= system[i, i]
    turned, stretched = a + complex(system[2, 6], system[3, 6]), b + complex(system[4, 6], system[5, 6])
    stretched *= min(1.0, LARGEST_STRETCH * np.sqrt(squared(turned) / (squared(stretched) + 1e-12)))
    shifted = t + complex(system[0, 6], system[1, 6]) - (turned - a) * centre - (stretched - b) * centre.conjugate()
    return (turned, stretched, shifted), close / len(gaps), near / len(gaps)


@kernel
def _tally(one: Laid, other: Laid, pose: Pose, bends: Indices) -> tuple[float, float, float, float]:
    """Return the share of a line's freehand part that coincides, and three means over all its points.

    They are of having a counterpart, of the gap to it, and of the bend where it coincides.
    """
    gaps = _gaps(one, other, pose, np.int64(1))[1]  # a literal would compile it a second time
    scale = squared(pose[0]) ** 0.25  # half of the zoom, so that a gap counts the same from either side
    written = shared = near = apart = bent = 0.0
    for at in range(len(gaps)):
        gap, bend = abs(gaps[at]) / scale, bends[at] / UNIT
        written += freehand(bend)
        if gap < np.inf:
            near, apart = near + 1, apart + min(gap, WIDEST_GAP_PX)
        if gap < COINCIDENT_PX:
            shared, bent = shared + freehand(bend), bent + bend
    return shared / written, near / len(gaps), apart / len(gaps), bent / len(gaps)
