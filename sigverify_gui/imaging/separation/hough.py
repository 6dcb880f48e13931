"""The Hough transform for straight lines, in whole numbers.

OpenCV's cannot take votes back, so it would count them all again for each line.
"""

import math

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask, Pixels
from sigverify_gui.base.kernels import kernel

ANGLES = 360
_BITS = 14  # of a sine's fraction
_NORMALS = np.column_stack([wave(np.arange(ANGLES) * np.pi / ANGLES) for wave in (np.cos, np.sin)])
_WHOLE_NORMALS = np.rint(_NORMALS * 2**_BITS).astype(np.int64)


class LineVotes:
    """For each straight line, how many of a mask's pixels lie on it."""

    def __init__(self, mask: Pixels) -> None:
        rows, columns = np.divmod(np.flatnonzero(mask.view(bool)), mask.shape[1])
        self.voters = np.column_stack([columns, rows])  # the x and y of each pixel whose votes stand
        reach = math.ceil(math.hypot(*mask.shape))
        self._tally = np.zeros((ANGLES, mask.shape[1] + reach + 1), np.int16)
        self._origin = mask.shape[1]  # the tally's column for a line through (0, 0)
        _vote(self._tally, self.voters, _WHOLE_NORMALS, self._origin, 1)

    def best(self) -> tuple[int, Floats, int]:
        """Return the most votes that a line has, that line's (x, y) normal, and its distance from the origin."""
        angle, column = divmod(int(self._tally.argmax()), self._tally.shape[1])
        return int(self._tally[angle, column]), _NORMALS[angle], column - self._origin

    def withdraw(self, which: Mask) -> None:
        """Take back the votes of some of the `voters`."""
        _vote(self._tally, self.voters[which], _WHOLE_NORMALS, self._origin, -1)
        self.voters = self.voters[~which]


@kernel
def _vote(tally: Indices, voters: Indices, normals: Indices, origin: int, votes: int) -> None:
    start = (origin << _BITS) + (1 << (_BITS - 1))
    for first in range(0, ANGLES, 4):  # four angles at a time, so that no count waits for the last
        for voter in range(len(voters)):
            x, y = voters[voter, 0], voters[voter, 1]
            for angle in range(first, first + 4):
                at = np.uint64(angle)
                tally[at, np.uint64((start + x * normals[at, 0] + y * normals[at, 1]) >> _BITS)] += votes
