import hashlib
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from sigverify_gui.base.errors import Cancelled, SigverifyError
from sigverify_gui.case.actions.annotations import Pick, SetBlind, SetDetails, SetObservation, SetOpinion, SetOverlay
from sigverify_gui.case.actions.items import Remove, SetNotes, SetRegion
from sigverify_gui.case.actions.options import SetOperatingPoint, SetOptions
from sigverify_gui.case.analysis import results as analysis_results
from sigverify_gui.case.audit.recorder import shown_result
from sigverify_gui.case.case import Case
from sigverify_gui.case.markup import Mark, Observation, Overlay
from sigverify_gui.case.state import Details, Letterhead, Notes, Person
from sigverify_gui.case.storage import case_file
from sigverify_gui.case.storage.autosave import Autosave, left_behind
from sigverify_gui.engine.verification.finding import ComparisonOptions
from sigverify_gui.engine.verification.verdict import OperatingPoint
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.region import Step
from sigverify_gui.text.log import sentence

OPENS = """
import pathlib, sys
from sigverify_gui.case.storage.claim import Claim, InUse
try:
    Claim(pathlib.Path(sys.argv[1]))
except InUse:
    print("in use")
"""


@pytest.fixture
def path(saved_case, tmp_path):
    return Path(shutil.copy(saved_case, tmp_path / "Müller #1 50%.sigcase"))


def results(now):
    return [shown_result(now, item) for item in now.state.questioned]


def without_profile(state):
    return vars(state) | {"profile": state.profile.name}


