import math
from dataclasses import replace

import numpy as np
import pytest

from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.profile.model import Basis
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.engine.verification.verdict import OperatingPoint, Verdict, decide, place, point_at


@pytest.fixture(params=default_profile().tiers, ids=lambda tier: f"{tier.references}-references")
def tier(request):
    return request.param


@pytest.fixture(params=[Basis(False), Basis(True), Basis(True, "fair")], ids=str)
def rates(tier, request):
    return tier.validation(request.param).rates


def steps(rates):
    return range(rates.first, rates.last + 1)


def with_scores(voted, scores):
    score = float(voted.known().tier.ensemble.vote(scores))
    return replace(voted.finding(voted.state.questioned[0]), score=score, retina_scores=scores)


@pytest.mark.parametrize(("towards", "expected"), [(None, "accept"), (math.inf, "accept"), (-math.inf, "reject")])
def test_a_score_equal_to_the_threshold_is_accepted(voted, towards, expected):
    score = voted.threshold().score if towards is None else math.nextafter(voted.threshold().score, towards)
    finding = with_scores(voted, np.full(len(voted.known().tier.ensemble.maps), score))
    verdict = decide(finding, voted.known().tier, OperatingPoint())
    assert verdict.decision == expected
    assert {vote.ballot for vote in verdict.votes} == {expected}


def test_the_verdict_is_the_count_of_member_votes_at_every_step(voted):
    findings = [voted.finding(item) for item in voted.state.questioned]
    random, members = np.random.default_rng(0), voted.known().tier.ensemble.members
    for abstaining in range(4):  # so that both odd and even numbers vote
        scores = random.uniform(-25, 25, len(voted.known().tier.ensemble.maps))
        scores[list(members[1 : 1 + abstaining])] = np.nan
        findings.append(with_scores(voted, scores))
    seen = set()
    for finding in findings:
        for step in steps(voted.rates()):
            verdict = decide(finding, voted.known().tier, point_at(voted.rates(), step))
            ballots = [vote.ballot for vote in verdict.votes if vote.member]
            accepting, rejecting = ballots.count("accept"), ballots.count("reject")
            assert verdict.tally == (accepting, accepting + rejecting)
            assert verdict.decision == ("accept" if accepting >= rejecting else "reject")
            seen.add(verdict.decision)
    assert seen == {"accept", "reject"}


def test_every_retina_is_listed_and_the_members_are_marked(voted):
    votes = voted.verdict(voted.state.questioned[0]).votes
    assert [vote.retina for vote in votes] == list(range(1, voted.state.settings.retinas.retinas + 1))
    assert [vote.retina - 1 for vote in votes if vote.member] == list(voted.known().tier.ensemble.members)


def test_a_withholding_caveat_removes_the_decision_and_leaves_the_votes(voted):
    item = voted.state.questioned[0]
    finding = replace(voted.finding(item), caveats=(Caveat("copy", "A copy.", withholds=True),))
    assert decide(finding, voted.known().tier, OperatingPoint()) == replace(voted.verdict(item), decision="none")


def test_there_is_no_verdict_without_a_score_or_a_tier(voted):
    assert decide(Finding("Blank."), voted.known().tier, OperatingPoint()) == Verdict("none", (), None)
    assert decide(voted.finding(voted.state.questioned[0]), None, OperatingPoint()) == Verdict("none", (), None)


def test_each_step_can_be_reached_and_is_stricter_than_the_last(rates):
    placed = [place(point_at(rates, step), rates) for step in steps(rates)]
    assert [one.step for one in placed] == list(steps(rates))
    assert (np.diff([one.score for one in placed]) > 0).all()
    assert (np.diff([one.forgeries_accepted.expected for one in placed]) <= 0).all()
    assert (np.diff([one.genuine_rejected.expected for one in placed]) >= 0).all()


def test_every_expected_rate_lies_in_its_interval(rates):
    for step in steps(rates):
        threshold = place(point_at(rates, step), rates)
        for rate in (threshold.forgeries_accepted, threshold.genuine_rejected):
            assert 0 <= rate.low <= rate.expected <= rate.high <= 1


def test_the_default_is_equal_errors(rates):
    threshold = place(OperatingPoint(), rates)
    assert threshold.forgeries_accepted.expected == pytest.approx(rates.eer, rel=0.1)
    assert threshold.genuine_rejected.expected == pytest.approx(rates.eer, rel=0.1)


@pytest.mark.parametrize(
    ("criterion", "limited", "looser"),
    [("forgeries-accepted", "forgeries_accepted", -1), ("genuine-rejected", "genuine_rejected", 1)],
)
@pytest.mark.parametrize("rates", [Basis(False)], indirect=True)
def test_a_limit_is_kept_and_no_more_is_given_up_than_it_needs(rates, criterion, limited, looser):
    curve = getattr(rates.curve, limited)
    tops = (rates.forgeries_interval if looser < 0 else rates.genuine_interval)[1]
    held = curve + rates.margin * (tops - curve)
    for limit in (0.05, 0.1, 0.3, 0.999, float(held[(rates.first + rates.last) // 2])):
        threshold = place(OperatingPoint(criterion, limit), rates)
        assert threshold.met
        assert getattr(threshold, limited).expected == curve[threshold.step] <= held[threshold.step] <= limit
        assert threshold.step + looser not in steps(rates) or held[threshold.step + looser] > limit


@pytest.mark.parametrize("limited", ["forgeries_accepted", "genuine_rejected"])
def test_every_shipped_curve_supports_a_limit_of_five_in_a_hundred(rates, limited):
    threshold = place(OperatingPoint(limited.replace("_", "-"), 0.05), rates)
    assert threshold.met
    assert 0.005 < getattr(threshold, limited).expected <= 0.05


def test_a_rate_that_the_validation_cannot_support_is_marked_and_stops_at_the_end(rates):
    strict, lenient = (place(OperatingPoint(one, 1e-6), rates) for one in ("forgeries-accepted", "genuine-rejected"))
    assert (strict.met, strict.step) == (False, rates.last)
    assert (lenient.met, lenient.step) == (False, rates.first)


@pytest.mark.parametrize("value", [0, 1, 5, -0.1, math.nan, math.inf])
def test_a_limit_must_be_a_fraction(value):
    with pytest.raises(SigverifyError, match="between 0 and 1"):
        OperatingPoint("forgeries-accepted", value)
