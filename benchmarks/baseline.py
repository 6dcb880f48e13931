"""The thesis's method on stock libraries, against which every speed ratio is given.

    pip install scikit-image hmmlearn
    OMP_NUM_THREADS=1 python benchmarks/baseline.py IMAGE...

It prints the mean milliseconds from a file to its 16 retina scores. The rings are untrained, which does not change the
time of a decoding, so the scores mean nothing.
"""

import sys
import time

import numpy as np
from hmmlearn.hmm import GaussianHMM
from skimage import filters, io, transform

SIDE_PX, RETINA_RADIUS_PX, ANGLES, STATES, STAY = 512, 120, 128, 64, 0.8
ROW_SHARES, COLUMN_SHARES = (0, 0.99), (0, 0.5, 0.99)


def ring(beams):
    """Return an HMM whose states can only stay or pass to the next, round a ring."""
    model = GaussianHMM(STATES, "spherical")
    model.startprob_ = np.full(STATES, 1 / STATES)
    model.transmat_ = STAY * np.eye(STATES) + (1 - STAY) * np.roll(np.eye(STATES), 1, axis=1)
    model.means_ = np.random.default_rng(0).random((STATES, beams))
    model.covars_ = np.ones(STATES)
    return model


def framed(ink):
    """Crop to the ink, scale its longer side to the standard, and centre it in a square."""
    rows, columns = np.nonzero(ink)
    ink = ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1].astype(float)
    ink = transform.rescale(ink, SIDE_PX / max(ink.shape)) > 0.5
    spare = [SIDE_PX - side for side in ink.shape]
    return np.pad(ink, [(room // 2, room - room // 2) for room in spare]).astype(float)


def observations(picture, beams):
    """Return the projections through a whole turn, each without its zeros and stretched to a length."""
    sinogram = transform.radon(picture, np.arange(ANGLES) * 180 / ANGLES, circle=False)
    half = np.zeros((ANGLES, beams))
    for angle, projection in enumerate(sinogram.T):
        if len(inked := projection[projection > 0]):
            half[angle] = np.interp(np.linspace(0, len(inked) - 1, beams), np.arange(len(inked)), inked)
    whole = np.vstack([half, half[:, ::-1]])
    return whole / (whole.std() or 1)


def grid_lines(places, shares):
    """Return the gravity centre, and the lines that hold some shares of the ink on either side of it."""
    centre = places.mean()
    before, after = centre - places[places <= centre], places[places >= centre] - centre
    return [*(centre - np.quantile(before, shares[:0:-1])), centre, *(centre + np.quantile(after, shares[1:]))]


def scores(path, whole_ring, retina_ring):
    grey = io.imread(path, as_gray=True)
    picture = framed(grey <= filters.threshold_otsu(grey))
    path_of_states = whole_ring.decode(observations(picture, SIDE_PX))[1]
    turn_deg = 360 / STATES * np.mean(path_of_states - np.linspace(0, STATES, 2 * ANGLES, endpoint=False))
    picture = framed(transform.rotate(picture, turn_deg, resize=True) > 0.5)
    rows, columns = np.nonzero(picture)
    padded, side = np.pad(picture, RETINA_RADIUS_PX), 2 * RETINA_RADIUS_PX
    disc = np.hypot(*np.indices((side, side)) - RETINA_RADIUS_PX) < RETINA_RADIUS_PX
    found = [whole_ring.decode(observations(picture, SIDE_PX))[0]]
    for row in map(round, grid_lines(rows, ROW_SHARES)):
        for column in map(round, grid_lines(columns, COLUMN_SHARES)):
            retina = padded[row : row + side, column : column + side] * disc
            found.append(retina_ring.decode(observations(retina, side))[0])
    return found


if __name__ == "__main__":
    rings, began = (ring(SIDE_PX), ring(2 * RETINA_RADIUS_PX)), time.perf_counter()
    for file in sys.argv[1:]:
        scores(file, *rings)
    print(f"{(time.perf_counter() - began) / len(sys.argv[1:]) * 1000:.0f}")
