import numpy as np
import pytest

from sigverify_gui.ui.widgets import picture_list
from sigverify_gui.ui.widgets.picture_list import PictureList, Row

PICTURES = [np.full((4, 4), grey, np.uint8) for grey in range(40)]
ROWS = [Row(f"Q{number}", "Working…", "muted", picture) for number, picture in enumerate(PICTURES)]


@pytest.fixture
def painted(monkeypatch):
    greys, thumbnail = [], picture_list.thumbnail
    monkeypatch.setattr(picture_list, "thumbnail", lambda *given: greys.append(given[0][0, 0]) or thumbnail(*given))
    return greys


@pytest.fixture
def shown(qtbot, painted):
    rows = PictureList("Rows", "Some rows.")
    qtbot.addWidget(rows)
    rows.resize(240, 200)
    rows.show_rows(ROWS)
    with qtbot.waitExposed(rows):
        rows.show()
    qtbot.waitUntil(lambda: 3 in painted)
    qtbot.wait(20)
    painted.clear()
    return rows


@pytest.mark.parametrize(
    "changed", [Row("Q2", "Consistent", "accept", PICTURES[2]), Row("Q2", "Working…", "muted", PICTURES[2].copy())]
)
def test_only_a_row_whose_words_or_picture_differ_is_painted_again(shown, painted, qtbot, changed):
    for _ in range(2):  # the second comes before the painting, and must not cancel it
        shown.show_rows([*ROWS[:2], changed, *ROWS[3:]])
    qtbot.waitUntil(lambda: bool(painted))
    assert set(painted) == {2}


def test_a_row_is_kept_up_to_date_after_it_has_scrolled_into_view(shown, painted, qtbot):
    shown.scrollToBottom()
    qtbot.waitUntil(lambda: 39 in painted)
    painted.clear()
    shown.show_rows([*ROWS[:39], Row("Q39", "Consistent", "accept", PICTURES[39])])
    qtbot.waitUntil(lambda: 39 in painted)
