from dataclasses import replace

import pytest
from PIL import Image

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.case.actions.annotations import SetDetails
from sigverify_gui.case.actions.items import SetNotes
from sigverify_gui.case.actions.people import SetAside, only_within
from sigverify_gui.case.audit.replay import replay
from sigverify_gui.case.dates import PartialDate
from sigverify_gui.case.state import Person
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.figures.comparison.timeline import in_date_order, timeline_figure
from sigverify_gui.figures.scene import Markers
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.text.log import sentence


@pytest.fixture
def case(make_case, scans):
    made = make_case(questioned=[scans.genuine], method="retina-vote")
    made.compute()
    return made


def give_dates(case, *dates):
    """Date the five references and the questioned signature. Return the finding's warnings by their codes."""
    dated = zip(case.now.state.items, dates, strict=True)
    case.do(SetNotes(tuple(replace(item, notes=replace(item.notes, signed=signed)) for item, signed in dated)))
    return {caveat.code: caveat.message for caveat in case.now.finding(case.now.state.questioned[0]).caveats}


def years(*numbers):
    return [PartialDate(number) if number else None for number in numbers]


def score(case):
    now = case.compute()
    return now.finding(now.state.questioned[0]).score


def test_a_finding_says_when_every_reference_is_from_one_day(case):
    day, before = PartialDate(2019, 5, 14), score(case)
    assert "14 May 2019" in give_dates(case, *[day] * 5, None)["one-day"]
    assert score(case) == before
    assert "one-day" not in give_dates(case, *[day] * 4, None, None)
    assert "one-day" not in give_dates(case, *years(*[2019] * 6))


def test_a_finding_says_when_no_reference_is_near_in_time(case):
    assert "8 years" in give_dates(case, *years(2001, 2003, 2005, 2008, 2010, 2019))["far-in-time"]
    assert "far-in-time" not in give_dates(case, *years(2001, 2003, 2005, 2008, 2015, 2019))


def test_references_set_aside_count_for_nothing_and_come_back(case, make_case, scans):
    whole = score(case)
    give_dates(case, *years(2001, None, 2017, 2019, 2022, 2019))
    state = case.now.state
    case.do(only_within(state.references, 3, state.questioned[0]))
    assert [item.label for item in case.now.state.references if item.set_aside] == ["K1", "K2"]
    assert score(case) == score(make_case(scans.references[2:], [scans.genuine], method="retina-vote")) != whole
    case.do(SetAside(back=case.now.state.references))
    assert score(case) == whole


def test_choosing_by_years_needs_dates(case):
    with pytest.raises(SigverifyError, match="Q1 has no date"):
        only_within(case.now.state.references, 3, case.now.state.questioned[0])
    give_dates(case, *years(2001, 2002, 2003, 2004, None, 2019))
    with pytest.raises(SigverifyError, match="No reference is dated within 3 years"):
        only_within(case.now.state.references, 3, case.now.state.questioned[0])


def test_the_questioned_signature_takes_its_place_among_the_dates(case):
    give_dates(case, *years(2020, None, 2001, 2010, 2005, 2008))
    items = in_date_order(case.now.state.items)
    assert [item.label for item in items] == ["K3", "K5", "Q1", "K4", "K1", "K2"]
    figure = timeline_figure(case.now, items, 3)
    plotted = {layer.label: layer.points[:, 0] for layer in figure.layers if isinstance(layer, Markers)}
    assert plotted["References"] == pytest.approx([2001.5, 2005.5, 2010.5, 2020.5], abs=0.01)
    assert plotted["Questioned"] == pytest.approx([2008.5], abs=0.01)
    assert "1 signature" in figure.caption


def test_a_paste_of_a_reference_that_is_set_aside_raises_the_alarm_and_the_case_replays(make_case, scans, tmp_path):
    original = Image.open(scans.references[2])
    original.rotate(4, Image.Resampling.BICUBIC, expand=True, fillcolor=original.getpixel((0, 0))).save(
        tmp_path / "p.png"
    )
    case = make_case(questioned=[])
    case.compute()
    case.do(SetAside(case.now.state.references[2:3]))
    (pasted,) = case.add_questioned([Source.from_path(tmp_path / "p.png")])
    now = case.compute()
    assert "K3" in now.finding(pasted).copy_alarm.message and now.decision(pasted) == "none"
    assert [item.label for item in now.alarms.matches(pasted)] == ["K3"]
    with Autosave(case) as autosave:
        autosave.move_to(tmp_path / "a.sigcase").result()
    assert replay(tmp_path / "a.sigcase").differences == ()


def test_one_reference_must_stay_in_use(case):
    with pytest.raises(SigverifyError, match="must stay in use"):
        case.do(SetAside(case.now.state.references))


def test_the_signatures_taken_from_a_page_keep_its_notes(case):
    give_dates(case, *years(None, None, None, None, None, 2019))
    (page,) = case.now.state.questioned
    taken = case.add_questioned([replace(page.region, box=(0, 0, width, 200)) for width in (300, 400)], (page,))
    assert [item.notes.signed for item in taken] == years(2019, 2019)


def test_an_exhibit_number_reaches_the_other_signatures_on_its_page_but_a_date_does_not(case):
    (page,) = case.now.state.questioned
    first, _ = case.add_questioned([replace(page.region, box=(0, 0, width, 200)) for width in (300, 400)], (page,))
    notes = replace(first.notes, exhibit="JB/1", signed=PartialDate(2019))
    case.do(SetNotes((replace(first, notes=notes),)).shared_on_pages(case.now.state))
    said = {item.label: (item.notes.exhibit, item.notes.signed) for item in case.now.state.items}
    assert (said["Q2"], said["Q3"], said["K1"]) == (("JB/1", PartialDate(2019)), ("JB/1", None), ("", None))


def test_the_log_says_when_the_details_rename_a_person(case):
    case.do(SetDetails(case.now.state.details, None, (Person(name="Ann"),), (Person(name="Anne"),)))
    assert "Anne is now called Ann." in sentence(case.now.log[-1])
