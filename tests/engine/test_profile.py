import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.analysis.compute import finished
from sigverify_gui.engine.profile.file import default_profile, fingerprint, load_profile, save_profile, to_bytes
from sigverify_gui.engine.verification.condition import LIMITS
from sigverify_gui.engine.verification.verdict import Verdict

PROFILE = default_profile()
OTHER_SETTINGS = replace(PROFILE.settings, retinas=replace(PROFILE.settings.retinas, passes=1, stay=0.7))


def test_the_shipped_profile_fits_this_engine():
    assert PROFILE.fits(PROFILE.settings)
    assert [tier.references for tier in PROFILE.tiers] == [3, 5, 8, 12, 16]
    for tier in PROFILE.tiers:
        assert [*tier.combined][:3] == ["good", "fair", "poor"]
        assert len(tier.weighing.losses) == len(LIMITS) + 2
        assert any(one.later for one in tier.combined["good"].validation.populations)
        for scale in tier.combined.values():
            assert -3 <= scale.ratio.low <= 0 <= scale.ratio.high <= 3
            np.testing.assert_allclose(scale.shares.sum(1), 1, atol=1e-6)


def test_a_poorer_grade_has_more_errors_and_no_stronger_ratios():
    for tier in PROFILE.tiers:
        for better, poorer in pairwise(tier.combined.values()):
            assert better.ratio.low <= poorer.ratio.low and poorer.ratio.high <= better.ratio.high
        assert tier.combined["good"].validation.rates.eer < tier.combined["poor"].validation.rates.eer


@pytest.mark.parametrize(
    ("count", "fitted_at"), [(3, 3), (4, 3), (5, 5), (7, 5), (8, 8), (11, 8), (12, 12), (15, 12), (16, 16), (200, 16)]
)
def test_a_case_uses_the_largest_tier_not_above_its_count(count, fitted_at):
    tier, fitted = PROFILE.tier(count), next(one for one in PROFILE.tiers if one.references == fitted_at)
    assert tier.references == fitted_at
    assert tier.vote is fitted.vote
    assert tier.ensemble.members == fitted.ensemble.members


@pytest.mark.parametrize("count", [0, 1, 2])
def test_there_is_no_tier_under_three_references(count):
    assert PROFILE.tier(count) is None


def test_between_tiers_the_maps_move_in_one_over_n():
    three, four, five = (PROFILE.tier(count).ensemble.maps[-1].scores for count in (3, 4, 5))
    np.testing.assert_allclose(four, three + 0.625 * (five - three))


def test_the_maps_rise_at_every_number_of_references():
    for count in (*range(3, 21), 50, 200):
        for one in PROFILE.tier(count).ensemble.maps:
            assert (np.diff(one.scores) > 0).all(), count
            assert (np.diff(one.calibrated) > 0).all(), count


@pytest.mark.parametrize("change", [{"engine_version": PROFILE.engine_version + 1}, {"settings": OTHER_SETTINGS}])
def test_a_profile_fitted_otherwise_opens_but_gives_no_verdict_or_rate(make_case, tmp_path, change):
    save_profile(replace(PROFILE, **change), tmp_path / "other.sigprofile")
    now = make_case(profile=load_profile(tmp_path / "other.sigprofile")).compute()
    item = now.state.questioned[0]
    assert now.verdict(item) == Verdict("none", (), None)
    assert (now.rates(), now.threshold(), now.finding(item).score) == (None, None, None)
    assert "fitted again" in str(now.finding(item).reason)
    assert "profile-mismatch" in [caveat.code for caveat in now.finding(item).caveats]
    assert now.finding(item).rotation_deg is not None


def test_a_saved_profile_gives_the_same_bytes_and_the_same_verdicts(voted, tmp_path):
    path = tmp_path / "é #1.sigprofile"
    save_profile(PROFILE, path)
    loaded = load_profile(str(path))
    assert to_bytes(loaded) == path.read_bytes()
    assert fingerprint(loaded) == json.loads(path.read_bytes())["sha256"]
    again = finished(replace(voted, state=replace(voted.state, profile=loaded)))
    for item in voted.state.questioned:
        assert (again.finding(item).score, again.verdict(item)) == (voted.finding(item).score, voted.verdict(item))
    assert list(tmp_path.iterdir()) == [path]


def test_white_space_and_a_byte_order_mark_from_an_editor_are_harmless(tmp_path):
    path = tmp_path / "resaved.sigprofile"
    path.write_bytes(b"\xef\xbb\xbf" + to_bytes(PROFILE).replace(b'"tiers":', b'\r\n  "tiers": '))
    assert fingerprint(load_profile(path)) == fingerprint(PROFILE)


SPOILT = {
    "cut off": (lambda good: good[: len(good) // 2], "damaged"),
    "empty": (lambda good: b"", "not a Sigverify profile"),
    "edited": (lambda good: good.replace(b'"references":3', b'"references":2', 1), "edited"),
    "newer": (lambda good: b'{"format": "sigverify-profile", "version": 999, "new": 1}', "newer Sigverify"),
    "another format": (lambda good: b'{"format": "other", "version": 1}', "not a Sigverify profile"),
    "other JSON": (lambda good: b"[1, 2]", "not a Sigverify profile"),
    "a picture": (lambda good: b"\x89PNG\r\n\x1a\n\xff\xfe", "not a Sigverify profile"),
}


@pytest.mark.parametrize("kind", SPOILT)
def test_a_bad_profile_is_refused_with_its_name_and_the_cause(tmp_path, kind):
    spoil, cause = SPOILT[kind]
    (tmp_path / "lab.sigprofile").write_bytes(spoil(to_bytes(PROFILE)))
    with pytest.raises(SigverifyError, match=rf"^lab\.sigprofile: .*{cause}.*\.$"):
        load_profile(tmp_path / "lab.sigprofile")


def test_a_path_that_cannot_be_used_is_named(tmp_path):
    path = tmp_path / "nowhere" / "lab.sigprofile"
    with pytest.raises(SigverifyError, match=r"lab\.sigprofile: the file could not be opened"):
        load_profile(path)
    with pytest.raises(SigverifyError, match=r"lab\.sigprofile could not be written"):
        save_profile(PROFILE, path)
