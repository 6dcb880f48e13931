import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
from scipy import ndimage

from sigverify_gui.base.resources import resource
from sigverify_gui.imaging.separation.network import WEIGHTS, network_input, odds_of, scaled

HASH_OF_THE_ODDS = """
import hashlib, numpy
from sigverify_gui.imaging.separation.network import odds_of, scaled
pixels = numpy.random.default_rng(0).integers(256, size=(40, 60, 3), dtype=numpy.uint8).repeat(7, 0).repeat(7, 1)
odds = odds_of(scaled(pixels, 0.43))
print(odds.handwriting.std() > 5, hashlib.sha256(b"".join(one.tobytes() for one in vars(odds).values())).hexdigest())
"""


def test_the_weights_are_small():
    assert resource(WEIGHTS).stat().st_size < 4e6


@pytest.mark.slow
def test_the_odds_are_the_same_to_the_bit_without_the_processors_vector_instructions(tmp_path):
    optional = [name[1:] for name in cv2.getCPUFeaturesLine().split() if name[0] == "*" and name[-1] != "?"]
    if not optional:
        pytest.skip("OpenCV has no other code for this processor")
    plain = {"OPENCV_CPU_DISABLE": ",".join(optional), "NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    runs = [
        subprocess.run([sys.executable, "-c", HASH_OF_THE_ODDS], env=os.environ | off, capture_output=True, check=True)
        for off in ({}, plain)
    ]
    assert runs[0].stdout.startswith(b"True")
    assert runs[0].stdout == runs[1].stdout


def test_the_input_is_the_root_of_the_share_of_light_that_each_colour_lacks():
    pixels = np.full((40, 70, 3), (200, 160, 100), np.uint8)
    pixels[20, 10:60] = 150, 0, 100
    planes = network_input(pixels)
    assert planes.shape == (4, 64, 96)
    assert planes[:, 20, 30].tolist() == [128, 255, 0, 0]
    assert np.count_nonzero(planes) == 2 * 50


@pytest.mark.parametrize("size", [(1, 1), (33, 31), (64, 64), (5, 300)])
def test_the_odds_cover_a_picture_of_any_size(size):
    odds = odds_of(np.full(size, 250, np.uint8))
    assert (odds.handwriting.shape, odds.print.shape) == (size, size)
    assert odds.core.shape == tuple(-(-side // 8) for side in size)
    assert max(odds.handwriting.max(), odds.print.max()) < 128


@pytest.mark.parametrize("zoom", [0.2, 0.55, 1.4])
def test_scaling_keeps_a_marks_place_and_its_ink(zoom):
    pixels = np.zeros((400, 600), np.uint8)
    pixels[100:140, 400:480] = 200
    small = scaled(pixels, zoom)
    assert (np.array(ndimage.center_of_mass(small)) + 0.5) / zoom == pytest.approx((120, 440), abs=1)
    assert small.sum() / zoom**2 == pytest.approx(pixels.sum(), rel=0.03)
