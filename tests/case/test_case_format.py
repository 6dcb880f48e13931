"""A generated case of each released format must open whole in every later release. Never write these files anew."""

import hashlib
import json
import lzma
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import sigverify_gui as sigverify
from sigverify_gui.case.actions.annotations import SetOpinion
from sigverify_gui.case.actions.options import Recompute
from sigverify_gui.case.audit.history import histories
from sigverify_gui.case.audit.recorder import shown_result
from sigverify_gui.case.markup import Mark, Observation, Overlay
from sigverify_gui.case.state import Details, ItemName, Notes, OwnView, Person
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.imaging.region import Step
from sigverify_gui.report.changes import changes_in
from sigverify_gui.report.statements import statements
from sigverify_gui.version import ENGINE_VERSION

LAST_HASH = "accaba57a4b03e4a1cf3b82e820e8d6ad9a43dc768497997e3a53309d0d43681"
STANDINGS = (
    "Consistent", "Not consistent", "Consistent", "Consistent", "Copy alarm", "Copy alarm", "No signature found",
    "Needs your choice", "No signature found", "Not assessable",
)  # fmt: skip


@pytest.fixture(params=["this engine", "the next"])
def first_format(request, tmp_path, next_engine):
    if request.param == "the next":
        next_engine()
    path = tmp_path / "format-1.sigcase"
    path.write_bytes(lzma.decompress(Path(__file__).with_name("format-1.sigcase.xz").read_bytes()))
    return path


def test_all_that_the_examiner_put_in_is_there(first_format):
    with Autosave.open(first_format) as autosave:
        state = autosave.case.now.state
        assert all(hashlib.sha256(item.source.content).hexdigest() == item.source.sha256 for item in state.items)
    imitation, marks = (
        state.by_label["Q2"],
        (Mark("Q2", "arrow", ((10.5, 20), (60, 70))), Mark("K1", "circle", ((50, 50), (70, 50)))),
    )
    assert (len(state.references), len(state.questioned), state.profile.name) == (5, 10, "Default")
    assert state.details == Details("Format 1", "The examiner", "The reviewer", "To keep the format")
    assert state.people == (Person(1, "签名"),)
    assert (state.letterhead.laboratory, state.letterhead.paper, state.letterhead.logo[1:4]) == (
        "The laboratory",
        "letter",
        b"PNG",
    )
    assert state.references[0].notes == Notes("The bank", "May 2019", False, 150)
    assert (imitation.view, imitation.region.box[:2]) == (OwnView("Drawn slowly", True), (0, 0))
    assert imitation.region.steps == (Step("erase", ((3, 4), (9, 4)), 2),)
    assert (state.observations, state.overlays) == (
        (Observation(marks, "A hook"),),
        (Overlay("Q2", "K1", 2.5, 1.1, (0.1, -0.2)),),
    )
    assert (state.same_documents, state.withdrawn) == ({("Q1", "Q3")}, (("Q4", ItemName("K6", "known 5.png")),))
    assert (state.options.originals, state.options.script, state.operating_point.value) == (True, "Latin", 0.05)
    assert (state.opinion, state.picked, state.authorisation.by) == ("Nobody’s opinion.", {"Q1", "Q2"}, "The examiner")
    assert (state.unrecorded, str(state.search.account)) == (
        (("Q1", "Still being typed"),),
        "Picked from 3 enrolled writers.",
    )
    assert "Q11 (removed.png)" in {alarm.name.title for alarm in state.alarms}


def test_its_findings_read_as_its_report_stated_them(first_format):
    sigverify.write_report(first_format, first_format.with_name("r.pdf"))
    stated = json.loads(first_format.with_name("r.pdf.json").read_text("utf-8"))["findings"]
    results = sigverify.results(first_format)
    assert tuple(one.standing for one in results) == STANDINGS
    for then, result in zip(stated, results, strict=True):
        now, keys = result.as_dict(), ("status", "decision", "score", "log10_lr", "threshold", "votes", "box")
        assert [now[key] for key in keys] == [then[key] for key in keys]
        assert [one["code"] for one in now["warnings"]] == [one["code"] for one in then["warnings"]]


