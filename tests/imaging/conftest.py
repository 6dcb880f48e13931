import io

import numpy as np
import pytest
from scipy.spatial import KDTree

from sigverify_gui.imaging.files.source import Source
from sigverify_gui.synthetic.writer import Writer


@pytest.fixture(scope="session")
def signature():
    return Writer(57).genuine(0)


@pytest.fixture(scope="session")
def saved():
    """Return a function from an image to the file that holds it."""

    def save(image, kind="TIFF", **options):
        stream = io.BytesIO()
        image.save(stream, kind, **options)
        return Source.from_bytes("Exhibit #1.img", stream.getvalue())

    return save


@pytest.fixture(scope="session")
def on_page():
    """Return a function from ink to closely spaced points of its centre line, in page pixels."""
    return lambda ink: ink.line.sampled(0.2).points / ink.zoom + ink.corner


@pytest.fixture(scope="session")
def gaps():
    """Return a function that gives, for each point of two sets, the distance to the other set."""
    return lambda one, other: np.concatenate([KDTree(one).query(other)[0], KDTree(other).query(one)[0]])
