"""Enrolling a writer's retinas, and measuring a questioned signature against them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Record
from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.kernels import kernel
from sigverify_gui.base.parallel import Progress, in_parallel, silent
from sigverify_gui.imaging.tracing.line import CentreLine
from sigverify_gui.retinas import radon, ring, zoning
from sigverify_gui.retinas.ring import RingModel
from sigverify_gui.retinas.rotation import half_turns, rotation_deg
from sigverify_gui.retinas.settings import RetinaSettings
from sigverify_gui.retinas.zoning import Drawing

LEAST_INK = 0.1  # a retina with a shorter line than this share of its radius is empty
ASKEW_DEG = 25.0
SINGLE_STARTS = 3
FEWEST_FOR_SPREAD = 3  # two references are always equally far from their mean


@dataclass(frozen=True)
class RetinaModel(Record):
    """One writer's rings. A retina that the references leave empty has no ring, and abstains."""

    settings: RetinaSettings
    rings: tuple[RingModel | None, ...]
    aligner: RingModel  # a global ring, which turns the references and the questioned signature alike
    rotations_deg: Floats  # (references,), the turn that aligned each
    distances: Floats  # (references, retinas), infinite where the retina is empty or abstains
    ink_px: Floats  # (retinas,), the references' mean length of line in each

    @cached_property
    def usual(self) -> tuple[Floats, Floats]:
        """The mean and the deviation of the references' own distances in each retina; NaN where it abstains."""
        distances = np.ma.masked_invalid(self.distances)
        mean = distances.mean(0).filled(np.nan)
        deviation = distances.std(0, ddof=1).filled(0)
        return mean, np.maximum(deviation, self.settings.least_spread * mean)

    @cached_property
    def _local(self) -> tuple[Indices, Floats, Floats, Floats]:
        """The local retinas that have a ring, and those rings' folded means in stacks."""
        voting = {index: model.folded for index, model in enumerate(self.rings[:-1]) if model}
        evens, odds, squares = (np.array([means[part] for means in voting.values()]) for part in range(3))
        return np.array(list(voting), int), evens, odds, squares


@dataclass(frozen=True)
class RetinaMeasurement(Record):
    """One signature against one writer."""

    rotation_deg: float
    distances: Floats  # (retinas,), infinite where the retina is empty or abstains


def _ink_in(drawing: Drawing, centre: Floats | None, settings: RetinaSettings) -> tuple[Floats, Floats, float]:
    disc = (np.zeros(2), np.inf) if centre is None else (centre, float(settings.radius_px))
    return radon.within(drawing.points, drawing.lengths, *disc)


def projections(drawing: Drawing, centre: Floats | None, settings: RetinaSettings) -> Floats | None:
    """Return the sinogram of the retina at `centre`, or of the global one. None if it is empty."""
    points, lengths, total = _ink_in(drawing, centre, settings)
    if centre is not None and total < LEAST_INK * settings.radius_px:
        return None
    return radon.sinogram(points, lengths, settings.angles, settings.pen_px)


def observations(drawing: Drawing, centre: Floats | None, settings: RetinaSettings) -> Floats | None:
    """Return half a turn of frames for the retina at `centre`, or for the global one. None if it is empty."""
    sinogram = projections(drawing, centre, settings)
    if sinogram is None:
        return None
    return radon.observe(sinogram, settings.global_beams if centre is None else settings.local_beams)


def retina_centres(drawing: Drawing, settings: RetinaSettings) -> list[Floats | None]:
    """Return each local retina's centre, then None for the global one."""
    return [*zoning.centres(drawing, settings), None]


def _whole_frames(line: CentreLine, turn_deg: float, settings: RetinaSettings) -> Floats:
    frames = observations(zoning.draw(line, turn_deg, settings), None, settings)
    assert frames is not None
    return frames


def align(line: CentreLine, aligner: RingModel, settings: RetinaSettings) -> tuple[float, Indices]:
    """Return the turn that aligns a signature with a global ring, and the path that gave it."""
    path = aligner.periodic_path(_whole_frames(line, 0, settings))
    return rotation_deg(path, settings.states), path


def _train(sequences: Sequence[Floats], settings: RetinaSettings) -> RingModel:
    return ring.train(sequences, settings.states, settings.stay, settings.passes)


