"""Measure the straightening of photographed pages, and that flat ones are left as they are.

    python benchmarks/straightening.py [--pages N] [--real FOLDER]

Generated letters go through a pinhole camera with a lens of 24 to 35 mm (one in five has 52 mm), tilted about any axis
(half of them about the lines of type, where the lens cannot be worked out). Errors are at the signature. With `--real`,
every page under a folder is tried as it is, and each letter there is also photographed.
"""

import argparse
import copy
import time
from pathlib import Path

import numpy as np
from PIL import Image

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.verification.finding import ComparisonOptions, interpret
from sigverify_gui.engine.verification.writer import enrol, measure
from sigverify_gui.imaging.files.page import Page, read_page
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import extract
from sigverify_gui.imaging.straightening.finding import find_straightening
from sigverify_gui.synthetic.pages import SIGNATURE_INCHES, WRITER_PX, cheque, letter, sheet
from sigverify_gui.synthetic.photographs import Photograph, photograph
from sigverify_gui.synthetic.writer import Writer

TILTS_DEG = (15, 25), (25, 40), (40, 50)
NO_DESK = 255  # the paper seems to go on past the frame
PRINT = 170, 150, 1400, 1600  # of a letter at 200 dpi
SIGNING_LINE = 190, 1502, 750, 1508  # erased, so that the score does not depend on how a sloping rule is cleaned


def shot(image, random, tilts, **options):
    azimuth = random.uniform(0, 360) if random.random() < 0.5 else random.normal(0, 3)
    lens = 52 if random.random() < 0.2 else random.uniform(24, 35)
    return photograph(image, random.uniform(*tilts), azimuth, random.normal(0, 5), lens_mm=lens, **options)


def errors(photo, straightening, place):
    """Return the error in proportions, in per cent, and the shear in degrees, of a small square on the page."""
    points = photo.at(np.array([(0, 0), (1, 0), (0, 1)]) + place)
    if straightening:
        points = straightening.straightened(points[:, ::-1] - 0.5)[:, ::-1]
    across, down = (points[1:] - points[0]) @ (1, 1j)
    return 100 * np.expm1(abs(np.log(abs(across / down)))), abs(np.angle(down / across, deg=True) - 90)


def scorer(seed):
    profile, scale = default_profile(), SIGNATURE_INCHES * 200 / WRITER_PX
    model = enrol([extract(Page(Writer(seed).genuine(n, scale=scale), None)) for n in range(1, 7)], profile.settings)

    def score(image, box, straightening=None):
        try:
            ink = extract(Page(image, None), box, (), straightening)
        except NotAssessable:
            return np.nan
        return interpret(measure(ink, model), model, profile.tier(len(model.digests)), ComparisonOptions()).score

    return score


def summary(name, rows):
    """Each row is whether it was straightened, two errors before and two after, and any changes in score."""
    rows = np.array(rows, float)
    done = rows[rows[:, 0] > 0, 1:]
    said = f"{name}: {len(done)} of {len(rows)} straightened"
    if len(done):
        middle, worst = np.nanmedian(done, axis=0), np.nanmax(done, axis=0)
        said += f"; proportions {middle[0]:.1f}% to {middle[2]:.1f}% (worst {worst[2]:.1f}%)"
        said += f"; shear {middle[1]:.1f}° to {middle[3]:.1f}° (worst {worst[3]:.1f}°)"
        said += f"; {np.sum((done[:, 2] > done[:, 0] + 2) | (done[:, 3] > done[:, 1] + 1))} made worse"
        if done.shape[1] > 4:
            said += f"; score less the flat page's {middle[4]:+.2f} to {middle[5]:+.2f} ({middle[6]:+.2f} over a rule)"
    print(said, flush=True)


