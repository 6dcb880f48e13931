import csv

import pytest
from PySide6.QtCore import Qt

from sigverify_gui.figures.scene import Line
from sigverify_gui.synthetic import pages
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer
from sigverify_gui.ui.case.batch_view import FILE, RESULT, SCORE
from sigverify_gui.ui.widgets import dialogs


@pytest.fixture(scope="module")
def folder(tmp_path_factory, documents):
    root, writer = tmp_path_factory.mktemp("batch"), Writer(57)
    for number in range(1, 7):
        (root / f"slip {number}.png").write_bytes(
            png(writer.imitation(number) if number % 3 == 0 else writer.genuine(30 + number))
        )
    (root / "=bad.png").write_text("Dear Sir")
    for one in (documents.unsigned, documents.signed_twice):
        (root / one.path.name).write_bytes(one.path.read_bytes())
    return root


@pytest.fixture
def batch(window, make_case, drop, finish, folder):
    window.workspace.open(make_case(questioned=[]))
    drop(window, folder)
    finish()
    finish()
    return window.batch


def cells(batch, place):
    return [
        batch.rows.index(row, place).data(Qt.ItemDataRole.AccessibleTextRole) for row in range(batch.rows.rowCount())
    ]


def test_every_page_has_a_row_and_the_counts_add_up(batch):
    assert batch.isVisible()
    assert batch.summary.text() == (
        "9 rows: 2 not consistent, 1 needs your choice, 1 not assessable, 1 no signature found, 4 consistent."
    )
    assert "signed all 6 that have a verdict" in batch.chance.text()


def test_rows_sort_and_filter(batch, qtbot):
    batch.worst_first()
    assert set(cells(batch, FILE)[:2]) == {"slip 3.png", "slip 6.png"}
    batch.table.horizontalHeader().setSortIndicator(SCORE, Qt.SortOrder.DescendingOrder)
    scores = [float(text.replace("−", "-")) for text in cells(batch, SCORE)[:6]]
    assert (scores, cells(batch, SCORE)[6:]) == (sorted(scores, reverse=True), [""] * 3)
    batch.only.setCurrentText("Not consistent")
    qtbot.keyClicks(batch.search, "SLIP 6")
    assert cells(batch, FILE) == ["slip 6.png"]


def test_the_slider_decides_every_row_as_the_finding_panel_does(window, batch):
    slider = window.finding.threshold.slider
    for step in (slider.minimum(), slider.maximum()):
        slider.setValue(step)
        now = window.workspace.now
        decisions = [now.verdict(item).decision for item in now.state.questioned]
        counts = batch.batch.counts(now)
        assert (counts.get("Consistent", 0), counts.get("Not consistent", 0)) == (
            decisions.count("accept"),
            decisions.count("reject"),
        )
        lines = {layer.points[0, 0] for layer in batch.histogram.figure.layers if isinstance(layer, Line)}
        assert lines == {
            now.verdict(item).threshold.score for item in now.state.questioned if now.verdict(item).threshold
        }
        assert [text.startswith("✓") for text in cells(batch, RESULT)] == [one == "accept" for one in decisions]


def test_a_row_opens_the_full_view_or_the_page_that_needs_a_choice(window, batch, qtbot):
    for name, tab in (("slip 2.png", "Compare"), ("signed twice.png", "Page")):
        window.turn_to("Batch")
        batch.table.setCurrentIndex(batch.rows.index(cells(batch, FILE).index(name), 0))
        window.activateWindow()
        batch.table.setFocus()
        qtbot.waitUntil(batch.table.hasFocus)
        qtbot.keyClick(batch.table, Qt.Key.Key_Return)
        assert (window.workspace.selection.questioned.source.name, window.current_view) == (name, window.views[tab])


def test_the_csv_has_every_row_and_picked_rows_stay_picked_when_sorted(window, batch, finish, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "choose_output", lambda *_: tmp_path / "rows.csv")
    batch.csv.click()
    finish()
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines()))
    assert [row["file"].lstrip("'") for row in rows] == cells(batch, FILE)
    assert rows[0]["file"] == "'=bad.png"
    batch.table.selectRow(cells(batch, FILE).index("slip 3.png"))
    batch.worst_first()
    batch.pick.click()
    assert [item.source.name for item in window.workspace.now.state.reported] == ["slip 3.png"]


def test_one_box_serves_every_page_at_any_resolution(window, make_case, drop, finish, tmp_path, overlap):
    cheque = pages.letter(57, signatures=3)
    for name, factor in (("a", 1), ("b", 0.75)):
        cheque.image.resize([round(factor * side) for side in cheque.image.size]).save(
            tmp_path / f"{name}.png", compress_level=1
        )
    window.workspace.open(make_case(questioned=[]))
    drop(window, tmp_path)
    finish()
    window.turn_to("Page")
    finish()
    page = window.views["Page"]
    page._select(cheque.boxes[1])
    page.every.click()
    first, second = finish().state.questioned
    assert first.region.box == cheque.boxes[1]
    assert overlap(second.region.box, [0.75 * at for at in cheque.boxes[1]]) > 0.98
    window.workspace.case.undo()
    assert [item.region.box for item in window.workspace.now.state.questioned] == [None, None]
