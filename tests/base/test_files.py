import errno
import os
import sqlite3
from contextlib import closing
from stat import S_ISDIR

import pytest

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import make_folder, remove_unfinished, unfinished_path, write_whole


def test_a_file_is_replaced_and_nothing_else_is_left(tmp_path):
    for content in (b"a longer first version", b"second"):
        write_whole(tmp_path / "report.pdf", content)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"report.pdf": b"second"}


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_whole(tmp_path / "report.pdf", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SigverifyError, match=r"report\.pdf could not be written: No space"):
        write_whole(tmp_path / "report.pdf", b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"report.pdf": b"old"}


@pytest.mark.parametrize("place", ["missing/out", "out"])
def test_an_impossible_place_is_named(tmp_path, place):
    (tmp_path / "out").mkdir()
    with pytest.raises(SigverifyError, match="out could not be written"):
        write_whole(tmp_path / place, b"")
    assert [path.name for path in tmp_path.rglob("*")] == ["out"]


def test_folders_are_made_unless_a_file_is_in_the_way(tmp_path):
    for _ in range(2):
        make_folder(tmp_path / "a" / "b")
    (tmp_path / "a" / "b" / "taken").touch()
    with pytest.raises(SigverifyError, match="taken could not be made"):
        make_folder(tmp_path / "a" / "b" / "taken")


def test_the_file_is_synced_before_its_rename_and_the_folder_after(tmp_path, monkeypatch):
    synced, path = [], tmp_path / "report.pdf"
    monkeypatch.setattr(os, "fsync", lambda opened: synced.append((S_ISDIR(os.fstat(opened).st_mode), path.exists())))
    write_whole(path, b"new")
    assert synced == [(False, False), (True, True)][: 2 if os.name == "posix" else 1]


@pytest.mark.parametrize("name", ["a [1].sigcase", "long " * 40 + ".sigcase", "签" * 80])
def test_unfinished_files_are_swept_if_they_are_one_s_own_or_abandoned(tmp_path, name):
    own, in_use, abandoned = (unfinished_path(tmp_path / whole) for whole in (name, f"{name}2", "other.pdf"))
    journal, kept = own.with_name(f"{own.name}-journal"), tmp_path / name
    for path in (own, journal, in_use, abandoned, kept):
        path.touch()
    for path in (abandoned, kept):
        os.utime(path, (0, 0))
    remove_unfinished(tmp_path, tmp_path / name)
    assert set(tmp_path.iterdir()) == {in_use, kept}


def test_a_case_is_never_replaced_by_another_kind_of_file_whatever_it_is_called(tmp_path):
    with closing(sqlite3.connect(tmp_path / "results.csv")) as database:
        database.execute("PRAGMA application_id = 0x53696743")
    before = (tmp_path / "results.csv").read_bytes()
    with pytest.raises(SigverifyError, match="is a case"):
        write_whole(tmp_path / "results.csv", b"file,page")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