def generated(count):
    random, rows, flat_scores = np.random.default_rng(1), {}, []
    for seed in range(count):
        page, score = letter(seed), scorer(seed)
        box, bare = page.boxes[0], page.image.copy()
        bare.paste(255, SIGNING_LINE)
        flat_scores.append(flat := score(bare, box))
        for kind, options in (("edges", {}), ("print", {"framed": PRINT, "desk": NO_DESK})):
            for tilts in TILTS_DEG:
                ruled = shot(page.image, copy.deepcopy(random), tilts, seed=seed, **options)
                photo = shot(bare, random, tilts, seed=seed, **options)
                found = find_straightening(Page(photo.image, None))
                changes = [score(photo.image, photo.box(box), one) - flat for one in (None, found)]
                on_line = score(ruled.image, ruled.box(box), find_straightening(Page(ruled.image, None)))
                changes.append(on_line - flat)
                row = [bool(found), *errors(photo, None, box[:2]), *errors(photo, found, box[:2]), *changes]
                rows.setdefault(f"{kind}, {tilts[0]} to {tilts[1]}°", []).append(row)
    print(f"The flat pages' median score is {np.nanmedian(flat_scores):+.2f}")
    for name, found in rows.items():
        summary(name, found)


def cropped(count):
    """A crop moves the picture's centre off the lens's axis, which the estimate cannot know."""
    random, rows = np.random.default_rng(4), []
    for seed in range(3 * count):
        page = letter(seed)
        photo = shot(page.image, random, (15, 50), framed=(-700, -700, 2400, 3000), size=(2400, 3200), desk=NO_DESK)
        left, top, *_ = box = photo.box((0, 0, 1500, 1700))
        photo = Photograph(photo.image.crop(box), np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ photo.homography)
        found, place = find_straightening(Page(photo.image, None)), page.boxes[0][:2]
        rows.append([bool(found), *errors(photo, None, place), *errors(photo, found, place)])
    summary("print, cropped from a wider photograph, 15 to 50°", rows)


def flat_pages(count):
    random = np.random.default_rng(2)
    for seed in range(count):
        image = (letter(seed), sheet(seed, count=6, ruled=True), cheque(seed))[seed % 3].image
        yield Page(image, None)
        for ground in ("white", "black"):
            yield Page(image.rotate(random.uniform(-45, 45), Image.Resampling.BILINEAR, True, fillcolor=ground), None)
        yield Page(photograph(image, 0, 0, random.uniform(-20, 20)).image, None)


def left_alone(name, pages):
    changed, times = 0, []
    for page in pages:
        start = time.thread_time()
        changed += find_straightening(page) is not None
        times.append(1000 * (time.thread_time() - start))
    print(f"{name}: {changed} of {len(times)} straightened; median {np.median(times):.0f} ms, most {max(times):.0f} ms")


def real(folder):
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".jpg", ".tif", ".png"))
    left_alone("Real scans", (read_page(Source.from_path(path)) for path in paths))
    random, rows = np.random.default_rng(3), {}
    for path in [path for path in paths if path.parent.name == "letters"]:
        image = read_page(Source.from_path(path), 1, 2400).image
        inner = np.outer((0.15, 0.85), image.size).ravel().astype(int).tolist()
        place = 0.6 * np.array(image.size)
        for kind, options in (("on a desk", {}), ("without edges", {"framed": inner, "desk": NO_DESK})):
            photo = shot(image, random, (15, 50), **options)
            found = find_straightening(Page(photo.image, None))
            row = [bool(found), *errors(photo, None, place), *errors(photo, found, place)]
            rows.setdefault(f"Real letters {kind}, 15 to 50°", []).append(row)
    for name, found in rows.items():
        summary(name, found)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=30, help="generated letters")
    parser.add_argument("--real", type=Path, help="a folder of flat scans")
    arguments = parser.parse_args()
    if arguments.pages:
        generated(arguments.pages)
        cropped(arguments.pages)
        left_alone("Generated flat pages, level and turned", flat_pages(arguments.pages))
    if arguments.real:
        real(arguments.real)


if __name__ == "__main__":
    main()
