"""Closing the gaps between two lines that nearly coincide, and measuring what is left."""

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices
from sigverify_gui.base.kernels import kernel
from sigverify_gui.copies.imprint import PER_PX, UNIT, freehand
from sigverify_gui.copies.poses import Places, Pose, inverse, places, squared

Line = tuple[Indices, Indices, Indices]  # an imprint's points, directions and bends
GriddedLine = tuple[Places, Places, Indices, Indices]  # places, directions, each cell's first point, each point's next

REACH_PX = 5.0  # a point's counterpart is within this distance
PARALLEL = 0.9  # and the cosine between their directions is above this
COINCIDENT_PX = 0.7
WIDEST_GAP_PX = 1.5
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
STIFFNESS = 2000.0
LARGEST_STRETCH = 0.06  # the ratio of a pose's b to its a; it makes one axis 13% longer than the other


@kernel
def fitted(one: Line, other: Line, pose: Pose, rigid: bool, may_give_up: bool) -> tuple[Pose, float, float, float]:
    """Return a pose refined, the share that coincides, the mean gap, and how much that coincides is bent.

    It gives up, with a share of 0, where a rough fit is far from what a copy's would be.
    """
    ours, theirs = _on_grid(one), _on_grid(other)
    for points, slack, least_share, least_of_near in STEPS:
        pose, close, near = _closer(ours, theirs, pose, max(1, len(ours[0]) // points), slack, rigid)
        if may_give_up and close < max(least_share, least_of_near * near):
            return pose, 0.0, WIDEST_GAP_PX, 0.0
    share, near, gaps, bent = _tally(ours, theirs, pose, one[2])
    their_share, their_near, their_gaps, their_bent = _tally(theirs, ours, inverse(pose), other[2])
    gap = (gaps + their_gaps) / (near + their_near) if near else WIDEST_GAP_PX
    return pose, max(share, their_share), gap, np.sqrt(bent * their_bent)


@kernel
def _on_grid(line: Line) -> GriddedLine:
    """Sort a line's points into a grid of cells, so that the neighbours of a place are quick to find."""
    points = places(line[0], PER_PX)
    firsts = np.full(GRID * GRID, -1, np.int16)
    nexts = np.empty(len(points), np.int16)
    for at in range(len(points)):
        cell = _cell(points[at].real, points[at].imag)
        nexts[at] = firsts[cell]
        firsts[cell] = at
    return points, places(line[1], UNIT), firsts, nexts


@kernel
def _cell(row: float, column: float) -> int:
    """Return the index of a place's cell. The grid wraps round, so every place has one."""
    down = int(np.floor(row / (2 * REACH_PX)))
    right = int(np.floor(column / (2 * REACH_PX)))
    return down % GRID * GRID + right % GRID


@kernel
def _gaps(one: GriddedLine, other: GriddedLine, pose: Pose, every: int | np.int64) -> tuple[Places, Floats]:
    """Return, beside some points of a line, the normal of the other line and the gap along it, or infinity."""
    points, directions, _, _ = one
    their_points, their_directions, firsts, nexts = other
    a, b, t = pose
    count = (len(points) + every - 1) // every
    normals = np.empty(count, np.complex128)
    gaps = np.full(count, np.inf)
    for at in range(count):
        z = points[at * every]
        way = directions[at * every]
        z = a * z + b * z.conjugate() + t
        way = a * way + b * way.conjugate()
        nearest = -1
        least = REACH_PX**2
        parallel = PARALLEL**2 * squared(way)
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
def _closer(
    one: GriddedLine, other: GriddedLine, pose: Pose, every: int, slack: float, rigid: bool
) -> tuple[Pose, float, float]:
    """Refine a pose by one Gauss-Newton step that discounts gaps over `slack` pixels.

    Return the pose, the share of the points whose gap is under `slack`, and the share that have a counterpart.
    """
    normals, gaps = _gaps(one, other, pose, every)
    points = one[0]
    a, b, t = pose
    centre = points[len(points) // 2]
    system = np.zeros((6, 7))
    close = 0
    near = 0
    for at in range(len(gaps)):
        if gaps[at] < np.inf:
            normal = normals[at]
            z = points[at * every] - centre
            turn = normal * z.conjugate()
            stretch = normal * z * (not rigid)
            row = normal.real, normal.imag, turn.real, turn.imag, stretch.real, stretch.imag, gaps[at]
            weight = 1 / (1 + (gaps[at] / slack) ** 2) ** 2
            close = close + (abs(gaps[at]) < slack)
            near = near + 1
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
    turned = a + complex(system[2, 6], system[3, 6])
    stretched = b + complex(system[4, 6], system[5, 6])
    stretched *= min(1.0, LARGEST_STRETCH * np.sqrt(squared(turned) / (squared(stretched) + 1e-12)))
    shifted = t + complex(system[0, 6], system[1, 6]) - (turned - a) * centre - (stretched - b) * centre.conjugate()
    return (turned, stretched, shifted), close / len(gaps), near / len(gaps)


@kernel
def _tally(one: GriddedLine, other: GriddedLine, pose: Pose, bends: Indices) -> tuple[float, float, float, float]:
    """Return the share of a line's freehand part that coincides, and three means over all its points.

    They are of having a counterpart, of the gap to it, and of the bend where it coincides.
    """
    gaps = _gaps(one, other, pose, np.int64(1))[1]  # a literal would compile it a second time
    scale = squared(pose[0]) ** 0.25  # half of the zoom, so that a gap counts the same from either side
    written = shared = near = apart = bent = 0.0
    for at in range(len(gaps)):
        gap = abs(gaps[at]) / scale
        bend = bends[at] / UNIT
        written += freehand(bend)
        if gap < np.inf:
            near = near + 1
            apart = apart + min(gap, WIDEST_GAP_PX)
        if gap < COINCIDENT_PX:
            shared = shared + freehand(bend)
            bent = bent + bend
    return shared / written, near / len(gaps), apart / len(gaps), bent / len(gaps)
