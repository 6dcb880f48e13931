"""`verify` and `locate` on whole pages."""

import shutil

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageOps

from sigverify_gui import Verifier
from sigverify_gui.imaging.detection.locate import PossibleSignature


def codes(line):
    return {warning["code"] for warning in line["warnings"]}


@pytest.fixture(scope="module")
def verify(documents):
    verifier = Verifier(documents.others)
    return lambda path: [result.as_dict() for result in verifier.verify(path)]


@pytest.fixture
def fax(documents, tmp_path):
    """The will with half as many rows, and where its signature is stored."""
    image, (left, top, right, bottom) = documents.will.image, documents.will.boxes[0]
    image.reduce((1, 2)).save(tmp_path / "fax.tif", dpi=(200, 100))
    return tmp_path / "fax.tif", (left, top / 2, right, bottom / 2)


@pytest.fixture
def placed(documents, scans, tmp_path):
    """A PDF of the unsigned will, with a picture of a genuine signature laid on it."""
    documents.unsigned.image.save(tmp_path / "scan.pdf", resolution=200)
    with pypdfium2.PdfDocument(tmp_path / "scan.pdf") as document, Image.open(scans.genuine) as scan:
        page, picture = document[0], pypdfium2.PdfImage.new(document)
        picture.set_bitmap(pypdfium2.PdfBitmap.from_pil(ImageOps.autocontrast(scan, (0, 60)).convert("RGB")))
        picture.set_matrix(pypdfium2.PdfMatrix().scale(170, 170 * scan.height / scan.width).translate(90, 230))
        page.insert_obj(picture)
        page.gen_content()
        document.save(tmp_path / "placed.pdf")
    return tmp_path / "placed.pdf"


def test_one_clear_signature_is_judged_with_its_page_and_box(verify, documents, overlap):
    first, second = verify(documents.two_pages)
    assert (first["page"], first["status"], first["box"]) == (1, "not-assessable", None)
    assert (second["page"], second["decision"], codes(second)) == (2, "accept", {"found-on-page"})
    assert overlap(second["box"], documents.will.boxes[0]) > 0.8


def test_boxes_are_in_stored_pixels_where_those_are_not_square(verify, sigverify, fax, overlap):
    path, stored = fax
    (judged,), (located,) = verify(path), sigverify("locate", path, "--json").lines
    assert judged["status"] == "assessed"
    assert overlap(judged["box"], stored) > 0.8
    assert overlap(located["boxes"][0], judged["box"]) == 1


def test_the_references_pick_their_writers_signature_on_a_witnessed_will(sigverify, documents, tmp_path):
    for path in documents.others:
        (tmp_path / path.name).write_bytes(path.read_bytes())
    (line,) = sigverify("verify", tmp_path, documents.witnessed.path, "--json").lines
    assert (line["box"]["x"], line["box"]["y"]) == pytest.approx(documents.witnessed.boxes[0][:2], abs=15)
    assert (line["decision"], [one["code"] for one in line["warnings"]]) == ("accept", ["chosen-on-page"])


def test_several_signatures_or_none_get_one_line_and_no_verdict(sigverify, documents, scans):
    outcome = sigverify("verify", scans.folder, documents.signed_twice.path, documents.unsigned.path, "--json")
    several, none = outcome.lines
    for line in outcome.lines:
        assert [line[key] for key in ("status", "decision", "score", "log10_lr")] == [
            "not-assessable",
            "none",
            None,
            None,
        ]
    assert "3 possible signatures" in several["reason"]
    assert "a box must be picked" in several["reason"]
    assert "no signature was found" in none["reason"]
    assert outcome.status == 1


def test_a_sheet_gives_a_dozen_references_in_reading_order(documents, scans, overlap):
    verifier = Verifier(documents.sheet.path)
    boxes = [item.region.box for item, _ in verifier.case.now.counted_references()]
    assert min(overlap(*pair) for pair in zip(boxes, documents.sheet.boxes, strict=True)) > 0.8
    genuine, imitation = verifier.verify([scans.genuine, scans.imitation])
    assert (len(boxes), genuine.decision, imitation.decision) == (12, "accept", "reject")
    assert genuine.log10_lr > 0 > imitation.log10_lr


