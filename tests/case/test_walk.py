"""Any run of ordinary actions leaves a case that opens, replays, and logs what it shows."""

import tempfile
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from msgspec import structs

from sigverify_gui.case.actions.annotations import SetBlind
from sigverify_gui.case.actions.items import Remove, SameDocument, SetRegion
from sigverify_gui.case.actions.options import SetOperatingPoint, SetOptions
from sigverify_gui.case.analysis import compute as analysis
from sigverify_gui.case.audit.log import RESULTS
from sigverify_gui.case.audit.recorder import shown_result
from sigverify_gui.case.audit.replay import replay
from sigverify_gui.case.case import Case
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.engine.verification.verdict import OperatingPoint
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.region import Step
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import DEMO_SEED, Writer

MOVES = (
    "reference", "questioned", "remove", "recut", "same", "blind", "view", "method", "point", "undo", "redo", "part",
    "compute", "reopen", "move",
)  # fmt: skip


@cache
def files():
    images = [Writer(DEMO_SEED).genuine(number, scale=0.5) for number in range(6)]
    twin = images[-1].resize((images[-1].width * 11 // 10, images[-1].height * 11 // 10))
    return [*map(png, [*images, twin]), b"no picture"]


def sources(*numbers):
    return [Source.from_bytes(f"{number}.png", files()[number]) for number in numbers]


def act(case, move, n):
    state = case.now.state
    item = state.items[n % len(state.items)] if state.items else None
    asked = state.questioned[n % len(state.questioned)] if state.questioned else None
    if move in ("reference", "questioned"):
        (case.add_references if move == "reference" else case.add_questioned)(sources(n))
    elif move == "remove" and item:
        case.do(Remove((item,)))
    elif move == "recut" and item:
        case.do(SetRegion(item, replace(item.region, steps=(Step("erase", ((20 * n, 40),), 6),))))
    elif (
        move == "same"
        and asked
        and (others := [*case.now.alarms.copied_references(asked), *case.now.alarms.duplicates(asked)])
    ):
        case.do(SameDocument(asked, others[0]))
    elif move == "blind":
        case.do(SetBlind(not state.blind))
    elif move == "view" and asked:
        case.record_view(asked, "A view.")
    elif move == "method":
        case.do(SetOptions(replace(state.options, method=("combined", "retina-vote")[n % 2], originals=n > 3)))
    elif move == "point":
        case.do(SetOperatingPoint(OperatingPoint("forgeries-accepted", 0.02 + 0.03 * n)))
    elif move == "part":
        case.work(islice(analysis.compute(case.now), 2 * n + 1))
    elif move in ("undo", "redo", "compute"):
        getattr(case, move)()


@pytest.mark.slow
@settings(max_examples=15, phases=[Phase.generate])
@given(st.lists(st.tuples(st.sampled_from(MOVES), st.integers(0, 7)), min_size=12, max_size=20))
def test_any_walk_opens_and_replays(moves):
    with tempfile.TemporaryDirectory() as folder:
        autosave = Autosave(Case())
        autosave.move_to(Path(folder, "case.sigcase")).result()
        autosave.case.add_references(sources(0, 1, 2, 3))
        autosave.case.add_questioned(sources(4, 5, 6))
        autosave.case.compute()
        try:
            for number, (move, n) in enumerate([*moves, ("reopen", 0)]):
                autosave.flush()
                if move == "reopen":
                    path = autosave.path
                    autosave.close()
                    autosave = Autosave.open(path)
                elif move == "move":
                    autosave.move_to(Path(folder, f"{number}.sigcase")).result()
                else:
                    act(autosave.case, move, n)
            now = autosave.case.compute()
            autosave.flush()
        finally:
            autosave.close()
        assert replay(path).differences == ()
        last = {entry.label: entry.event for entry in now.log if entry.kind in RESULTS}
        assert last.keys().isdisjoint(item.label for item in now.state.references)
        for item in now.state.questioned:
            if result := shown_result(now, item):
                assert structs.replace(last[item.label].result, threshold=result.threshold) == result
