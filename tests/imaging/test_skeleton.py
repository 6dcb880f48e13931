from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.ndimage import gaussian_filter
from skimage.morphology import thin

from sigverify_gui.imaging.tracing.skeleton import chains

masks = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=14), fill=st.nothing()) | st.builds(
    lambda seed, blur: gaussian_filter(np.random.default_rng(seed).normal(size=(40, 57)), blur) > 0,
    st.integers(0, 2**32),
    st.sampled_from([0, 1, 3]),
)


def thinned(mask, longest_spur=0):
    """Return the skeleton, with the border it needs, and each chain as a list of (row, column)."""
    skeleton = np.pad(mask, 1).astype(np.uint8)
    path, starts = chains(skeleton, longest_spur)
    pixels = [divmod(pixel, skeleton.shape[1]) for pixel in path.tolist()]
    return skeleton, [pixels[first:end] for first, end in pairwise(starts)]


@given(masks)
@example(np.ones((9, 20), bool))
@example(np.zeros((3, 3), bool))
def test_thinning_agrees_with_scikit_image(mask):
    assert np.array_equal(thinned(mask)[0], thin(np.pad(mask, 1)))


@given(masks, st.integers(0, 5))
@example(np.indices((40, 40)).sum(0) % 2 == 0, 0)
def test_the_chains_hold_every_link_once(mask, longest_spur):
    skeleton, found = thinned(mask, longest_spur)
    links = [
        [(row, column), (row + down, column + right)]
        for row, column in np.argwhere(skeleton).tolist()
        for down, right in [(0, 1), (1, 0), (1, 1), (1, -1)]
        if skeleton[row + down, column + right]
        and not (down and right and (skeleton[row + down, column] or skeleton[row, column + right]))
    ]
    assert sorted(sorted(pair) for chain in found for pair in pairwise(chain)) == sorted(links)


def test_a_cross_is_four_chains_from_its_middle():
    mask = np.zeros((11, 15), bool)
    mask[3], mask[:, 9] = True, True
    ends = {frozenset([chain[0], chain[-1]]) for chain in thinned(mask)[1]}
    assert ends == {frozenset([(4, 10), tip]) for tip in [(1, 10), (11, 10), (4, 1), (4, 15)]}


def test_a_loop_is_one_closed_chain():
    (chain,) = thinned(np.abs(np.indices((11, 11)) - 5).sum(0) == 5)[1]
    assert (len(chain), chain[0]) == (21, chain[-1])


@pytest.mark.parametrize(("branch", "count"), [(4, 2), (5, 4)])
def test_a_short_spur_goes_but_a_longer_branch_and_a_short_free_stroke_stay(branch, count):
    mask = np.zeros((12, 30), bool)
    mask[0], mask[: branch + 1, 15], mask[10, :3] = True, True, True
    assert len(thinned(mask, 4)[1]) == count
