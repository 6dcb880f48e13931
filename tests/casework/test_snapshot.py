import shutil

import pytest

from sigverify_gui.base.errors import Cancelled
from sigverify_gui.casework.actions import Remove
from sigverify_gui.casework.analysis import compute
from sigverify_gui.casework.demo import demo_case
from sigverify_gui.casework.log import histories
from sigverify_gui.engine.verdict import point_at


def scores(now):
    return [now.finding(item).score for item in now.state.questioned]


def found(case):
    return [entry.text for entry in case.now.log if entry.text.startswith("Found for Q1")]


def test_no_finding_outlives_its_references_and_each_one_is_logged(make_case):
    case = make_case()
    first = case.compute()
    item = first.state.questioned[0]
    case.do(Remove(first.state.references[:1]))
    now = case.now
    assert (now.finding(item), now.threshold(), now.verdict(item).decision, now.complete) == (None, None, "none", False)
    second = case.compute()
    assert scores(second) != scores(first)
    case.undo()
    assert case.now.complete
    assert scores(case.compute()) == scores(first)
    case.compute()
    assert found(case) == [f"Found for Q1: {one.result(item)}." for one in (first, second, first)]
    assert first.result(item).startswith(f"{first.finding(item).describe()}; consistent at the threshold")
    assert histories(case.now.log, ["Q1"])["Q1"].first == first.result(item)
    assert [text.split()[0] for text in histories(case.now.log, ["Q1"])["Q1"].changes] == ["Removed:", "Undone:"]


def test_work_that_ends_after_the_references_changed_is_not_taken_for_the_new_ones(make_case):
    case = make_case()
    late = case.now
    case.do(Remove(late.state.references[:1]))
    list(compute(late))
    case.refresh()
    assert late.complete
    assert case.now.finding(late.state.questioned[0]) is None
    assert found(case) == []


def test_the_threshold_moves_the_verdict_but_never_the_finding(make_case):
    case = make_case()
    before = case.compute()
    item = before.state.questioned[0]
    case.preview(point_at(before.rates(), before.rates().last))
    assert case.now.complete
    assert case.now.finding(item) is before.finding(item)
    assert case.now.verdict(item).threshold.score > before.verdict(item).threshold.score


@pytest.mark.parametrize("stage", ["Reading", "Training", "Comparing"])
def test_cancelled_work_goes_on_to_the_same_result(make_case, voted, stage):
    def cancel(name, done, total):
        if name.startswith(stage):
            raise Cancelled

    case = make_case(method="retina-vote")
    with pytest.raises(Cancelled):
        case.compute(cancel)
    assert not case.now.complete
    assert case.now.finding(case.now.state.questioned[0]) is None
    assert scores(case.compute()) == scores(voted)[:2]


def test_names_other_questioned_files_and_later_edits_change_nothing(make_case, scans, voted, tmp_path):
    names = ["z 50%.png", "Müller #2.PNG", "b", "a.jpg", "10.png", "x.png"]
    copies = [tmp_path / name for name in names]
    for original, copy in zip([*scans.references, scans.imitation], copies, strict=True):
        shutil.copy(original, copy)
    case = make_case(sorted(copies[:5]), copies[5:], method="retina-vote")
    for copy in copies:
        copy.write_bytes(b"changed")
    assert scores(case.compute()) == scores(voted)[1:2]


@pytest.mark.parametrize("distinct", [1, 2])
def test_duplicates_do_not_make_up_the_number_of_references(make_case, scans, distinct):
    now = make_case(scans.references[:distinct] * 3).compute()
    item, references = now.state.questioned[0], now.state.references
    assert [now.repeats(one) for one in references] == [None] * distinct + list(references[:distinct]) * 2
    assert now.finding(item).reason == now.obstacle
    assert f"at least 3 distinct references, and this case has {distinct}" in now.obstacle
    assert (now.verdict(item).decision, now.threshold()) == ("none", None)


def test_an_unusable_reference_is_left_out_and_every_finding_says_so(make_case, scans, unusable, voted):
    now = make_case([*unusable, *scans.references], method="retina-vote").compute()
    assert scores(now) == scores(voted)[:2]
    for item in now.state.questioned:
        said = [caveat.message for caveat in now.finding(item).caveats if caveat.code == "reference-unusable"]
        for message, (path, cause) in zip(said, unusable.items(), strict=True):
            assert path.name in message
            assert cause in message


def test_without_references_the_finding_says_so(make_case):
    now = make_case([]).compute()
    assert now.complete
    assert "no references" in now.finding(now.state.questioned[0]).reason


def test_the_demo_is_marked_as_generated_and_shows_both_verdicts():
    case = demo_case()
    now = case.compute()
    assert now.state.generated
    assert case.undoable is None
    assert [now.verdict(item).decision for item in now.state.questioned] == ["accept", "reject", "accept"]
