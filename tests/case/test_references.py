"""The review of the references, and what the report says of a case that came from pages."""

from dataclasses import replace

import pytest
from PIL import Image

from sigverify_gui import Verifier
from sigverify_gui.case.actions.items import Remove, SetRegion
from sigverify_gui.imaging.region import Step
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer


def codes(finding):
    return {caveat.code for caveat in finding.caveats}


@pytest.fixture
def rescan(scans, alter, tmp_path):
    with Image.open(scans.references[2]) as image:
        alter.rescanned(image).save(tmp_path / "again.png")
    return tmp_path / "again.png"


@pytest.mark.parametrize("count", [1, 2], ids=["a stranger", "a second style"])
def test_odd_references_withhold_the_verdict_until_they_are_left_out(make_case, scans, documents, count):
    odd = [documents.stranger.path, documents.stranger_again.path][:count]
    case = make_case([*odd, *scans.references], [scans.genuine])
    now = case.compute()
    (item,) = now.state.questioned
    assert [one.source.origin for one in now.known().odd] == odd
    assert (now.finding(item).log10_lr, codes(now.finding(item))) == (None, {"odd-reference", "reference-odd"})
    assert now.verdict(item).decision == "none"
    case.do(Remove(tuple(now.known().odd)))
    finding = case.compute().finding(item)
    assert (finding.log10_lr > 0, codes(finding)) == (True, set())


def test_a_kept_stranger_gives_a_ratio_and_is_still_named(scans, documents):
    verifier = Verifier([scans.folder, documents.stranger.path], keep_odd_references=True)
    (result,) = verifier.verify(scans.genuine)
    assert result.log10_lr is not None
    assert [(one.code, "stranger.png" in one.message) for one in result.warnings] == [("reference-odd", True)]


@pytest.mark.parametrize("seed", range(3))
def test_a_clean_set_is_not_flagged_and_counts_in_full(make_case, tmp_path, seed):
    for number in range(6):
        (tmp_path / f"{number}.png").write_bytes(png(Writer(seed).genuine(number, scale=0.6)))
    now = make_case(sorted(tmp_path.iterdir()), []).compute()
    assert (now.known().odd, len(now.counted_references())) == ([], 6)


def test_a_rescanned_reference_counts_once(make_case, scans, rescan):
    now = make_case([*scans.references, rescan], []).compute()
    repeats = [
        {item.label, now.known().repeats(item).label} for item in now.state.references if now.known().repeats(item)
    ]
    assert (len(now.counted_references()), repeats, now.known().odd) == (5, [{"K3", "K6"}], [])


def test_a_reference_that_is_questioned_in_another_scan_is_a_copy(scans, documents, rescan):
    for result in Verifier(scans.folder).verify([rescan, documents.will.path]):
        assert "copy" in codes(result.finding)
        assert (result.status, result.decision, result.log10_lr) == ("assessed", "none", None)


def test_the_report_gives_the_page_the_cleaning_and_the_kept_reference(documents, pdf_text, tmp_path):
    verifier = Verifier([*documents.others, documents.stranger.path], keep_odd_references=True)
    _, result = verifier.verify(documents.two_pages)
    item = verifier.case.now.state.questioned[1]
    verifier.case.do(SetRegion(item, replace(item.region, steps=(Step("erase", (result.box[:2],), 5),))))
    verifier.case.compute()
    verifier.write_report(tmp_path / "report.pdf", annex=True)
    text = pdf_text(tmp_path / "report.pdf")
    said = [
        "No signature was found on these pages",
        "Page 2, box at x {x}, y {y}, width {width}, height {height}".format(**result.as_dict()["box"]),
        "marks taken for print",
        "Corrected by hand: ",
        "with the eraser",
        "found on the page automatically",
        "do not fit the rest, but that the examiner kept: K6 (stranger.png)",
        "Kept, although they do not fit",
        "How alike the references are",
        item.source.sha256[:16],
    ]
    assert [words for words in said if words not in text.replace("\u200b", "")] == []
    assert documents.two_pages.parent.name not in text
