import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sigverify_gui.engine.profile.file import default_profile, save_profile


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_csv_holds_the_numbers_of_the_json_and_leaves_unknown_ones_empty(sigverify, scans):
    shutil.copy(scans.imitation, "é, b.png")
    done = sigverify("verify", scans.folder, "é, b.png", "absent.png", "--json", "--csv", "r.csv")
    judged, absent = rows("r.csv")
    for key in ("file", "status", "decision", "score", "threshold", "rotation_deg"):
        assert judged[key] == str(done.lines[0][key])
    assert (absent["score"], absent["rotation_deg"], absent["reason"]) == ("", "", done.lines[1]["reason"])


def test_no_csv_cell_can_become_a_formula(sigverify, scans):
    names = ["=1+1.png", "+1.png", "-1.png", "@SUM(1).png", " =1.png", "\t=1.png", "\r=1.png"]
    sigverify("verify", "--csv", "r.csv", "--", scans.references[0], *names)
    assert [row["file"] for row in rows("r.csv")] == [f"'{name}" for name in names]
    assert all(row["reason"].startswith("'") for row in rows("r.csv"))


@pytest.mark.parametrize("option", ["--csv", "--report"])
@pytest.mark.parametrize("target", ["known/1.png", "will.png", "known/../will.png", "link", "lab.sigprofile"])
def test_an_input_is_never_replaced_even_with_force(sigverify, scans, tmp_path, option, target):
    shutil.copytree(scans.folder, "known")
    os.link(shutil.copy(scans.genuine, "will.png"), "link")
    save_profile(default_profile(), "lab.sigprofile")
    before = contents(tmp_path)
    done = sigverify("verify", "known", "will.png", "--profile", "lab.sigprofile", option, target, "--force")
    assert "one of the originals" in done.refusal
    assert contents(tmp_path) == before


@pytest.mark.parametrize("option", ["--csv", "--report"])
def test_an_existing_file_is_replaced_only_with_force(sigverify, scans, tmp_path, option):
    call = "verify", scans.references[0], scans.genuine, option, "out"
    Path("out").write_text("earlier")
    assert "--force" in sigverify(*call).refusal
    assert contents(tmp_path) == {tmp_path / "out": b"earlier"}
    assert sigverify(*call, "--force").err == ""
    written = Path("out").read_bytes()
    assert {path.name for path in tmp_path.iterdir()} == ({"out", "out.json"} if option == "--report" else {"out"})
    assert written.startswith(b"%PDF" if option == "--report" else b"\xef\xbb\xbffile,")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--report", "."], "is a folder"),
        (["--csv", "absent/r.csv"], "no folder"),
        (["--csv", "r", "--report", "./r"], "same file"),
        (["--report", "r" * 300 + ".pdf"], "rrr"),
    ],
    ids=["folder", "no folder", "twice", "name too long"],
)
def test_an_impossible_output_is_refused_before_any_result(sigverify, scans, tmp_path, options, cause):
    assert cause in sigverify("verify", scans.folder, scans.genuine, *options).refusal
    assert not contents(tmp_path)


def test_an_impossible_questioned_name_is_one_more_file_that_cannot_be_opened(sigverify, scans):
    done = sigverify("verify", scans.references[0], "q" * 300 + ".png", "--json")
    assert done.status == 1
    assert "could not be opened" in done.lines[0]["reason"]


def test_the_demo_report_says_that_it_is_generated_and_respects_an_existing_file(sigverify, pdf_text):
    Path("demo.pdf").write_text("earlier")
    assert "--force" in sigverify("demo", "--report", "demo.pdf").refusal
    assert sigverify("demo", "--report", "demo.pdf", "--force").status == 0
    first = pdf_text("demo.pdf", 0)
    assert "They belong to no person" in first
    assert "Consistent with the references" in first
    assert "Not consistent with the references" in first


@pytest.mark.slow
def test_a_real_run_leaves_nothing_but_its_outputs(scans, tmp_path):
    home, temp, work = (tmp_path / name for name in ("home", "temp", "work"))
    for folder in (home, temp, work):
        folder.mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))
    environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temp))
    environment["PYTHONIOENCODING"] = "cp1252"  # a Windows console, which cannot print the second name
    evidence = contents(scans.folder.parent)
    call = ["verify", scans.folder, scans.genuine, "签名.png", "--csv", "r.csv", "--report", "r.pdf"]
    done = subprocess.run(
        [sys.executable, "-m", "sigverify_gui", *call], cwd=work, env=environment, capture_output=True, timeout=300
    )
    assert (done.returncode, done.stderr) == (1, b"")
    assert set(tmp_path.rglob("*")) == {home, temp, work, work / "r.csv", work / "r.pdf", work / "r.pdf.json"}
    assert contents(scans.folder.parent) == evidence
