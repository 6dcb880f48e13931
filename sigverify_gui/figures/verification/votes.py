"""Each retina's vote, against the references' own spread."""

from dataclasses import dataclass

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.engine.verification.evidence import z_p
from sigverify_gui.engine.verification.verdict import Vote
from sigverify_gui.figures.scene import Area, Axis, Figure, Layer, Markers, box, linear_axis, xy

FARTHEST_SHOWN = -12.0


@dataclass(frozen=True)
class Margins:
    """Z_P scores per retina: 0 is the references' mean, and 1 is their spread."""

    votes: tuple[Vote, ...]
    questioned: Floats
    thresholds: Floats
    references: Floats  # (references, retinas); none until the writer is enrolled

    @property
    def values(self) -> Floats:
        """How far each retina is on the accepting side of its threshold."""
        return self.questioned - self.thresholds


def margins(now: Snapshot, item: Item | None) -> Margins | None:
    """Return an item's margins; None where it has no verdict, since a copy or a tick wins every vote."""
    finding, verdict = (now.finding(item), now.verdict(item)) if item else (None, None)
    model, tier = now.known(item).model, now.known(item).tier
    if not (finding and verdict and tier) or verdict.decision == "none":
        return None
    if finding.z_p is None or verdict.vote_threshold is None:
        return None
    thresholds = np.array([one.inverse(verdict.vote_threshold) for one in tier.ensemble.maps])
    references = z_p(model.retinas.distances, *model.retinas.usual) if model else np.empty((0, len(thresholds)))
    return Margins(verdict.votes, finding.z_p, thresholds, references)


def margins_figure(seen: Margins, selected: int | None = None) -> Figure:
    count = len(seen.votes)
    columns = np.arange(count, dtype=float)
    voting, inked = ~np.isnan(seen.questioned), np.isfinite(seen.references)
    shown = np.concatenate([seen.questioned[np.isfinite(seen.questioned)], seen.references[inked]])
    low, high = max(shown.min(initial=-5), FARTHEST_SHOWN) - 1, shown.max(initial=2) + 0.6
    heights = seen.questioned.clip(low + 0.4)
    layers: list[Layer] = []
    if selected is not None:
        layers.append(Area(box(selected - 0.5, selected + 0.5, low, high), "focus", 0.12))
    for column in columns[voting]:
        floor = np.clip(seen.thresholds[int(column)], low, high)
        band = box(column - 0.3, column + 0.3, floor, high)
        layers.append(Area(band, "accept", 0.14, "Accepting side" if column == columns[voting][0] else ""))
    ballots = np.array([vote.ballot for vote in seen.votes])
    accepted, rejected = ballots == "accept", ballots == "reject"
    layers += [
        Markers(xy(np.nonzero(inked)[1], seen.references[inked]), "muted", "circle", 3.5, "References"),
        Markers(xy(columns[accepted], heights[accepted]), "accept", "circle", 11, "Accepts"),
        Markers(xy(columns[rejected], heights[rejected]), "reject", "diamond", 11, "Rejects"),
    ]
    ticks = tuple((vote.retina - 1.0, str(vote.retina) if vote.member else f"({vote.retina})") for vote in seen.votes)
    caption = (
        "Each column is a retina; those in brackets do not vote. The references score high because they "
        "trained the model, so a new signature by the same writer usually lies below them, in the shaded part."
    )
    x = Axis(-0.6, count - 0.4, f"Retina ({count} is the whole signature)", ticks)
    return Figure("Margins", caption, x, linear_axis(low, high, "Likeness, in spreads", most_ticks=6), tuple(layers))
