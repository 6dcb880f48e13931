import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigverify_gui.base.deterministic_matmul import product


@given(st.integers(0, 11), st.integers(0, 9), st.integers(0, 50))
def test_every_entry_has_the_bits_of_its_terms_added_in_order(rows, terms, columns):
    random = np.random.default_rng(0)
    left, right = (
        random.standard_normal((rows, terms), np.float32),
        random.standard_normal((terms, columns), np.float32),
    )
    expected = np.zeros((rows, columns), np.float32)
    for term in range(terms):
        expected += np.outer(left[:, term], right[term])
    np.testing.assert_array_equal(product(left, right), expected)


def test_matrices_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match="do not fit"):
        product(np.ones((4, 5), np.float32), np.ones((4, 16), np.float32))
