import re
from dataclasses import replace

import pytest
from PIL import Image

from sigverify_gui.base.messages import say
from sigverify_gui.case.actions.annotations import Pick
from sigverify_gui.case.actions.items import Remove
from sigverify_gui.case.actions.options import SetOperatingPoint
from sigverify_gui.case.analysis.sensitivity import leave_each_out
from sigverify_gui.case.case import Case
from sigverify_gui.engine.verification.verdict import OperatingPoint
from sigverify_gui.figures.comparison.measurements import measurements
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.region import SignatureRegion
from sigverify_gui.report.case_report import write_report
from sigverify_gui.report.printed_log import hashes
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.text import strength
from sigverify_gui.text.log import sentence
from sigverify_gui.text.wording import signed


@pytest.fixture
def reported(declaring, tmp_path):
    """Return a function from options to the imitation's snapshot, its item and its report."""

    def write(**options):
        now = declaring(**options)
        now = now.including(leave_each_out(now, now.state.questioned[1:2]))
        now = replace(now, state=replace(now.state, picked=frozenset(["Q2"])))
        write_report(now, tmp_path / "report.pdf", annex=True)
        return now, now.state.questioned[1], tmp_path / "report.pdf"

    return write


def test_the_report_leads_with_the_ratio_and_holds_the_propositions_and_the_map(reported, pdf_text):
    now, item, path = reported(originals=True)
    finding, front, text = now.finding(item), pdf_text(path, 0), pdf_text(path)
    assert front.index(strength.headline(finding.log10_lr)) < front.index("Yes-or-no test:")
    own, imitated = say("strength.own"), say("strength.imitated")
    leading = f"(1) {own}", f"(2) {imitated}", strength.sentence(finding)
    assert [one for one in leading if one not in front] == []
    left_out = strength.left_out_sentence({one.label: ratio for one, ratio in now.left_out_ratios(item).items()})
    bounds = now.known().tier.combined[finding.grade].ratio
    supported = f"ratios from {strength.ratio(bounds.low)} to {strength.ratio(bounds.high)}"
    later = "The map of the strokes", "least typical places", "most typical places", "among the validation"
    assert [one for one in (*later, "shape and ink pattern", left_out, supported) if one not in text] == []


def test_a_report_without_a_ratio_says_why_and_keeps_the_map(reported, pdf_text):
    text = pdf_text(reported(script="Greek")[2])
    assert [
        one for one in ("no likelihood ratio", "shape and ink pattern", "The map of the strokes") if one not in text
    ] == []
    assert [one for one in ("times more likely", "support for", "left out, the ratio") if one in text] == []


def test_the_measurements_are_printed_and_in_the_sidecar(combined, rendered):
    report, item = rendered(combined), combined.state.questioned[1]
    rows = measurements(combined, item).rows
    assert " ".join(cell for row in rows for cell in row) in report.text.split("Plain measurements of Q2")[1]
    assert [tuple(row.values()) for row in report.sidecar["statements"][1]["measurements"]["rows"]] == list(rows)


def test_unless_leaving_out_was_asked_for_the_report_says_that_it_was_not_done(make_case, scans, rendered):
    report = rendered(make_case(questioned=[scans.genuine]).compute())
    assert "hangs on any one reference was not checked" in report.text
    assert report.sidecar["findings"][0]["left_out"] is None


def test_a_copy_alarm_shows_what_it_matched_and_nothing_that_argues_for_a_verdict(make_case, scans, alter, rendered):
    case = make_case(questioned=[scans.genuine])
    again = (png(alter.rescanned(Image.open(path))) for path in (scans.genuine, scans.references[2]))
    case.do(Pick(case.add_questioned(Source.from_bytes("again.png", one) for one in again)))
    report = rendered(case.compute())
    assert [one["matches"] for one in report.sidecar["statements"]] == [["Q1"], ["K3"]]
    assert "The copy check raised an alarm for 2 signatures" in report.pages[0]
    assert [one for one in ("Q2 over Q1", "Q3 over K3", "Q1 · will.png") if one not in report.text] == []
    arguing = "The votes", "map of the strokes", "ROC", "Plain measurements", "support for", "this threshold accepts"
    assert [one for one in arguing if one in report.text] == []


