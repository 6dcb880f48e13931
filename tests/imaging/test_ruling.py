import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.synthetic import Writer

PRINTED = {  # polylines of (across, down), as shares of the image
    "rule below": [[(0.02, 0.9), (0.98, 0.9)]],
    "rule through": [[(0, 0.6), (1, 0.6)]],
    "skewed rule": [[(0, 0.58), (1, 0.64)]],
    "lined paper": [[(0, down), (1, down)] for down in (0.15, 0.4, 0.65, 0.9)],
    "box": [[(0.03, 0.1), (0.97, 0.1), (0.97, 0.9), (0.03, 0.9), (0.03, 0.1)]],
    "box on the border": [[(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]],
    "corner kept by the crop": [[(0, 0.3), (0, 1), (0.6, 1)]],
    "margin line": [[(0.04, 0), (0.04, 1)]],
}


@pytest.fixture(scope="module", params=[57, 17, 3, 24])
def page(request):
    image = Writer(request.param).genuine(0)
    return ImageOps.expand(image, 30, int(np.median(image)))


def overlaid(image, paths):
    grey = np.array(image)
    corners = [np.rint(16 * np.array(path) * np.subtract(image.size, 1)).astype(np.int32) for path in paths]
    return Image.fromarray(cv2.polylines(grey, corners, False, 50, 2, cv2.LINE_AA, 4))


@pytest.mark.parametrize("name", PRINTED)
def test_printed_lines_are_removed_and_the_writing_stays(saved, page, on_page, gaps, name):
    plain, ruled = on_page(read_ink(saved(page))), on_page(read_ink(saved(overlaid(page, PRINTED[name]))))
    lost, added = np.split(gaps(ruled, plain), [len(plain)])
    assert np.quantile(added, 0.9) < 1
    assert np.mean(added > 5) < 0.01
    # A stroke that runs along a rule goes with it: the foot of a letter, or part of an underline.
    assert np.mean(lost > 5) < (0.07 if name in ("rule through", "lined paper", "skewed rule") else 0.01)


@pytest.mark.parametrize(
    ("left", "right", "bow_px"), [(0.06, 0.94, 10), (0.06, 0.94, 4), (0.3, 0.8, 0)], ids=["bowed", "flat", "short"]
)
def test_a_signatures_own_underline_stays(saved, page, on_page, gaps, left, right, bow_px):
    along = np.linspace(-1, 1, 400)
    path = np.column_stack([np.linspace(left, right, 400), 0.88 + bow_px / page.height * along**2])
    underline = (path * np.subtract(page.size, 1))[:, ::-1]
    expected = np.vstack([on_page(read_ink(saved(page))), underline])
    assert np.mean(gaps(on_page(read_ink(saved(overlaid(page, [path])))), expected) > 3) < 0.005


@pytest.mark.parametrize("name", PRINTED)
def test_an_unsigned_form_is_not_a_signature(saved, name):
    with pytest.raises(NotAssessable, match=r"no writing|blank|too little writing"):
        read_ink(saved(overlaid(Image.new("L", (800, 300), 245), PRINTED[name])))
