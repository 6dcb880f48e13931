from dataclasses import replace

import pytest

import sigverify_gui as sigverify
from sigverify_gui.base.errors import Cancelled
from sigverify_gui.case.actions.options import SetOptions, SetProfile
from sigverify_gui.case.analysis import sensitivity
from sigverify_gui.case.analysis.sensitivity import can_leave_out, leave_each_out
from sigverify_gui.case.audit.events import LeftOutShown
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.engine.verification.finding import ComparisonOptions
from sigverify_gui.engine.verification.writer import enrol, measure
from sigverify_gui.report.case_report import render_report


@pytest.fixture
def case(make_case, scans):
    """A finished case with a duplicate reference, and no bounds that could hide a wrong ratio."""
    made = make_case([*scans.references, scans.references[0]], originals=True)
    tier = made.now.state.profile.tier(5)
    scales = {name: replace(one, ratio=replace(one.ratio, low=-99, high=99)) for name, one in tier.combined.items()}
    made.do(SetProfile(replace(made.now.state.profile, tiers=(replace(tier, combined=scales),))))
    made.compute()
    return made


def test_leaving_out_gives_what_enrolling_by_hand_does(case):
    case.work(leave_each_out(case.now, case.now.state.questioned))
    now = case.now
    distinct, scale = now.state.references[:5], now.known().tier.combined["good"]
    for absent in distinct:
        model = enrol([now.ink(one) for one in distinct if one != absent], now.state.settings)
        for item in now.state.questioned:
            expected = scale.ratio(now.known().tier.weighing(measure(now.ink(item), model).raw, True).score)
            assert now.left_out_ratios(item)[absent] == pytest.approx(expected, abs=1e-9)
    ratios = now.left_out_ratios(now.state.questioned[0])
    assert (tuple(ratios), len(set(ratios.values()))) == (distinct, 5)
    case.do(SetOptions(ComparisonOptions()))
    assert case.now.left_out_ratios(now.state.questioned[0]) is None


def test_cancelling_leaves_no_partial_result(case):
    def cancel(stage, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        case.work(leave_each_out(case.now, case.now.state.questioned, cancel))
    assert case.now.left_out_ratios(case.now.state.questioned[0]) is None


def test_nothing_is_left_out_without_a_ratio_or_from_very_many_references(combined, declaring, monkeypatch):
    now, item = declaring(script="Greek"), combined.state.questioned[0]
    assert list(leave_each_out(now, [item])) == []
    assert (now.left_out_ratios(item), can_leave_out(now, item), can_leave_out(combined, item)) == (None, False, True)
    monkeypatch.setattr(sensitivity, "MOST_REFERENCES", 4)
    assert not can_leave_out(combined, item)


def test_a_report_leaves_nothing_out_unasked(combined, monkeypatch):
    monkeypatch.setattr(sensitivity, "enrol", pytest.fail)
    assert render_report(combined).pdf.startswith(b"%PDF")


def test_the_ratios_are_logged_stored_and_checked_by_replay(case, tmp_path, monkeypatch):
    path, item = tmp_path / "case.sigcase", case.now.state.questioned[0]
    with Autosave(case) as autosave:
        autosave.move_to(path).result()
        case.work(leave_each_out(case.now, [item]))
    with Autosave.open(path) as autosave:
        now = autosave.case.now
    assert now.left_out_ratios(item) == case.now.left_out_ratios(item) != {}
    assert now.log[-1].event == LeftOutShown("Q1")
    assert sigverify.replay(path).differences == ()
    monkeypatch.setattr(sensitivity, "enrol", lambda inks, settings: enrol(inks[1:], settings))
    assert "Q1 (will.png): the log10 ratio without K" in sigverify.replay(path).differences[0]
