import shutil

import pytest

from sigverify_gui.engine.profile.file import load_profile


@pytest.fixture
def calibrate(sigverify, lab):
    return lambda *arguments: sigverify("calibrate", "--cache", lab.cache, "--out", "own.sigprofile", *arguments)


@pytest.mark.slow
def test_a_profile_is_fitted_used_in_a_case_and_named_in_its_report(calibrate, sigverify, lab, scans, pdf_text):
    printed = calibrate(lab.flawed, "--name", "Ink room", "--credit", "Generated for a test.").out
    profile = load_profile("own.sigprofile")
    assert [tier.references for tier in profile.tiers] == [3, 5]
    rows = [line.split() for line in printed.splitlines()]
    assert ["Score", "References", "flawed"] in rows
    for tier in profile.tiers:
        (vote,), (combined,) = tier.vote.populations, tier.combined["good"].validation.populations
        assert ["retina", "vote", str(tier.references), f"{vote.eer:.1%}"] in rows
        assert ["combined", str(tier.references), f"{combined.eer:.1%}"] in rows
        assert ["combined", str(tier.references), f"{combined.cllr:.2f}"] in rows
    options = "--method", "retina-vote", "--profile", "own.sigprofile", "--report", "case.pdf", "--annex", "--json"
    assert sigverify("verify", scans.folder, scans.genuine, *options).lines[0]["decision"] in ("accept", "reject")
    assert "Ink room" in pdf_text("case.pdf")
    assert "Generated for a test." in pdf_text("case.pdf")


@pytest.mark.slow
def test_the_script_that_is_assumed_is_said(calibrate, lab):
    assert "records Latin script" in calibrate(lab.clean).err
    assert load_profile("own.sigprofile").tiers[0].scripts == {"latin": 6}
    assert "Latin" not in calibrate(lab.clean, "--force", "--script", "clean=Greek").err
    assert load_profile("own.sigprofile").tiers[0].scripts == {"greek": 6}


def test_a_case_among_the_fitted_files_is_not_told_that_the_tests_were_on_others(
    calibrate, sigverify, lab, scans, pdf_text
):
    calibrate(lab.clean)
    writer, options = lab.clean / "writer 001", ("--profile", "own.sigprofile", "--report", "case.pdf", "--force")
    for files, fitted in (
        ((writer / "genuine", min(writer.glob("forged/*"))), True),
        ((scans.folder, scans.genuine), False),
    ):
        printed, front = sigverify("verify", *files, *options).out, pdf_text("case.pdf", 0)
        for said in (printed, pdf_text("case.pdf")):
            assert ("the profile was fitted on" in said) == fitted
            assert ("other writers, the" in said or "measured on other writers" in said) != fitted
        assert ("used in setting the program up" in front, "In tests on other writers" in front) == (fitted, not fitted)


def test_a_short_writer_and_a_bad_file_are_listed(calibrate, lab):
    outcome = calibrate(lab.flawed)
    assert [one for one in ("letter.png", "writer 007") if one not in outcome.out + outcome.err] == []
    assert outcome.status == 1


def test_a_profile_is_replaced_only_by_force_and_then_with_the_same_bytes(calibrate, lab, tmp_path):
    calibrate(lab.flawed)
    first = (tmp_path / "own.sigprofile").read_bytes()
    assert "already exists" in calibrate(lab.flawed).refusal
    (tmp_path / "own.sigprofile").write_text("old")
    calibrate(lab.flawed, "--force")
    assert (tmp_path / "own.sigprofile").read_bytes() == first
    assert load_profile("own.sigprofile").name == "own"


def test_too_few_writers_give_no_profile(calibrate, lab, tmp_path):
    shutil.copytree(lab.flawed / "writer 001", tmp_path / "one" / "writer 001")
    assert "needs 3 writers" in calibrate("one").refusal
    assert not (tmp_path / "own.sigprofile").exists()


def test_a_corpus_given_twice_is_refused(calibrate, lab):
    assert "same name" in calibrate(lab.clean, lab.clean).refusal
