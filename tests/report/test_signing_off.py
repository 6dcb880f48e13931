"""Conclusions, the review, and what is unsettled before authorising."""

from dataclasses import replace

import pytest

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.actions.annotations import (
    MarkChecked,
    Pick,
    RecordReview,
    SetConclusion,
    SetDetails,
    SetOpinion,
    SetReportOptions,
)
from sigverify_gui.case.actions.items import SetNotes, SetRegion
from sigverify_gui.case.audit.events import Exported
from sigverify_gui.case.audit.review import changes_since_review
from sigverify_gui.case.state import Conclusion, Details, Letterhead, Notes, ReportOptions, Review
from sigverify_gui.case.storage.codec import decode, encode
from sigverify_gui.case.unsettled import unsettled
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.region import SignatureRegion
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.pages import letter
from sigverify_gui.text.labels import label_ranges
from sigverify_gui.text.log import sentence
from sigverify_gui.text.unsettled import unsettled_in_words

REVIEW = Review("The reviewer", "2020-02-03T10:00:00+00:00", "I agree *wholly*.")
INCONCLUSIVE = Conclusion("Inconclusive", 1)


@pytest.fixture
def case(make_case, scans):
    made = make_case([], [scans.genuine], details=Details(examiner="The examiner"))
    made.compute()
    return made


def test_a_review_is_printed_until_a_change_and_then_only_with_its_limit(case, rendered):
    case.do(RecordReview(REVIEW))
    case.do(SetReportOptions(ReportOptions(page_pictures=True)))
    case.note(Exported("report", "draft.pdf"))
    report = rendered(case.now, annex=False)
    assert "Reviewer The reviewer" in report.pages[0]
    assert "Reviewer Signature Date" in report.text and REVIEW.note in report.text
    case.do(SetOpinion("Second thoughts."))
    report = rendered(case.now, annex=False)
    assert "reviewer" not in report.pages[0].lower() and "Reviewer Signature" not in report.text
    assert "1 change since, which that review does not cover" in report.text
    assert (report.sidecar["case"]["reviewer"], report.sidecar["review"]["changes_since"]) == ("", 1)


def test_undoing_a_second_review_brings_back_what_the_first_does_not_cover(case):
    case.do(RecordReview(REVIEW))
    case.do(SetOpinion("Second thoughts."))
    case.do(RecordReview(replace(REVIEW, time="2020-02-04T10:00:00+00:00")))
    assert changes_since_review(case.now) == 0
    case.undo()
    assert changes_since_review(case.now) == 1


@pytest.mark.parametrize("name", [" ", "the EXAMINER"])
def test_nobody_reviews_their_own_case(case, name):
    with pytest.raises(SigverifyError, match="other than the examiner"):
        case.do(RecordReview(replace(REVIEW, by=name)))


def test_the_examiner_s_parts_survive_saving(case):
    letterhead = Letterhead("Ink room", b"", "letter", "A street", "Trained", "Declared", ("Yes", "No"))
    case.do(SetDetails(Details(instructed_by="Counsel", continuity="Sealed"), letterhead))
    case.do(SetConclusion(case.now.state.questioned[0], INCONCLUSIVE))
    case.do(SetReportOptions(ReportOptions(True, True)))
    case.do(RecordReview(REVIEW))
    saved, state = decode(encode(case.contents), "case"), case.now.state
    parts = "details", "letterhead", "report_options", "review"
    assert [name for name in parts if getattr(saved.state, name) != getattr(state, name)] == []
    assert saved.state.questioned[0].conclusion == INCONCLUSIVE
    assert saved.log == case.now.log


def test_a_conclusion_stays_with_its_signature_and_goes_when_the_box_leaves_it(make_case):
    will, case = letter(57, signatures=2), make_case([], [])
    (item,) = case.add_questioned([SignatureRegion(Source.from_bytes("will.png", png(will.image)), box=will.boxes[0])])
    case.compute()
    case.do(SetConclusion(item, INCONCLUSIVE))
    case.do(SetConclusion(item, None))
    assert sentence(case.now.log[-1]) == "Withdrew the conclusion on Q1."
    case.undo()
    left, top, right, bottom = will.boxes[0]
    case.do(SetRegion(item, replace(item.region, box=(left - 5, top - 5, right + 5, bottom + 5))))
    assert case.compute().state.questioned[0].conclusion == INCONCLUSIVE
    case.do(SetRegion(item, replace(item.region, box=will.boxes[1])))
    assert case.now.state.questioned[0].conclusion is None
    assert any("No longer in the case: the examiner's conclusion on Q1" in sentence(entry) for entry in case.now.log)


def test_each_unsettled_matter_is_listed_until_it_is_settled(make_case, scans):
    case = make_case(scans.references[1:4], [scans.references[1]])
    case.add_questioned([Source.from_bytes("will.png", png(letter(57).image))])
    state = case.compute().state

    def matters():
        return {matter.code: label_ranges(matter.labels) for matter in unsettled(case.now)}

    assert matters() == {
        "no-conclusion": "Q1, Q2", "open-alarm": "Q1", "unchecked": "Q2", "no-source": "Q1, Q2, K1–K3",
        "no-opinion": "", "no-examiner": "",
    }  # fmt: skip
    case.do(MarkChecked(state.questioned[1:]))
    case.do(SetNotes(tuple(replace(item, notes=Notes("the bank")) for item in state.items)))
    case.do(SetConclusion(state.questioned[0], Conclusion("From an older scale", 1)))
    case.do(SetConclusion(state.questioned[1], INCONCLUSIVE))
    case.do(SetDetails(Details(examiner="The examiner")))
    case.do(RecordReview(REVIEW))
    case.do(SetOpinion("Reasons."))
    assert matters() == {"off-scale": "Q1", "open-alarm": "Q1", "changed-since-review": ""}


def test_a_copy_alarm_is_listed_even_on_a_row_that_is_not_picked(make_case, scans):
    case = make_case(scans.references[1:4], [scans.references[1], scans.genuine])
    case.do(Pick(case.compute().state.questioned[1:]))
    assert "The copy alarm on Q1, which the report does not cover, is open." in unsettled_in_words(case.now)
    case.do(Pick(()))
    assert [matter.code for matter in unsettled(case.now) if "alarm" in matter.code] == ["open-alarm"]


def test_labels_are_shortened_only_where_they_run_on():
    labels = ["Q2", "K3", "K4", "K5", "K7", "K8", "K10"]
    assert label_ranges(labels) == "Q2, K3–K5, K7, K8, K10"
    assert label_ranges(labels, most=2) == "Q2, K3–K5 and others"
