"""A mask of strokes to chains of pixels. Masks here have an empty border, and pixels are flat indices."""

import numpy as np

from sigverify_gui.base.arrays import Indices, Mask, Pixels
from sigverify_gui.base.kernels import kernel


def _removable() -> Mask:
    """Tabulate algorithm A1 of Guo and Hall (1989) for both half-passes and all 256 neighbourhoods."""
    table = np.zeros((2, 256), np.bool_)
    for code in range(256):
        x = [bool(code >> bit & 1) for bit in range(8)] * 2  # from the east, anticlockwise
        crossings = sum(not x[i] and (x[i + 1] or x[i + 2]) for i in (0, 2, 4, 6))
        sides = min(sum(x[i] or x[i + 1] for i in range(first, 8, 2)) for first in (0, 1))
        for half, i in enumerate((0, 4)):
            held = (x[i + 1] or x[i + 2] or not x[i + 7]) and x[i]
            table[half, code] = crossings == 1 and 2 <= sides <= 3 and not held
    return table


_REMOVABLE = _removable()


def chains(mask: Pixels, longest_spur: int) -> tuple[Indices, Indices]:
    """Thin a mask in place, prune it, and return its chains' pixels and where each chain starts."""
    flat = mask.reshape(-1)
    ring = neighbours(mask.shape[1])
    pixels = _thin(flat, np.flatnonzero(flat.view(np.bool_)), ring, _REMOVABLE)
    _prune(flat, *_follow(flat, pixels, ring), ring, longest_spur)
    return _follow(flat, _thin(flat, pixels[flat[pixels] > 0], ring, _REMOVABLE), ring)


def neighbours(width: int) -> Indices:
    """Return the steps to a pixel's eight neighbours, from the east, anticlockwise."""
    return np.array([1, 1 - width, -width, -1 - width, -1, width - 1, width, width + 1])


@kernel
def _thin(flat: Pixels, pixels: Indices, ring: Indices, removable: Mask) -> Indices:
    """Thin a flat mask in place, and return the pixels that remain."""
    doomed = np.empty(len(pixels), np.int64)
    count = len(pixels)
    half = 0
    idle = 0
    while idle < 2:
        kept = gone = 0
        for index in range(count):
            pixel = pixels[index]
            code = 0
            for bit in range(8):
                code |= flat[np.uint64(pixel + ring[bit])] << bit
            goes = removable[half, np.uint8(code)]  # unpredictable, so it is used in arithmetic and not in a branch
            doomed[np.uint64(gone)] = pixels[np.uint64(kept)] = pixel
            gone = gone + goes
            kept = kept + 1 - goes
        for index in range(gone):
            flat[doomed[index]] = 0
        count = kept
        half = 1 - half
        idle = 0 if gone else idle + 1
    return pixels[:count]


@kernel
def _links(flat: Pixels, pixel: int, ring: Indices) -> tuple[int, int]:
    """Return a pixel's links as bits, and their number. A diagonal links only where no pixel fills the corner."""
    bits = degree = 0
    for bit in range(8):
        around = bit % 2 == 1 and (flat[pixel + ring[bit - 1]] or flat[pixel + ring[(bit + 1) % 8]])
        if flat[pixel + ring[bit]] and not around:
            bits |= 1 << bit
            degree += 1
    return bits, degree


@kernel
def _follow(flat: Pixels, pixels: Indices, ring: Indices) -> tuple[Indices, Indices]:
    """Walk a thinned mask from each end or crossing to the next. Return the pixels, and where each chain starts."""
    unused = np.zeros(len(flat), np.uint8)
    degrees = np.zeros(len(flat), np.uint8)
    for pixel in pixels:
        unused[pixel], degrees[pixel] = _links(flat, pixel, ring)
    path = np.empty(4 * len(pixels), np.int64)
    starts = np.zeros(2 * len(pixels) + 1, np.int64)
    filled = count = 0
    for loops in (False, True):  # closed loops have no end or crossing to start from, so they come last
        for first in pixels:
            while unused[first] and (loops or degrees[first] != 2):
                pixel = path[filled] = first
                filled += 1
                while unused[pixel]:
                    bit = 0
                    while not unused[pixel] >> bit & 1:
                        bit += 1
                    unused[pixel] &= 255 - (1 << bit)
                    pixel += ring[bit]
                    unused[pixel] &= 255 - (1 << (bit + 4) % 8)
                    path[filled] = pixel
                    filled += 1
                    if degrees[pixel] != 2:
                        break
                count += 1
                starts[count] = filled
    return path[:filled], starts[: count + 1]


@kernel
def _prune(flat: Pixels, path: Indices, starts: Indices, ring: Indices, longest: int) -> None:
    """Erase each short chain from a free end to a crossing, which the pen's width leaves at corners."""
    spur = np.zeros(len(path), np.bool_)
    for chain in range(len(starts) - 1):
        first = starts[chain]
        end = starts[chain + 1]
        head = _links(flat, path[first], ring)[1]
        tail = _links(flat, path[end - 1], ring)[1]
        if end - first <= longest + 1 and min(head, tail) == 1 and max(head, tail) > 2:
            spur[first + (head > 2) : end - (tail > 2)] = True
    for index in range(len(path)):
        if spur[index]:
            flat[path[index]] = 0
