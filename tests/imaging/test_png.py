import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.imaging.page import read_page
from sigverify_gui.imaging.png import hasten
from sigverify_gui.imaging.source import Source

COLOUR_TYPES = {"L": 0, "RGB": 2, "P": 3, "LA": 4, "RGBA": 6}


def png(mode, width, height, stream, piece=100):
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, COLOUR_TYPES[mode], 0, 0, 0))]
    chunks += [(b"PLTE", bytes(range(256)) * 3)] * (mode == "P")
    chunks += [(b"IDAT", stream[at : at + piece]) for at in range(0, len(stream), piece)] + [(b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body)) for name, body in chunks
    )


@given(st.sampled_from(list(COLOUR_TYPES)), st.integers(1, 120), st.sampled_from([0.005, 0.1, 1]), st.integers(0, 99))
def test_every_filter_is_undone_as_pillow_undoes_it(mode, width, busy, seed):
    random, shape = np.random.default_rng(seed), (20, 1 + width * len(mode))
    rows = random.integers(256, size=shape, dtype=np.uint8) * (random.random(shape) < busy)
    rows[:, 0] = random.choice([0, 1, 2, 3, 4, 4, 4], 20)
    ours, theirs = (Image.open(io.BytesIO(png(mode, width, 20, zlib.compress(rows.tobytes())))) for _ in range(2))
    hasten(ours)
    assert ours.tile != theirs.tile
    assert ours.tobytes() == theirs.tobytes()


@pytest.mark.parametrize(
    "stream",
    [
        zlib.compress(bytes(11)),
        zlib.compress(b"\5" + bytes(11)),
        zlib.compress(bytes(12))[:3],
        zlib.compress(bytes(12))[:-4] + b"sum?",
        b"not deflated",
    ],
    ids=["too short", "unknown filter", "cut off", "wrong checksum", "not deflated"],
)
def test_damaged_pixels_are_refused(stream):
    with pytest.raises(NotAssessable, match="damaged or cut off"):
        read_page(Source.from_bytes("q.png", png("L", 3, 3, stream)))


def test_a_stream_is_read_no_further_than_the_image():
    content = png("L", 3, 1, zlib.compress(b"\0abc" + bytes(1_000_000)), piece=10_000)
    assert read_page(Source.from_bytes("q.png", content)).image.tobytes() == b"abc"
