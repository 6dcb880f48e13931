"""Remake the manual's pictures, from the demo and from a generated will."""

import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from sigverify_gui.case.case import Case
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.intake import questioned_signatures
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.pages import letter
from sigverify_gui.synthetic.writer import DEMO_SEED, Writer
from sigverify_gui.ui.app import preferences
from sigverify_gui.ui.app.application import start
from sigverify_gui.ui.case.bench.pair_view import TOOLS


def settle():
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < 0.4:
        QApplication.processEvents()
        time.sleep(0.01)
        if workspace.jobs.running() or workspace.warm_up.running:
            quiet_since = time.monotonic()


def picture(name):
    settle()
    window.grab().save(str(Path(__file__).parent / "manual" / name))


def draw(tool, canvas, *ends):
    pair.tools.button(list(TOOLS).index(tool)).click()
    canvas.plot.drawn.emit(np.array(ends, float), True)


def cheques(_):
    writer = Writer(DEMO_SEED)
    signed = (writer.genuine(number) if number % 7 else writer.imitation(number) for number in range(20, 80))
    return [Source.from_bytes(f"generated-{number:03}.png", png(image)) for number, image in enumerate(signed, 101)]


def will_case():
    """A will whose testator's signature is an imitation, and whose two witnesses signed it themselves."""
    case, writers = Case(), [Writer(DEMO_SEED + number) for number in range(3)]
    for name, writer in zip(("Testator", "First witness", "Second witness"), writers, strict=True):
        known = (Source.from_bytes(f"known-{number:02}.png", png(writer.genuine(number))) for number in range(1, 13))
        case.add_references(known, person=case.add_person(name).number)
    page = letter(DEMO_SEED, signatures=3, imitated=True).image
    case.add_questioned(questioned_signatures([Source.from_bytes("will.png", png(page))]))
    return case


with tempfile.TemporaryDirectory() as folder:
    preferences.local_folder = lambda: Path(folder)
    window = start(with_demo=True)
    workspace, pair = window.workspace, window.compare.pair
    window.resize(1366, 768)
    settle()
    workspace.select(questioned=workspace.now.state.questioned[1])
    window.turn_to("Compare")
    settle()
    for canvas in (pair.questioned, pair.reference):
        draw("Circle", canvas, (-178, 38), (-146, 38))
    for canvas in (pair.questioned, pair.reference):
        draw("Arrow", canvas, (62, -78), (4, -72))
    pair.text.insert("The capital turns more sharply at its top.")
    picture("bench.png")
    workspace.add_sources(cheques, as_references=False)
    window.batch.worst_first()
    picture("batch.png")
    workspace.open(will_case(), discard=True)
    settle()
    window.turn_to("Strokes")
    picture("window.png")
    window.close()
