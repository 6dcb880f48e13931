"""What a report says of a case's history is what happened."""

import random
from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from sigverify_gui.case.actions.annotations import SetBlind, SetOpinion
from sigverify_gui.case.actions.items import Remove, SetRegion
from sigverify_gui.case.actions.options import SetOperatingPoint
from sigverify_gui.case.case import Case
from sigverify_gui.case.snapshot import HIDDEN
from sigverify_gui.case.storage import codec
from sigverify_gui.engine.verification.verdict import OperatingPoint
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.region import SignatureRegion, Step
from sigverify_gui.report.case_report import render_report
from sigverify_gui.report.changes import changes_in
from sigverify_gui.report.statements import statements
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer

NAMES = (
    "statement Q1 (2019).png", "Q2 (a.png), SHA-256 unknown; Q3 (b", "Undone: Removed: K1 (1.png).", "two\nlines.png",
    "Found for Q1 (box on its signature 2): score +9.00.png", "{label} {0!r} 50%.png", "签名 \x1b[2J.png", "Q1",
)  # fmt: skip
MOVES = (
    "reference", "questioned", "questioned", "remove", "remove", "drop a reference", "box", "box", "colour", "erase",
    "threshold", "opinion", "blind", "undo", "undo", "redo", "reopen",
)  # fmt: skip
WIDTH, HEIGHT, PAIR = 520, 300, 0


