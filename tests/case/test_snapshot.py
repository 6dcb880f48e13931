import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sigverify_gui.base.errors import Cancelled
from sigverify_gui.case.actions.annotations import SetBlind
from sigverify_gui.case.actions.items import Remove, SameDocument, SetNotes, SetRegion
from sigverify_gui.case.actions.options import SetOptions
from sigverify_gui.case.analysis import reading
from sigverify_gui.case.analysis.compute import compute
from sigverify_gui.case.audit.history import histories
from sigverify_gui.case.audit.recorder import shown_result
from sigverify_gui.case.demo import demo_case
from sigverify_gui.case.state import Notes
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.verification.finding import ComparisonOptions
from sigverify_gui.engine.verification.verdict import point_at
from sigverify_gui.imaging.files import source
from sigverify_gui.report.case_report import write_report
from sigverify_gui.text.log import sentence


def scores(now):
    return [now.finding(item).score for item in now.state.questioned]


def found(case):
    return [entry.event.result for entry in case.now.log if entry.kind == "found" and entry.label == "Q1"]


def test_no_finding_outlives_its_references_and_each_one_is_logged(make_case):
    case = make_case()
    first = case.compute()
    item = first.state.questioned[0]
    case.do(Remove(first.state.references[:1]))
    now = case.now
    assert (now.finding(item), now.threshold(), now.verdict(item).decision, now.complete) == (None, None, "none", False)
    second = case.compute()
    assert scores(second) != scores(first)
    case.undo()
    assert case.now.complete
    assert scores(case.compute()) == scores(first)
    case.compute()
    assert found(case) == [shown_result(now, item) for now in (first, second, first)]
    assert (found(case)[0].score, found(case)[0].decision) == (first.finding(item).score, "accept")
    assert histories(case.now.log, ["Q1"])["Q1"].first == shown_result(first, item)
    assert [sentence(entry).split()[0] for entry in histories(case.now.log, ["Q1"])["Q1"].changes] == [
        "Removed:",
        "Undone:",
    ]


def test_work_that_ends_after_the_references_changed_is_not_taken_for_the_new_ones(make_case):
    case = make_case()
    late = case.now
    case.do(Remove(late.state.references[:1]))
    results = list(compute(late))
    case.take_in(results)
    assert (late.complete, late.including(results).complete) == (False, True)
    assert case.now.finding(late.state.questioned[0]) is None
    assert found(case) == []


def test_the_threshold_moves_the_verdict_but_never_the_finding(make_case):
    case = make_case()
    before = case.compute()
    item = before.state.questioned[0]
    case.preview(point_at(before.rates(), before.rates().last))
    assert case.now.complete
    assert case.now.finding(item) is before.finding(item)
    assert case.now.verdict(item).threshold.score > before.verdict(item).threshold.score


@pytest.mark.parametrize("stage", ["Reading", "Training", "Comparing"])
def test_cancelled_work_goes_on_to_the_same_result(make_case, voted, stage):
    def cancel(name, done, total):
        if name.startswith(stage):
            raise Cancelled

    case = make_case(method="retina-vote")
    with pytest.raises(Cancelled):
        case.compute(cancel)
    assert not case.now.complete
    assert case.now.finding(case.now.state.questioned[0]) is None
    assert scores(case.compute()) == scores(voted)[:2]


def test_names_other_questioned_files_and_later_edits_change_nothing(make_case, scans, voted, tmp_path):
    names = ["z 50%.png", "Müller #2.PNG", "b", "a.jpg", "10.png", "x.png"]
    copies = [tmp_path / name for name in names]
    for original, copy in zip([*scans.references, scans.imitation], copies, strict=True):
        shutil.copy(original, copy)
    case = make_case(sorted(copies[:5]), copies[5:], method="retina-vote")
    for copy in copies:
        copy.write_bytes(b"changed")
    assert scores(case.compute()) == scores(voted)[1:2]


@pytest.mark.parametrize("distinct", [1, 2])
def test_duplicates_do_not_make_up_the_number_of_references(make_case, scans, distinct):
    now = make_case(scans.references[:distinct] * 3).compute()
    item, references = now.state.questioned[0], now.state.references
    assert [now.known().repeats(one) for one in references] == [None] * distinct + list(references[:distinct]) * 2
    assert now.finding(item).reason == now.known().obstacle
    assert f"at least 3 distinct references, and this case has {distinct}" in str(now.known().obstacle)
    assert (now.verdict(item).decision, now.threshold()) == ("none", None)


def test_an_unusable_reference_is_left_out_and_every_finding_says_so(make_case, scans, unusable, voted):
    now = make_case([*unusable, *scans.references], method="retina-vote").compute()
    assert scores(now) == scores(voted)[:2]
    for item in now.state.questioned:
        said = [caveat.message for caveat in now.finding(item).caveats if caveat.code == "reference-unusable"]
        for message, (path, cause) in zip(said, unusable.items(), strict=True):
            assert path.name in message
            assert cause in message


def test_without_references_the_finding_says_so(make_case):
    now = make_case([]).compute()
    assert now.complete
    assert "no references" in str(now.finding(now.state.questioned[0]).reason)


