"""The part of a report that the examiner signs."""

import re
from dataclasses import replace

import pypdfium2
import pytest

from sigverify_gui.base.messages import catalogue, message
from sigverify_gui.case.actions.annotations import SetConclusion, SetDetails, SetOpinion, SetReportOptions
from sigverify_gui.case.actions.items import SetNotes
from sigverify_gui.case.actions.options import SetOperatingPoint
from sigverify_gui.case.actions.people import SetAside
from sigverify_gui.case.analysis.results import Interpreted
from sigverify_gui.case.dates import PartialDate
from sigverify_gui.case.state import Conclusion, Details, Letterhead, Notes, ReportOptions
from sigverify_gui.engine.verification.verdict import OperatingPoint
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.report.front_page import plain_finding, tally
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.pages import letter
from sigverify_gui.synthetic.writer import Writer
from sigverify_gui.text import strength
from sigverify_gui.text.finding_text import finding_as_text

MARKUP = "#pagebreak() *b* $x$ ] <i>"
DETAILS = Details("27/114", "The examiner", "Nobody yet", "Who signed?", f"Counsel {MARKUP}", f"Sealed {MARKUP}")
LETTERHEAD = Letterhead(
    "Ink room",
    address=f"Street {MARKUP}",
    qualifications=f"Trained {MARKUP}",
    declaration=f"I declare {MARKUP}",
    own_scale=(f"Wrote it {MARKUP}", "Cannot say", "Did not write it"),
)
JARGON = r"score|threshold|ratio\b|retina|operating point|interval|profile|engine|hash|\bbox|cleaning|validation|ROC"
ADVICE = r"[Cc]heck (its|the|that|which)|would help|may help|must be picked"


@pytest.fixture(scope="module")
def report(make_case, rendered):
    """On a will that was found on its page and an imitation, with twelve references of which two are then set aside."""
    writer, case = Writer(57), make_case([], [])
    case.add_references([Source.from_bytes(f"known {n}.png", png(writer.genuine(n + 1))) for n in range(12)])
    pictures = {"will.png": letter(57).image, "codicil.png": writer.imitation(0)}
    questioned = case.add_questioned([Source.from_bytes(name, png(image)) for name, image in pictures.items()])
    case.do(SetDetails(DETAILS, LETTERHEAD))
    case.do(SetOpinion("The will is fluent, and the codicil is drawn. " * 12))
    case.do(SetReportOptions(ReportOptions(page_pictures=True)))
    notes = (
        Notes(
            f"Bank file {n}", signed=PartialDate(2019, 5, n + 1), exhibit=f"AB/{n} {MARKUP}", received=f"Post {MARKUP}"
        )
        for n in range(14)
    )
    case.do(SetNotes(tuple(replace(item, notes=own) for item, own in zip(case.now.state.items, notes, strict=True))))
    case.compute()
    for item, step in zip(questioned, LETTERHEAD.scale[::2], strict=True):
        case.do(SetConclusion(item, Conclusion(step, 1)))
    for rate in (0.05, 0.04, 0.03):
        case.do(SetOperatingPoint(OperatingPoint("forgeries-accepted", rate)))
    case.do(SetAside(case.now.state.references[:2]))
    made = rendered(case.compute(), annex=False)
    made.now = case.now
    return made


@pytest.fixture(scope="module")
def annexed(report, rendered):
    return rendered(report.now, annex=True)


def test_two_signatures_and_twelve_references_make_at_most_six_pages_of_pdf_a(report):
    assert len(report.pages) <= 6
    assert b"pdfaid:part" in report.pdf


def test_the_parts_stand_in_the_order_of_an_examiner_s_report(report):
    with pypdfium2.PdfDocument(report.pdf) as document:
        parts = [mark.get_title().strip() for mark in document.get_toc() if mark.level == 0]
    assert parts[:5] == ["The question", "Conclusions and findings", "Exhibits", "Reasons", "Limits"]
    assert parts[-1] == "Declaration and signature"
    assert "Examiner Signature Date" in report.pages[-1]


def test_the_first_page_has_the_question_and_each_conclusion_beside_its_finding(report):
    first, now = report.pages[0], report.now
    assert [
        words for words in (DETAILS.request, DETAILS.instructed_by, "dated 13 May 2019") if words not in first
    ] == []
    for item, card in zip(now.state.questioned, re.split(r"Q\d · exhibit", first)[1:], strict=True):
        finding = now.finding(item)
        expected = now.conclusion(item), strength.headline(finding.log10_lr), strength.sentence(finding)
        assert [words for words in expected if words not in card] == []


