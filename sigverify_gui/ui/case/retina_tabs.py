"""The tabs of the retina matcher."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QSlider

from sigverify_gui.case.state import Item
from sigverify_gui.figures.comparison.signature import retinas_figure
from sigverify_gui.figures.scene import Figure
from sigverify_gui.figures.verification import rotation
from sigverify_gui.figures.verification.sinogram import Sinogram
from sigverify_gui.figures.verification.votes import margins, margins_figure
from sigverify_gui.text import wording
from sigverify_gui.ui.app.workspace import Workspace
from sigverify_gui.ui.case.panel import Panel, Prepared
from sigverify_gui.ui.widgets.canvas import Canvas
from sigverify_gui.ui.widgets.controls import column, described, label, row

NO_QUESTIONED, NO_REFERENCE = ("Drop a questioned signature anywhere on the window.", "Add references on the left.")


def why_not_shown(workspace: Workspace, item: Item | None, absent: str) -> str:
    return str(workspace.now.problem(item) or ("Paused." if workspace.paused else "Reading…")) if item else absent


def heading(item: Item) -> str:
    return f"{'Reference' if item.is_reference else 'Questioned'} {item.label} · {item.region.name}"


class RetinasView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.signature, self.margins = Canvas(True), Canvas()
        self.signature.pointed.connect(self._pick_on_signature)
        self.margins.pointed.connect(self._pick_column)
        self.setLayout(column((self.signature, 3), (self.margins, 2), spacing=10, margin=2))

    def redraw(self) -> None:
        selection = self.workspace.selection
        item, placed = selection.subject, self.workspace.placed(selection.subject)
        seen = margins(self.workspace.now, selection.questioned)
        votes = (seen.votes, seen.values) if seen and item == selection.questioned else ()
        figure = retinas_figure(placed, heading(item), selection.retina, *votes) if placed and item else None
        self.signature.show_figure(figure, why_not_shown(self.workspace, item, NO_QUESTIONED))
        self.margins.show_figure(
            margins_figure(seen, selection.retina) if seen else None, "Votes and margins are shown only with a verdict."
        )

    def _pick_on_signature(self, x: float, y: float) -> None:
        if placed := self.workspace.placed(self.workspace.selection.subject):
            self.workspace.select(retina=placed.nearest_retina(x, y))

    def _pick_column(self, x: float, _: float) -> None:
        self.workspace.select(retina=min(max(round(x), 0), self.workspace.now.state.settings.retinas.retinas - 1))


class SinogramView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._sinogram = Prepared[Sinogram](self)
        self._subject = label(style="section", wrap=False)
        self._subject.setMinimumWidth(1)
        self.retina = described(QComboBox(), "Retina", "The retina whose projections are shown.")
        self.retina.activated.connect(lambda index: workspace.select(retina=index))
        self.angle = described(QSlider(Qt.Orientation.Horizontal), "Angle", "The angle of the projection.")
        self.angle.valueChanged.connect(lambda step: workspace.select(angle=step))
        self._beside = Prepared[Sinogram](self)
        self.signature, self.other_signature = Canvas(True, captioned=False), Canvas(True, captioned=False)
        self.projection, self.before, self.after, self.other_before, self.other_after = (
            Canvas(captioned=False) for _ in range(5)
        )
        for canvas, last in ((self.before, 179), (self.other_before, 179), (self.after, 359), (self.other_after, 359)):
            canvas.pointed.connect(lambda x, _, last=last: self._pick_angle(min(max(x, 0), last)))
        controls = row((self._subject, 3), self.retina, label("Angle", "muted"), (self.angle, 2))
        beams = row((self.signature, 2), (self.other_signature, 2), (self.projection, 3), spacing=10)
        before = row((self.before, 1), (self.other_before, 1), spacing=14)
        after = row((self.after, 1), (self.other_after, 1), spacing=14)
        self.setLayout(column(controls, (beams, 1), (before, 1), (after, 1), spacing=6, margin=2))

    def redraw(self) -> None:
        selection, settings = self.workspace.selection, self.workspace.now.state.settings.retinas
        retina, angle = (
            settings.retinas - 1 if selection.retina is None else selection.retina,
            selection.angle % settings.angles,
        )
        with QSignalBlocker(self.angle):
            self.angle.setMaximum(settings.angles - 1)
            self.angle.setValue(angle)
        if self.retina.count() != settings.retinas:
            self.retina.clear()
            self.retina.addItems(
                [wording.retina_name(index, settings).capitalize() for index in range(settings.retinas)]
            )
        self.retina.setCurrentIndex(retina)
        self._subject.setText(heading(selection.subject) if selection.subject else "")
        item = selection.subject
        other = selection.other if item == selection.questioned else selection.questioned
        shown, beside = self._prepared(self._sinogram, item, retina), self._prepared(self._beside, other, retina)
        names = item.label if item else "", other.label if other else ""
        self.projection.show_figure(shown.projection(angle, beside, names) if shown else None)
        absent = why_not_shown(self.workspace, item, NO_QUESTIONED)
        self._show(shown, names[0], angle, absent, self.signature, self.before, self.after)
        self._show(beside, names[1], angle, "", self.other_signature, self.other_before, self.other_after)

    def _prepared(self, prepared: Prepared[Sinogram], item: Item | None, retina: int) -> Sinogram | None:
        placed = self.workspace.placed(item)
        return prepared.of((placed, retina), lambda _: Sinogram(placed, retina).prepared()) if placed else None

    @staticmethod
    def _show(sinogram: Sinogram | None, name: str, angle: int, absent: str, *canvases: Canvas) -> None:
        if sinogram is None:
            for canvas in canvases:
                canvas.show_figure(None, absent if canvas is canvases[0] else "")
            return
        figures = sinogram.on_signature(angle), sinogram.before(angle), sinogram.after(angle)
        titles = f"Beams through {name}", f"Sinogram of {name}", f"{name} after zero decimation"
        for canvas, figure, title in zip(canvases, figures, titles, strict=True):
            empty = "This retina holds no ink, so it has no sinogram." if canvas is canvases[1] else ""
            canvas.show_figure(replace(figure, title=title) if figure else None, empty)

    def _pick_angle(self, degrees: float) -> None:
        angles = self.workspace.now.state.settings.retinas.angles
        self.workspace.select(angle=round(degrees * angles / 180) % angles)


class RotationView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._subject = label(style="section")
        self.before, self.after, self.path = (Canvas(True, captioned=False), Canvas(True, captioned=False), Canvas())
        self._path = Prepared[Figure](self)
        pictures = row((self.before, 1), (self.after, 1), spacing=14)
        self.setLayout(column(self._subject, (pictures, 2), (self.path, 3), spacing=10, margin=2))

    def redraw(self) -> None:
        item, now = self.workspace.selection.subject, self.workspace.now
        placed, model = self.workspace.placed(item), now.known(item).model
        aligned = placed if model and item and (item.is_reference or now.own_finding(item)) else None
        self._subject.setText(heading(item) if item else "")
        self.before.show_figure(
            rotation.before_figure(placed) if placed else None, why_not_shown(self.workspace, item, NO_QUESTIONED)
        )
        self.after.show_figure(rotation.after_figure(aligned) if aligned else None)
        if aligned and model:
            self.path.show_figure(
                self._path.of((aligned, now.known(item).key), lambda _: rotation.path_figure(aligned, model))
            )
        else:
            self.path.show_figure(None, "The turn is found once there are references to align with." if placed else "")
