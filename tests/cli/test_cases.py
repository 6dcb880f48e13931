import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image

from sigverify_gui.cli import window


@pytest.fixture
def case(saved_case, tmp_path):
    return Path(shutil.copy(saved_case, tmp_path))


def test_a_saved_case_needs_nothing_outside_itself(sigverify, scans, tmp_path):
    shutil.copytree(scans.folder, "known")
    shutil.copy(scans.imitation, "q.png")
    first = sigverify("verify", "known", "q.png", "absent.png", "--originals", "--save", "a.sigcase", "--json")
    shutil.rmtree("known")
    Path("q.png").unlink()
    again, replayed = sigverify("verify", "a.sigcase", "--json"), sigverify("replay", "a.sigcase")
    assert (first.status, again.status, again.lines) == (1, 1, first.lines)
    assert (replayed.status, replayed.out.splitlines()[-1]) == (
        0,
        "Recomputed 2 findings. Every score and decision is as recorded.",
    )
    assert [path.name for path in tmp_path.iterdir()] == ["a.sigcase"]
    (lent,) = sigverify("verify", "a.sigcase", scans.imitation, "--json").lines
    assert (lent["evidence"], lent["score"]) == ("ink", first.lines[0]["score"])


def test_a_case_is_replaced_only_with_force_and_never_as_an_input(sigverify, scans, case):
    before = case.read_bytes()
    assert "--force" in sigverify("verify", scans.folder, scans.genuine, "--save", case).refusal
    assert "originals" in sigverify("verify", case, scans.genuine, "--save", case, "--force").refusal
    assert "originals" in sigverify("report", case, case, "--force").refusal
    assert ".sigcase" in sigverify("verify", scans.folder, scans.genuine, "--save", "a.db").refusal
    assert "takes only" in sigverify("verify", case, "--originals").refusal
    assert case.read_bytes() == before


def test_the_report_takes_a_letterhead_and_leaves_the_case_alone(sigverify, case, pdf_text):
    before = case.read_bytes()
    Image.new("RGB", (90, 40), "teal").save("logo.png")
    options = "--laboratory", "Ink room", "--logo", "logo.png", "--paper", "Letter", "--only", "Q2"
    assert sigverify("report", case, "r.pdf", *options).status == 0
    with pypdfium2.PdfDocument("r.pdf") as document:
        assert document[0].get_size() == (612, 792)
    assert "Ink room" in pdf_text("r.pdf", 0)
    assert [one["label"] for one in json.loads(Path("r.pdf.json").read_text("utf-8"))["findings"]] == ["Q2"]
    assert case.read_bytes() == before
    Path("r.pdf").unlink()
    assert "r.pdf.json already exists" in sigverify("report", case, "r.pdf").refusal
    assert "no questioned item Q9" in sigverify("report", case, "s.pdf", "--only", "Q9").refusal


def test_a_report_is_never_written_over_an_original_that_the_case_knows_only_by_content(sigverify, case, scans):
    shutil.copy(scans.genuine, "scan.pdf")
    assert "originals" in sigverify("report", case, "scan.pdf", "--force").refusal
    assert Path("scan.pdf").read_bytes() == scans.genuine.read_bytes()


def test_replay_exits_with_1_and_names_what_differs(sigverify, case):
    with closing(sqlite3.connect(case)) as database, database:
        database.execute("UPDATE originals SET content = x'00' WHERE rowid = 7")
    done = sigverify("replay", case)
    assert (done.status, "Differs: cheque.png" in done.out, "Nothing was recomputed" in done.out) == (1, True, True)
    assert len(sigverify("replay", case, "--json").lines[0]["differences"]) == 1


def test_replay_says_when_it_checked_but_did_not_recompute(sigverify, case, next_engine):
    next_engine()
    done = sigverify("replay", case)
    assert (done.status, "Checked but did not recompute" in done.out) == (0, True)


@pytest.mark.parametrize("command", [["replay"], ["verify"], ["report", "r.pdf"]])
def test_a_file_that_is_no_case_gets_one_line(sigverify, command):
    Path("a.sigcase").write_text("Dear Sir" * 99)
    assert "a.sigcase could not be opened" in sigverify(command[0], "a.sigcase", *command[1:]).refusal


def test_a_case_in_a_commands_place_opens_the_window(sigverify, case, monkeypatch):
    opened = []
    monkeypatch.setattr(window, "open_window", lambda case: opened.append(case) or 0)
    assert (sigverify(case).status, opened) == (0, [case])
    assert "does not exist" in sigverify("absent.sigcase").refusal


def test_authorising_prints_a_seal_that_replay_can_be_held_to(sigverify, case):
    draft = sigverify("replay", case, "--json").lines[0]["seal"]
    (seal,) = re.findall("[0-9a-f]{64}", sigverify("report", case, "r.pdf", "--authorise", "The examiner").out)
    done = sigverify("replay", case, "--seal", f"{seal[:32]} {seal[32:].upper()}")
    assert (done.status, f"The case's seal is {seal}." in done.out) == (0, True)
    for other in (draft, seal[:-1], ""):
        done = sigverify("replay", case, "--seal", other)
        assert (done.status, "does not have the seal that was quoted" in done.out) == (1, True)
