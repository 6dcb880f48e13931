"""Landmarks in a blurred picture of a line, and a code for what lies along the chords between them.

A code is read in its chord's own frame, so turning or scaling the signature leaves it alone, and so does a mark made
elsewhere. Two chords with like codes suggest how one signature lies on another. Lengths are in the picture's cells.
"""

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices
from sigverify_gui.base.kernels import kernel

MOST_LANDMARKS = 40
FAINTEST = 1e-4
LANDMARK_GAP = 5.0
CROWDED = 10.0
MOST_CHORDS = 224
SHORTEST = 14.0
LONGEST = 75.0
STATIONS = 32
ASIDE, BEYOND = 0.1, 0.1  # of a chord's length: how far to its sides and past its ends the picture is read
BITS = 4 * STATIONS


@kernel
def find_landmarks(picture: Floats) -> Floats:
    """Return (row, column) of stroke ends, sharp turns, crossings and the eyes of loops, best first.

    Each one weakens those round it, or else a scribble would take them all.
    """
    rows, columns, strengths = _peaks(_blobs(picture))
    kept = np.empty((MOST_LANDMARKS, 2))
    found = 0
    while found < MOST_LANDMARKS:
        best, most = -1, 0.0
        for at in range(len(strengths)):
            if strengths[at] > most:
                best = at
                most = strengths[at]
        if best < 0:
            break
        row, column = rows[best], columns[best]
        for at in range(len(strengths)):
            gap = (rows[at] - row) ** 2 + (columns[at] - column) ** 2
            strengths[at] *= (gap > LANDMARK_GAP**2) * gap / (gap + CROWDED**2)
        kept[found, 0], kept[found, 1] = row, column
        found += 1
    return kept[:found]


@kernel
def _blobs(picture: Floats) -> Floats:
    """Return the determinant of the Hessian, which is near zero along a plain stroke."""
    blobs = np.zeros(picture.shape, np.float32)
    for row in range(1, len(picture) - 1):
        above = picture[row - 1]
        here = picture[row]
        below = picture[row + 1]
        out = blobs[row]
        for at in range(len(here) - 2):
            twice = here[at + 1] + here[at + 1]
            twist = (below[at + 2] + above[at] - below[at] - above[at + 2]) * np.float32(0.25)
            out[at + 1] = (above[at + 1] + below[at + 1] - twice) * (here[at] + here[at + 2] - twice) - twist * twist
    return blobs


@kernel
def _peaks(blobs: Floats) -> tuple[Floats, Floats, Floats]:
    most = blobs.size // 2
    count = 0
    rows = np.empty(most)
    columns = np.empty(most)
    strengths = np.empty(most)
    for row in range(1, len(blobs) - 1):
        above = blobs[row - 1]
        here = blobs[row]
        below = blobs[row + 1]
        for at in range(len(here) - 2):
            peak = here[at + 1]
            up = above[at + 1]
            down = below[at + 1]
            left = here[at]
            right = here[at + 2]
            if (peak > FAINTEST) & (peak > up) & (peak > down) & (peak > left) & (peak > right):
                rows[count] = row + (down - up) / (2 * (2 * peak - up - down))
                columns[count] = at + 1 + (right - left) / (2 * (2 * peak - left - right))
                strengths[count] = peak
                count += 1
    return rows[:count], columns[:count], strengths[:count]


@kernel
def coded_chords(picture: Floats, landmarks: Floats) -> tuple[Indices, Indices]:
    """Return the chords among the best landmarks, as (chords, 2) indices, and their codes as (2, chords) words."""
    chords = np.empty((MOST_CHORDS, 2), np.uint8)
    codes = np.empty((2, MOST_CHORDS), np.uint64)
    count = 0
    tracks = np.empty((3, STATIONS + 1), np.float32)
    for later in range(len(landmarks)):
        for earlier in range(later):
            down = landmarks[later, 0] - landmarks[earlier, 0]
            right = landmarks[later, 1] - landmarks[earlier, 1]
            if count < MOST_CHORDS and SHORTEST**2 < down**2 + right**2 < LONGEST**2:
                _sample_tracks(picture, landmarks[earlier, 0], landmarks[earlier, 1], down, right, tracks)
                # A chord runs towards its inkier half, so that a copy's runs the same way.
                moment = 0.0
                for at in range(STATIONS + 1):
                    moment += (tracks[0, at] + tracks[2, at]) * (at - STATIONS / 2)
                way = -1 if moment < 0 else 1
                chords[count, 0], chords[count, 1] = (later, earlier) if moment < 0 else (earlier, later)
                codes[0, count], codes[1, count] = _code(tracks[::way, ::way])
                count += 1
    return chords[:count].copy(), codes[:, :count].copy()


@kernel
def _sample_tracks(picture: Floats, top: float, left: float, down: float, right: float, tracks: Floats) -> None:
    """Fill `tracks` with the picture along one side of a chord, along the chord, and along its other side."""
    one = np.uint64(1)  # unsigned indices spare the check for negative ones
    for track in range(3):
        aside = (track - 1) * ASIDE
        for at in range(STATIONS + 1):
            along = (1 + 2 * BEYOND) * at / STATIONS - BEYOND
            y = min(max(top + along * down + aside * right, 0.0), picture.shape[0] - 1.001)
            x = min(max(left + along * right - aside * down, 0.0), picture.shape[1] - 1.001)
            row, column = np.uint64(y), np.uint64(x)
            above = picture[row, column] + (x - column) * (picture[row, column + one] - picture[row, column])
            below = picture[row + one, column]
            below += (x - column) * (picture[row + one, column + one] - below)
            tracks[track, at] = above + (y - row) * (below - above)


@kernel
def _code(tracks: Floats) -> tuple[int, int]:
    """Say at each station whether each side grows darker, and whether it is darker than the chord."""
    along = across = 0
    for at in range(STATIONS):
        middle = tracks[1, at] + tracks[1, at + 1]
        for side in (0, 2):
            along = along << 1 | int(tracks[side, at + 1] > tracks[side, at])
            across = across << 1 | int(tracks[side, at] + tracks[side, at + 1] > middle)
    return along, across


@kernel
def ones(word: np.uint64) -> int:
    """Count a word's set bits. The compiler knows this form, and uses the processor's own instruction."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56)))
