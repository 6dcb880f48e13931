"""Light and dark looks, from the same colours that the figures use."""

from functools import cache
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from sigverify_gui.base.resources import resource
from sigverify_gui.figures.scene import DARK, LIGHT, Role
from sigverify_gui.ui.app import preferences

_GROUND = {False: "#eef1f5", True: "#171b22"}
_STYLE = """
QMainWindow, QDialog {{ background: {ground}; }}
QFrame#card {{ background: {paper}; border: 1px solid {faint}; border-radius: 8px; }}
QFrame#card[dropping="true"] {{ border: 1px dashed {accept}; background: {wash}; }}
QFrame#notice {{ background: {warm}; border: 1px solid {third}; border-radius: 6px; }}
QLabel[style="section"] {{ font-weight: 600; }}
QLabel[style="caption"] {{ color: {muted}; font-size: 11px; }}
QLabel[style="statement"] {{ font-size: 12px; }}
QLabel[style="muted"] {{ color: {muted}; }}
QLabel[style="title"] {{ font-size: 24px; font-weight: 600; }}
QLabel[style="headline"] {{ font-size: 15px; font-weight: 700; }}
QLabel[style="warning"] {{ background: {warm}; border-radius: 4px; padding: 4px 6px; font-size: 11px; }}
QLabel[role="accept"] {{ color: {accept}; }}
QLabel[role="reject"] {{ color: {reject}; }}
QLabel[role="muted"] {{ color: {muted}; }}
QPushButton {{ background: {paper}; border: 1px solid {faint}; border-radius: 6px; padding: 5px 10px; }}
QPushButton:flat {{ border-color: transparent; color: {muted}; padding: 4px 10px; }}
QPushButton[style="link"] {{ border-color: transparent; color: {accept}; padding: 1px 3px; font-size: 11px; }}
QPushButton[style="link"]:focus {{ border-color: {ink}; }}
QPushButton:checked {{ background: {wash}; border-color: {accept}; color: {accept}; }}
QPushButton:hover {{ background: {wash}; }}
QPushButton:focus {{ border-color: {ink}; outline: none; }}
QComboBox:focus, QCheckBox:focus {{ color: {accept}; }}
QPushButton:disabled {{ color: {muted}; background: {ground}; }}
QPushButton[primary="true"]:enabled {{ background: {accept}; color: {paper}; font-weight: 600; }}
QPushButton[primary="true"]:enabled:focus {{ border-color: {ink}; }}
#card QListView#items, QScrollArea, QScrollArea > QWidget > QWidget {{ background: {paper}; border: none; }}
QScrollArea#desk QLabel {{ background: {ground}; }}
QFrame#standing {{ background: {wash}; border: 1px solid {accept}; border-radius: 6px; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {faint}; }}
QTabBar::tab {{ padding: 7px 12px; color: {muted}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {ink}; border-bottom-color: {accept}; }}
QTabBar::tab:focus {{ background: {wash}; }}
QSlider::groove:horizontal {{ height: 4px; background: {faint}; border-radius: 2px; }}
QSlider::handle:horizontal {{
    width: 14px; margin: -7px 0; border-radius: 9px; background: {paper}; border: 2px solid {accept};
}}
QSlider::handle:horizontal:focus {{ background: {accept}; }}
QSlider::handle:horizontal:disabled {{ border-color: {faint}; }}
QSlider {{ min-height: 20px; }}
QScrollBar:vertical {{ width: 9px; background: {paper}; }}
QScrollBar:horizontal {{ height: 9px; background: {paper}; }}
QScrollBar::handle {{ background: {faint}; border-radius: 4px; min-height: 24px; min-width: 9px; }}
QScrollBar::handle:hover {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QCheckBox:disabled {{ color: {muted}; }}
QCheckBox::indicator, QListWidget::indicator {{
    width: 13px; height: 13px; border: 1px solid {muted}; border-radius: 3px;
}}
QCheckBox::indicator:checked, QListWidget::indicator:checked {{
    border-color: #0b62b0; background: #0b62b0; image: url("{tick}");
}}
QListWidget {{ border: none; }}
QListWidget::item {{ padding: 4px; border-bottom: 1px solid {faint}; }}
QListWidget::item:selected {{ background: {wash}; color: {ink}; }}
QTableView {{ border: none; selection-background-color: {wash}; selection-color: {ink}; }}
QTableView::item {{ padding: 0 6px; border-bottom: 1px solid {faint}; }}
QTableView::item:selected {{ background: {wash}; }}
QHeaderView::section {{
    background: {paper}; color: {muted}; font-weight: 600; padding: 4px 7px;
    border: none; border-bottom: 1px solid {muted};
}}
QLineEdit, QPlainTextEdit {{ border: 1px solid {faint}; border-radius: 6px; padding: 4px; background: {paper}; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {accept}; }}
QAbstractSpinBox QLineEdit {{ border: none; padding: 0; }}
QSplitter::handle {{ background: transparent; }}
QStatusBar::item {{ border: none; }}
QProgressBar {{ background: {faint}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accept}; border-radius: 3px; }}
"""


def _application() -> QApplication:
    return cast(QApplication, QApplication.instance())


@cache
def is_dark() -> bool:
    return _application().palette().window().color().lightness() < 128


def colours() -> dict[Role, str]:
    return DARK if is_dark() else LIGHT


def colour(role: Role, opacity: float = 1.0) -> QColor:
    chosen = QColor(colours()[role])
    chosen.setAlphaF(opacity)
    return chosen


def follow_system() -> None:
    """Take the system's look now, and whenever it changes, unless the examiner has chosen one."""
    hints = _application().styleHints()
    hints.colorSchemeChanged.connect(lambda _: apply(_wants_dark()))
    _application().setStyle("Fusion")
    apply(_wants_dark())


def _wants_dark() -> bool:
    chosen = preferences.text("theme")
    return chosen == "dark" if chosen else _application().styleHints().colorScheme() == Qt.ColorScheme.Dark


def switch() -> None:
    preferences.remember("theme", "light" if is_dark() else "dark")
    apply(not is_dark())


def apply(dark: bool) -> None:
    roles = DARK if dark else LIGHT
    ground = _GROUND[dark]
    kinds = QPalette.ColorRole
    palette = QPalette(QColor(roles["paper"]), QColor(ground))
    painted = {
        roles["ink"]: (kinds.WindowText, kinds.Text, kinds.ButtonText, kinds.ToolTipText),
        roles["paper"]: (kinds.Base, kinds.Button, kinds.HighlightedText, kinds.ToolTipBase),
        roles["accept"]: (kinds.Highlight, kinds.Accent, kinds.Link),
        roles["muted"]: (kinds.PlaceholderText,),
        ground: (kinds.AlternateBase,),
    }
    for value, parts in painted.items():
        for part in parts:
            palette.setColor(part, QColor(value))
    for part in painted[roles["ink"]]:
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(roles["muted"]))
    is_dark.cache_clear()
    _application().setPalette(palette)
    tints = {
        "tick": resource("tick.svg").as_posix(),
        "ground": ground,
        "wash": "#27364a" if dark else "#e8f1fa",
        "warm": "#3d3620" if dark else "#fdf4dc",
    }
    _application().setStyleSheet(_STYLE.format(**{str(role): value for role, value in roles.items()}, **tints))