def test_the_demo_is_marked_as_generated_and_shows_both_verdicts():
    case = demo_case()
    now = case.compute()
    assert now.state.generated
    assert case.undoable is None
    assert [now.verdict(item).decision for item in now.state.questioned] == ["accept", "reject", "accept"]


def test_one_copy_among_the_items_lessens_the_trust_in_the_ink_only_where_it_is_compared(make_case):
    tier = default_profile().tier(5)
    only_unknown = np.r_[0 * tier.weighing.ink_losses[1:], 9]
    tier = replace(tier, weighing=replace(tier.weighing, ink_losses=only_unknown))
    case = make_case(originals=True, profile=replace(default_profile(), tiers=(tier,)))
    now = case.compute()

    def evidence_after(item, original):
        case.do(SetNotes((replace(item, notes=Notes(original=original)),)))
        return [case.now.finding(one).evidence for one in case.now.state.questioned]

    assert evidence_after(now.state.questioned[0], False) == ["shape", "ink"]
    assert evidence_after(now.state.references[0], False) == ["shape", "shape"]


def test_the_retina_vote_skips_the_strokes_and_the_combined_method_then_measures_them(make_case, combined):
    case = make_case(method="retina-vote")
    assert not case.compute().known().measurement(case.now.state.questioned[0]).has_strokes
    case.do(SetOptions(ComparisonOptions()))
    assert not case.now.complete
    assert scores(case.compute()) == scores(combined)[:2]


def test_copies_among_the_questioned_are_withheld_in_any_order_but_one_file_twice_is_not(
    make_case, scans, alter, tmp_path
):
    alter.rescanned(Image.open(scans.genuine)).save(tmp_path / "again.jpg")
    files = [scans.genuine, scans.imitation, tmp_path / "again.jpg", scans.imitation]
    for order in (files, files[::-1]):
        case = make_case(questioned=order)
        now = case.compute()
        for item in now.state.questioned:
            copied, finding = item.source.name != "cheque.png", now.finding(item)
            assert (now.verdict(item).decision, finding.log10_lr is None) == ("none" if copied else "reject", copied)
            assert finding.score == now.own_finding(item).score
    case.do(Remove(now.state.questioned[1:2]))
    assert case.compute().verdict(now.state.questioned[-1]).decision == "none"


def test_a_fault_on_one_file_does_not_stop_the_others(make_case, monkeypatch):
    read = reading.ink_or_reason
    monkeypatch.setattr(
        reading, "ink_or_reason", lambda one, *rest: 1 / 0 if one.name == "will.png" else read(one, *rest)
    )
    now = make_case().compute()
    first, second = map(now.finding, now.state.questioned)
    assert (now.complete, "will.png: Sigverify failed" in str(first.reason), second.score < 0) == (True, True, True)


def test_a_file_that_was_let_go_and_then_changed_is_refused_not_judged(make_case, scans, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MOST_HELD_MB", 0)
    files = [Path(shutil.copy(one, tmp_path)) for one in (scans.genuine, scans.turned, scans.imitation)]
    files[2].write_bytes(files[2].read_bytes() + b"\0")  # so that no other test has fetched these bytes
    case = make_case(questioned=[])
    items = case.add_questioned(source.read_sources(files))
    files[2].write_bytes(scans.genuine.read_bytes())
    now = case.compute()
    assert [now.finding(item).score is None for item in items] == [False, False, True]
    assert "was changed or removed" in str(now.finding(items[2]).reason)


def test_a_history_holds_only_the_changes_that_can_move_that_result(make_case):
    case = make_case()
    first, second = case.compute().state.questioned
    case.do(SetNotes((replace(first, notes=Notes(date="May")),)))
    case.do(Remove((second,)))
    assert histories(case.now.log, ["Q1"]) == {}
    case.do(SetNotes((replace(first, notes=Notes(original=True)),)))
    case.undo()
    assert [sentence(entry)[:5] for entry in histories(case.now.log, ["Q1"])["Q1"].changes] == ["Noted", "Undon"]


def test_a_view_is_blind_unless_that_signatures_score_was_shown_under_any_label(make_case, scans, documents):
    case = make_case(questioned=[documents.signed_twice.path, scans.imitation])
    will, seen = case.compute().state.questioned
    case.do(SetBlind(True))
    case.do(SetRegion(will, replace(will.region, box=documents.witnessed.boxes[0])))
    case.do(Remove((seen,)))
    beside = replace(will.region, box=documents.witnessed.boxes[1])
    case.add_questioned([replace(seen.region, box=(2, 2, 800, 300)), beside])
    for item in case.compute().state.questioned:
        case.record_view(item, "Mine")
    assert [item.view.blind for item in case.now.state.questioned] == [True, False, True]


def test_an_answered_alarm_stays_with_the_finding_and_on_the_reports_first_page(make_case, scans, tmp_path, pdf_text):
    case = make_case(questioned=scans.references[2:3])
    now = case.compute()
    case.do(SameDocument(now.state.questioned[0], now.state.references[2]))
    write_report(case.compute(), tmp_path / "r.pdf")
    first = pdf_text(tmp_path / "r.pdf", 0)
    assert "same document as the reference K3 (3.png), which was therefore removed" in first
    assert ("answered a copy alarm" in first, "raised no alarm" in first) == (True, False)
