import numpy as np
import pytest

from sigverify_gui.imaging.tracing.line import CentreLine
from sigverify_gui.retinas.settings import RetinaSettings
from sigverify_gui.retinas.zoning import centres, draw, grid_lines

SIZE = {"side_px": 401, "pen_px": 1}  # the longer side of the centre line becomes 400
DIAGONAL = CentreLine(np.array([[7.0, 30], [57, 130]]), np.array([0, 2]))
ELL = CentreLine(np.array([[0.0, 0], [50, 0], [50, 100]]), np.array([0, 3]))


def test_the_longer_side_is_scaled_after_the_turn():
    settings = RetinaSettings(**SIZE)
    assert draw(DIAGONAL, 0, settings).size == pytest.approx([200, 400])
    levelled = draw(DIAGONAL, np.degrees(np.arctan(0.5)), settings)
    assert levelled.size == pytest.approx([0, 400], abs=1e-9)
    assert levelled.lengths.sum() == pytest.approx(400)
    ends = DIAGONAL.points @ levelled.matrix.T + levelled.offset
    np.testing.assert_allclose(ends, [[0, -200], [0, 200]], atol=1e-9)


def test_evenly_spread_ink_is_divided_by_distance_and_numbered_by_rows_from_the_top_left():
    settings = RetinaSettings(**SIZE)
    expected = [(row, column) for row in (-99, 0, 99) for column in (-198, -100, 0, 100, 198)]
    np.testing.assert_allclose(centres(draw(DIAGONAL, 0, settings), settings), expected, atol=1e-6)


def test_flexible_zoning_follows_the_ink_on_each_side_of_the_gravity_centre():
    # The L has 200 of ink at column -200 and 400 along row 100. Left of its centre lie 200 + 133, and right 267.
    settings = RetinaSettings(column_shares=(0, 30, 90), row_shares=(50,), **SIZE)
    rows, columns = grid_lines(draw(ELL, 0, settings), settings)
    assert columns == pytest.approx([-200, -166.67, -66.67, 13.33, 173.33], abs=0.3)
    assert rows == pytest.approx([-16.67, 100], abs=0.3)


@pytest.mark.parametrize("line", [DIAGONAL, ELL])
def test_rigid_zoning_sees_only_the_box(line):
    settings = RetinaSettings(zoning="rigid", **SIZE)
    rows, columns = grid_lines(draw(line, 0, settings), settings)
    assert rows == pytest.approx([-200 / 3, 0, 200 / 3])
    assert columns == pytest.approx([-160, -80, 0, 80, 160])
