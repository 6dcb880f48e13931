"""The loops that stand in for OpenCV's, against OpenCV."""

import cv2
import numpy as np
import pytest

from sigverify_gui.imaging.detection import components as marks
from sigverify_gui.imaging.separation import paper
from sigverify_gui.imaging.separation.hough import LineVotes
from sigverify_gui.imaging.tracing import ridges


@pytest.fixture(params=[0.02, 0.45, 0.98])
def mask(request):
    return (np.random.default_rng(0).random((37, 53)) < request.param).astype(np.uint8)


def test_the_histogram_counts_plain_and_busy_stretches_alike(mask):
    image = mask * np.random.default_rng(1).integers(256, size=mask.shape, dtype=np.uint8)
    assert paper.histogram(image).tolist() == np.bincount(image.ravel(), minlength=256).tolist()


def test_darkness_is_the_share_of_the_paper_that_is_lacking():
    bright, grey = np.indices((256, 256), np.uint8)
    expected = cv2.divide(cv2.subtract(bright, grey), bright, scale=255)
    paper._darken(bright, grey)
    np.testing.assert_array_equal(bright, expected)


def test_the_boxes_and_areas_of_parts(mask):
    _, boxes, areas = marks.components(mask)
    stats = cv2.connectedComponentsWithStats(mask, connectivity=8)[2][1:]
    np.testing.assert_array_equal(np.column_stack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2], areas]), stats)


def test_the_blur_has_bare_paper_beyond_the_edges(mask):
    bell = cv2.getGaussianKernel(13, 1.5, cv2.CV_32F)[6:, 0]
    expected = cv2.GaussianBlur(mask.astype(np.float32), (13, 13), 1.5, borderType=cv2.BORDER_CONSTANT)
    np.testing.assert_allclose(ridges._blurred(ridges.USUAL_DARKNESS * mask, bell), expected, atol=1e-6)


def test_the_best_line_is_opencvs_and_its_votes_can_be_taken_back():
    longer, shorter = (
        cv2.line(np.zeros((90, 200), np.uint8), *ends, 1) for ends in (((5, 10), (190, 70)), ((150, 5), (120, 80)))
    )
    votes = LineVotes(longer | shorter)
    for line in (longer, shorter):
        distance, angle = np.ravel(cv2.HoughLines(line, 1, np.pi / 360, 20))[:2]
        _, normal, found = votes.best()
        assert found == pytest.approx(distance, abs=1)
        assert normal == pytest.approx([np.cos(angle), np.sin(angle)], abs=0.01)
        votes.withdraw(line[votes.voters[:, 1], votes.voters[:, 0]] > 0)
    assert votes.best()[0] == 0
