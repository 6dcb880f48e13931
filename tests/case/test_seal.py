"""Nothing that an authorised case stores can be changed unseen."""

import hashlib
import json
import lzma
import random
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import sigverify_gui as sigverify
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.case.storage.case_file import CaseFile

LOGGED_IN_FORMAT_1 = "state", "report"  # the profile is too, but for its white space
EDITS = "flip a bit", "cut short", "add to", "clear", "take another row's", "delete the row"


@pytest.fixture(scope="module")
def cases(authorised_case, tmp_path_factory):
    """An authorised case of each format."""
    first = tmp_path_factory.mktemp("sealed") / "format-1.sigcase"
    first.write_bytes(lzma.decompress(Path(__file__).with_name("format-1.sigcase.xz").read_bytes()))
    return {1: first, 2: authorised_case}


@pytest.fixture(params=[1, 2], ids=["format 1", "format 2"])
def version(request):
    return request.param


@pytest.fixture
def path(cases, version, tmp_path):
    return Path(shutil.copy(cases[version], tmp_path))


@contextmanager
def editing(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            "PRAGMA synchronous = OFF; DROP TRIGGER IF EXISTS no_edits; DROP TRIGGER IF EXISTS no_cuts"
        )
        yield database


def document(path, name):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("SELECT content FROM documents WHERE name = ?", [name]).fetchone()[0]


def put(path, **documents):
    with editing(path) as database:
        database.executemany("REPLACE INTO documents VALUES (?, ?)", documents.items())


def seal_of(path):
    with closing(CaseFile(path)) as file:
        file.load()
        return file.seal


def reseal(path, version):
    """Do what somebody who knows the format would. Format 1 stores no seal."""
    if version > 1:
        put(path, seal=seal_of(path).encode())


def fails_replay(path, seal=None):
    try:
        return bool(sigverify.replay(path, seal=seal).differences)
    except SigverifyError:
        return True


def assert_not_exported(path):
    with pytest.raises(SigverifyError, match=r"damaged|profile"):
        sigverify.write_report(path, path.with_name("exported.pdf"))
    assert not list(path.parent.glob("exported*"))


def edited(value, edit, at, others):
    if edit == "clear":
        return None if value is not None else b""
    if edit == "take another row's":
        return others[at % len(others)]
    if isinstance(value, int):
        return value + 1000 + at
    content = value.encode() if isinstance(value, str) else value or b""
    place = at % max(len(content), 1)
    if edit == "add to" or not content:
        content += b" "
    elif edit == "cut short":
        content = content[:place]
    else:
        content = content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]
    return content.decode(errors="ignore") if isinstance(value, str) else content


@pytest.mark.slow
@settings(max_examples=10, phases=[Phase.generate])
@given(seed=st.integers(0, 2**32))
@pytest.mark.parametrize("stored_in", [1, 2], ids=["format 1", "format 2"])
def test_a_change_to_any_one_stored_value_fails_replay(cases, stored_in, seed):
    """Each example tries every column, so that none is left to chance."""
    seal, chance = seal_of(cases[stored_in]), random.Random(seed)
    with closing(sqlite3.connect(cases[stored_in])) as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        columns = [(table, row[1]) for table in tables for row in database.execute(f"PRAGMA table_info({table})")]
    assert len(columns) == 15 + stored_in
    for table, column in columns:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(shutil.copy(cases[stored_in], folder))
            change = change_a_cell(path, table, column, chance)
            # What format 1 left out of its log is covered only by a seal that was noted beforehand.
            needs_quoting = stored_in == 1 and table in ("documents", "results") and change[0] not in LOGGED_IN_FORMAT_1
            assert fails_replay(path, seal if needs_quoting else None), (table, column, change)
            if table != "originals" and not needs_quoting:
                assert_not_exported(path)


def change_a_cell(path, table, column, chance):
    """Return the key of the row that was changed, and how."""
    with editing(path) as database:
        rows = database.execute(f"SELECT rowid, {column}, * FROM {table}").fetchall()
        while True:
            (rowid, value, key, *_), edit = chance.choice(rows), chance.choice(EDITS)
            if edit == "delete the row":
                database.execute(f"DELETE FROM {table} WHERE rowid = ?", [rowid])
                return key, edit
            new = edited(value, edit, chance.randrange(1 << 24), [row[1] for row in rows])
            with suppress(sqlite3.IntegrityError):  # the table's own rules allow no such value
                if new != value:
                    database.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [new, rowid])
                    return key, edit


