"""A profile that was saved in format 1 must go on opening. Never fit `format-1.sigprofile` again to pass this."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from sigverify_gui.engine.profile_file import fingerprint, load_profile, save_profile, to_bytes
from sigverify_gui.engine.writer import Settings

SAVED = Path(__file__).with_name("format-1.sigprofile")


@pytest.mark.parametrize("versions_later", [0, 1])
def test_a_profile_of_format_1_opens_whole_under_any_engine(monkeypatch, versions_later):
    version = load_profile(SAVED).engine_version + versions_later
    monkeypatch.setattr("sigverify_gui.engine.profile.ENGINE_VERSION", version)
    profile = load_profile(SAVED)
    assert to_bytes(profile) == SAVED.read_bytes()
    assert (profile.name, [tier.references for tier in profile.tiers]) == ("Format 1", [3])
    assert profile.fits(profile.settings) == (versions_later == 0)


def test_a_profile_that_is_opened_has_the_fingerprint_that_its_file_records(tmp_path):
    save_profile(replace(load_profile(SAVED), settings=Settings()), tmp_path / "new.sigprofile")
    recorded = json.loads((tmp_path / "new.sigprofile").read_bytes())["sha256"]
    assert fingerprint(load_profile(tmp_path / "new.sigprofile")) == recorded
