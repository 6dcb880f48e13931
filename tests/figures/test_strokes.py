from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import map_coordinates

from sigverify_gui.engine.verification.writer import measure
from sigverify_gui.figures.scene import Line, Picture, Text
from sigverify_gui.figures.verification.strokes import DETAIL_PX, GRADES, PLACES_APART_PX, stroke_map
from sigverify_gui.figures.verification.votes import margins


@pytest.fixture(scope="module")
def strokes(combined):
    return stroke_map(combined, combined.state.questioned[0])


def patches(strokes, point):
    layers = strokes.details(point, "", 3).layers
    pictures = [one.pixels.astype(float) for one in layers if isinstance(one, Picture)]
    labels = [one.text for one in layers if isinstance(one, Text)]
    return {label: np.atleast_3d(pixels).mean(2) for label, pixels in zip(labels, pictures, strict=True)}


def cut_from_the_file(path, now, item, working, side):
    """Return the square round a point, turned level. Its side is in page pixels."""
    ink, turn = now.ink(item), np.radians(now.rotation_deg(item))
    row, column = working / ink.zoom + ink.corner
    down, right = (np.mgrid[:200, :200] - 99.5) / 200
    with Image.open(path) as image:
        page = np.asarray(image.convert("L"), float)
    rows, columns = down * np.cos(turn) + right * np.sin(turn), right * np.cos(turn) - down * np.sin(turn)
    return map_coordinates(page, [row + side * rows, column + side * columns], order=1, cval=255)


@pytest.mark.parametrize("which", [0, 2], ids=["level", "turned"])
def test_each_enlarged_place_is_the_file_itself_round_the_matched_point(combined, scans, which):
    item = combined.state.questioned[which]
    strokes, found = stroke_map(combined, item), measure(combined.ink(item), combined.known().model).strokes
    point = strokes.nearest(-60, 10)
    cells = [(item, scans.turned if which else scans.genuine, found.points[point], strokes.placed)]
    for one, path, (_, placed, _) in zip(combined.state.references, scans.references, strokes.references, strict=True):
        cells.append(
            (one, path, found.matches[point, combined.known().model.digests.index(combined.ink(one).digest)], placed)
        )
    shown = patches(strokes, point)
    assert list(shown) == [cell[0].label for cell in cells]
    for one, path, working, placed in cells:
        side = 2 * DETAIL_PX / np.linalg.norm(placed.drawing.matrix[0]) / placed.ink.zoom
        expected, patch = cut_from_the_file(path, combined, one, working, side), shown[one.label]
        assert np.corrcoef(patch.ravel(), expected.ravel())[0, 1] > 0.97
        assert np.corrcoef(patch.T.ravel(), expected.ravel())[0, 1] < 0.7
        assert patch[98:102, 98:102].mean() < np.median(patch) - 40


def test_the_matched_points_are_the_same_part_of_each_signature(strokes):
    for _, placed, found in strokes.references:
        assert np.median(np.linalg.norm(placed.at(found) - strokes.points, axis=1)) < 25


def test_a_spoilt_stretch_is_the_least_typical_place_and_alone_gets_the_worst_grade(strokes):
    centre = strokes.points[len(strokes.points) // 3]
    spoilt = replace(strokes, scores=np.where(np.linalg.norm(strokes.points - centre, axis=1) < 25, -9.0, 2.0))
    assert np.linalg.norm(strokes.points[spoilt.places(typical=False)[0]] - centre) < 25
    assert np.linalg.norm(strokes.points[spoilt.places(typical=True)] - centre, axis=1).min() > 25
    lines = [one for one in spoilt.figure("").layers if isinstance(one, Line) and len(one.points)]
    assert {(one.role, one.tint, one.width) for one in lines} == {GRADES[0][:3], GRADES[3][:3]}
    worst = np.concatenate([one.points for one in lines if one.role == "reject"])
    assert np.linalg.norm(worst - centre, axis=1).max() < 40


@pytest.mark.parametrize("typical", [False, True])
def test_the_places_lie_apart(strokes, typical):
    apart = [np.linalg.norm(a - b) for a, b in combinations(strokes.points[strokes.places(typical)], 2)]
    assert len(apart) == 3
    assert min(apart) > PLACES_APART_PX


def test_the_retina_vote_has_no_map(voted):
    assert stroke_map(voted, voted.state.questioned[0]) is None


def test_without_a_verdict_the_map_says_that_it_is_no_evidence_and_there_are_no_votes(make_case, scans):
    now = make_case(questioned=[scans.genuine, scans.references[2]]).compute()
    captions = [stroke_map(now, item).figure("").caption for item in now.state.questioned]
    assert ["It gets no verdict" in caption for caption in captions] == [False, True]
    assert [margins(now, item) is None for item in now.state.questioned] == [False, True]
