"""Choosing the operating point: the ROC curve, the slider and the presets."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QSlider

from sigverify_gui.case.state import NOBODY
from sigverify_gui.engine.verification.verdict import Criterion, OperatingPoint, point_at
from sigverify_gui.figures.verification.roc import nearest_step, roc_figure
from sigverify_gui.fusion.rates import ErrorRates
from sigverify_gui.text import disclosures, wording
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import NumberBox, column, described, label, row, tip

_PRESETS: dict[Criterion, str] = {
    "balance": "Equal error rates",
    "forgeries-accepted": "Forgeries accepted, at most",
    "genuine-rejected": "Genuine rejected, at most",
}


class ThresholdPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.curve = Canvas(titled=False, captioned=False)
        self.curve.setMinimumHeight(110)
        self.curve.pointed.connect(self._drag)
        self.slider = described(
            QSlider(Qt.Orientation.Horizontal),
            "Threshold",
            "Stricter accepts fewer forgeries and rejects more genuine signatures. "
            "The slider stops where fewer than ten errors in the validation support a rate.",
        )
        self.slider.valueChanged.connect(self._step_to)
        self.consequences = label()
        self.consequences.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.slider.sliderPressed.connect(self._hold_still)
        self.slider.sliderReleased.connect(self._let_go)
        self.preset = described(QComboBox(placeholderText="Set by hand"), "Preset", "Place the threshold by a rule.")
        self.preset.addItems(list(_PRESETS.values()))
        self.preset.setMinimumWidth(1)
        self.preset.activated.connect(self._apply_preset)
        self.limit = described(
            NumberBox("%", 0.1, 50, 5), "Highest error rate", "The highest rate that the preset allows."
        )
        self.limit.valueChanged.connect(self._apply_preset)
        scale = row(label("Lenient", "caption"), (self.slider, 1), label("Strict", "caption"))
        self.setLayout(column((self.curve, 1), scale, self.consequences, row((self.preset, 1), self.limit), spacing=4))

    @property
    def _rates(self) -> ErrorRates | None:
        return self.workspace.now.rates(self.workspace.selection.questioned)

    def redraw(self) -> None:
        now, selection = self.workspace.now, self.workspace.selection
        tier, rates, threshold, point = (
            now.known(selection.questioned).tier,
            self._rates,
            now.threshold(selection.questioned),
            now.state.operating_point,
        )
        self.slider.setEnabled(bool(threshold and rates and rates.last > rates.first))
        self.preset.setEnabled(bool(threshold))
        self.limit.setEnabled(bool(threshold) and point.criterion != "balance")
        by_hand = point.criterion == "balance" and point.value != 0
        self.preset.setCurrentIndex(-1 if by_hand else list(_PRESETS).index(point.criterion))
        if not (tier and rates and threshold):
            absent = "The error rates appear once there are enough references."
            if selection.questioned and now.person_of(selection.questioned) == NOBODY:
                absent = "If it bears one of the names, choose that person under Against."
            self.curve.show_figure(None, "The profile has no error rates for an exhibit so poor." if tier else absent)
            self.consequences.setText("")
            return
        with QSignalBlocker(self.slider), QSignalBlocker(self.limit):
            self.slider.setRange(rates.first, rates.last)
            if not self.slider.isSliderDown():
                self.slider.setValue(threshold.step)
            if point.criterion != "balance" and abs(self.limit.value() - 100 * point.value) > 1e-9:
                self.limit.setValue(100 * point.value)
        item, retina = selection.questioned, selection.retina
        finding = now.finding(item) if item and now.verdict(item).decision != "none" else None
        own = tier.retina_curves[retina] if retina is not None else None
        named = (f"Retina {retina + 1}", own) if own and retina is not None else None
        self.curve.show_figure(roc_figure(rates, threshold, finding.deciding_score if finding else None, named))
        shown = now.finding(item) if item else None
        grade = shown.grade if shown else None
        said = f"in {grade} condition, " * (grade not in (None, "good")) + f"{wording.consequences(threshold)}."
        if shown and not finding:
            said = f"where there is a verdict, {said}"
        said = " ".join([said.capitalize(), *wording.upper_ends([threshold])])
        said += " The profile's validation is too small to support any other threshold." * (rates.first == rates.last)
        fitted = disclosures.fitted_on(now.state.profile, filter(None, (item, *now.state.references)))
        measured = f"{fitted} Measured" if fitted else "Measured on other writers,"
        self.consequences.setText(said if threshold.met else wording.unmet(threshold))
        self.consequences.setToolTip(
            tip(
                f"{measured} with {tier.references} references each. The intervals are "
                f"{wording.interval(threshold.forgeries_accepted)} of forgeries and "
                f"{wording.interval(threshold.genuine_rejected)} of genuine signatures."
            )
        )

    def _hold_still(self) -> None:
        """Keep the words below the slider to their height, or a longer sentence would move it under the pointer."""
        self.consequences.setFixedHeight(self.consequences.height())

    def _let_go(self) -> None:
        self.consequences.setMinimumHeight(0)
        self.consequences.setMaximumHeight(self.maximumHeight())

    def _step_to(self, step: int) -> None:
        if rates := self._rates:
            self.workspace.preview(point_at(rates, step))

    def _drag(self, x: float, y: float) -> None:
        if rates := self._rates:
            self._step_to(nearest_step(rates, x, y))

    def _apply_preset(self) -> None:
        criterion = list(_PRESETS)[max(self.preset.currentIndex(), 0)]
        self.workspace.preview(OperatingPoint(criterion, 0.0 if criterion == "balance" else self.limit.value() / 100))
