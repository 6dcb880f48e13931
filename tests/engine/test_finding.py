from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from sigverify_gui.engine.evidence import COSTS
from sigverify_gui.engine.finding import Terms, interpret, point_scores
from sigverify_gui.engine.profile_file import default_profile
from sigverify_gui.engine.verdict import OperatingPoint, decide, point_at
from sigverify_gui.engine.writer import measure


def codes(finding):
    return [caveat.code for caveat in finding.caveats]


def first(now):
    return now.finding(now.state.questioned[0])


def black_and_white(original, path):
    with Image.open(original) as image:
        image.convert("L").point(lambda level: 255 * (level > 190)).save(path)
    return path


@pytest.mark.parametrize("originals", [False, True])
def test_the_mean_of_the_point_scores_is_the_score_and_a_worse_point_scores_lower(declaring, originals):
    now = declaring(originals=originals)
    for item in now.state.questioned:
        finding, costs = now.finding(item), measure(now.ink(item), now.model).strokes.costs
        scores = point_scores(finding, costs, now.tier)
        assert scores.mean() == pytest.approx(finding.score, abs=1e-9)
        assert np.corrcoef(scores, costs[:, COSTS[finding.evidence]].sum(1))[0, 1] < -0.5


@pytest.mark.parametrize("originals", [False, True])
def test_the_ratio_favours_the_writer_for_their_own_and_not_for_an_imitation(declaring, originals):
    now = declaring(originals=originals)
    genuine, imitation, turned = (now.finding(item).log10_lr for item in now.state.questioned)
    assert imitation < 0 < min(genuine, turned)


@pytest.mark.parametrize("evidence", COSTS)
def test_no_shipped_weight_rewards_a_worse_match(combined, evidence):
    raw = combined.measurement(combined.state.questioned[0]).raw
    worse = [replace(raw, costs=raw.costs + step) for step in np.eye(3)]
    worse += [replace(raw, distances=raw.distances * factor) for factor in (1.1, np.inf)]
    for count in (*range(3, 21), 50, 200):
        scale = default_profile().tier(count).combined[evidence]
        changes = [scale.fusion(one.features(evidence)) - scale.fusion(raw.features(evidence)) for one in worse]
        assert max(changes) <= 0, count
        assert scale.ratio.slope > 0


def test_a_shipped_score_that_names_the_ink_pattern_gives_it_weight():
    assert [tier.references for tier in default_profile().tiers if tier.combined["ink"].fusion.weights[1] <= 0] == []


def test_the_ink_pattern_is_used_only_for_declared_originals_and_the_finding_names_which(declaring):
    shape, ink = first(declaring()), first(declaring(originals=True))
    assert (shape.evidence, ink.evidence, codes(shape), codes(ink)) == ("shape", "ink", [], [])
    assert "(shape only)" in shape.describe()
    assert "(shape and ink pattern)" in ink.describe()
    vote = first(declaring(method="retina-vote", originals=True))
    assert (vote.evidence, vote.log10_lr) == (None, None)


def test_the_shape_score_takes_nothing_from_the_ink_pattern(combined):
    found = combined.measurement(combined.state.questioned[0])
    spoilt = replace(found, raw=replace(found.raw, costs=found.raw.costs + np.array([0, 1, 1])))
    for originals in (False, True):
        before, after = (
            interpret(one, combined.model, combined.tier, Terms(originals=originals)).score for one in (found, spoilt)
        )
        assert (after == before) != originals


@pytest.mark.parametrize(("side", "suffix"), [("questioned", "png"), ("questioned", "jpg"), ("reference", "jpg")])
def test_one_black_and_white_scan_makes_the_score_shape_only(make_case, scans, tmp_path, side, suffix):
    files = [scans.genuine, *scans.references]
    changed = int(side == "reference")
    files[changed] = black_and_white(files[changed], tmp_path / f"copy.{suffix}")
    now = make_case(files[1:], files[:1], originals=True).compute()
    finding, undeclared = first(now), first(replace(now, state=replace(now.state, terms=Terms())))
    assert (finding.evidence, codes(finding)) == ("shape", ["shape-only"])
    assert "grey levels" in finding.caveats[0].message
    assert (finding.score, finding.log10_lr) == (undeclared.score, undeclared.log10_lr)
    assert now.rates(now.state.questioned[0]) is now.tier.validation("shape").rates


