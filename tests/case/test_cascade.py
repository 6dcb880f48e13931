"""What stays, and what goes, when a signature leaves a case or a box moves to another."""

from dataclasses import replace

import pytest
from PIL import Image

import sigverify_gui as sigverify
from sigverify_gui.base.messages import message
from sigverify_gui.case.actions.annotations import NoteSearch, SetBlind, SetDetails, SetObservation, SetOverlay
from sigverify_gui.case.actions.batch_region import box_every_page
from sigverify_gui.case.actions.items import Remove, SameAsRemoved, SameDocument, SetRegion
from sigverify_gui.case.audit.events import CleaningCorrected, Facts, ResultShown, Shown
from sigverify_gui.case.audit.history import History, histories
from sigverify_gui.case.audit.log import NewEntry, extended
from sigverify_gui.case.audit.recorder import shown_result
from sigverify_gui.case.audit.replay import replay
from sigverify_gui.case.case import Case
from sigverify_gui.case.markup import Mark, Observation, Overlay
from sigverify_gui.case.state import Details, ItemName, OwnView, Search
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.figures.comparison.wall import where_marked
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.region import SignatureRegion, Step
from sigverify_gui.report.case_report import render_report
from sigverify_gui.report.results import result_of
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.text.log import sentence


@pytest.fixture
def front(pdf_text):
    return lambda case: pdf_text(render_report(case.compute()).pdf, 0)


@pytest.fixture
def viewed(make_case, documents):
    """A blind case on the first of a page's three signatures, with a search, a mark and a view."""
    case, box = make_case(documents.others, [], blind=True), documents.witnessed.boxes[0]
    (item,) = case.add_questioned([SignatureRegion(Source.from_path(documents.witnessed.path), box=box)])
    case.do(NoteSearch(Search("Q1", message("search.recorded", words="It ranked number 1."), box)))
    case.do(SetObservation(0, Observation((Mark("Q1", "note", ((box[0] + 60, box[1] + 40),)),), "A hook")))
    case.compute()
    case.record_view(item, "Fluent")
    return case


@pytest.fixture
def again(scans, alter):
    return Source.from_bytes("again.png", png(alter.rescanned(Image.open(scans.genuine))))


def only(case):
    return case.now.state.questioned[0]


def move(case, box):
    case.do(SetRegion(only(case), replace(only(case).region, box=box)))
    case.compute()


@pytest.mark.parametrize("every_page", [False, True])
def test_nothing_said_of_one_signature_is_said_of_the_next(viewed, documents, front, every_page):
    page = documents.witnessed
    if every_page:
        viewed.do(box_every_page(viewed.now.state.questioned, page.boxes[1], page.image.size, "the will"))
    else:
        move(viewed, page.boxes[1])
    now = viewed.compute()
    assert (only(viewed).view, now.hidden(only(viewed)), now.state.observations[0].marks) == (None, True, ())
    assert where_marked(now, now.state.observations[0]).startswith("Nothing now. Its mark on Q1 went")
    assert "No longer in the case: the examiner's view of Q1; the marks on Q1" in sentence(now.log[-1])
    viewed = Case(viewed.contents)
    viewed.record_view(only(viewed), "Another hand")
    assert only(viewed).view == OwnView("Another hand", blind=True)
    assert histories(viewed.now.log, ["Q1"]) == {}
    said = front(viewed)
    assert [one in said for one in ("another part of the page", "after a search", "ranked")] == [True, True, False]
    move(viewed, page.boxes[0])
    viewed = Case(viewed.contents)
    viewed.record_view(only(viewed), "As before")
    assert not only(viewed).view.blind


def test_an_adjustment_a_cleaning_and_an_undone_move_keep_it_all(viewed, documents, front):
    viewed.do(SetDetails(Details(request="Is it hers?")))
    assert "whose box was found on the page automatically. It ranked number 1." in front(viewed)
    viewed.do(SetOverlay(Overlay("Q1", "K1", 2.5, 1.1, (0.1, -0.2))))
    before = viewed.now.state
    move(viewed, documents.witnessed.boxes[1])
    viewed.undo()
    move(viewed, tuple(at + 12 for at in documents.witnessed.boxes[0]))
    viewed.do(SetRegion(only(viewed), replace(only(viewed).region, steps=(Step("erase", ((3, 4),), 2),))))
    assert (only(viewed).view, viewed.now.state.observations) == (OwnView("Fluent", True), before.observations)
    assert viewed.now.state.overlays == before.overlays != ()
    said = front(viewed)
    assert [one in said for one in ("ranked", "another part", "automatically")] == [True, False, False]


