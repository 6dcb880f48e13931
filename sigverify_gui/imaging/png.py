"""A quicker decoder for the pixels of an ordinary PNG, which otherwise take as long as the rest of the cleaning.

Pillow still reads the file's chunks. It inflates one row at a time, and branches on every byte of Paeth's filter.
"""

import zlib
from typing import Any

import numpy as np
from PIL import Image, ImageFile

from sigverify_gui.base.arrays import Pixels
from sigverify_gui.base.kernels import kernel

LARGEST_PX = 16_000_000  # the image is held three times over, so a large page is left to Pillow
_DECODER, _EIGHT_BIT = "sigverify-png", ("L", "P", "LA", "RGB", "RGBA")  # each letter is a byte of a pixel
_DONE, _BROKEN = (-1, 0), (-1, -2)  # as Pillow's decoders answer
_SUB, _UP, _AVERAGE, _PAETH = 1, 2, 3, 4
_STRETCH = 48  # bytes, which is whole pixels in every mode


def hasten(image: Image.Image) -> None:
    """If an image that is not yet loaded is an ordinary PNG, have it decoded here."""
    if image.format != "PNG" or not isinstance(image, ImageFile.ImageFile) or getattr(image, "is_animated", False):
        return
    if not image.info.get("interlace") and image.width * image.height <= LARGEST_PX:
        image.tile = [tile._replace(codec_name=_DECODER) if tile.args in _EIGHT_BIT else tile for tile in image.tile]


class _Decoder(ImageFile.PyDecoder):
    def init(self, args: tuple[Any, ...]) -> None:
        self._stream, self._pieces, self._size = zlib.decompressobj(), list[bytes](), 0

    def decode(self, buffer: Any) -> tuple[int, int]:
        depth = len(self.mode)
        height, length = self.state.ysize, 1 + self.state.xsize * depth
        try:  # never more than the image holds, whatever the stream claims
            self._pieces.append(self._stream.decompress(buffer, height * length - self._size))
        except zlib.error:
            return _BROKEN
        self._size += len(self._pieces[-1])
        if self._size < height * length:
            return _BROKEN if self._stream.eof else (len(buffer), 0)
        filtered = np.frombuffer(b"".join(self._pieces), np.uint8).reshape(height, length)
        if filtered[:, 0].max() > _PAETH:
            return _BROKEN
        rows = _unfiltered(filtered, depth)
        pixels: Any = rows.ravel()[rows.shape[1] + depth :].data
        self.set_as_raw(pixels, self.mode, (rows.shape[1],))
        return _DONE


Image.register_decoder(_DECODER, _Decoder)


@kernel
def _unfiltered(filtered: Pixels, depth: int) -> Pixels:
    """Undo each row's filter (PNG, section 9). The result has a row of zeros above it, and a pixel to its left."""
    length = filtered.shape[1] - 1
    rows = np.zeros((len(filtered) + 1, depth + length), np.uint8)
    for row in range(len(filtered)):
        kind, given = filtered[row, 0], filtered[row, 1:]
        corner, above, left, out = rows[row], rows[row, depth:], rows[row + 1], rows[row + 1, depth:]
        if kind == _PAETH:
            _undo_paeth(given, corner, above, left, out, depth)
        elif kind == _AVERAGE:
            for at in range(length):
                out[at] = given[at] + ((left[at] + above[at]) >> 1)
        elif kind == _SUB:
            for at in range(length):
                out[at] = given[at] + left[at]
        else:
            for at in range(length):
                out[at] = given[at] + above[at] * (kind == _UP)
    return rows


@kernel
def _undo_paeth(given: Pixels, corner: Pixels, above: Pixels, left: Pixels, out: Pixels, depth: int) -> None:
    for first in range(0, len(given), _STRETCH):
        start, count, change = np.uint64(first), np.uint64(min(_STRETCH, len(given) - first)), np.uint8(0)
        for step in range(count):
            change = np.uint8(change | given[start + step])
        for step in range(np.uint64(depth)):
            change = np.uint8(change | (left[start + step] ^ corner[start + step]))
        if not change:  # bare paper: where the left equals the corner, the guess is the pixel above
            for step in range(count):
                out[start + step] = above[start + step]
            continue
        for at in range(start, start + count):
            a, b, c = np.int64(left[at]), np.int64(above[at]), np.int64(corner[at])
            from_a, from_b, from_c = abs(b - c), abs(a - c), abs(a + b - 2 * c)
            other = c + ((b - c) & -np.int64(from_b <= from_c))  # by masks, since paper grain defeats branching
            out[at] = given[at] + other + ((a - other) & -np.int64((from_a <= from_b) & (from_a <= from_c)))