def test_the_first_page_has_no_term_of_the_method_and_no_page_gives_advice(report, annexed):
    finding = report.now.finding(report.now.state.questioned[0])
    assert re.search(ADVICE, " ".join(caveat.message for caveat in finding.caveats))
    assert re.findall(JARGON, report.pages[0]) == []
    assert re.findall(ADVICE, annexed.text) == []
    assert "The signature was found on the page automatically." in report.text


def test_no_warning_or_refusal_keeps_its_advice_for_a_report():
    kinds = ("warning.", "limit.", "refusal.", "plain.")
    assert [
        code for code, words in catalogue(False).items() if code.startswith(kinds) and re.search(ADVICE, words)
    ] == []
    limited = message("warning.limited", cause=message("limit.broken", side=message("limit.this-signature")))
    assert str(limited) == f"{limited.observed} The original would help."


def test_markup_in_every_new_field_stays_text(report):
    typed = (
        DETAILS.instructed_by, DETAILS.continuity, LETTERHEAD.address, LETTERHEAD.qualifications,
        LETTERHEAD.declaration, LETTERHEAD.scale[0], f"AB/3 {MARKUP}", f"Received: Post {MARKUP}",
    )  # fmt: skip
    assert [words for words in typed if words not in report.text] == []


def test_a_reviewer_who_is_only_named_is_not_printed(report, annexed):
    assert DETAILS.reviewer not in annexed.text
    assert (report.sidecar["case"]["reviewer"], report.sidecar["review"]) == ("", None)


def test_the_main_part_has_the_map_the_votes_the_operating_point_and_the_page(report):
    expected = (
        "map of the strokes of Q2",
        "The votes on Q2",
        "(ROC curve)",
        "will.png, reduced, with its boxes drawn on",
    )
    assert [words for words in expected if words not in report.text] == []
    assert "codicil.png, reduced" not in report.text


def test_the_annex_adds_the_technical_pages_and_changes_no_key(report, annexed):
    technical = (
        "on its scale", "Plain measurements of Q1", "least typical places", "Line quality", "Margins", "Items examined",
        "hidden Markov", "Equal error rate", "No. Time Entry", report.now.state.references[0].source.sha256,
    )  # fmt: skip
    assert [words for words in technical if words in report.text or words not in annexed.text] == []
    assert report.sidecar.keys() == annexed.sidecar.keys()
    assert [key for key in ("statements", "items", "findings") if report.sidecar[key] != annexed.sidecar[key]] == []


def test_repeated_changes_are_one_line_and_are_told_once(report):
    line = "3 changes of one kind, of which the last was: Set the operating point to at most 3% of forgeries accepted."
    assert report.sidecar["statements"][0]["changed"]["changes"] == [line, "Set aside: K1, K2."]
    assert report.text.count(line) == 1
    assert "at most 4%" not in report.text


def test_every_set_of_references_is_disclosed_with_its_results(report):
    whole, final = report.sidecar["sets_tried"]
    assert (whole["in_brief"], final["in_brief"]) == ("K1–K12", "K3–K12")
    assert [result["final"] for result in (*whole["results"], *final["results"])] == [False, False, True, True]
    assert f"K1–K12 (12) Q1: {whole['results'][0]['result']}." in report.text
    assert "Other sets of references were also tried. 2 references were set aside and not used." in report.pages[0]
    assert report.text.count("Set aside, and not used.") == 2


def test_a_borderline_item_is_counted_apart_and_says_why(report):
    now = report.now
    item = now.state.questioned[1]
    known, finding = now.known(item), now.own_finding(item)
    for ratio, why in ((0.1, "little or no support"), (-0.5, "points the other way")):
        weak = Interpreted(known.key, known.finding_key(item), replace(finding, score=9.0, log10_lr=ratio))
        altered = now.including([weak])
        counts = [(row["name"], row["count"]) for row in tally(altered, now.state.questioned)]
        assert counts == [("Consistent", 1), ("Consistent (borderline)", 1)]
        assert why in plain_finding(altered, item)["why"]


def test_a_finding_as_text_has_the_conclusion_both_propositions_and_the_notes(report):
    now = report.now
    item = now.state.questioned[0]
    text = finding_as_text(now, item)
    expected = item.title, now.conclusion(item), *strength.propositions(), "10 references", "found on the page"
    assert [words for words in expected if words not in text] == []
    assert re.findall(ADVICE, text) == []


@pytest.mark.parametrize("log10_lr", [-2.1, -0.6, 0.1, 0.99, 1.9])
def test_a_strength_names_both_propositions_and_is_never_about_its_ratio(report, log10_lr):
    finding = replace(report.now.finding(report.now.state.questioned[0]), log10_lr=log10_lr)
    headline, sentence = strength.headline(log10_lr), strength.sentence(finding)
    assert "the known writer" in headline and "an imitation" in headline
    assert all(proposition in sentence for proposition in strength.propositions())
    assert "about" not in sentence