def test_a_box_drawn_round_the_signature_that_was_found_is_the_same_signature(make_case, documents):
    case = make_case(documents.others, [documents.will.path], blind=True)
    case.record_view(case.compute().state.questioned[0], "Fluent")
    move(case, documents.will.boxes[0])
    assert only(case).view == OwnView("Fluent", True)


@pytest.mark.parametrize("how", ["remove", "undo", "while busy", "both and add again"])
@pytest.mark.parametrize("twin", [False, True])
def test_a_copy_alarm_outlives_its_match_until_it_is_answered(make_case, scans, again, how, twin):
    case = make_case(questioned=[scans.genuine])
    (other,) = (case.add_questioned if twin else case.add_references)([again])
    first = case.compute().state.questioned[0]
    if how == "while busy":
        case.do(Remove(case.now.state.references[:1]))
    if how == "both and add again":
        case.do(Remove((first,)))
    case.undo() if how == "undo" else case.do(Remove((other,)))
    if how == "both and add again":
        case.add_questioned([first.region])
    result = result_of(case.compute(), only(case))
    assert (result.decision, result.log10_lr, result.warnings[0].code) == ("none", None, "copy")
    assert f"matched {other.title}, later removed" in result.warnings[0].message
    case.do(SameAsRemoved(only(case), other.name))
    result = result_of(case.compute(), only(case))
    assert (result.decision, result.warnings[0].code) == ("accept", "same-document")


def test_a_removed_match_is_on_the_first_page_and_replays_and_undo_puts_it_back(
    make_case, scans, front, again, tmp_path
):
    case = make_case()
    case.add_references([again])
    with Autosave(case) as autosave:
        autosave.move_to(tmp_path / "case.sigcase").result()
        case.do(Remove(case.compute().state.references[-1:]))
        said = front(case)
        autosave.flush()
        found = replay(autosave.path)
        assert (found.differences, found.recomputed) == ((), 2)
        assert "For Q1, the match was with an item that was later removed" in said
        assert ("Copy alarm: no verdict" in said, "raised no alarm" in said) == (True, False)
        assert case.now.verdict(case.now.state.questioned[1]).decision == "reject"
        case.undo()
        assert case.compute().alarms.lost_matches(only(case)) == []


@pytest.mark.parametrize("reopened", [False, True])
def test_two_adjustments_do_not_carry_a_view_to_the_next_signature(viewed, documents, reopened):
    first, second = documents.witnessed.boxes[:2]
    move(viewed, (*map(min, first[:2], second[:2]), *map(max, first[2:], second[2:])))
    assert only(viewed).view
    viewed = Case(viewed.contents) if reopened else viewed
    move(viewed, (first[2] - 30, min(first[1], second[1]), second[2], max(first[3], second[3])))
    assert (only(viewed).view, viewed.now.hidden(only(viewed))) == (None, True)


def test_an_undone_pick_leaves_its_result_with_its_own_signature(make_case, documents, front):
    case = make_case(documents.others, [documents.signed_twice.path])
    case.compute()
    move(case, documents.witnessed.boxes[1])
    case.undo()
    case.do(SetBlind(True))
    move(case, documents.witnessed.boxes[0])
    case.record_view(only(case), "Fluent")
    said = front(case)
    assert only(case).view.blind
    assert [one in said for one in ("An earlier result", "altered the measurements", "another part of the page")] == [
        0,
        0,
        1,
    ]


def test_a_box_that_goes_away_and_comes_back_keeps_the_first_result(viewed, documents):
    first = shown_result(viewed.now, only(viewed))
    viewed.do(SetBlind(False))
    viewed.do(Remove(viewed.now.state.references[:1]))
    for box in documents.witnessed.boxes[1::-1]:
        viewed = Case(viewed.contents)
        move(viewed, box)
    assert histories(viewed.now.log, ["Q1"])["Q1"].first == first != shown_result(viewed.now, only(viewed))


