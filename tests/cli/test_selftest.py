import json
import re
import shutil
import tempfile
import tomllib
from pathlib import Path

import numpy as np
import pytest

from sigverify_gui import selftest
from sigverify_gui.engine.profile.file import default_profile, fingerprint
from sigverify_gui.version import __version__

REMAKE = "If the change is deliberate, run packaging/remake_selftest.py."


@pytest.fixture
def only(monkeypatch):
    """Return a function that leaves out all but some parts, for speed."""
    return lambda *names: monkeypatch.setattr(selftest, "PARTS", {name: selftest.PARTS[name] for name in names})


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(selftest, "FOLDER", shutil.copytree(selftest.FOLDER, tmp_path / "selftest"))
    return selftest.FOLDER


def differing(outcome):
    (record,) = outcome.lines
    assert (outcome.status, record["passed"]) == (1, False)
    return {check["name"]: " ".join(check["differences"]) for check in record["checks"] if check["differences"]}


def test_this_checkout_gives_the_stored_answers_and_leaves_nothing(sigverify, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    outcome = sigverify("selftest", "--json")
    (record,) = outcome.lines
    assert [line for check in record["checks"] for line in check["differences"]] == [], REMAKE
    assert (outcome.status, record["passed"], list(tmp_path.iterdir())) == (0, True, [])
    assert all(check["compared"] for check in record["checks"])
    versions = record["versions"]
    assert (versions["program"], versions["profile"]) == (__version__, fingerprint(default_profile()))
    assert versions["libraries"]["numpy"] == np.__version__ and all(versions["libraries"].values())


def test_the_stored_answers_are_the_right_ones():
    """Remaking them must not be able to make a broken engine the standard."""
    stored = json.loads((selftest.FOLDER / selftest.ANSWERS).read_text())
    for name in ("combined method", "combined method, originals", "retina vote"):
        decisions = [stored[name][f"{item}: decision"] for item in ("same-writer", "turned", "imitation")]
        assert decisions == ["accept", "accept", "reject"]
        assert stored[name]["turned: rotation_deg"] == pytest.approx(-25, abs=6)
    copies = stored["copy check"]
    assert "copy" in copies["copy-of-a-reference: warnings"] and copies["copy-of-a-reference: decision"] == "none"
    assert "copy" not in copies["no-copy: warnings"]
    assert len(stored["signature found on a page"]["boxes"]) == 1
    assert (stored["case saved and replayed"]["recomputed"], stored["case saved and replayed"]["differences"]) == (
        1,
        [],
    )
    assert all(stored["report typeset"].values()) and all(stored["shipped files"].values())


def test_every_dependency_is_recorded():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    assert set(selftest.LIBRARIES) == {re.split("[<>=; ]", line)[0] for line in project["dependencies"]}


@pytest.mark.parametrize(
    ("module", "name", "value", "part", "answer"),
    [
        ("strokes.matcher", "BLEND_RIDGE", 0.4, "combined method", "same-writer: score"),
        ("retinas.matcher", "rotation_deg", lambda *_: 0.0, "retina vote", "score"),
        ("copies.check", "LEAST_SHARE", 1.1, "copy check", "copy-of-a-reference: alarm"),
    ],
)
def test_an_altered_engine_fails(sigverify, only, monkeypatch, module, name, value, part, answer):
    only(part)
    monkeypatch.setattr(f"sigverify_gui.{module}.{name}", value)
    assert f"{answer} should be" in differing(sigverify("selftest", "--json"))[part]


def test_a_replaced_signature_is_named_in_the_printed_record(sigverify, folder, only):
    only("shipped files")
    assert re.search(r"^Passed\.", sigverify("selftest").out, re.MULTILINE)
    shutil.copy(folder / "questioned" / "turned.png", folder / "questioned" / "imitation.png")
    outcome = sigverify("selftest")
    assert outcome.status == 1
    assert re.search(r"DIFFERS +shipped files.*\n +imitation.png should be.*\n\nFAILED", outcome.out)


def test_a_part_that_breaks_is_a_difference_and_the_rest_still_run(sigverify, folder, only):
    only("retina vote", "signature found on a page")
    shutil.rmtree(folder / "references")
    outcome = sigverify("selftest", "--json")
    assert list(differing(outcome)) == ["retina vote"] and len(outcome.lines[0]["checks"]) == 2


@pytest.mark.parametrize("content", ["{", "{}", "[]", '{"shipped files": 1}'])
def test_damaged_answers_never_pass(sigverify, folder, only, content):
    only("shipped files")
    (folder / selftest.ANSWERS).write_text(content)
    assert differing(sigverify("selftest", "--json"))


@pytest.mark.parametrize(("found", "agrees"), [(1.0009, True), (0.998, False), (float("nan"), False), (None, False)])
def test_a_number_agrees_only_within_the_tolerance(found, agrees):
    assert (not list(selftest._differences({"score": 1.0}, {"score": found}))) == agrees