def test_a_profile_without_grey_scans_makes_the_score_shape_only(combined):
    tier = replace(combined.tier, combined={"shape": combined.tier.combined["shape"]})
    finding = interpret(combined.measurement(combined.state.questioned[0]), combined.model, tier, Terms(originals=True))
    assert (finding.evidence, finding.score) == ("shape", first(combined).score)
    assert "not fitted on grey scans" in finding.caveats[0].message


def test_four_distinct_references_give_a_verdict_but_no_ratio(make_case, scans):
    now = make_case([*scans.references[:4], scans.references[0]], [scans.genuine]).compute()
    assert (first(now).log10_lr, first(now).at_bound) == (None, False)
    assert codes(first(now)) == ["few-references", "reference-repeat"]
    assert now.verdict(now.state.questioned[0]).decision != "none"


def test_a_tick_and_a_copy_get_a_score_but_no_ratio(make_case, scans, tmp_path):
    page = Image.new("L", (500, 260), 245)
    ImageDraw.Draw(page).line([(100, 130), (150, 200), (330, 40)], 40, 4, "curve")
    page.save(tmp_path / "tick.png")
    now = make_case(questioned=[tmp_path / "tick.png", scans.references[2]]).compute()
    for item, code in zip(now.state.questioned, ("too-simple", "copy"), strict=True):
        finding = now.finding(item)
        assert (finding.log10_lr, finding.at_bound, np.isfinite(finding.score)) == (None, False, True)
        assert code in codes(finding)
    assert now.verdict(now.state.questioned[1]).decision == "none"


def test_a_script_needs_twenty_validation_writers(combined, declaring):
    assert first(declaring(script="Latin")).log10_lr == first(combined).log10_lr
    unseen = first(declaring(script="Greek"))
    assert (unseen.log10_lr, unseen.score, codes(unseen)) == (None, first(combined).score, ["script"])
    found = combined.measurement(combined.state.questioned[0])
    for writers, ratio in ((19, None), (20, first(combined).log10_lr)):
        tier = replace(combined.tier, scripts={"greek": writers})
        assert interpret(found, combined.model, tier, Terms(script="Greek")).log10_lr == ratio


def test_the_ratio_stops_at_the_bounds_and_says_so(combined):
    found, scale = combined.measurement(combined.state.questioned[0]), combined.tier.combined["shape"]
    neutral = first(combined).score / scale.fusion.weights[0]
    better, middling, worse = (
        interpret(
            replace(found, raw=replace(found.raw, costs=found.raw.costs + by)), combined.model, combined.tier, Terms()
        )
        for by in (-9, neutral, 9)
    )
    assert (better.log10_lr, worse.log10_lr) == (scale.ratio.high, scale.ratio.low)
    assert (better.at_bound, middling.at_bound, worse.at_bound) == (True, False, True)


@pytest.mark.parametrize(
    ("decision", "log10_lr", "borderline"),
    [
        *(("accept", ratio, True) for ratio in (0.99, 0, -2)),
        *(("reject", ratio, True) for ratio in (-0.99, 0, 2)),
        ("accept", 1, False),
        ("reject", -1, False),
        ("accept", None, False),
    ],
)
def test_a_verdict_is_borderline_under_ten_or_against_the_ratio(combined, decision, log10_lr, borderline):
    score = combined.threshold().score - (decision == "reject") * 1e-9
    verdict = decide(replace(first(combined), score=score, log10_lr=log10_lr), combined.tier, OperatingPoint())
    assert (verdict.decision, verdict.borderline) == (decision, borderline)


@pytest.mark.parametrize("originals", [False, True])
def test_a_verdict_uses_the_error_rates_of_its_own_evidence(declaring, originals):
    now = declaring(originals=originals)
    rates = now.tier.combined["ink" if originals else "shape"].validation.rates
    for step in (rates.first, rates.last):
        assert decide(first(now), now.tier, point_at(rates, step)).threshold.score == rates.curve.thresholds[step]