def sql(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def test_everything_that_the_examiner_did_comes_back_without_any_work(path):
    with Autosave.open(path) as autosave:
        case, (known, *_), (first, second) = (
            autosave.case,
            autosave.case.now.state.references,
            autosave.case.now.state.questioned,
        )
        for action in (
            SetOptions(ComparisonOptions(originals=True, script="Latin", kept=frozenset({"a", "b"}))),
            SetOperatingPoint(OperatingPoint("forgeries-accepted", 0.05)),
            SetNotes((replace(known, notes=Notes("البنك", "1 May", False, 612.5)),)),
            SetRegion(first, replace(first.region, box=(0, 0, 900, 420), steps=(Step("erase", ((3, 4), (5, 6)), 2),))),
            SetDetails(
                Details("17/4", "Иванова", "", "Two\nlines"),
                Letterhead("Lab", b"\x89\x00", "letter"),
                (Person(1, "王"),),
            ),
            SetObservation(0, Observation((Mark("Q2", "arrow", ((1.5, 2), (30, 40))),), "Hook")),
            SetOverlay(Overlay("Q2", "K1", 2.5, 1.1, (0.1, -0.2))),
            SetOpinion("In my view…"),
            Pick((second,)),
        ):
            case.do(action)
        case.record_view(second, "Slow")
        before = case.compute()
    with Autosave.open(path) as autosave:
        now = autosave.case.now
        assert without_profile(now.state) == without_profile(before.state)
        assert (now.complete, now.known().model, now.log, results(now)) == (True, None, before.log, results(before))
        for item in now.state.questioned:
            np.testing.assert_equal(vars(now.finding(item)), vars(before.finding(item)))
            assert now.verdict(item) == before.verdict(item)
        assert autosave.case.compute().log == before.log
        assert autosave.case.add_questioned([first.region])[0].label == "Q3"


def test_the_file_holds_the_originals_byte_for_byte_and_no_folder(path, scans):
    stored = dict(sql(path, "SELECT sha256, content FROM originals"))
    files = [one.read_bytes() for one in (*scans.references, scans.genuine, scans.imitation)]
    assert stored == {hashlib.sha256(content).hexdigest(): content for content in files}
    assert scans.folder.parent.name.encode() not in path.read_bytes()


def test_a_large_original_is_stored_in_parts(path, monkeypatch):
    monkeypatch.setattr(case_file, "PART_BYTES", 1000)
    content = os.urandom(2500)
    with Autosave.open(path) as autosave:
        autosave.case.add_questioned([Source.from_bytes("large.png", content)])
    assert sql(path, "SELECT max(part) FROM originals") == [(2,)]
    with Autosave.open(path) as autosave:
        assert autosave.case.now.state.questioned[-1].source.content == content


def test_removing_erases_the_bytes_at_once_keeps_the_hash_and_can_be_undone(path, scans):
    original = scans.imitation.read_bytes()
    pieces = [original[at : at + 48] for at in range(200, len(original) - 48, 997)]

    def traces():
        on_disk = b"".join(one.read_bytes() for one in path.parent.glob("*.sigcase*"))
        return sum(piece in on_disk for piece in pieces)

    with Autosave.open(path) as autosave:
        assert traces() > 0.9 * len(pieces)
        autosave.case.do(Remove(autosave.case.now.state.questioned[1:]))
        assert traces() == 0
        assert hashlib.sha256(original).hexdigest() in sentence(autosave.case.now.log[-1])
        autosave.case.undo()
        autosave.flush()
    assert original in [content for (content,) in sql(path, "SELECT content FROM originals")]


def test_bytes_that_two_items_share_stay_until_both_are_removed(path, scans):
    with Autosave.open(path) as autosave:
        case = autosave.case
        (twin,) = case.add_questioned([Source.from_bytes("again.png", scans.genuine.read_bytes())])
        case.do(Remove(case.now.state.questioned[:1]))
        assert autosave._file.original(twin.source) == scans.genuine.read_bytes()
        case.do(Remove((twin,)))
        case.undo()
        case.undo()
        autosave.flush()
    assert len(sql(path, "SELECT * FROM originals")) == 7


def test_a_stale_finding_is_not_in_the_file(path):
    with Autosave.open(path) as autosave:
        autosave.case.do(Remove(autosave.case.now.state.references[:1]))
    assert sql(path, "SELECT count(outcome) FROM results") == [(0,)]
    with Autosave.open(path) as autosave:
        assert (results(autosave.case.now), autosave.case.now.complete) == ([None, None], False)


def test_an_interrupted_batch_goes_on_where_it_stopped(path, documents, monkeypatch):
    def interrupt(stage, done, total):
        if stage == "Comparing" and done == 1:
            raise Cancelled

    monkeypatch.setattr("sigverify_gui.base.parallel.cores", lambda: 1)
    with Autosave.open(path) as autosave:
        autosave.case.add_questioned(map(Source.from_path, [documents.stranger.path, documents.stranger_again.path]))
        with pytest.raises(Cancelled):
            autosave.case.compute(interrupt)
    measured, measure = [], analysis_results.measure
    monkeypatch.setattr(
        analysis_results, "measure", lambda ink, *rest, **more: measured.append(ink) or measure(ink, *rest, **more)
    )
    with Autosave.open(path) as autosave:
        assert [bool(one) for one in results(autosave.case.now)] == [True, True, True, False]
        assert all(results(autosave.case.compute()))
    assert len(measured) == 1


def test_a_hidden_finding_stays_hidden_and_unlogged_in_the_file(make_case, tmp_path):
    case = make_case(blind=True)
    with Autosave(case) as autosave:
        autosave.move_to(tmp_path / "blind.sigcase").result()
        case.compute()
    with Autosave.open(tmp_path / "blind.sigcase") as autosave:
        case, (first, second) = autosave.case, autosave.case.now.state.questioned
        assert results(case.now) == [None, None]
        assert not any("score" in sentence(entry) for entry in case.now.log)
        case.record_view(first, "Fluent")
        assert [bool(one) for one in results(case.now)] == [True, False]
        assert "Blind mode" in case.now.why_no_report
        case.do(SetBlind(False))
        case.do(SetBlind(True))
        case.record_view(second, "Drawn")
        assert [item.view.blind for item in case.now.state.questioned] == [True, False]


def test_the_log_cannot_be_edited_by_accident(path):
    for statement in ("DELETE FROM log", "UPDATE log SET text = ''"):
        with pytest.raises(sqlite3.IntegrityError, match="only grows"):
            sql(path, statement)


def test_the_hash_chain_is_the_documented_one(path):
    last = ""
    for *fields, stored in sql(path, "SELECT time, kind, label, seal, text, fields, hash FROM log ORDER BY number"):
        last = hashlib.sha256("\n".join([last, *fields]).encode()).hexdigest()
        assert stored == last
    assert last


def test_a_case_that_is_open_twice_is_refused_and_cannot_be_saved_over(path, make_case):
    with Autosave.open(path) as autosave, Autosave(make_case()) as other:
        path.read_bytes()  # as a file dialog does. It would undo a lock on the case itself
        assert subprocess.run([sys.executable, "-c", OPENS, path], capture_output=True, text=True).stdout == "in use\n"
        for attempt in (lambda: Autosave.open(path), lambda: other.move_to(path).result()):
            with pytest.raises(SigverifyError, match="open in another window"):
                attempt()
        autosave.case.do(SetOpinion("Mine"))
    with Autosave.open(path) as autosave:
        assert autosave.case.now.state.opinion == "Mine"


@pytest.mark.skipif(os.name == "nt", reason="Windows lets nobody delete a lock that is held")
def test_two_windows_that_get_past_the_lock_cannot_damage_the_case(path):
    with Autosave.open(path) as first:
        next(path.parent.glob(".*.lock")).unlink()
        with Autosave.open(path) as second:
            first.case.add_questioned([Source.from_bytes("a.png", b"first")])
            second.case.add_questioned([Source.from_bytes("b.png", b"second")])
            assert (first.problem, "another window has changed it" in second.problem) == (None, True)
    with Autosave.open(path) as autosave:
        assert autosave.case.now.state.questioned[-1].source.name == "a.png"


def test_a_full_disk_is_named_loses_nothing_and_is_recovered_from(path, tmp_path):
    large = Source.from_bytes("large.png", os.urandom(300_000))
    with Autosave.open(path) as autosave:
        autosave._file._database.execute("PRAGMA max_page_count = 1")
        autosave.case.add_questioned([large])
        autosave.case.do(SetOpinion("After the failure"))
        with pytest.raises(SigverifyError, match="could not be saved: the disk is full"):
            autosave.flush()
        autosave._file._database.execute("PRAGMA max_page_count = 100000")
        autosave.flush()
        assert autosave.problem is None
    with Autosave.open(path) as autosave:
        assert (autosave.case.now.state.opinion, autosave.case.now.state.questioned[-1].source) == (
            "After the failure",
            large,
        )


def test_a_case_that_cannot_be_written_opens_to_be_looked_at_and_can_be_saved_elsewhere(path, tmp_path):
    if os.name == "nt":
        path.chmod(0o444)
        with suppress(PermissionError), path.open("r+b"):
            pytest.skip("Wine lets root write to a read-only file")
    else:  # unlike a file's or a folder's mode, this stops root too
        Path(f"{path}-journal").symlink_to(tmp_path / "absent" / "journal")
    before = path.read_bytes()
    with Autosave.open(path) as autosave:
        assert all(results(autosave.case.now))
        with pytest.raises(SigverifyError, match=r"cannot be changed.*another name"):
            autosave.case.do(SetOpinion("No"))
        autosave.move_to(tmp_path / "mine.sigcase").result()
        autosave.case.do(SetOpinion("Yes"))
    assert path.read_bytes() == before
    with Autosave.open(tmp_path / "mine.sigcase") as autosave:
        assert autosave.case.now.state.opinion == "Yes"


def test_saving_where_it_cannot_be_leaves_the_case_where_it_was(path, scans, tmp_path):
    original = Path(shutil.copy(scans.genuine, tmp_path / "will.sigcase"))
    with Autosave.open(path) as autosave:
        for target, cause in (
            (tmp_path / "absent" / "a.sigcase", "No such file or directory|cannot find the|not found"),
            (original, "originals"),
        ):
            with pytest.raises(SigverifyError, match=cause):
                autosave.move_to(target).result()
        autosave.case.do(SetOpinion("Still here"))
        assert (autosave.path, autosave.problem) == (path, None)
    assert sorted(tmp_path.iterdir()) == sorted([path, original])
    assert original.read_bytes() == scans.genuine.read_bytes()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: sql(path, "PRAGMA user_version = 3"), "newer Sigverify"),
        (lambda path: sql(path, "PRAGMA application_id = 7"), "not a Sigverify case"),
        (lambda path: path.write_bytes(b""), "not a Sigverify case"),
        (lambda path: path.write_text("Dear Sir" * 100), "another kind, or is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:200_000]), "damaged"),
        (lambda path: sql(path, "DELETE FROM documents WHERE name = 'state'"), "damaged"),
        (lambda path: sql(path, "UPDATE results SET reading = x'c1'"), "damaged"),
        (lambda path: sql(path, "DROP TABLE results"), "damaged"),
    ],
)
def test_a_file_that_cannot_be_opened_says_why_and_is_left_alone(path, spoil, cause):
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(SigverifyError, match=f"{path.name}.*{cause}"):
        Autosave.open(path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_damage_anywhere_is_refused_in_words_or_changes_nothing(path):
    with Autosave.open(path) as autosave:
        expected = results(autosave.case.now), [item.source.sha256 for item in autosave.case.now.state.items]
    whole, random, refused = path.read_bytes(), np.random.default_rng(0), 0
    for page in random.permutation(len(whole) // 4096)[:25].tolist() + list(range(8)):
        at = 4096 * page + int(random.integers(0, 4000))
        path.write_bytes(whole[:at] + random.bytes(96) + whole[at + 96 :])
        try:
            with Autosave.open(path) as autosave:
                read = [autosave._file.original(item.source) for item in autosave.case.now.state.items]
                assert (results(autosave.case.now), [hashlib.sha256(one).hexdigest() for one in read]) == expected
        except SigverifyError:
            refused += 1
    assert refused > 20


def test_an_unnamed_case_is_private_is_offered_again_and_goes_once_named(scans, tmp_path):
    folder = tmp_path / "unnamed"
    with Autosave(Case(), folder) as autosave:
        assert not folder.exists()
        autosave.case.add_questioned([Source.from_path(scans.genuine)])
        assert (autosave.named, left_behind(folder)) == (False, [])
    (left,) = left_behind(folder)
    assert os.name != "posix" or folder.stat().st_mode & 0o777 == 0o700
    with Autosave.open(left, folder) as autosave:
        autosave.move_to(tmp_path / "named.sigcase").result()
        assert autosave.named
    assert list(folder.iterdir()) == []
    assert sql(tmp_path / "named.sigcase", "SELECT content FROM originals") == [(scans.genuine.read_bytes(),)]


def test_a_discarded_unnamed_case_leaves_nothing(scans, tmp_path):
    autosave = Autosave(Case(), tmp_path)
    autosave.case.add_questioned([Source.from_path(scans.genuine)])
    assert list(tmp_path.iterdir())
    autosave.close(discard=True)
    assert list(tmp_path.iterdir()) == []
