"""The manual, in a window of its own.

It lists and searches the examiner's pages. A link to a reference page opens that page; no other link leaves them.
"""

import posixpath
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QKeySequence, QShortcut, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

from sigverify_gui.base.resources import manual_folder
from sigverify_gui.text.wording import counted
from sigverify_gui.ui.app.manual_pages import REFERENCE, ManualPage, read_manual, read_reference
from sigverify_gui.ui.widgets import theme
from sigverify_gui.ui.widgets.controls import button, card, column, described, label, row

PICTURE_WIDTH = 760
_STYLE = """
h1, h2, h3 {{ font-weight: 600; }}
h2, h3 {{ margin-top: 24px; margin-bottom: 6px; }}
p, li {{ line-height: 125%; }}
p.picture {{ line-height: 100%; }}
a {{ color: {accept}; }}
img {{ max-width: 100%; }}
table {{ border-collapse: collapse; margin-top: 6px; margin-bottom: 12px; }}
th {{ color: {muted}; text-align: left; border-bottom: 1px solid {muted}; }}
td, th {{ padding: 5px 14px 5px 4px; }}
td {{ border-bottom: 1px solid {faint}; }}
td.code {{ background-color: {ground}; border-bottom: none; padding: 8px; }}
code {{ font-family: "DejaVu Sans Mono", Consolas, Menlo, monospace; font-size: 12px; }}
pre {{ white-space: pre-wrap; margin: 0; }}
"""


class _Reader(QTextBrowser):
    def __init__(self, folder: Path, pages: dict[str, ManualPage]) -> None:
        super().__init__(openLinks=False)
        self.setFrameShape(QTextBrowser.Shape.NoFrame)
        self._folder, self._pages = folder.resolve(), pages
        self.setStyleSheet("QTextBrowser { font-size: 14px; }")
        self.document().setDocumentMargin(20)
        self._take_colours()

    def page_at(self, name: str) -> ManualPage | None:
        return self._pages.get(name) or read_reference(self._folder, name)

    def resolved(self, link: QUrl) -> QUrl:
        """Return a link on the open page as an address from the manual's folder."""
        address, here = QUrl(link), self.source().path()
        if link.isRelative() and not link.host():
            if not link.path():
                address.setPath(here)
            elif here.startswith(REFERENCE):
                address.setPath(posixpath.normpath(REFERENCE + link.path()).removeprefix(f"../{self._folder.name}/"))
        return address

    def file_at(self, address: QUrl) -> Path | None:
        """Return the manual's own file at an address, if there is one."""
        if address.isRelative() and not address.host():
            return next((one for one in self._folder.rglob("*") if self._name(one) == address.path()), None)
        return None

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()

    def loadResource(self, kind: int, address: QUrl | str) -> Any:
        address = QUrl(address)
        if kind != QTextDocument.ResourceType.ImageResource.value:
            page = self.page_at(address.path())
            return page.html if page else ""
        path, density = self.file_at(address), self.devicePixelRatioF()
        picture = QImage(str(path)) if path else QImage()
        if picture.isNull():  # given nothing, Qt would go and look for it
            picture = QImage(1, 1, QImage.Format.Format_ARGB32)
            picture.fill(0)
        width = round(min(picture.width(), PICTURE_WIDTH) * density)
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(density)
        return picture

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self._take_colours()

    def _take_colours(self) -> None:
        colours = {str(role): value for role, value in theme.colours().items()}
        style = _STYLE.format(**colours, ground=self.palette().alternateBase().color().name())
        if style != self.document().defaultStyleSheet():
            self.document().setDefaultStyleSheet(style)
            if page := self.page_at(self.source().path()):
                place = self.verticalScrollBar().value()
                self.setHtml(page.html)
                self.verticalScrollBar().setValue(place)


