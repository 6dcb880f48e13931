from dataclasses import replace

import pytest

from sigverify_gui.base.errors import Cancelled
from sigverify_gui.case.actions.options import SetOptions, SetProfile
from sigverify_gui.case.analysis import sensitivity
from sigverify_gui.case.analysis.sensitivity import can_leave_out, leave_each_out
from sigverify_gui.engine.verification.finding import ComparisonOptions
from sigverify_gui.engine.verification.writer import enrol, measure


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
    now = case.now
    leave_each_out(now, now.state.questioned)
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
        leave_each_out(case.now, case.now.state.questioned, cancel)
    assert case.now.left_out_ratios(case.now.state.questioned[0]) is None


def test_nothing_is_left_out_without_a_ratio_or_from_very_many_references(combined, declaring, monkeypatch):
    now, item = declaring(script="Greek"), combined.state.questioned[0]
    leave_each_out(now, [item])
    assert (now.left_out_ratios(item), can_leave_out(now, item), can_leave_out(combined, item)) == (None, False, True)
    monkeypatch.setattr(sensitivity, "MOST_REFERENCES", 4)
    assert not can_leave_out(combined, item)


def test_the_work_counts_as_quick_by_the_signatures_to_enrol_and_to_measure(combined, monkeypatch):
    monkeypatch.setattr(sensitivity, "QUICK_PASSES", 5 * 4 + 5 * 2)
    assert [is_quick(combined, combined.state.questioned[:count]) for count in (2, 3)] == [True, False]
