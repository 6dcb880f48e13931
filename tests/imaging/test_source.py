import os
from pathlib import Path

import pytest

from sigverify_gui.base.errors import NotAssessable, SigverifyError
from sigverify_gui.imaging.files import source
from sigverify_gui.imaging.files.page import read_page
from sigverify_gui.imaging.files.source import Source, entries, expand, printable


def test_a_file_is_read_once_and_hashed(tmp_path):
    path = tmp_path / "Zoë #1 100%.PNG"
    path.write_bytes(b"abc")
    read = Source.from_path(path)
    path.write_bytes(b"changed")
    assert (read.name, read.content, read.problem) == (path.name, b"abc", None)
    assert read.sha256 == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"  # FIPS 180-2, B.1


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "could not be opened"),
        (Path.mkdir, "not an ordinary file"),
        (Path.touch, "the file is empty"),
        (lambda path: path.write_bytes(bytes(2**20 + 1)), "larger than the limit of 1 MB"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, monkeypatch, make, cause):
    monkeypatch.setattr(source, "LARGEST_FILE_MB", 1)
    make(tmp_path / "q.png")
    read = Source.from_path(tmp_path / "q.png")
    with pytest.raises(NotAssessable, match=rf"^q\.png: .*{cause}"):
        read_page(read)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert Source.from_path(tmp_path / "pipe").problem.code == "refusal.not-a-file"


def test_an_undecodable_name_becomes_valid_text():
    assert printable("é\udce9.png") == "é\\udce9.png"


def test_a_folder_gives_its_files_in_natural_order_without_clutter(tmp_path):
    wanted = ["2.png", "10.PNG", "a².tif", "B1.jpg", "letter.docx"]
    for name in [*wanted, "Thumbs.db", ".DS_Store", "._2.png", "desktop.ini", "NOTES.TXT"]:
        (tmp_path / name).touch()
    (tmp_path / "inner").mkdir()
    found = expand([tmp_path / "missing.png", tmp_path, tmp_path / "NOTES.TXT"])
    assert [path.name for path in found] == ["missing.png", *wanted, "NOTES.TXT"]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(SigverifyError, match="The folder gone could not be opened"):
        entries(tmp_path / "gone")
