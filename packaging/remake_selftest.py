"""Remake what `sigverify selftest` compares with, after a deliberate change to the engine or the profile.

    python packaging/remake_selftest.py               the answers
    python packaging/remake_selftest.py --signatures  the generated signatures too

It prints the answers that moved. Read them before you commit: they are what every installation will be held to.
"""

import argparse
import io
import json
from pathlib import Path

from PIL import Image, ImageOps

from sigverify_gui import selftest
from sigverify_gui.synthetic import pages
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import DEMO_SEED, Writer

SCALE = 0.6  # small files, whose lines are still wide enough to be judged
REFERENCES = 5


def signatures() -> dict[str, Image.Image]:
    writer = Writer(DEMO_SEED)

    def genuine(number: int) -> Image.Image:
        return writer.genuine(number, scale=SCALE)

    def turned(image: Image.Image, degrees: float) -> Image.Image:
        return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=image.getpixel((0, 0)))

    poor = io.BytesIO()
    ImageOps.scale(turned(genuine(2), 6), 1.15).save(poor, "JPEG", quality=50)
    return {f"references/reference-{number + 1}": genuine(number) for number in range(REFERENCES)} | {
        "questioned/same-writer": genuine(20),
        "questioned/imitation": writer.imitation(0, scale=SCALE),
        "questioned/turned": turned(genuine(21), 25),
        "copies/copy-of-a-reference": Image.open(poor),
        "copies/no-copy": genuine(22),
        "page": pages.letter(DEMO_SEED, lines=6, dpi=150).image.convert("L").point(lambda grey: 255 * (grey > 170)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--signatures", action="store_true")
    if parser.parse_args().signatures:
        for name, image in signatures().items():
            path = Path(selftest.FOLDER, f"{name}.png")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(png(image))
    for check in selftest.selftest():
        for difference in check.differences:
            print(f"{check.name}: {difference}")
    # Six decimals hide the last bits, in which machines differ, so the file changes only when an answer does.
    rounded = json.loads(json.dumps(selftest.answers()), parse_float=lambda number: round(float(number), 6))
    (selftest.FOLDER / selftest.ANSWERS).write_text(json.dumps(rounded, indent=1) + "\n")


if __name__ == "__main__":
    main()
