import pytest
from PIL import Image
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextDocument
from PySide6.QtWidgets import QWidget

from sigverify_gui.base.resources import manual_folder
from sigverify_gui.figures.scene import DARK, LIGHT
from sigverify_gui.ui.app.manual import PICTURE_WIDTH, Manual, show_manual
from sigverify_gui.ui.widgets import theme

FILLER = "\n\nA line of filler.\n" * 120
PAGES = {
    "README.md": "# Start\n\n[Zebras](zebra.md#what-its-stripes-mean), [apes](ape.md). One *needle*.",
    "ape.md": "# Apes\n\n![wide](pictures/wide.png)\n\n| Kind | Count |\n|---|---|\n| gibbon | 3 |\n\n```\n<b>\n```",
    "middle.md": "# Unlinked\n\nA `needle` and a\nsecond Needle.",
    "zebra.md": f"# Zebras\n\n[Down](#end){FILLER}\n## What it's `stripes` mean?{FILLER}\n## End{FILLER}\n## End\n",
}


@pytest.fixture
def parent(no_leaks):
    widget = QWidget()
    yield widget
    widget.deleteLater()


@pytest.fixture
def manual(parent, tmp_path, qtbot):
    folder = tmp_path / "docs"
    (folder / "pictures").mkdir(parents=True)
    for name, text in PAGES.items():
        (folder / name).write_text(text)
    for path in (folder / "pictures" / "wide.png", tmp_path / "outside.png"):
        Image.new("RGB", (2000, 500), "red").save(path)
    for path in (folder / "sample.pdf", tmp_path / "outside.pdf", tmp_path / "outside.md"):
        path.write_text("x")
    shown = Manual(parent, folder)
    with qtbot.waitExposed(shown):
        shown.show()
    return shown


def title(manual):
    assert manual.reader.toPlainText().startswith(manual.contents.currentItem().text())
    return manual.contents.currentItem().text()


def place_of(manual, words):
    """Return the middle of some words' first letter, in the reader's viewport."""
    cursor = manual.reader.document().find(words)
    cursor.setPosition(cursor.selectionStart() + 1)
    return manual.reader.cursorRect(cursor).center()


def test_pages_are_listed_in_the_order_that_the_first_gives(manual):
    assert [manual.contents.item(row).text() for row in range(4)] == ["Start", "Zebras", "Apes", "Unlinked"]
    assert (title(manual), manual.back.isEnabled()) == ("Start", False)


def test_a_click_goes_to_a_heading_of_another_page_and_back_returns(manual, qtbot):
    qtbot.mouseClick(manual.reader.viewport(), Qt.MouseButton.LeftButton, pos=place_of(manual, "Zebras"))
    assert title(manual) == "Zebras"
    assert 0 <= place_of(manual, "What it's").y() < 60
    manual.follow(QUrl("#end"))
    assert 0 <= place_of(manual, "End").y() < 60
    manual.back.click()
    assert 0 <= place_of(manual, "What it's").y() < 60
    manual.back.click()
    assert (title(manual), manual.back.isEnabled()) == ("Start", False)
    manual.forward.click()
    assert title(manual) == "Zebras"
    assert 'id="end-1"' in manual.pages["zebra.md"].html


def test_a_table_a_picture_and_code_are_shown(manual):
    manual.contents.setCurrentRow(2)
    document = manual.reader.document()
    assert document.find("gibbon").currentTable().columns() == 2
    assert "<b>" in document.toPlainText()
    picture = document.resource(QTextDocument.ResourceType.ImageResource.value, QUrl("pictures/wide.png"))
    assert picture.width() == PICTURE_WIDTH
    assert manual.reader.viewport().grab().toImage().pixelColor(100, 120).name() == "#ff0000"
    assert manual.reader.horizontalScrollBar().maximum() == 0


def test_find_goes_through_every_page_and_round_both_ways(manual, qtbot):
    def found():
        return title(manual), manual.reader.textCursor().selectedText()

    qtbot.keyClicks(manual.sought, "needle")
    seen = [found()]
    for control in (manual.next, manual.next, manual.next, manual.previous):
        control.click()
        seen.append(found())
    start, first, second = ("Start", "needle"), ("Unlinked", "needle"), ("Unlinked", "Needle")
    assert seen == [start, first, second, start, second]
    assert manual.note.text() == "Found on 2 pages."
    qtbot.keyClicks(manual.sought, "ss")
    assert manual.note.text() == "Not found."


def test_nothing_outside_the_manual_is_opened_or_shown(manual, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda address: opened.append(address.toLocalFile()) or True)
    outside = ["https://example.invalid/ape.md", "//example.invalid/ape.md", "../outside.md", "../outside.pdf"]
    for address in [*outside, (tmp_path / "outside.pdf").as_uri(), "absent.md"]:
        manual.follow(QUrl(address))
        assert (title(manual), opened) == ("Start", [])
        assert manual.note.text().endswith(address)
    for address in ("../outside.png", (tmp_path / "outside.png").as_uri()):
        assert manual.reader.loadResource(QTextDocument.ResourceType.ImageResource.value, QUrl(address)).width() == 1
    manual.follow(QUrl("sample.pdf"))
    assert opened == [(tmp_path / "docs" / "sample.pdf").as_posix()]


def test_a_link_opens_a_reference_page_which_is_neither_listed_nor_searched(manual, tmp_path):
    (tmp_path / "reference").mkdir()
    (tmp_path / "reference" / "figures.md").write_text(f"# Figures\n\nOkapi.{FILLER}\n## Rates{FILLER}")
    (tmp_path / "reference" / "method.md").write_text(f"# Method{FILLER}\n## Steps{FILLER}")
    manual.follow(QUrl("../reference/figures.md#rates"))
    assert 0 <= place_of(manual, "Rates").y() < 60
    assert (manual.contents.count(), manual.contents.currentRow()) == (4, -1)
    manual.follow(QUrl("method.md"))
    manual.follow(QUrl("#steps"))
    assert 0 <= place_of(manual, "Steps").y() < 60
    manual.follow(QUrl("../outside.md"))
    assert manual.note.text().startswith("Outside the manual")
    manual.follow(QUrl("../docs/ape.md"))
    assert title(manual) == "Apes"
    manual.back.click()
    assert manual.reader.toPlainText().startswith("Method")
    manual.contents.setCurrentRow(1)
    assert title(manual) == "Zebras"
    manual.sought.setText("Okapi")
    manual.seek()
    assert manual.note.text() == "Not found."


def test_an_open_page_follows_the_theme(manual, qapp):
    palette, style = qapp.palette(), qapp.styleSheet()
    try:
        for dark, colours in ((True, DARK), (False, LIGHT)):
            theme.apply(dark)
            qapp.processEvents()
            assert manual.reader.document().find("apes").charFormat().foreground().color().name() == colours["accept"]
    finally:
        qapp.setStyleSheet(style)
        qapp.setPalette(palette)


def test_the_shipped_manual_opens_once(parent):
    shown = show_manual(parent)
    assert shown.isWindow() and shown.isVisible() and show_manual(parent) is shown
    assert shown.contents.count() == len(list(manual_folder().glob("*.md"))) > 5
