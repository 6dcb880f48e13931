import io
import re
from dataclasses import replace

import pypdfium2
import pytest
import typst
from PIL import Image

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.actions.annotations import SetDetails, SetObservation, SetOpinion, SetOverlay
from sigverify_gui.case.actions.items import SetNotes
from sigverify_gui.case.audit.checks import disagreements
from sigverify_gui.case.markup import Mark, Observation, Overlay
from sigverify_gui.case.state import Details, Letterhead, Notes, Person
from sigverify_gui.case.storage.codec import encode
from sigverify_gui.report.chart import chart_png

DETAILS = Details("27/114", "The examiner", request="Who signed the will?", instructed_by="The executors")


@pytest.fixture(scope="module")
def case(make_case, scans):
    made, logo = make_case(scans.references[:3], [scans.genuine, scans.imitation], method="retina-vote"), io.BytesIO()
    Image.new("RGB", (333, 77), "navy").save(logo, "PNG")
    first, second = made.now.state.questioned
    made.record_view(first, "It looks fluent.")
    made.compute()
    made.record_view(second, "It looks drawn.")
    made.do(SetDetails(DETAILS, Letterhead("Ink room", logo.getvalue(), "letter"), (Person(name="The testator"),)))
    made.do(SetNotes((replace(first, notes=Notes("the probate file", "May 1998", True, 254)),)))
    made.do(SetNotes((replace(second, notes=Notes(original=False)),)))
    made.do(SetObservation(0, Observation((Mark("Q1", "ruler", ((100, 100), (300, 100))),), "The first stroke.")))
    made.do(SetOverlay(Overlay("Q2", "K2", turn_deg=3)))
    made.do(SetOpinion("First paragraph.\r\n\r\nSecond\tparagraph."))
    made.compute()
    return made


@pytest.fixture(scope="module")
def report(case, rendered):
    return rendered(case.now)


def test_the_first_page_has_the_letterhead_and_the_details_on_the_chosen_paper(report):
    assert [
        one for one in (*vars(DETAILS).values(), "The testator", "Ink room", "DRAFT") if one not in report.pages[0]
    ] == []
    with pypdfium2.PdfDocument(report.pdf) as document:
        assert document[0].get_size() == (612, 792)
        assert (333, 77) in [
            one.get_px_size() for one in document[0].get_objects() if isinstance(one, pypdfium2.PdfImage)
        ]


def test_the_opinion_and_the_views_stand_apart_and_say_which_was_blind(report):
    section = report.text.split("This section is the examiner’s own.")[1].split("The examiner chose and marked")[0]
    assert "First paragraph. Second paragraph." in section
    assert "View of Q1 Recorded before the case had shown any result for it. It looks fluent." in section
    assert "View of Q2 Recorded after the case had shown a result for it. It looks drawn." in section
    assert [one["blind"] for one in report.sidecar["views"]] == [True, False]


def test_each_item_has_its_own_notes(report):
    for said in (
        "will.png Page 1 · resolution 254 dpi, set by hand. Source: the probate file. Date: May 1998. An original.",
        "cheque.png Page 1 · resolution 300 dpi. Source: unknown. Date: unknown. A copy.",
        "1.png Page 1 · resolution 300 dpi. Source: unknown. Date: unknown. Not declared an original.",
    ):
        assert said in report.text


def test_the_chart_and_the_overlay_are_shown(report):
    assert "1 Q1 20.0 mm The first stroke." in report.text
    assert "and then adjusted by hand" in report.text.split("Q2 over K2")[1]
    assert (report.sidecar["chart"][0]["note"], report.sidecar["overlays"][0]["turn_deg"]) == ("The first stroke.", 3)


def test_the_chart_is_also_a_picture_and_an_empty_one_is_refused(case, voted):
    assert Image.open(io.BytesIO(chart_png(case.now))).width == round(185 / 25.4 * 300)
    with pytest.raises(SigverifyError, match="no chart yet"):
        chart_png(voted)


def test_an_authorised_report_is_no_draft_and_agrees_with_its_case(make_case, scans, rendered):
    case = make_case([], [scans.genuine])
    case.compute()
    proposed = case.authorising("The head of the laboratory")
    report = rendered(proposed, annex=False)
    case.authorise(proposed, report.stored)
    assert disagreements(encode(case.contents), case.contents, case.now) == []
    assert "DRAFT" not in report.text
    assert f"authorised by The head of the laboratory on {proposed.state.authorisation.time[:10]}" in report.text
    assert "Authorised by The head of the laboratory" in report.pages[0]
    assert case.now.log[-1].hash in report.pages[-1]


@pytest.fixture(scope="module")
def saying(make_case, scans, rendered):
    """Return a function from fields of the state to the report on a case of one signature."""
    now = make_case([], [scans.genuine]).compute()
    return lambda **fields: rendered(replace(now, state=replace(now.state, **fields)))


def letters(pdf):
    """Yield each printed character with its left and right edge."""
    with pypdfium2.PdfDocument(pdf) as document:
        for page in document:
            text = page.get_textpage()
            for index in range(text.count_chars()):
                yield text.get_text_range(index, 1), *text.get_charbox(index)[::2]


def test_very_long_words_and_details_wrap_and_lose_nothing(saying):
    report = saying(opinion="W" * 900 + " " + "ب" * 400, details=Details("M" * 300, request="Why? " * 2000 + "Last."))
    assert max(right for _, _, right in letters(report.pdf)) < (210 - 18) / 25.4 * 72
    assert sum(map(len, re.findall("W{2,}", report.text))) == 900
    assert "M" * 300 in report.text.replace(" ", "")
    assert "Why? Last." in report.text
    assert re.search("Q1 · will.png .* Not assessable", report.pages[0])


def test_cyrillic_prints_and_arabic_runs_leftwards_round_digits_and_latin(saying):
    report = saying(opinion="Подпись\nظ 97 غ XZ ض")
    assert "Подпись" in report.text
    at = {letter: x for letter, x, _ in letters(report.pdf) if letter in "ظغXZض"}
    assert "".join(sorted(at, key=at.get)) == "ضXZغظ"
    assert at["ظ"] > 500


@pytest.mark.skipif(not any("CJK" in one for one in typst.Fonts().families()), reason="no Chinese font is installed")
def test_chinese_prints_with_a_font_of_the_system_s(saying):
    assert "笔迹特征符合" in saying(opinion="笔迹特征符合").text


def test_hundreds_of_missing_glyphs_are_shown_by_code_after_one_more_attempt(saying, monkeypatch):
    attempts = []

    class Counting:
        def __init__(self, template, compiler=typst.Compiler, **options):
            self.compiler = compiler(template, **options)

        def compile(self, **options):
            if options["format"] == "pdf":
                attempts.append(options)
            return self.compiler.compile(**options)

    monkeypatch.setattr(typst, "Compiler", Counting)
    signs = [chr(0x18B00 + number) for number in range(400)]  # Khitan, which hardly any computer has a font for
    report = saying(opinion="".join(signs))
    text = report.text.replace(" ", "")
    assert [one for one in signs if f"[U+{ord(one):X}]" not in text and one not in text] == []
    assert 1 <= len(attempts) <= 2
    assert report.sidecar["opinion"] == "".join(signs)
