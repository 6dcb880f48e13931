"""Many labels in few words."""

from collections.abc import Iterable
from itertools import groupby

from sigverify_gui.base.messages import say


def label_ranges(labels: Iterable[str], most: int | None = None) -> str:
    """Return labels with each run of three or more shortened, as in "Q1, K1–K6, K8". `most` limits the parts."""

    def run_of(numbered: tuple[int, str]) -> tuple[str, int]:
        place, label = numbered
        return label[0], int(label[1:]) - place

    parts = []
    for _, numbered in groupby(enumerate(labels), run_of):
        run = [label for _, label in numbered]
        parts += [f"{run[0]}–{run[-1]}"] if len(run) > 2 else run
    named = ", ".join(parts[:most])
    return say("general.and-others", named=named) if most and len(parts) > most else named
