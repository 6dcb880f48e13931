from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from sigverify_gui.case.actions.options import SetOptions
from sigverify_gui.case.analysis.compute import finished
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.verification.finding import ComparisonOptions, interpret, point_scores
from sigverify_gui.engine.verification.verdict import OperatingPoint, decide, point_at
from sigverify_gui.engine.verification.writer import measure
from sigverify_gui.text import strength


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
        finding, costs = now.finding(item), measure(now.ink(item), now.known().model).strokes.costs
        scores = point_scores(finding, costs, now.known().tier)
        assert scores.mean() == pytest.approx(finding.score, abs=1e-9)
        assert np.corrcoef(scores, costs.sum(1))[0, 1] < -0.5


@pytest.mark.parametrize("originals", [False, True])
def test_the_ratio_favours_the_writer_for_their_own_and_not_for_an_imitation(declaring, originals):
    now = declaring(originals=originals)
    genuine, imitation, turned = (now.finding(item).log10_lr for item in now.state.questioned)
    assert imitation < 0 < min(genuine, turned)


def test_no_shipped_weight_rewards_a_worse_match(combined):
    raw = combined.known().measurement(combined.state.questioned[0]).raw
    worse = [raw.changed(costs=raw.costs + step) for step in np.eye(2)]
    worse += [raw.changed(distances=raw.distances * factor) for factor in (1.1, np.inf)]
    for count in (*range(3, 21), 50, 200):
        tier = default_profile().tier(count)
        assert max(tier.weighing(one).score for one in worse) <= tier.weighing(raw).score, count
        assert min(tier.combined["good"].ratio.slope, tier.weighing.with_ink.weights[3]) > 0


def test_the_ink_pattern_is_used_unasked_and_declaring_originals_never_lessens_it(declaring):
    unasked, declared = first(declaring()), first(declaring(originals=True))
    assert (unasked.evidence, unasked.grade, codes(unasked)) == ("ink", "good", [])
    assert declared.ink_share >= unasked.ink_share > 0.5
    assert strength.basis(unasked) == "shape and ink pattern"
    vote = first(declaring(method="retina-vote", originals=True))
    assert (vote.evidence, vote.log10_lr) == ("retinas", None)


def test_a_score_that_is_called_shape_only_takes_nothing_from_the_ink_pattern(combined):
    found, weighing = combined.known().measurement(combined.state.questioned[0]), combined.known().tier.weighing
    tier = replace(combined.known().tier, weighing=replace(weighing, ink_losses=weighing.ink_losses + 2.4))
    spoilt = replace(found, raw=found.raw.changed(costs=found.raw.costs + np.array([0, 1])))
    before, after = (interpret(one, combined.known().model, tier, ComparisonOptions()) for one in (found, spoilt))
    assert (before.evidence, after.score) == ("shape", before.score)


@pytest.mark.parametrize(("side", "suffix"), [("questioned", "png"), ("questioned", "jpg"), ("reference", "jpg")])
def test_a_black_and_white_scan_lessens_the_trust_in_the_ink_whatever_is_declared(
    make_case, combined, scans, tmp_path, side, suffix
):
    files = [scans.genuine, *scans.references]
    changed = int(side == "reference")
    files[changed] = black_and_white(files[changed], tmp_path / f"copy.{suffix}")
    now = make_case(files[1:], files[:1], originals=True).compute()
    finding, undeclared = (
        first(now),
        first(finished(replace(now, state=replace(now.state, options=ComparisonOptions())))),
    )
    assert finding.ink_share < first(combined).ink_share
    assert (finding.score, finding.log10_lr) == (undeclared.score, undeclared.log10_lr)


def test_a_finding_names_the_reference_that_it_leans_on_most(make_case, scans):
    case = make_case([scans.imitation, *scans.references], [scans.genuine])
    now = case.compute()
    shares = measure(now.ink(now.state.questioned[0]), now.known().model).strokes.shares
    by_label = {
        item.label: shares[now.known().model.digests.index(ink.digest)] for item, ink in now.counted_references()
    }
    item, share = now.leaning(now.state.questioned[0])
    assert (shares.sum(), share) == (pytest.approx(1, abs=1e-4), by_label[item.label])
    assert (min(by_label, key=by_label.get), max(by_label, key=by_label.get)) == ("K1", item.label)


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


@pytest.mark.parametrize("method", ["combined", "retina-vote"])
def test_writing_that_is_simpler_than_the_validations_is_accepted_at_no_threshold(method, make_case, tmp_path):
    random = np.random.default_rng(0)
    for number in range(9):
        page = Image.new("L", (500, 260), 245)
        corners = np.array([(100, 130), (150, 200), (330, 40)]) + random.integers(-22, 23, (3, 2))
        ImageDraw.Draw(page).line(corners.ravel().tolist(), 40, 4, "curve")
        page.save(tmp_path / f"{number}.png")
    *references, questioned = sorted(tmp_path.glob("?.png"))
    case = make_case(references, [questioned])
    case.do(SetOptions(ComparisonOptions(method)))
    case.compute()
    case.keep_odd_references()
    now = case.compute()
    finding = first(now)
    assert next(caveat.code for caveat in finding.caveats if caveat.withholds) == "too-simple"
    assert decide(finding, now.known().tier, OperatingPoint("balance", -9)).decision == "none"


def test_a_script_needs_twenty_validation_writers(combined, declaring):
    assert first(declaring(script="Latin")).log10_lr == first(combined).log10_lr
    unseen = first(declaring(script="Greek"))
    assert (unseen.log10_lr, unseen.score, codes(unseen)) == (None, first(combined).score, ["script"])
    found = combined.known().measurement(combined.state.questioned[0])
    for writers, ratio in ((19, None), (20, first(combined).log10_lr)):
        tier = replace(combined.known().tier, scripts={"greek": writers})
        assert interpret(found, combined.known().model, tier, ComparisonOptions(script="Greek")).log10_lr == ratio


def test_the_ratio_stops_at_the_bounds_and_says_so(combined):
    found, scale = combined.known().measurement(combined.state.questioned[0]), combined.known().tier.combined["good"]
    finding = first(combined)
    neutral = finding.score / combined.known().tier.weighing.slopes(finding.visible, finding.ink_share)[1]
    better, middling, worse = (
        interpret(
            replace(found, raw=found.raw.changed(costs=found.raw.costs + by)),
            combined.known().model,
            combined.known().tier,
            ComparisonOptions(),
        )
        for by in np.outer((-9, neutral, 9), (0, 1))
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
    verdict = decide(replace(first(combined), score=score, log10_lr=log10_lr), combined.known().tier, OperatingPoint())
    assert (verdict.decision, verdict.borderline) == (decision, borderline)


@pytest.mark.parametrize("method", ["combined", "retina-vote"])
@pytest.mark.parametrize("grade", ["good", "fair", "poor"])
def test_a_verdict_uses_the_error_rates_of_its_own_grade(declaring, method, grade):
    now = declaring(method=method)
    votes = {"good": now.known().tier.vote, **now.known().tier.poorer_votes}
    rates = (now.known().tier.combined[grade].validation if method == "combined" else votes[grade]).rates
    for step in (rates.first, rates.last):
        verdict = decide(replace(first(now), grade=grade), now.known().tier, point_at(rates, step))
        assert verdict.threshold.score == rates.curve.thresholds[step]
