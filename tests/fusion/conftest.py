import numpy as np
import pytest


@pytest.fixture
def trials():
    """Scores of 2000 genuine signatures from N(1, 1) and as many forgeries from N(-1, 1), and which is which."""
    genuine = np.arange(4000) % 2 == 0
    return np.random.default_rng(0).normal(np.where(genuine, 1, -1)), genuine