def test_a_changed_result_comes_with_the_first_and_with_what_changed(make_case, scans, rendered):
    case = make_case(questioned=[scans.genuine], method="retina-vote")
    item = case.now.state.questioned[0]
    first = signed(case.compute().finding(item).score, 2)
    changes = Remove(case.now.state.references[:1]), SetOperatingPoint(OperatingPoint("genuine-rejected", 0.1))
    for change in changes:
        case.do(change)
        case.compute()
    report = rendered(case.now)
    final = signed(case.now.finding(item).score, 2)
    assert "altered the measurements of Q1, but not the finding" in report.pages[0]
    assert "altered the score or the ratio of Q1" in report.text
    assert f"First: consistent (score {first}). Final: consistent (score {final})." in report.text
    told = [sentence(entry, hashes(case.now.state.items)) for entry in case.now.log if entry.kind == "change"][-2:]
    assert [entry.event for entry in case.now.log if entry.kind == "change"][-2:] == [step.event() for step in changes]
    assert report.sidecar["statements"][0]["changed"]["changes"] == told
    assert told[1] in report.text.split("What changed:")[1].split("The retinas and")[0]


def test_a_moved_threshold_is_told_once_and_only_a_changed_verdict_is_marked(make_case, scans, rendered):
    case = make_case(questioned=[scans.genuine, scans.imitation, scans.references[0]])
    before = case.compute()
    case.do(SetOperatingPoint(OperatingPoint("forgeries-accepted", 0.02)))
    went = " to ".join(signed(now.threshold().score, 2) for now in (before, case.now))
    for summary in (False, True):
        report = rendered(case.now, summary)
        assert "The pass mark of the yes-or-no test changed" in report.pages[0]
        assert report.text.count(f"The threshold went from {went}") == 1
        assert "No verdict changed." in report.text
        assert "First shown" not in report.text
    case.do(Remove(before.state.references[1:4]))
    report = rendered(case.compute(), annex=False)
    assert "An earlier result for Q1, Q2" in report.pages[0]
    assert re.search(r"First shown as: consistent, with a likelihood ratio of \d", report.text)
    withheld = signed(before.finding(before.state.questioned[2]).score, 2)
    assert [one for one in ("log10", "“copy”", withheld) if one in report.text] == []


def test_a_box_is_printed_as_the_command_line_takes_it(make_case, scans, rendered):
    case = make_case(questioned=[])
    case.add_questioned([SignatureRegion(Source.from_path(scans.genuine), box=(10, 20, 810, 320))])
    assert "box at x 10, y 20, width 800, height 300 pixels" in rendered(case.compute()).text


def test_a_report_says_which_results_its_log_lacks(make_case, rendered):
    case = make_case()
    case.barred = "It is only being reported on."
    report = rendered(case.compute(), summary=True)
    assert "2 results had to be worked out for this report" in report.pages[0]
    assert "stands for the whole case" not in report.text
    case.barred = None
    assert "stands for the whole case" in rendered(case.compute(), summary=True).text


def test_another_engine_s_findings_are_reported_without_the_figures_that_need_a_model(
    make_case, scans, rendered, next_engine
):
    case = make_case(questioned=[scans.imitation])
    finding = case.compute().finding(case.now.state.questioned[0])
    engine = case.now.state.engine_version
    next_engine()
    report = rendered(Case(case.contents).now)
    assert f"those that engine {engine} recorded, which release" in report.text
    assert f"This program has engine {engine + 1}" in report.text
    assert "from another version of the program, and were not worked out again" in report.pages[0]
    assert strength.sentence(finding) in report.pages[0]
    assert [one in report.text for one in ("The votes on Q1", "ROC", "map of the strokes", "Plain measurements")] == [
        True,
        True,
        False,
        False,
    ]
    assert {one["dpi"] and round(one["dpi"]) for one in report.sidecar["items"]} == {300}


def test_the_annex_s_contents_give_the_page_that_each_part_starts_on(make_case, unusable, rendered):
    report = rendered(make_case(questioned=[next(iter(unusable))]).compute())
    contents = next(page for page in report.pages if "Annex" in page)
    assert re.search(r"Exhibits[ .]*(\d+)", contents)[1] == "2"
    assert all(f"Page {n} of {len(report.pages)}" in page for n, page in enumerate(report.pages, 1))
    assert ["Exhibits" in page for page in report.pages[:2]] == [False, True]
