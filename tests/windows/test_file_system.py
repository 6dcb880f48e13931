"""Files and streams, where Windows differs."""

import os
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from sigverify_gui.base import files
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.storage.claim import Claim, InUse
from sigverify_gui.cli import console
from sigverify_gui.imaging.files.source import expand

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows itself")


@pytest.fixture
def held(tmp_path, monkeypatch):
    """A stream that keeps `rows.csv` open. Other systems are made to refuse its replacement as Windows does."""
    path, replace = tmp_path / "rows.csv", Path.replace
    path.write_bytes(b"old")

    def refusing(new, old):
        if stream.closed:
            return replace(new, old)
        error = PermissionError(13, "Access is denied")
        error.winerror = 5
        raise error

    if sys.platform != "win32":
        monkeypatch.setattr(Path, "replace", refusing)
    with path.open("rb") as stream:
        yield stream


def test_a_file_that_another_program_holds_is_kept_and_the_cause_is_named(held, tmp_path, monkeypatch):
    monkeypatch.setattr(files.time, "sleep", lambda _: None)
    with pytest.raises(SigverifyError, match=r"rows.csv could not be written: .* open in another program"):
        files.write_whole(tmp_path / "rows.csv", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_file_that_is_held_for_a_moment_is_replaced(held, tmp_path, monkeypatch):
    monkeypatch.setattr(files.time, "sleep", lambda _: held.close())
    files.write_whole(tmp_path / "rows.csv", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


@on_windows
def test_the_lock_is_hidden_and_still_keeps_others_out(tmp_path):
    claim = Claim(tmp_path / "will.sigcase")
    claim.renew()
    (lock,) = tmp_path.iterdir()
    assert lock.stat().st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN
    with pytest.raises(InUse):
        Claim(tmp_path / "will.sigcase")
    claim.close()
    assert not lock.exists()


def test_a_hidden_lock_that_a_crash_left_is_taken_over(tmp_path):
    claim = Claim(tmp_path / "will.sigcase")
    (lock,) = tmp_path.iterdir()
    claim.close()
    lock.touch()
    files.hide(lock)
    Claim(tmp_path / "will.sigcase").close()
    assert not lock.exists()


@pytest.mark.parametrize("name", ["rows?.csv", "case 12:30.csv"])
def test_a_name_that_windows_forbids_is_refused_before_any_work(tmp_path, monkeypatch, name):
    monkeypatch.setattr(console, "sys", SimpleNamespace(platform="win32"))
    with pytest.raises(SigverifyError, match="Windows allows no such name"):
        console.check_outputs([tmp_path / name], force=False)


def test_offices_working_files_are_passed_over_unless_they_are_named(tmp_path):
    for name in ("~$letter.docx", "~WRL0001.tmp", "4F2A.TMP", "~scan.png", "tmp.png"):
        (tmp_path / name).touch()
    assert [path.name for path in expand([tmp_path])] == ["tmp.png", "~scan.png"]
    assert expand([tmp_path / "4F2A.TMP"]) == [tmp_path / "4F2A.TMP"]


PRINTING = """
import sys
from sigverify_gui import cli
for stream in (sys.stdout, sys.stderr):
    stream.reconfigure(encoding="cp1252")
cli.run = lambda: cli.echo("\\u22121.5 \\u7f72") or cli.echo("Zo\\xeb", err=True)
cli.main()
"""


@pytest.mark.parametrize(
    ("chosen", "printed"), [("", ["−1.5 署".encode(), "Zoë".encode()]), ("cp1252", [rb"\u22121.5 \u7f72", b"Zo\xeb"])]
)
def test_redirected_output_is_utf8_unless_another_encoding_was_chosen(chosen, printed):
    variables = os.environ | {"PYTHONIOENCODING": chosen}
    done = subprocess.run([sys.executable, "-c", PRINTING], env=variables, capture_output=True, check=True)
    assert [done.stdout.strip(), done.stderr.strip()] == printed
