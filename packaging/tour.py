"""Every command, on generated files.

    python packaging/tour.py ARGUMENTS   run one command; a window is shown each of its tabs, and then closed

A build takes this tour to compile the kernels that it ships, and the tests take it to watch for the network.
"""

import shutil
import sys
import time
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageOps

from sigverify_gui.cli import main
from sigverify_gui.synthetic import pages
from sigverify_gui.synthetic.corpus import png, write_corpus
from sigverify_gui.synthetic.writer import Writer

# In order, since later ones read what earlier ones wrote. Paths are within the folder that `write_inputs` fills.
COMMANDS = [
    ["demo", "--report", "demo.pdf"],
    ["verify", "corpus/writer 001/genuine", "questioned", "--originals", "--leave-one-out", "--save", "case.sigcase"],
    ["report", "case.sigcase", "case.pdf"],
    ["replay", "case.sigcase"],
    ["locate", "questioned", "--out", "crops"],
    ["identify", "gallery", "corpus/writer 002/forged/01.png", "--save", "writers.siggallery"],
    ["group", "corpus/writer 002/forged"],
    ["evaluate", "corpus", "--references", "3", "--draws", "1", "--out", "scores", "--report", "validation.pdf"],
    ["calibrate", "corpus", "--cache", "scores", "--out", "own.sigprofile"],
    ["selftest"],
]
WINDOWS = [[], ["demo"], ["case.sigcase"]]
BATCH = [f"corpus/writer 00{number}/{kind}" for number in range(1, 7) for kind in ("genuine", "forged")]
# These reach the remaining kernels, and take much longer.
THOROUGH = [
    ["verify", "sheet.png", "questioned", "--method", "retina-vote", "--report", "vote.pdf"],
    ["identify", "writers.siggallery", "questioned", "--shortlist", "2"],
    ["verify", "corpus/writer 001/genuine", *BATCH],
    ["group", *BATCH[:4]],
    ["evaluate", "corpus", "--references", "3", "--draws", "1", "--out", "scores", "--experiment", "all"],
]


def write_inputs(folder: Path) -> None:
    write_corpus(folder / "corpus", writers=6, genuine=5, forged=2)
    for known in folder.glob("corpus/*/genuine"):
        shutil.copytree(known, folder / "gallery" / known.parent.name)
    (folder / "sheet.png").write_bytes(png(pages.sheet(0, count=6, ruled=True).image))
    questioned, writer = folder / "questioned", Writer(0)
    questioned.mkdir()
    pages.letter(0, lines=8).image.save(questioned / "will.pdf", resolution=200)
    pages.cheque(0).image.save(questioned / "cheque.jpg", quality=90)
    writer.genuine(7).point(lambda grey: 255 * (grey > 170)).convert("1").save(questioned / "fax.tif")
    ImageOps.scale(writer.genuine(1), 0.9).save(questioned / "copy.jpg")
    (questioned / "stamped.png").write_bytes(png(_ruled_and_stamped(writer.genuine(8))))


def _ruled_and_stamped(signature: Image.Image) -> Image.Image:
    blue = ImageOps.colorize(signature, "#102080", "#f7eed0")
    marks = Image.new("RGB", blue.size, "white")
    draw = ImageDraw.Draw(marks)
    draw.line([0, 0.6 * blue.height, blue.width, 0.6 * blue.height + 3], "#404040", 2)
    draw.circle((0.6 * blue.width, 0.5 * blue.height), 0.4 * blue.height, outline="#d74650", width=4)
    return ImageChops.multiply(blue, marks)


def look_round() -> int:
    """Stand in for the event loop: let the work finish, and show each tab and each page of the manual."""
    from PySide6.QtWidgets import QApplication, QButtonGroup, QTabWidget

    from sigverify_gui.ui.app.manual import Manual, show_manual
    from sigverify_gui.ui.app.window import Window

    (window,) = (one for one in QApplication.topLevelWidgets() if isinstance(one, Window))

    def finish() -> None:
        quiet = 0
        while quiet < 8:  # longer than the timers that start a view's work
            QApplication.processEvents()
            time.sleep(0.01)
            quiet = 0 if window.workspace.jobs.running() else quiet + 1

    finish()
    for tabs in window.findChildren(QTabWidget):
        for number in range(tabs.count()):
            tabs.setCurrentIndex(number)
            finish()
            for choice in (one for group in window.findChildren(QButtonGroup) for one in group.buttons()):
                if choice.isVisible() and choice.property("flat"):  # the parts of a tab, as against its tools
                    choice.click()
                    finish()
    manual = show_manual(window)
    assert isinstance(manual, Manual)
    for number in range(manual.contents.count()):
        manual.contents.setCurrentRow(number)
        manual.grab()
    print(len(window.workspace.now.state.items), "items")
    window.close()
    return 0


if __name__ == "__main__":
    if sys.argv[1:] in WINDOWS:
        from PySide6.QtWidgets import QApplication

        from sigverify_gui.ui.app import preferences

        preferences.local_folder = Path("preferences").absolute  # the developer's own are left alone, on any system
        QApplication.exec = look_round  # type: ignore[method-assign]
    main()