class Manual(QWidget):
    def __init__(self, parent: QWidget, folder: Path) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Sigverify manual")
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.pages = read_manual(folder)
        self.reader = _Reader(folder, self.pages)
        self.reader.setAccessibleName("Page of the manual")
        self.contents = described(QListWidget(), "Pages", "The manual's pages. Choose one to read it.")
        self.contents.setWordWrap(True)
        self.contents.setFixedWidth(210)
        self.contents.addItems([page.title for page in self.pages.values()])
        self.back = button("Back", "Return to where you were.", self.reader.backward)
        self.forward = button("Forward", "Go on again, after going back.", self.reader.forward)
        self.sought = QLineEdit(placeholderText="Find in the manual", clearButtonEnabled=True)
        described(self.sought, "Find", "Find words on any page. Enter goes to the next place.").setFixedWidth(240)
        self.previous = button("Previous", "Go to the place before.", lambda: self.seek(backwards=True))
        self.next = button("Next", "Go to the next place, on this page or a later one.", self.seek)
        self.note = label(style="muted")
        self.note.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        bar = row(self.back, self.forward, (self.note, 1), self.sought, self.previous, self.next)
        body = row(card(column(self.contents, margin=6)), (card(column(self.reader, margin=4)), 1))
        self.setLayout(column(bar, (body, 1), spacing=8, margin=8))
        self.resize(QSize(1080, 820).boundedTo(self.screen().availableSize() * 0.9))
        self._connect()
        self.back.setEnabled(False)
        self.forward.setEnabled(False)
        self.contents.setCurrentRow(0)
        self.reader.setFocus()
        if not self.pages:
            self.note.setText("The manual's pages are missing. Install Sigverify again.")

    def _connect(self) -> None:
        self.reader.backwardAvailable.connect(self.back.setEnabled)
        self.reader.forwardAvailable.connect(self.forward.setEnabled)
        self.reader.anchorClicked.connect(self.follow)
        self.reader.sourceChanged.connect(self._arrived)
        self.contents.currentRowChanged.connect(self._chosen)
        self.sought.textEdited.connect(self._typed)
        self.sought.returnPressed.connect(self.next.click)
        keys = QKeySequence.StandardKey
        for key, action in {
            keys.Back: self.back.click,
            keys.Forward: self.forward.click,
            keys.Find: self._begin_finding,
            keys.FindNext: self.next.click,
            keys.FindPrevious: self.previous.click,
            keys.Close: self.close,
        }.items():
            QShortcut(key, self).activated.connect(action)

    def follow(self, address: QUrl) -> None:
        """Go to a page or a heading. A PDF of the manual's opens in the system's viewer; all else is only named."""
        address = self.reader.resolved(address)
        path = self.reader.file_at(address)
        if address.isRelative() and not address.host() and self.reader.page_at(address.path()):
            self.reader.setSource(address, QTextDocument.ResourceType.HtmlResource)
        elif path and path.suffix == ".pdf":
            opened = QDesktopServices.openUrl(QUrl.fromLocalFile(path))
            self.note.setText("" if opened else f"No PDF viewer answered. The file is {path}")
        else:
            self.note.setText(f"Outside the manual, so not opened: {address.toDisplayString()}")

    def seek(self, backwards: bool = False) -> None:
        """Select the next place that has the words, going on through the pages and round to the first."""
        words, names = self.sought.text(), list(self.pages)
        holding = {name for name, page in self.pages.items() if words and words.lower() in page.text.lower()}
        flags = QTextDocument.FindFlag.FindBackward if backwards else QTextDocument.FindFlag(0)
        if holding and not self.reader.find(words, flags):
            here, step = self.contents.currentRow(), -1 if backwards else 1
            onward = (names[(here + step * distance) % len(names)] for distance in range(1, len(names) + 1))
            self.contents.setCurrentRow(names.index(next(name for name in onward if name in holding)))
            moves = QTextCursor.MoveOperation
            self.reader.moveCursor(moves.End if backwards else moves.Start)
            self.reader.find(words, flags)
        self.note.setText(f"Found on {counted(len(holding), 'page')}." if holding else "Not found." * bool(words))

    def _begin_finding(self) -> None:
        self.sought.setFocus()
        self.sought.selectAll()

    def _typed(self) -> None:
        """Stay on the place already found for as long as it still fits."""
        cursor = self.reader.textCursor()
        cursor.setPosition(cursor.selectionStart())
        self.reader.setTextCursor(cursor)
        self.seek()

    def _chosen(self, number: int) -> None:
        self.reader.setSource(QUrl(list(self.pages)[number]), QTextDocument.ResourceType.HtmlResource)

    def _arrived(self, address: QUrl) -> None:
        self.note.clear()
        names = list(self.pages)
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(names.index(address.path()) if address.path() in names else -1)


def show_manual(parent: QWidget) -> QWidget:
    """Open the manual, or bring forward the one that this window already opened."""
    manual = parent.findChild(Manual) or Manual(parent, manual_folder())
    manual.setWindowState(manual.windowState() & ~Qt.WindowState.WindowMinimized)
    manual.show()
    manual.raise_()
    manual.activateWindow()
    return manual
