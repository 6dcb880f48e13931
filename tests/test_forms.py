"""One signature gets the same score however it was saved, lit or overprinted."""

import numpy as np
import pytest
from PIL import Image, ImageOps

from sigverify_gui import Verifier

MOST_DRIFT = 0.12  # of the gap between genuine signatures and imitations
POORER_DRIFT = 0.3  # a fax or print across the line is meant to weaken the score


def transparent(image, path):
    Image.merge("LA", [Image.new("L", image.size), ImageOps.invert(image)]).convert("RGBA").save(path)


def deep(image, path):
    Image.fromarray(np.asarray(image).astype(np.uint16) * 257).save(path)


def fax(image, path):
    image.resize((image.width, round(image.height * 98 / 204)), Image.Resampling.BOX).save(path, dpi=(204, 98))


def sideways(image, path):
    exif = Image.Exif()
    exif[0x0112] = 6
    image.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif, quality=90)


def last_of_three(image, path):
    blank = Image.new("L", image.size, 255)
    blank.save(path, save_all=True, append_images=[blank, image], resolution=300)


FORMS = {
    "transparent.png": transparent,
    "16-bit.png": deep,
    "16-bit.tif": deep,
    "fax.tif": fax,
    "sideways.jpg": sideways,
    "scan.pdf": lambda image, path: image.save(path, resolution=300),
    "pages.tif": last_of_three,
    "pages.pdf": last_of_three,
    "cmyk.jpg": lambda image, path: image.convert("CMYK").save(path, quality=90),
    "cmyk.tif": lambda image, path: image.convert("CMYK").save(path),
    "palette.png": lambda image, path: image.convert("RGB").quantize(32).save(path),
    "white on black.png": lambda image, path: ImageOps.invert(image).save(path),
    "lossy.webp": Image.Image.save,
    "plain.BMP": Image.Image.save,
    "Zoë #1 100%.gif": Image.Image.save,
    "really a png.jpg": lambda image, path: image.save(path, "PNG"),
}


@pytest.fixture(scope="module")
def judge(scans):
    """Return a function from a file of the genuine signature to its results, and its last page's drift."""
    verifier = Verifier(scans.folder)
    genuine, imitation = (result.score for result in verifier.verify([scans.genuine, scans.imitation]))
    assert genuine > imitation

    def measure(path):
        results = verifier.verify(path)
        assert results[-1].status == "assessed", results[-1].finding.reason
        return results, abs(results[-1].score - genuine) / (genuine - imitation)

    return measure


@pytest.mark.parametrize("name", FORMS)
def test_the_form_of_the_file_hardly_moves_the_score(judge, scans, tmp_path, name):
    with Image.open(scans.genuine) as image:
        FORMS[name](image.copy(), tmp_path / name)
    results, drift = judge(tmp_path / name)
    assert drift < (POORER_DRIFT if name == "fax.tif" else MOST_DRIFT)
    assert [result.page for result in results] == ([1, 2, 3] if name.startswith("pages") else [None])
    assert (results[-1].decision, results[-1].warnings, results[-1].box) == ("accept", (), None)


@pytest.mark.parametrize("change", ["shadowed", "blue_on_cream", "ruled", "stamped"])
def test_light_paper_and_overprinting_hardly_move_the_score(judge, alter, scans, tmp_path, change):
    with Image.open(scans.genuine) as image:
        getattr(alter, change)(image).save(tmp_path / "changed.png")
    (result,), drift = judge(tmp_path / "changed.png")
    assert drift < (POORER_DRIFT if change in ("ruled", "stamped") else MOST_DRIFT)
    assert result.decision == "accept"
