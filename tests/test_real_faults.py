"""Real signatures and pages that once got a wrong answer. They lie beside the corpora, and are never committed."""

import json
import math

import pytest

import sigverify_gui as sigverify
from sigverify_gui.base.resources import resource
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.intake import known_signatures


@pytest.fixture(scope="module")
def faults(corpora):
    if not (corpora.parent / "faults").is_dir():
        pytest.skip("the faulty inputs are not beside the corpora, in ../shared/faults")
    return corpora.parent / "faults"


def boxes(path):
    (page,) = sigverify.locate(path)
    return page.boxes


def holds(box, x, y):
    return box.x - 30 <= x <= box.x + box.width and box.y - 30 <= y <= box.y + box.height


def test_clutter_is_lifted_from_a_genuine_signature(corpora, faults):
    verifier = sigverify.Verifier(sorted((corpora / "cedar" / "001" / "genuine").iterdir())[:8])
    names = "black-bed", "date-beside", "notebook", "security-paper", "skewed-rule", "stamp", "typed-name"
    results = {name: verifier.verify(faults / "exhibits" / f"{name}.png")[0] for name in names}
    assert {name: one.decision for name, one in results.items()} == dict.fromkeys(names, "accept")


@pytest.mark.parametrize(
    "path",
    [
        "curved-ruling/photo.jpg",
        "layered-pdf-resolution/layered.pdf",
        "paper-edge/sheet-on-desk.jpg",
        "paper-edge/slip-on-black.jpg",
        "sparse-lowres-page/page.jpg",
        "tall-signature-missed/page.png",
        "tiff-8-bit-palette/q.tif",
    ],
)
def test_the_known_writers_signature_is_found_and_is_consistent(faults, path):
    (result,) = sigverify.verify((faults / path).parent / "references", faults / path)
    assert result.decision == "accept"


@pytest.mark.parametrize(
    ("path", "count"),
    [
        ("cheque/blank.png", 0),
        ("merged-or-split/merged.png", 2),
        ("merged-or-split/split.png", 1),
        ("not-writing/logo.png", 0),
        ("not-writing/separator.png", 0),
        ("show-through/back.jpg", 0),
        ("sparse-lowres-page/page.jpg", 1),
        ("tall-signature-missed/page.png", 2),
    ],
)
def test_a_page_has_as_many_boxes_as_signatures(faults, path, count):
    assert len(boxes(faults / path)) == count


def test_a_cheques_first_box_is_its_signature_and_not_its_payee(faults):
    assert holds(boxes(faults / "cheque" / "filled.jpg")[0], 2110, 720)


def test_initials_are_found_and_called_so(faults):
    (box,) = boxes(faults / "initials-missed" / "page.png")
    assert (holds(box, 1430, 2170), box.kind) == (True, "initials")


@pytest.mark.parametrize("name", ["sheet-on-desk.jpg", "slip-on-black.jpg"])
def test_the_box_is_round_the_signature_and_not_the_paper(faults, name):
    (box,) = boxes(faults / "paper-edge" / name)
    assert box.width < 900 and box.height < 400


def test_a_faint_pens_sheet_gives_each_signature_whole(faults):
    truth = json.loads((faults / "faint-pen" / "truth.json").read_text())["sheet.jpg"]
    for box, (x, y, width, height) in zip(boxes(faults / "faint-pen" / "sheet.jpg"), truth, strict=True):
        assert (box.x, box.y, box.width, box.height) == pytest.approx((x, y, width, height), abs=45)


def test_a_sheets_label_and_footer_are_no_references(faults):
    assert len(known_signatures([Source.from_path(faults / "sheet-label-as-reference" / "sheet.jpg")])) == 8


@pytest.fixture(scope="module")
def judged(corpora, faults):
    references = sorted((corpora / "cedar" / "001" / "genuine").iterdir())[:8]
    return lambda name: sigverify.verify(references, faults / "exhibits" / f"{name}.png")[0]


@pytest.mark.parametrize("name", ["felt-tip", "light-copy", "poor-jpeg", "squashed-fax", "squeezed", "tilted"])
def test_damage_gives_no_support_for_an_imitation(judged, name):
    assert (judged(name).log10_lr or 0) > -math.log10(2)


@pytest.mark.parametrize("name", ["traced", "stretched", "photographed"])
def test_a_copy_of_a_reference_raises_the_alarm(judged, name):
    result = judged(name)
    assert (result.decision, result.log10_lr, bool(result.finding.copy_alarm)) == ("none", None, True)


@pytest.mark.parametrize("name", ["typed", "doodle", "mirrored"])
def test_what_is_no_imitation_gets_no_ratio(judged, name):
    result = judged(name)
    assert (result.log10_lr, result.decision == "accept") == (None, False)


def test_a_small_jpeg_supports_its_writer(faults):
    results = sigverify.verify(faults / "lowres-jpeg" / "references", sorted((faults / "lowres-jpeg").glob("q*")))
    assert min(result.log10_lr for result in results) > 0


@pytest.mark.slow
def test_no_way_of_storing_a_scan_keeps_its_signature_from_being_consistent(faults):
    files = sorted((faults / "pdf-objects").glob("scan-*.pdf"))
    decisions = {file.name: sigverify.verify(resource("selftest") / "references", file)[0].decision for file in files}
    assert set(decisions.values()) == {"accept"}, decisions