def test_it_replays_and_so_no_score_has_moved_without_a_new_engine_version(first_format, request):
    found, same = sigverify.replay(first_format), ENGINE_VERSION == 1 and "this engine" in request.node.name
    assert (found.differences, found.log_hash, found.recomputed) == ((), LAST_HASH, 10 if same else None)


def format_of(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def test_opening_it_changes_nothing_and_straightens_nothing(first_format):
    before = first_format.read_bytes()
    with Autosave.open(first_format) as autosave:
        assert {item.region.straighten for item in autosave.case.now.state.items} == {"off"}
    assert first_format.read_bytes() == before


@pytest.fixture
def draft(first_format):
    """The case of format 1 as its release would leave it on starting a new draft."""
    with closing(sqlite3.connect(first_format)) as database, database:
        (state,) = database.execute("SELECT content FROM documents WHERE name = 'state'").fetchone()
        state = re.sub(rb'"authorisation":{.*?}', b'"authorisation":null', state)
        database.execute("UPDATE documents SET content = ? WHERE name = 'state'", [state])
        database.execute("DELETE FROM documents WHERE name IN ('report', 'twin')")
        entry = "2027-01-03T09:00:00+00:00", "note", "", hashlib.sha256(state).hexdigest(), "Began a new draft."
        chained = hashlib.sha256("\n".join([LAST_HASH, *entry]).encode()).hexdigest()
        database.execute("INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?)", [*entry, chained])
    return first_format


def recorded(now):
    items = now.state.questioned
    return [shown_result(now, item) for item in items], statements(now, items)["screening"], changes_in(now, items)


def test_a_draft_keeps_its_format_until_it_is_changed_and_its_history_after(draft):
    stored = draft.read_bytes()
    with Autosave.open(draft) as autosave:
        before = autosave.case.compute()
    assert (draft.read_bytes(), format_of(draft)) == (stored, 1)
    with Autosave.open(draft) as autosave:
        autosave.case.do(SetOpinion("Later"))
    with Autosave.open(draft) as autosave:
        after = autosave.case.now
    assert (format_of(draft), after.state.opinion, after.log[:-1]) == (2, "Later", before.log)
    assert recorded(after) == recorded(before)
    assert (recorded(after)[1]["removed"], bool(recorded(after)[2].thresholds)) == (["Q11"], True)
    found = sigverify.replay(draft)
    assert (found.differences, found.recomputed, found.repeated_by) == ((), None, "0.2.0")


@pytest.mark.slow
@pytest.mark.parametrize("first_format", ["this engine"], indirect=True)
def test_a_draft_can_be_worked_out_again_and_authorised(draft):
    with Autosave.open(draft) as autosave:
        before = autosave.case.now
        autosave.case.do(Recompute(default_profile()))
        after = autosave.case.compute()
    first, still_first = (histories(now.log, ["Q1"])["Q1"].first for now in (before, after))
    assert (after.log[: len(before.log)], still_first) == (before.log, first)
    assert changes_in(after, after.state.questioned).moved == ()
    seal = sigverify.write_report(draft, draft.with_name("r.pdf"), authorise="The examiner")
    found = sigverify.replay(draft, seal=seal)
    assert (found.differences, found.recomputed, format_of(draft)) == ((), 10, 2)


def test_work_can_go_on_from_it(first_format, tmp_path):
    with Autosave.open(first_format) as autosave:
        autosave.move_to(tmp_path / "draft.sigcase").result()
        autosave.case.start_new_draft()
        autosave.case.do(SetOpinion("Later"))
    with Autosave.open(tmp_path / "draft.sigcase") as autosave:
        assert (autosave.case.now.state.opinion, autosave.case.now.log[41].hash) == ("Later", LAST_HASH)