@pytest.mark.parametrize("order", ["answer and remove", "answer", "remove first", "undo and add again"])
def test_a_better_scan_does_not_shed_an_alarm(make_case, scans, again, front, order):
    case, image = make_case(questioned=[]), Image.open(scans.genuine)
    (old,), (reference,) = case.add_questioned([again]), case.add_references([Source.from_path(scans.genuine)])
    case.compute()
    case.do(Remove((reference, old) if order == "remove first" else (reference,)))
    (new,) = case.add_questioned([Source.from_bytes("new.png", png(image.resize((image.width * 2, image.height * 2))))])
    case.compute()
    if order == "remove first":
        assert f"raised the copy alarm with {reference.title}, which was then removed" in front(case)
        return
    if order == "undo and add again":
        case.undo()
        case.do(Remove((old,)))
        (new,) = case.add_questioned([new.region])
        assert reference.name in case.compute().alarms.lost_matches(new)
        return
    case.do(SameDocument(old, new))
    if order == "answer and remove":
        case.do(Remove((old,)))
    assert (case.compute().alarms.lost_matches(new), case.now.verdict(new).decision) == ([reference.name], "none")


def test_an_alarm_goes_with_references_that_are_lent(make_case, scans, again, tmp_path):
    with Autosave(case := make_case()) as autosave:
        autosave.move_to(tmp_path / "case.sigcase").result()
        case.add_references([again])
        case.do(Remove(case.compute().state.references[-1:]))
        case.compute()
    assert sigverify.verify(tmp_path / "case.sigcase", scans.genuine)[0].decision == "none"


def test_files_added_on_the_wrong_side_leave_no_alarm_and_are_explained(make_case, scans, front):
    case = make_case(questioned=[scans.genuine, *scans.references[:2]])
    case.add_references([Source.from_path(scans.genuine)])
    case.compute()
    case.undo()
    case.do(Remove(case.compute().state.questioned[1:]))
    said = front(case)
    assert (case.now.state.alarms, case.now.verdict(only(case)).decision) == ((), "accept")
    assert "Of these, 2 came from files that are now among the references" in said


def test_a_summary_s_row_says_what_it_matched(make_case, scans, again, pdf_text):
    case = make_case(questioned=[scans.references[2], scans.genuine])
    case.add_questioned([again])
    said = pdf_text(render_report(case.compute(), summary=True).pdf)
    assert [said.count(f"Matches {label}.") for label in ("K3", "Q2", "Q3")] == [1, 1, 1]


@pytest.fixture
def twins(make_case, scans, again):
    case = make_case(questioned=[scans.genuine])
    case.add_questioned([again])
    case.compute()
    return case


def erased(case, *points, radius=2):
    case.do(SetRegion(only(case), replace(only(case).region, steps=(Step("erase", points, radius),))))
    return case.compute()


def test_cleaning_one_twin_gives_the_other_no_verdict_meanwhile(twins):
    now = erased(twins, (3, 4))
    shown = [entry.event.result for entry in now.log if isinstance(entry.event, ResultShown) and entry.label == "Q2"]
    assert {(result.log10_lr, result.decision) for result in shown} == {(None, "none")}
    assert [now.verdict(item).decision for item in now.state.questioned] == ["none", "none"]


def test_an_alarm_stands_when_a_cleaning_leaves_nothing_of_the_twin(twins):
    now = erased(twins, (0, 150), (900, 150), radius=400)
    assert (now.problem(only(twins)) is not None, now.verdict(now.state.questioned[1]).decision) == (True, "none")


def test_a_change_to_another_item_is_in_a_history_only_if_a_new_result_followed():
    alarm, consistent = Shown(1.0, "shape", None, ("copy",), "none", 0.0), Shown(1.0, "shape", 1.5, (), "accept", 0.0)
    entries = [NewEntry(Facts(ResultShown(label, alarm)), "found", label) for label in ("Q2", "Q3")]
    entries.append(NewEntry(Facts(CleaningCorrected(ItemName("Q1", "will.png"), "erase")), "change", "Q1"))
    entries.append(NewEntry(Facts(ResultShown("Q2", consistent)), "found", "Q2"))
    log = extended((), entries, "")
    assert histories(log, ["Q2", "Q3"]) == {"Q2": History(alarm, (log[2],))}