def _align_references(
    lines: Sequence[CentreLine], settings: RetinaSettings, progress: Progress
) -> tuple[RingModel, Floats]:
    """Return the global ring that aligns the references with one another, and each one's turn."""
    stage = "Aligning the references"
    as_scanned = list(in_parallel(lambda line: _whole_frames(line, 0, settings), lines, stage, progress))

    def turns(model: RingModel) -> Floats:
        return np.array([rotation_deg(model.periodic_path(frames), settings.states) for frames in as_scanned])

    def retrained(rough: Floats) -> RingModel:
        """Train a second ring with the rough turns undone, since those turns blurred the first."""
        typical = rough[np.abs(half_turns(rough[:, None] - rough)).sum(1).argmin()]
        offset = typical if abs(typical) > ASKEW_DEG else 0.0
        pairs = list(zip(lines, rough - offset, strict=True))
        return _train(list(in_parallel(lambda pair: _whole_frames(*pair, settings), pairs, stage, progress)), settings)

    rough = turns(_train(as_scanned, settings))
    aligner = retrained(rough)
    if np.abs(rough).max() > ASKEW_DEG:  # scans that lie every way can blur the first ring past repair
        others = [retrained(turns(_train([frames], settings))) for frames in as_scanned[:SINGLE_STARTS]]
        aligner = min([aligner, *others], key=lambda model: sum(model.decode(frames)[0] for frames in as_scanned))
    return aligner, turns(aligner)


def enrol(lines: Sequence[CentreLine], settings: RetinaSettings, progress: Progress = silent) -> RetinaModel:
    """Train the global ring, align the references by it, then zone them and train every retina's ring."""
    aligner, turns = _align_references(lines, settings, progress)
    drawings = [zoning.draw(line, turn, settings) for line, turn in zip(lines, turns, strict=True)]
    centres = [retina_centres(drawing, settings) for drawing in drawings]

    def fit_retina(retina: int) -> tuple[RingModel | None, list[float]]:
        seen = [observations(drawing, at[retina], settings) for drawing, at in zip(drawings, centres, strict=True)]
        inked = [frames for frames in seen if frames is not None]
        enough = len(inked) >= max(len(seen) / 2, min(FEWEST_FOR_SPREAD, len(seen)))
        model = _train(inked, settings) if enough else None
        return model, [_distance(model, frames) for frames in seen]

    ink = [
        [_ink_in(drawing, centre, settings)[2] for centre in at] for drawing, at in zip(drawings, centres, strict=True)
    ]
    fitted = in_parallel(fit_retina, range(settings.retinas), "Training the retinas", progress)
    rings, distances = zip(*fitted, strict=True)
    return RetinaModel(settings, rings, aligner, turns, np.array(distances).T, np.mean(ink, axis=0))


def measure(line: CentreLine, model: RetinaModel, turn_deg: float | None = None) -> RetinaMeasurement:
    """Align a signature with the references, unless its turn is given; then zone it, and decode each retina."""
    settings = model.settings
    turn = align(line, model.aligner, settings)[0] if turn_deg is None else turn_deg
    drawing = zoning.draw(line, turn, settings)
    distances = np.full(settings.retinas, np.inf)
    distances[-1] = _distance(model.rings[-1], observations(drawing, None, settings))
    voting, *means = model._local
    if len(voting):
        sizes = settings.radius_px, settings.angles, settings.pen_px, settings.local_beams
        centres = zoning.centres(drawing, settings)[voting]
        distances[voting] = _decode_all(drawing.points, drawing.lengths, centres, tuple(means), sizes, settings.stay)
    return RetinaMeasurement(turn, distances)


@kernel
def _decode_all(
    points: Floats, lengths: Floats, centres: Floats, means: tuple[Floats, ...], sizes: tuple[int, ...], stay: float
) -> Floats:
    """Do for many retinas what `observations` and `RingModel.decode` do, without stopping for the GIL."""
    evens, odds, squares = means
    radius_px, angles, pen_px, beams = sizes
    found = np.empty(len(centres))
    for retina in range(len(centres)):
        inside, weights, total = radon.within(points, lengths, centres[retina], float(radius_px))
        found[retina] = np.inf
        if total >= LEAST_INK * radius_px:
            frames = radon.observe(radon.sinogram(inside, weights, angles, pen_px), beams)
            found[retina] = ring.viterbi(ring.distances(frames, evens[retina], odds[retina], squares[retina]), stay)[0]
    return found


def _distance(model: RingModel | None, frames: Floats | None) -> float:
    return np.inf if model is None or frames is None else model.decode(frames)[0]
