"""How a signature was aligned with the references."""

from dataclasses import replace

import numpy as np

from sigverify_gui.engine.verification.writer import WriterModel
from sigverify_gui.figures.comparison.signature import Placed
from sigverify_gui.figures.scene import Area, Axis, Figure, Line, linear_axis, xy
from sigverify_gui.retinas import matcher
from sigverify_gui.retinas.ring import equal_shares
from sigverify_gui.retinas.rotation import half_turns, mean_lead, unwrap
from sigverify_gui.text import wording


def before_figure(placed: Placed) -> Figure:
    unturned = replace(placed, rotation_deg=0)
    return unturned.figure(
        "Before the turn", "The signature without its paper, at its angle on the page.", [unturned.cleaned()]
    )


def after_figure(placed: Placed) -> Figure:
    title = f"After: turned {wording.turn(placed.rotation_deg)}"
    return placed.figure(title, "The signature aligned with the references, ready for zoning.", [placed.cleaned()])


def path_figure(placed: Placed, model: WriterModel) -> Figure:
    states = model.settings.retinas.states
    turn, path = matcher.align(placed.ink.line, model.retinas.aligner, model.settings.retinas)
    # Whole rings are taken off, so that the gap that is drawn is the angle that is reported.
    lead = turn * states / 360
    found = unwrap(path, states) + 1 - (mean_lead(path, states) - lead)
    angles = np.arange(len(path)) * 360 / len(path)
    viterbi, reference = xy(angles, found), xy(angles, equal_shares(len(path), states) + 1.0)
    caption = (
        f"The path through the ring of {states} states runs {wording.signed(lead, 2)} states from an aligned "
        f"signature's on average. Each state is {360 / states:g}°, so the turn is {wording.signed(turn)}°."
    )
    if abs(half_turns(turn - placed.rotation_deg)) > 1:
        caption += f" The strokes fit better at {wording.signed(placed.rotation_deg)}°, which was used instead."
    layers = (
        Area(np.vstack([viterbi, reference[::-1]]), "focus", 0.14),
        Line(reference, "muted", 1.5, dashed=True, label="Reference path"),
        Line(viterbi, "focus", 2, label="Viterbi path"),
    )
    x = Axis(0, 360, "Angle of the projection", tuple((float(at), f"{at}°") for at in range(0, 361, 45)))
    y = linear_axis(min(found.min(), 0), max(found.max(), states) + 1, "State, unwrapped")
    return Figure("The turn, read from the Viterbi path", caption, x, y, layers)
