"""Saving when the drive goes, and what is done so that a save outlasts a power cut."""

import errno
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.actions.annotations import SetOpinion
from sigverify_gui.case.actions.items import Remove
from sigverify_gui.case.audit.replay import replay
from sigverify_gui.case.case import Case
from sigverify_gui.case.storage import case_file
from sigverify_gui.case.storage.autosave import Autosave, left_behind
from sigverify_gui.imaging.files.source import Source


@pytest.fixture
def path(saved_case, tmp_path):
    (tmp_path / "drive").mkdir()
    return Path(shutil.copy(saved_case, tmp_path / "drive"))


@contextmanager
def dropped(autosave):
    """Take the case's folder away. It comes back as other files, so that whatever was open on it is of no use."""
    if os.name == "nt":
        pytest.skip("Windows lets no file be taken away while it is open")
    autosave._writer.submit(int).result()
    drive = autosave.path.parent
    away = drive.rename(drive.with_name("away"))
    yield
    shutil.copytree(away, drive)
    shutil.rmtree(away)


def reopened(path):
    """Return the state in a file, with every original read from it."""
    with Autosave.open(path, looking=True) as autosave:
        for item in autosave.case.now.state.items:
            autosave._file.original(item.source)
        return autosave.case.now.state


@pytest.mark.parametrize(
    "retry",
    [Autosave.flush, lambda autosave: autosave.case.do(Remove(autosave.case.now.state.questioned[:1]))],
    ids=["asked for", "by the next change"],
)
def test_saving_goes_on_when_a_drive_comes_back(path, retry):
    with Autosave.open(path) as autosave:
        with dropped(autosave):
            autosave.case.do(SetOpinion("While it was gone"))
            autosave.case.add_questioned([Source.from_bytes("new.png", b"new")])
            with pytest.raises(SigverifyError, match=r"case\.sigcase could not be saved"):
                autosave.flush()
            assert not path.parent.exists()
        retry(autosave)
        assert autosave.problem is None
        with pytest.raises(SigverifyError, match="open in another window"):
            Autosave.open(path)
    state = reopened(path)
    assert (state.opinion, state.questioned[-1].source.name) == ("While it was gone", "new.png")


def test_a_drive_that_dropped_between_two_saves_is_not_even_noticed(path):
    with Autosave.open(path) as autosave:
        with dropped(autosave):
            pass
        autosave.case.do(SetOpinion("Afterwards"))
        assert autosave.problem is None
    assert reopened(path).opinion == "Afterwards"


@pytest.mark.parametrize("over_a_file", [False, True])
def test_save_as_works_while_the_drive_is_gone(path, tmp_path, monkeypatch, over_a_file):
    def stale(looked_at, **options):
        if path.parent in (looked_at, looked_at.parent):
            raise OSError(errno.ESTALE, "Stale file handle")
        return stat(looked_at, **options)

    before, stat, rescued = path.read_bytes(), Path.stat, tmp_path / "rescued.sigcase"
    if over_a_file:
        rescued.write_bytes(before)
    with Autosave.open(path) as autosave, dropped(autosave), monkeypatch.context() as patch:
        patch.setattr(Path, "stat", stale)
        autosave.case.do(SetOpinion("While it was gone"))
        assert autosave.problem
        autosave.move_to(rescued).result()
        autosave.flush()
    assert (reopened(rescued).opinion, path.read_bytes()) == ("While it was gone", before)
    assert replay(rescued).differences == ()


def test_originals_that_were_left_on_a_dropped_drive_stop_save_as_until_it_is_back(path, tmp_path, monkeypatch):
    monkeypatch.setattr("sigverify_gui.case.storage.autosave.HELD_MB", 0)
    with Autosave.open(path) as autosave:
        with dropped(autosave):
            autosave.case.do(SetOpinion("While it was gone"))
            with pytest.raises(SigverifyError, match=r"1\.png could not be read from case\.sigcase"):
                autosave.move_to(tmp_path / "rescued.sigcase").result()
            autosave._writer.submit(int).result()
            assert [entry.name for entry in tmp_path.iterdir()] == ["away"]
        autosave.move_to(tmp_path / "rescued.sigcase").result()
    assert reopened(tmp_path / "rescued.sigcase").opinion == "While it was gone"


def test_work_that_another_window_did_while_the_drive_was_gone_is_not_overwritten(path):
    with Autosave.open(path) as autosave:
        with dropped(autosave):
            autosave.case.do(SetOpinion("Mine"))
        with Autosave.open(path) as other:
            other.case.do(SetOpinion("Theirs"))
            with pytest.raises(SigverifyError, match="open in another window"):
                autosave.flush()
        with pytest.raises(SigverifyError, match="another window has changed it"):
            autosave.flush()
    assert reopened(path).opinion == "Theirs"


def test_every_connection_syncs_as_a_rollback_journal_needs(path, tmp_path, monkeypatch):
    def save(file, database, contents):
        names = "journal_mode", "synchronous", "fullfsync", "secure_delete"
        seen.append(tuple(database.execute(f"PRAGMA {name}").fetchone()[0] for name in names))
        return real(file, database, contents)

    seen, real, extra = [], case_file.CaseFile._save, 3
    monkeypatch.setattr(case_file.CaseFile, "_save", save)
    with Autosave.open(path) as autosave:
        autosave.case.do(SetOpinion("Opened"))
        with dropped(autosave):
            pass
        autosave.case.do(SetOpinion("Connected again"))
        autosave.move_to(tmp_path / "new.sigcase").result()
        autosave.case.do(SetOpinion("Moved"))
    assert (len(seen) >= 4, set(seen)) == (True, {("delete", extra, 1, 1)})


@pytest.mark.skipif(os.name != "posix", reason="a folder cannot be synced here")
def test_the_unnamed_copy_goes_only_after_the_new_name_has_reached_the_disk(tmp_path, monkeypatch):
    def note(descriptor):
        if os.path.samestat(os.fstat(descriptor), tmp_path.stat()):
            at_sync.append((named.exists(), unnamed.exists()))

    at_sync, named = [], tmp_path / "named.sigcase"
    with Autosave(Case(), tmp_path / "unnamed") as autosave:
        autosave.case.add_questioned([Source.from_bytes("a.png", b"evidence")])
        unnamed = autosave.path
        monkeypatch.setattr(os, "fsync", note)
        autosave.move_to(named).result()
    assert (at_sync, unnamed.exists()) == ([(True, True)], False)


def test_a_half_written_unnamed_case_is_not_offered_and_is_deleted(tmp_path):
    left = tmp_path / "unnamed-0123abcd.sigcase.0123abcd.sigverify-unfinished"
    left.write_bytes(b"evidence")
    os.utime(left, (0, 0))
    assert (left_behind(tmp_path), left.exists()) == ([], False)
