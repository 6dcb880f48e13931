from dataclasses import replace

import pytest

from sigverify_gui.casework.sensitivity import left_out_ratios
from sigverify_gui.figures import strength
from sigverify_gui.report.case_report import write_report


@pytest.fixture
def reported(declaring, tmp_path):
    """Return a function from terms to the imitation's snapshot, its item and its report."""

    def write(**terms):
        now = declaring(**terms)
        now = replace(now, state=replace(now.state, questioned=now.state.questioned[1:2]))
        write_report(now, tmp_path / "report.pdf")
        return now, now.state.questioned[0], tmp_path / "report.pdf"

    return write


def test_the_report_leads_with_the_ratio_and_holds_the_propositions_and_the_map(reported, pdf_text):
    now, item, path = reported(originals=True)
    finding, front, text = now.finding(item), pdf_text(path, 0), pdf_text(path)
    assert front.index(strength.headline(finding.log10_lr)) < front.index("Verdict:")
    leading = f"(1) {strength.OWN}", f"(2) {strength.IMITATED}", strength.sentence(finding), "shape and ink pattern"
    assert [one for one in leading if one not in front] == []
    left_out = strength.left_out_sentence({one.label: ratio for one, ratio in left_out_ratios(now, item).items()})
    bounds = now.tier.combined["ink"].ratio
    supported = f"ratios from {strength.ratio(bounds.low)} to {strength.ratio(bounds.high)}"
    later = "The map of the strokes", "least typical places", "most typical places", "among the validation"
    assert [one for one in (*later, left_out, supported) if one not in text] == []


def test_a_report_without_a_ratio_says_why_and_keeps_the_map(reported, pdf_text):
    text = pdf_text(reported(script="Greek")[2])
    assert [one for one in ("no likelihood ratio", "shape only", "The map of the strokes") if one not in text] == []
    assert [one for one in ("times more likely", "support for", "left out, the ratio") if one in text] == []
