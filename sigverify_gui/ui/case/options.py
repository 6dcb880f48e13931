"""What the examiner chooses and declares about the whole case."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox

from sigverify_gui.case.actions.options import SetOptions
from sigverify_gui.engine.verification.finding import METHODS
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.answers import set_blind
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.widgets.controls import column, described, row

SCRIPTS = (
    "Latin",
    "Arabic",
    "Bengali",
    "Chinese",
    "Cyrillic",
    "Devanagari",
    "Greek",
    "Hebrew",
    "Japanese",
    "Korean",
    "Other",
)
ORIGINALS = (
    "Tick only if every item was scanned from ink on paper, not from a copy or a print. The report says so. "
    "An item's own notes override this."
)
BLIND = "Hide each finding until you have recorded your own view. Tick it before you add the questioned signature."


class OptionsPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.originals = described(QCheckBox("Every item is an original"), "Every item is an original", ORIGINALS)
        self.originals.clicked.connect(lambda ticked: self._set(originals=ticked))
        self.blind = described(QCheckBox("Blind mode"), "Blind mode", BLIND)
        self.blind.clicked.connect(lambda ticked: set_blind(self, workspace, ticked))
        self.method = described(
            QComboBox(), "Method", "Strokes and retinas combined, or the thesis's retina vote alone."
        )
        self.method.addItems([method.replace("-", " ").capitalize() for method in METHODS])
        self.method.activated.connect(lambda index: self._set(method=METHODS[index]))
        self.script = described(QComboBox(), "Script", "A script that the profile hardly saw gets no likelihood ratio.")
        self.script.addItems(["Script…", *SCRIPTS])
        self.script.activated.connect(lambda index: self._set(script=SCRIPTS[index - 1] if index else ""))
        self.setLayout(
            column(self.blind, self.originals, row((self.method, 1), (self.script, 1), spacing=6), spacing=4, margin=8)
        )

    def redraw(self) -> None:
        options = self.workspace.now.state.options
        self.setEnabled(not self.workspace.case.read_only)
        self.blind.setChecked(self.workspace.now.state.blind)
        self.originals.setChecked(options.originals)
        self.method.setCurrentIndex(METHODS.index(options.method))
        self.script.setCurrentIndex(max(self.script.findText(options.script), 0))

    def _set(self, **changes: object) -> None:
        self.workspace.do(SetOptions(replace(self.workspace.now.state.options, **changes)))  # type: ignore[arg-type]
