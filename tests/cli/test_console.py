"""A name cannot drive the terminal that it is printed on."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

import sigverify_gui
from sigverify_gui.cli.console import progress_bar

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows allows no such names")

NAME = "a\x1b]0;title\x07\x1b[2J\x9b31m\r\u202eb"
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def assert_named_harmlessly(done):
    said = done.out + done.err
    assert "0;title" in said
    assert CONTROLS.findall(said) == []


@pytest.mark.parametrize("as_json", [[], ["--json"]])
def test_in_results_warnings_and_a_replay(sigverify, scans, as_json):
    shutil.copytree(scans.folder, "known")
    Path(f"known/{NAME}.png").write_text("Dear Sir")
    shutil.copy(scans.genuine, f"{NAME}.png")
    assert_named_harmlessly(
        sigverify("verify", "known", f"{NAME}.png", f"{NAME} absent", "--save", "a.sigcase", *as_json)
    )
    assert_named_harmlessly(sigverify("verify", "a.sigcase", *as_json))
    assert_named_harmlessly(sigverify("locate", f"{NAME}.png", f"{NAME} absent", "--out", NAME, *as_json))
    sigverify_gui.write_report("a.sigcase", "a.pdf", authorise=NAME)
    assert_named_harmlessly(sigverify("replay", "a.sigcase", *as_json))


def test_in_the_names_of_writers_and_corpora(sigverify, scans, lab):
    for number in (1, 2, 3):
        shutil.copytree(lab.clean / f"writer 00{number}", f"{NAME}/{NAME}{number}")
        shutil.copytree(lab.clean / f"writer 00{number}" / "genuine", f"gallery/{NAME}{number}")
    for folder in (f"{NAME}/{NAME}1/genuine", f"gallery/{NAME}1"):
        Path(folder, f"{NAME}.png").write_text("Dear Sir")
    assert_named_harmlessly(sigverify("identify", "gallery", scans.genuine, f"{NAME} absent"))
    assert_named_harmlessly(sigverify("evaluate", NAME, "--references", 3, "--method", "retina-vote", "--out", lab.out))


@pytest.mark.parametrize(
    "call",
    [
        [NAME],
        [f"{NAME}.sigcase", "extra", NAME],
        ["verify", f"--{NAME}"],
        ["verify", f"{NAME} absent"],
        ["verify", f"{NAME}.sigcase"],
        ["report", f"{NAME}.sigcase", "r.pdf"],
        ["replay", f"{NAME}.sigcase"],
        ["demo", "--report", f"{NAME}.sigcase"],
        ["identify", f"{NAME}.sigcase", "a.png"],
        ["evaluate", f"{NAME}.sigcase"],
        ["calibrate", f"{NAME}.sigcase", "--out", "p"],
        ["selftest", NAME],
    ],
    ids=lambda call: ascii(call[0])[:12],
)
def test_in_a_refusal(sigverify, call):
    Path(f"{NAME}.sigcase").write_text("Dear Sir" * 99)
    done = sigverify(*call)
    assert done.status == 2
    assert_named_harmlessly(done)


def test_in_the_progress_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with progress_bar() as progress:
        progress(NAME, 0, 1)
    drawn = capsys.readouterr().err
    assert ("0;title" in drawn, "\x1b]" in drawn, "\x1b[2J" in drawn, "\x9b" in drawn) == (True, False, False, False)
