from dataclasses import replace
from datetime import datetime

import pytest

from sigverify_gui.case.actions.annotations import SetDetails
from sigverify_gui.case.actions.items import Remove
from sigverify_gui.case.actions.options import SetOperatingPoint, SetOptions, SetProfile
from sigverify_gui.case.case import Case
from sigverify_gui.case.state import Details
from sigverify_gui.engine.verification.finding import ComparisonOptions
from sigverify_gui.engine.verification.verdict import OperatingPoint
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.text.log import sentence

STRICT = OperatingPoint("forgeries-accepted", 0.05)
ANOTHER = Source.from_bytes("another.png", b"")
CHANGES = {
    "add references": lambda case: case.add_references([ANOTHER]),
    "add questioned": lambda case: case.add_questioned([ANOTHER]),
    "remove": lambda case: case.do(Remove((case.now.state.references[1], case.now.state.questioned[0]))),
    "operating point": lambda case: case.do(SetOperatingPoint(STRICT)),
    "profile": lambda case: case.do(SetProfile(replace(case.now.state.profile, name="Laboratory"))),
    "options": lambda case: case.do(SetOptions(ComparisonOptions(originals=True))),
    "details": lambda case: case.do(SetDetails(Details("17/4"))),
}


@pytest.fixture
def case(make_case):
    return make_case()


@pytest.mark.parametrize("name", CHANGES)
def test_every_action_is_logged_undone_and_redone(case, name):
    before = case.now
    CHANGES[name](case)
    after = case.now
    assert after.state != before.state
    case.undo()
    assert case.now.state == before.state
    case.redo()
    assert case.now.state == after.state
    done, undone, redone = (sentence(entry) for entry in case.now.log[len(before.log) :])
    assert (undone, redone) == (f"Undone: {done}", f"Redone: {done}")


def test_the_log_only_grows_and_observers_see_every_entry(case):
    logs = [case.now.log]
    case.observe(lambda: logs.append(case.now.log))
    for change in (*CHANGES.values(), Case.undo, Case.undo, Case.redo, CHANGES["remove"], *[Case.undo] * 4):
        earlier = logs[-1]
        change(case)
        assert logs[-1][:-1] == earlier
    assert all(datetime.fromisoformat(entry.row.time).tzinfo for entry in case.now.log)


def test_an_action_that_changes_nothing_is_not_logged_and_keeps_redo(case):
    case.undo()
    log, redoable = case.now.log, case.redoable
    case.add_references([])
    case.do(Remove(()))
    case.do(SetOperatingPoint(OperatingPoint()))
    assert (case.now.log, case.redoable) == (log, redoable)


def test_a_new_action_ends_redo(case):
    case.undo()
    case.do(SetOperatingPoint(STRICT))
    case.redo()
    assert case.redoable is None
    assert case.now.state.questioned == ()


def test_an_empty_case_has_nothing_to_undo_or_redo():
    case = Case()
    case.undo()
    case.redo()
    assert (case.undoable, case.redoable, case.now.log) == (None, None, ())


def test_a_label_is_never_used_twice(case):
    case.do(Remove(case.now.state.references[-1:]))
    assert case.add_references([ANOTHER])[0].label == "K6"
    case.undo()
    assert case.add_references([ANOTHER])[0].label == "K7"
    assert [item.label for item in case.now.state.questioned] == ["Q1", "Q2"]


def test_many_previews_show_at_once_and_settle_into_one_action(case):
    before = case.now
    for value in (0.1, 0.2, 0.3):
        case.preview(OperatingPoint("balance", value))
        assert (case.now.state.operating_point.value, case.now.log) == (value, before.log)
    case.settle()
    case.settle()
    assert (case.now.state.operating_point.value, len(case.now.log)) == (0.3, len(before.log) + 1)
    case.undo()
    assert case.now.state == before.state


def test_a_preview_that_comes_back_leaves_no_trace(case):
    before = case.now
    case.preview(STRICT)
    case.preview(before.state.operating_point)
    case.settle()
    assert (case.now.state, case.now.log) == (before.state, before.log)


def test_undo_takes_back_a_preview_and_nothing_else(case):
    before = case.now.state
    case.preview(STRICT)
    case.undo()
    assert case.now.state == before
    assert case.redoable == SetOperatingPoint(STRICT)


def test_another_action_settles_a_preview_first(case):
    case.preview(STRICT)
    case.add_questioned([ANOTHER])
    case.undo()
    assert case.now.state.operating_point == STRICT
    assert case.undoable == SetOperatingPoint(STRICT)