def test_the_seal_is_the_documented_one(authorised_case):
    def sha256(*lines):
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()

    def hashed(content):
        return "-" if content is None else hashlib.sha256(content).hexdigest()

    with closing(sqlite3.connect(authorised_case)) as database:
        documents = {
            name: hashed(content)
            for name, content in database.execute("SELECT * FROM documents WHERE name != 'seal' ORDER BY name")
        }
        rows = [
            f"{label} {sha256(*map(hashed, row))}"
            for label, *row in database.execute("SELECT * FROM results ORDER BY label")
        ]
        last, fields = database.execute("SELECT hash, fields FROM log ORDER BY number DESC").fetchone()
    results = sha256(documents["tally"], *rows)
    assert json.loads(fields)["event"]["results_sha256"] == results
    assert document(authorised_case, "seal").decode() == sha256("2", last, results, *map(" ".join, documents.items()))


@pytest.mark.parametrize("resealed", [False, True])
def test_a_decision_that_is_edited_in_the_stored_json_is_found(path, version, resealed):
    put(path, twin=document(path, "twin").replace(b'"reject"', b'"accept"'))
    if resealed:
        reseal(path, version)
    assert "The authorised report does not state the case's finding for Q2." in sigverify.replay(path).differences
    assert_not_exported(path)


@pytest.mark.parametrize("resealed", [False, True])
def test_another_case_s_pdf_is_found_even_with_its_hash(path, cases, version, resealed):
    own, other = document(path, "report"), document(cases[3 - version], "report")
    hashes = (hashlib.sha256(pdf).hexdigest().encode() for pdf in (own, other))
    put(path, report=other, twin=document(path, "twin").replace(*hashes))
    if resealed:
        reseal(path, version)
    assert fails_replay(path)
    assert_not_exported(path)


@pytest.mark.parametrize("resealed", [False, True])
def test_an_edited_reading_is_found(path, version, resealed):
    seal = seal_of(path)
    with editing(path) as database:
        reading = msgspec.msgpack.decode(
            database.execute("SELECT reading FROM results WHERE label = 'K1'").fetchone()[0]
        )
        database.execute(
            "UPDATE results SET reading = ? WHERE label = 'K1'",
            [msgspec.msgpack.encode(reading | {"box": [1, 2, 30, 40]})],
        )
    if resealed:
        reseal(path, version)
    assert "The case does not have the seal that was quoted." in sigverify.replay(path, seal=seal).differences
    if version > 1:
        assert (
            "The stored readings or findings are not those that were authorised." in sigverify.replay(path).differences
        )
        assert_not_exported(path)


@pytest.mark.parametrize("version", [2])
@pytest.mark.parametrize(
    "script",
    [
        "UPDATE log SET text = char(10) || fields, fields = NULL WHERE number = 2",
        "INSERT INTO documents VALUES ('note', x'00')",
        "INSERT INTO originals VALUES ('00', 0, x'00')",
        "PRAGMA user_version = 0",
        "PRAGMA user_version = 1",
    ],
    ids=["facts made into words", "a document", "an original", "format 0", "format 1"],
)
def test_nothing_can_be_moved_between_cells_or_added(path, script):
    with editing(path) as database:
        database.executescript(script)
    assert fails_replay(path)


def test_a_row_cannot_be_hidden_in_the_name_of_the_next(path):
    seal = seal_of(path)
    with closing(CaseFile(path)) as file:
        digest = file.load()[0].results["K1"].digest
    with editing(path) as database:
        database.execute("DELETE FROM results WHERE label = 'K1'")
        database.execute("UPDATE results SET label = ? WHERE label = 'K2'", [f"K1 {digest}\nK2"])
    assert fails_replay(path, seal)
    assert_not_exported(path)


def test_save_as_keeps_the_seal_and_the_report(path, tmp_path):
    with Autosave.open(path) as autosave:
        autosave.case.compute()
        autosave.move_to(tmp_path / "copy.sigcase").result()
    assert sigverify.write_report(tmp_path / "copy.sigcase", tmp_path / "r.pdf") == seal_of(path)
    assert (tmp_path / "r.pdf").read_bytes() == document(path, "report")
    assert (tmp_path / "r.pdf.json").read_bytes() == document(path, "twin")