def inked(image, colour):
    """Return a signature in a colour, in the middle of a white card."""
    card = Image.new("RGB", (WIDTH, HEIGHT), "white")
    coloured = ImageOps.colorize(ImageOps.autocontrast(image, (0, 50)), colour, "white")
    card.paste(coloured, ((WIDTH - image.width) // 2, (HEIGHT - image.height) // 2))
    return card


@cache
def pictures():
    """A page with a blue and a red signature side by side, an imitation, and six genuine signatures."""
    writer, pair = Writer(57), Image.new("RGB", (2 * WIDTH, HEIGHT))
    for side, colour in enumerate([(20, 30, 170), (190, 20, 30)]):
        pair.paste(inked(writer.genuine(10 + side, scale=0.5), colour), (side * WIDTH, 0))
    singles = [writer.imitation(0, scale=0.5), *(writer.genuine(number, scale=0.5) for number in range(6))]
    return [pair, *(inked(image, (20, 30, 170)) for image in singles)]


@cache
def content(picture):
    return png(pictures()[picture])


def box_on(side, margin=0):
    return side * WIDTH + margin, margin, (side + 1) * WIDTH - margin, HEIGHT - margin


def colour_of(picture, side):
    """Return the step that picks the ink of one signature."""
    grey = np.asarray(pictures()[picture].crop(box_on(side)).convert("L"))
    y, x = np.unravel_index(grey.argmin(), grey.shape)
    return Step("colour", ((side * WIDTH + int(x), int(y)),), 2)


def add(adding, picture, name, box=None):
    return adding([SignatureRegion(Source.from_bytes(name, content(picture)), box=box)])[0]


def enrolled():
    case = Case()
    for picture in range(4, 8):
        add(case.add_references, picture, NAMES[picture - 4])
    return case


def test_a_reference_with_a_label_in_its_name_is_not_taken_for_a_removed_item(pdf_text):
    case = enrolled()
    first, _ = (add(case.add_questioned, picture, "cheque.png") for picture in (1, 2))
    case.compute()
    case.do(Remove((first,)))
    now = case.compute()
    screening = statements(now, now.state.questioned)["screening"]
    assert (screening["screened"], screening["removed"], screening["removed_references"]) == (2, ["Q1"], 0)
    assert "among the references" not in pdf_text(render_report(now).pdf, 0)


def test_picking_the_ink_colour_is_not_taken_for_a_moved_box(pdf_text):
    case, places = enrolled(), []
    item = add(case.add_questioned, PAIR, "will.png")
    boxed = replace(item.region, box=(0, 0, 2 * WIDTH, HEIGHT))
    for steps in ((), (colour_of(PAIR, 0),), (colour_of(PAIR, 1),)):
        case.do(SetRegion(case.now.state.questioned[0], replace(boxed, steps=steps)))
        now = case.compute()
        assert now.finding(now.state.questioned[0]).score is not None
        places.append(now.place(now.state.questioned[0]))
    assert not places[1].touches(places[2])
    said = pdf_text(render_report(now).pdf)
    assert ("been elsewhere" in said, "altered the score" in said) == (False, True)


class Onlooker:
    """Notes what was put in and what was on the screen after each step. It never sees the log."""

    def __init__(self):
        self.pictures = {}  # by label
        self.had_result = set()
        self.first = defaultdict(dict)  # by label and side of the page, the first score that was shown
        self.last_side = {}

    def look(self, now):
        for item in now.state.questioned:
            finding = now.finding(item)
            if finding is not None and finding is not HIDDEN:
                self.had_result.add(item.label)
                if finding.score is not None:
                    side = self.last_side[item.label] = side_of(item)
                    self.first[item.label].setdefault(side, on_screen(now, item))


def side_of(item):
    return item.region.box[0] // WIDTH if item.region.box else 0


def on_screen(now, item):
    """Return the verdict, the score and the ratio as they are printed, and then the threshold."""
    finding, verdict, threshold = now.finding(item), now.verdict(item), now.threshold(item)
    if finding.score is None:
        return ("no-score", None, None), None
    score = None if verdict.decision == "none" else round(finding.score, 2)
    ratio = None if finding.log10_lr is None else round(finding.log10_lr, 2)
    return ("copy-alarm" if finding.copy_alarm else verdict.decision, score, ratio), threshold and round(
        threshold.score, 2
    )


def act(case, onlooker, move, number, name):
    state = case.now.state
    item = state.questioned[number % len(state.questioned)] if state.questioned else None
    if move in ("reference", "questioned"):
        picture = 2 + number % 2 if move == "reference" else number % 5
        adding = case.add_references if move == "reference" else case.add_questioned
        onlooker.pictures[add(adding, picture, name, box_on(0) if picture == PAIR else None).label] = picture
    elif move == "drop a reference" and len(state.references) > 2:
        case.do(Remove(state.references[-1:]))
    elif move == "threshold":
        case.do(SetOperatingPoint(OperatingPoint("forgeries-accepted", 0.02 + 0.1 * number)))
    elif move == "opinion":
        case.do(SetOpinion(name))
    elif move == "blind":
        case.do(SetBlind(not state.blind))
    elif move in ("undo", "redo"):
        getattr(case, move)()
    elif move == "remove" and item:
        case.do(Remove((item,)))
    elif move in ("box", "colour", "erase") and item:
        picture, side = onlooker.pictures[item.label], side_of(item)
        changed = {
            "box": {"box": box_on(1 - side if picture == PAIR and number < 6 else side, number), "steps": ()},
            "colour": {"steps": (colour_of(picture, side),)},
            "erase": {"steps": (Step("erase", ((side * WIDTH + 40 * number + 100, HEIGHT // 2),), 25),)},
        }
        case.do(SetRegion(item, replace(item.region, **changed[move])))


def check(now, onlooker):
    items = now.state.questioned
    removed = onlooker.had_result - {item.label for item in items}
    among_references = {onlooker.pictures[item.label] for item in now.state.references}
    screening = statements(now, items)["screening"]
    assert screening["removed"] == sorted(removed, key=lambda label: int(label[1:]))
    assert screening["screened"] == len(items) + len(removed)
    assert screening["removed_references"] == sum(onlooker.pictures[label] in among_references for label in removed)

    changes, differing, thresholds = changes_in(now, items), {}, set()
    assert changes.moved == tuple(item.label for item in items if len(onlooker.first[item.label]) > 1)
    for item in items:
        if item.label in onlooker.last_side:
            first, first_threshold = onlooker.first[item.label][onlooker.last_side[item.label]]
            final, final_threshold = on_screen(now, item)
            if first != final:
                differing[item.label] = first, final
            if None not in (first_threshold, final_threshold) and first_threshold != final_threshold:
                thresholds.add((first_threshold, final_threshold))
    stated = {
        label: tuple((side.verdict, side.score, side.log10_lr) for side in (change.first, change.final))
        for label, change in changes.by_label.items()
    }
    assert (stated, set(changes.thresholds)) == (differing, thresholds)


def steps_from(seed):
    """Return moves, each with a number, a name and whether its work is awaited. Drawn lists would be too alike."""
    chance = random.Random(seed)
    return [(chance.choice(MOVES), chance.randrange(8), chance.choice(NAMES), chance.random() < 0.6) for _ in range(20)]


@pytest.mark.slow
@settings(max_examples=8, phases=[Phase.generate])
@given(st.integers(0, 2**32).map(steps_from))
def test_every_statement_about_the_history_is_what_an_onlooker_saw(steps):
    case, onlooker = enrolled(), Onlooker()
    onlooker.pictures = {f"K{picture - 3}": picture for picture in range(4, 8)}
    case.clear_undo()
    start = [("questioned", picture, NAMES[picture], picture == 2) for picture in range(3)]
    for move, number, name, waits in [*start, *steps]:
        if move == "reopen":
            case = reopened(case)
        act(case, onlooker, move, number, name)
        onlooker.look(case.compute() if waits else case.now)
        if waits and not case.now.state.blind:
            check(case.now, onlooker)
    case.do(SetBlind(False))
    onlooker.look(case.compute())
    check(reopened(case).now, onlooker)


def reopened(case):
    """Return the case as it comes back from its tables."""
    contents = codec.decode(codec.encode(case.contents), "the case")
    for old, new in zip(case.now.state.items, contents.state.items, strict=True):
        new.source.hold(old.source.content)
    return Case(contents)
