"""What an empty window shows."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QWidget

from sigverify_gui.base.resources import resource
from sigverify_gui.ui.widgets.controls import button, column, label, restyle, row

_STEPS = (
    (
        "Add the references",
        "A folder or a sheet of signatures known to be the writer's. Eight or more is best. "
        "For several people, drop a folder that holds a folder for each.",
    ),
    ("Drop the questioned signature", "A crop, a photo, a page or a PDF. It is compared as soon as it lands."),
    ("Move the slider", "Choose how to weigh accepted forgeries against rejected genuine signatures."),
    ("Export the report", "A PDF with the items, the finding, the figures and the method's error rates."),
)


def welcome(
    add_references: Callable[[], None], open_case: Callable[[], None], open_demo: Callable[[], None]
) -> QWidget:
    icon = QLabel()
    icon.setPixmap(QIcon(str(resource("icon.svg"))).pixmap(52))
    title = column(
        label("Sigverify", "title"),
        label("Compare a questioned signature with known ones, and see why.", "muted"),
        spacing=0,
    )
    steps = []
    for number, (name, detail) in enumerate(_STEPS, 1):
        badge = label(str(number), "title")
        restyle(badge, "role", "accept")
        badge.setFixedWidth(52)
        badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
        steps.append(row(badge, (column(label(name, "section"), label(detail, "muted"), spacing=1), 1), spacing=14))
    actions = row(
        button("Open a folder of references…", "Choose the folder of known signatures.", add_references, primary=True),
        button("Open a case…", "Open a case that was saved before.", open_case),
        button("Try the demo", "Open a case made of generated signatures.", open_demo),
        None,
    )
    actions.setContentsMargins(66, 8, 0, 0)
    page, middle = QWidget(), QWidget()
    middle.setLayout(column(None, row(icon, (title, 1), spacing=14), *steps, actions, None, spacing=18))
    middle.setMaximumWidth(560)
    page.setLayout(row(None, (middle, 20), None, margin=16))
    return page