def test_a_signature_placed_in_a_pdf_gets_no_conclusion(verify, sigverify, placed):
    (line,) = verify(placed)
    assert (line["status"], line["decision"], line["log10_lr"]) == ("assessed", "none", None)
    assert "placed" in codes(line)
    assert "(a separate object in the PDF)" in sigverify("locate", placed).out


def test_locate_lists_every_page_with_its_best_box_first(sigverify, documents, scans, overlap):
    files = documents.witnessed.path, documents.unsigned.path, scans.genuine
    outcome = sigverify("locate", *files, "--json")
    assert [(line["file"], line["page"], line["reason"]) for line in outcome.lines] == [
        (str(f), 1, None) for f in files
    ]
    three, none, crop = (line["boxes"] for line in outcome.lines)
    assert (outcome.status, len(three), len(none), len(crop)) == (0, 3, 0, 1)
    assert all(max(overlap(box, true) for box in three) > 0.5 for true in documents.witnessed.boxes)
    assert three == sorted(three, key=lambda box: -box["score"])
    assert {(box["placed"], box["saved"]) for box in three + crop} == {(False, None)}


def test_locate_says_which_boxes_are_taken_for_initials(sigverify, scans, monkeypatch):
    found = [PossibleSignature((10, 10, 200, 90), 0.9), PossibleSignature((300, 10, 340, 50), 0.8, initials=True)]
    monkeypatch.setattr("sigverify_gui.api.locate.survey", lambda _: found)
    boxes = sigverify("locate", scans.genuine, "--json").lines[0]["boxes"]
    assert [box["kind"] for box in boxes] == ["signature", "initials"]
    lines = sigverify("locate", scans.genuine).out.splitlines()
    assert ["initials" in line for line in lines[1:]] == [False, True]


def test_locate_names_what_it_cannot_read_and_goes_on(sigverify, unusable, scans):
    outcome = sigverify("locate", *unusable, scans.genuine, "--json")
    for line, (path, cause) in zip(outcome.lines, unusable.items(), strict=False):
        assert line["boxes"] == []
        assert line["reason"] is None if cause == "blank" else path.name in line["reason"] and cause in line["reason"]
    assert (outcome.status, len(outcome.lines), len(outcome.lines[-1]["boxes"])) == (1, len(unusable) + 1, 1)


def test_locate_refuses_a_call_that_cannot_run(sigverify, scans, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "taken").write_text("notes")
    assert "PAGE" in sigverify("locate").refusal
    assert "no files" in sigverify("locate", "empty").refusal
    assert "taken" in sigverify("locate", scans.genuine, "--out", "taken").refusal
    assert (tmp_path / "taken").read_text() == "notes"


def test_a_crop_is_the_originals_pixels_and_replaces_nothing(sigverify, documents, verify, tmp_path):
    shutil.copy(documents.will.path, "will.png")
    (tmp_path / "will-p1-1.png").write_text("an exhibit")
    (box,) = sigverify("locate", "will.png", "--out", ".", "--json").lines[0]["boxes"]
    assert (box["saved"], (tmp_path / "will-p1-1.png").read_text()) == ("will-p1-2.png", "an exhibit")
    with Image.open(box["saved"]) as crop:
        margin = (crop.width - box["width"]) // 2
        left, top = box["x"] - margin, box["y"] - margin
        assert margin > 0
        assert np.array_equal(crop, documents.will.image.crop((left, top, left + crop.width, top + crop.height)))
        assert round(crop.info["dpi"][0]) == 300
    assert (tmp_path / "will.png").read_bytes() == documents.will.path.read_bytes()
    assert verify(box["saved"])[0]["decision"] == "accept"


def test_a_box_picks_one_of_several_signatures_and_must_lie_on_the_page(sigverify, scans, documents):
    left, top, right, bottom = documents.witnessed.boxes[1]
    call = "verify", scans.folder, documents.witnessed.path, "--json", "--box"
    (line,) = sigverify(*call, f"{left},{top},{right - left},{bottom - top}").lines
    assert (line["status"], *line["box"].values()) == ("assessed", left, top, right - left, bottom - top)
    assert "does not lie within" in sigverify(*call, "0,0,9000,10").refusal
    assert "four whole numbers" in sigverify(*call, "1.5,2").refusal
