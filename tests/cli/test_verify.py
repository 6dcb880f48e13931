import os
import shutil
import sys
from dataclasses import replace

import pytest

from sigverify_gui.engine.profile.file import default_profile, save_profile
from sigverify_gui.engine.profile.model import Basis
from sigverify_gui.engine.verification.verdict import guarded
from sigverify_gui.version import __version__

KEYS = {"file", "status", "reason", "decision", "score", "log10_lr", "rotation_deg", "votes", "warnings"}


def test_the_json_has_the_promised_keys_and_a_rejection_still_exits_with_0(sigverify, scans):
    files = [scans.imitation, scans.turned, scans.genuine]
    done = sigverify("verify", scans.folder, *files, "--json", "--max-forgeries-accepted", 0.05)
    assert (done.status, done.err) == (0, "")
    assert [line["file"] for line in done.lines] == list(map(str, files))
    for line in done.lines:
        assert line.keys() >= KEYS
        assert (line["status"], line["reason"]) == ("assessed", None)
        assert line["decision"] in ("accept", "reject")
        assert type(line["score"]) is type(line["rotation_deg"]) is float
        assert isinstance(line["log10_lr"], float | None)
        assert [vote["retina"] for vote in line["votes"]] == list(range(1, 17))
        assert {vote["vote"] for vote in line["votes"]} <= {"accept", "reject", "abstain"}
    assert done.lines[0]["decision"] == "reject"
    assert any(one["code"] == "large-rotation" and one["message"] for one in done.lines[1]["warnings"])


@pytest.mark.parametrize("limited", ["forgeries_accepted", "genuine_rejected"])
def test_a_limit_is_kept_and_the_vote_decides(sigverify, scans, limited):
    options = "--json", "--method", "retina-vote", f"--max-{limited.replace('_', '-')}", 0.03
    (line,) = sigverify("verify", scans.folder, scans.genuine, *options).lines
    ballots = [vote["vote"] for vote in line["votes"] if vote["member"]]
    rates = default_profile().tier(5).validation(Basis(False, "good")).rates
    expected, interval = getattr(rates.curve, limited), getattr(rates, f"{limited.split('_')[0]}_interval")
    assert 0 < line[limited] == expected[guarded(expected, interval, rates.margin) <= 0.03].max() <= 0.03
    assert (line["decision"] == "accept") == (line["score"] >= line["threshold"])
    assert (line["decision"] == "accept") == (ballots.count("accept") >= ballots.count("reject"))


def test_bad_files_are_named_with_the_cause_while_the_others_are_judged(sigverify, scans, unusable):
    done = sigverify("verify", scans.folder, scans.genuine, *unusable, scans.imitation, "--json")
    first, *bad, last = done.lines
    assert (done.status, done.err, first["status"], last["status"]) == (1, "", "assessed", "assessed")
    for line, (path, cause) in zip(bad, unusable.items(), strict=True):
        assert line.keys() >= KEYS
        assert (line["file"], line["status"], line["decision"]) == (str(path), "not-assessable", "none")
        assert (line["score"], line["log10_lr"], line["rotation_deg"], line["votes"]) == (None, None, None, [])
        assert line["reason"].startswith(f"{path.name}: ")
        assert cause in line["reason"]


def test_a_copy_of_a_reference_is_measured_but_gets_no_decision(sigverify, scans):
    done = sigverify("verify", scans.folder, scans.references[2], "--json")
    (line,) = done.lines
    assert (done.status, line["status"], line["decision"], line["log10_lr"]) == (0, "assessed", "none", None)
    assert None not in (line["score"], line["rotation_deg"])
    assert len(line["votes"]) == 16
    assert "copy" in [warning["code"] for warning in line["warnings"]]


def test_too_few_references_give_no_decision_and_say_why(sigverify, scans):
    done = sigverify("verify", scans.references[0], scans.genuine, "--json")
    (line,) = done.lines
    assert (done.status, line["status"], line["decision"], line["score"]) == (1, "not-assessable", "none", None)
    assert "at least 3 distinct references" in line["reason"]


def test_a_profile_from_another_engine_gives_no_decision_or_error_rate(sigverify, scans):
    save_profile(replace(default_profile(), engine_version=0), "old.sigprofile")
    done = sigverify("verify", scans.folder, scans.genuine, "--json", "--profile", "old.sigprofile")
    (line,) = done.lines
    assert (done.status, line["decision"]) == (1, "none")
    assert line["forgeries_accepted"] is line["genuine_rejected"] is None
    assert "fitted again" in line["reason"]


