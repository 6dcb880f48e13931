"""A profile that was saved in format 1 must go on opening. Never fit `format-1.sigprofile` again to pass this."""

import json
from dataclasses import replace
from pathlib import Path

from sigverify_gui.engine.profile.file import fingerprint, load_profile, save_profile, to_bytes
from sigverify_gui.engine.profile.model import Basis
from sigverify_gui.engine.verification.writer import Settings
from sigverify_gui.lab.profile_tables import profile_tables

SAVED = Path(__file__).with_name("format-1.sigprofile")


def test_a_profile_of_format_1_opens_whole_and_does_not_pass_for_this_engines():
    profile = load_profile(SAVED)
    assert to_bytes(profile) == SAVED.read_bytes()
    assert (profile.name, [tier.references for tier in profile.tiers]) == ("Format 1", [3])
    assert (profile.fits(profile.settings, 1), profile.fits(profile.settings)) == (True, False)
    recorded = json.loads(SAVED.read_bytes())["profile"]["tiers"][0]["combined"]
    for evidence, scale in recorded.items():
        assert profile.tiers[0].validation(Basis(True, evidence)).rates.eer == scale["validation"]["rates"]["eer"]
    assert {row[0] for row in profile_tables(profile)[0].rows} == {"originals", "shape only", "retina vote"}


def test_a_profile_that_is_opened_has_the_fingerprint_that_its_file_records(tmp_path):
    save_profile(replace(load_profile(SAVED), settings=Settings()), tmp_path / "new.sigprofile")
    recorded = json.loads((tmp_path / "new.sigprofile").read_bytes())["sha256"]
    assert fingerprint(load_profile(tmp_path / "new.sigprofile")) == recorded
