import csv
import re
import shutil
from pathlib import Path

import pytest

from sigverify_gui import Gallery


@pytest.fixture
def writers(scans, lab, tmp_path):
    shutil.copytree(scans.folder, tmp_path / "writers" / "Ann")
    shutil.copytree(lab.clean / "writer 001" / "genuine", tmp_path / "writers" / "Bo")
    return tmp_path / "writers"


def test_json_has_what_the_api_gives_for_each_signature_in_order(sigverify, writers, scans, documents):
    asked = [scans.genuine, documents.stranger.path]
    done = sigverify("identify", writers, *asked, "--json", "--save", "saved.siggallery")
    assert (done.status, done.err) == (0, "")
    assert done.lines == [one.as_dict() for one in Gallery("saved.siggallery").identify(asked)]
    assert [(line["file"], line["best"]) for line in done.lines] == [(str(asked[0]), "Ann"), (str(asked[1]), None)]
    assert set(done.lines[1]["candidates"][0]) >= {"writer", "score"}


def test_the_table_has_a_row_for_each_answer_and_no_formula(sigverify, writers, scans, documents, unusable):
    (writers / "Ann").rename(writers / "=Ann")
    done = sigverify(
        "identify", writers, scans.genuine, documents.witnessed.path, next(iter(unusable)), "--csv", "a.csv"
    )
    rows = list(csv.DictReader(Path("a.csv").read_text("utf-8-sig").splitlines()))
    assert [row["signature"] for row in rows] == ["1", "1", "2", "3", "1"]
    assert "witnessed.png, signature 3: " in done.out
    boxes = [one.as_dict()["box"] for one in Gallery(writers).identify(documents.witnessed.path)]
    assert [{name: int(row[name]) for name in boxes[0]} for row in rows[1:4]] == boxes
    assert rows[0]["x"] == ""
    assert (rows[0]["best"], rows[0]["first"], rows[0]["second"]) == ("'=Ann", "'=Ann", "Bo")
    assert float(rows[0]["first_score"]) > 0 > float(rows[0]["second_score"])
    assert (rows[-1]["outcome"], rows[-1]["first"], rows[-1]["first_score"]) == ("not-assessable", "", "")
    assert "the file is empty" in rows[-1]["reason"]


def test_a_bad_file_and_a_writer_who_was_left_out_are_reported(sigverify, writers, scans, documents, unusable):
    (writers / "Empty").mkdir()
    done = sigverify("identify", writers, next(iter(unusable)), scans.genuine, documents.stranger.path)
    said = ("the file is empty", "Looks like the signature of Ann", "None of these", "not whether it is genuine")
    assert (done.status, [words for words in said if words not in done.out]) == (1, [])
    assert done.err == "Warning: Empty is not enrolled. It has no files.\n"


def test_a_call_that_cannot_run_names_the_cause(sigverify, writers, scans, tmp_path):
    (tmp_path / "nothing").mkdir()
    saved = sigverify("identify", writers, "--save", "saved.siggallery")
    assert (saved.status, saved.out, list(Gallery("saved.siggallery").writers)) == (0, "", ["Ann", "Bo"])
    refusals = {
        "already exists": (writers, "--save", "saved.siggallery"),
        "one of the originals": (writers, "--save", writers / "Ann" / "1.png", "--force"),
        "1.png is one of the originals": (writers, scans.genuine, "--csv", writers / "Ann" / "1.png", "--force"),
        "siggallery is one of the originals": (
            "saved.siggallery",
            scans.genuine,
            "--csv",
            "saved.siggallery",
            "--force",
        ),
        "Give signatures": (writers,),
        "no files among": (writers, "nothing"),
        "not a Sigverify gallery": (scans.genuine, scans.genuine),
        "is not a gallery": (scans.folder, scans.genuine),
    }
    assert [cause for cause, call in refusals.items() if cause not in sigverify("identify", *call).refusal] == []


def test_the_manuals_examples_run(sigverify, writers, scans, tmp_path, capsys):
    manual = (Path(__file__).resolve().parents[2] / "docs/reference/identification.md").read_text(encoding="utf-8")
    (tmp_path / "cheques").mkdir()
    shutil.copy(scans.genuine, "cheques")
    calls = re.findall(r"^sigverify (identify .*)", manual, re.MULTILINE)
    assert [sigverify(*call.split()).status for call in calls] == [0] * 3
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert "Ann" in capsys.readouterr().out