def test_folders_as_they_really_come(sigverify, scans, voted, tmp_path):
    known, disputed = tmp_path / "Müller #1 100%", tmp_path / "in dispute"
    for folder in (known, disputed):
        (folder / "older").mkdir(parents=True)
        for clutter in ("Thumbs.db", ".DS_Store", "._1.png", "desktop.ini"):
            (folder / clutter).write_bytes(b"\0\1")
    for path, name in zip(scans.references, ["a b.png", "#2.PNG", "50%20.png", "é.png", "签名.png"], strict=True):
        shutil.copy(path, known / name)
    shutil.copy(scans.genuine, disputed / "page 2 é#%.png")
    shutil.copy(scans.imitation, disputed / "page 10.PNG")
    done = sigverify("verify", known, disputed, "--json", "--method", "retina-vote")
    assert done.status == 0
    assert [line["file"] for line in done.lines] == [str(disputed / "page 2 é#%.png"), str(disputed / "page 10.PNG")]
    for line, item in zip(done.lines, voted.state.questioned[:2], strict=True):
        assert (line["score"], len(line["warnings"])) == (voted.finding(item).score, len(voted.finding(item).caveats))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only valid text in a name")
def test_a_name_in_an_old_encoding_reaches_every_output(sigverify, scans):
    name = shutil.copy(scans.genuine, os.fsdecode(b"M\xfcller.png"))
    done = sigverify("verify", scans.references[0], name, "--csv", "r.csv", "--report", "r.pdf")
    assert (done.status, done.err) == (1, "")
    assert "ller.png: No verdict" in done.out


def test_plain_output_gives_the_verdict_the_cause_and_the_error_rates(sigverify, scans):
    done = sigverify("verify", scans.folder, scans.imitation, "absent.png", "--max-forgeries-accepted", 0.05)
    assert done.status == 1
    strength, _, verdict = done.out.splitlines()[:3]
    assert strength.startswith(f"{scans.imitation}: ")
    assert strength.endswith("support for an imitation rather than the known writer (shape and ink pattern)")
    assert verdict.startswith("  Not consistent with the references")
    assert "absent.png: Not assessable\n  absent.png: the file could not be opened" in done.out
    assert "in 100 skilled forgeries" in done.out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--bogus"], "--bogus"),
        (["--method", "guess"], "guess"),
        (["--max-forgeries-accepted", "5"], "between 0 and 1"),
        (["--max-forgeries-accepted", "nan"], "between 0 and 1"),
        (["--max-forgeries-accepted", "1%"], "1%"),
        (["--max-forgeries-accepted", "0.000001"], "too few errors"),
        (["--max-forgeries-accepted", "0.1", "--max-genuine-rejected", "0.1"], "either"),
        (["--profile", "absent.sigprofile"], "absent.sigprofile"),
        (["--profile", __file__], "not a Sigverify profile"),
    ],
)
def test_a_bad_option_gets_one_line_and_exits_with_2(sigverify, scans, options, cause):
    assert cause in sigverify("verify", scans.folder, scans.genuine, "--json", *options).refusal


def test_inputs_with_which_nothing_can_run_get_one_line_and_exit_with_2(sigverify, scans, unusable):
    assert "QUESTIONED" in sigverify("verify", scans.folder).refusal
    assert "absent" in sigverify("verify", "absent", scans.genuine).refusal
    assert "no files among the references" in sigverify("verify", ".", scans.genuine).refusal
    assert "no files among the questioned" in sigverify("verify", scans.folder, ".").refusal
    assert "a.png: the file is empty" in sigverify("verify", next(iter(unusable)).parent, scans.genuine).refusal


def test_help_and_version(sigverify):
    helped, version = sigverify("--help"), sigverify("--version")
    assert (helped.status, version.status) == (0, 0)
    assert "verify" in helped.out
    assert __version__ in version.out


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
@pytest.mark.parametrize("command", [[], ["demo"]])
def test_without_a_screen_the_window_is_refused_in_one_line(sigverify, monkeypatch, command):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "no screen" in sigverify(*command).refusal


@pytest.mark.parametrize(("flags", "evidence"), [((), "ink"), (("--originals",), "ink")])
def test_the_json_gives_the_cases_ratio_and_names_its_evidence(sigverify, scans, declaring, flags, evidence):
    lines = sigverify("verify", scans.folder, scans.genuine, scans.imitation, "--json", *flags).lines
    now = declaring(originals=bool(flags))
    expected = [(now.finding(item).log10_lr, evidence) for item in now.state.questioned[:2]]
    assert [(line["log10_lr"], line["evidence"]) for line in lines] == expected
    assert lines[0]["log10_lr"] > 0 > lines[1]["log10_lr"]
    assert (lines[0]["condition"], lines[0]["leans_on"]) == ("good", now.leaning(now.state.questioned[0])[0].title)


def test_the_plain_output_states_the_ratio_and_how_far_one_reference_moves_it(sigverify, scans):
    out = sigverify("verify", scans.folder, scans.imitation, "--leave-one-out").out
    wanted = (
        "an imitation rather than the known writer (shape and ink",
        "times more likely",
        "With any one reference left",
    )
    assert [one for one in wanted if one not in out] == []
