import errno
import os

import pytest

from sigverify_gui.base import files
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import make_folder, write_whole
from sigverify_gui.base.resources import resource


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


def test_resources_lie_beside_a_checkout_and_inside_an_installed_package(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_PACKAGE", tmp_path / "package")
    assert resource("icon") == tmp_path / "resources" / "icon"
    (tmp_path / "package" / "resources").mkdir(parents=True)
    assert resource("icon") == tmp_path / "package" / "resources" / "icon"
