"""One report on several people."""

import pytest

from sigverify_gui.case.actions.annotations import SetConclusion
from sigverify_gui.case.actions.people import AssignPerson, SetAside
from sigverify_gui.case.audit.events import ReferencesSetAside
from sigverify_gui.case.state import Conclusion
from sigverify_gui.case.unsettled import Unsettled, unsettled
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.report.changes import ChangeLines
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer
from sigverify_gui.text.log import sentence


def signature(seed, number):
    return Source.from_bytes(f"{seed}-{number}.png", png(Writer(seed).genuine(number)))


@pytest.fixture(scope="module")
def now(make_case):
    """The testator's signature, the witness's, a stranger's, and another of the testator's, given to the witness."""
    case = make_case([], [])
    for name, seed, count in (("Testator", 57, 5), ("Witness", 58, 8)):
        case.add_references([signature(seed, n) for n in range(count)], person=case.add_person(name).number)
    items = case.add_questioned([signature(57, 20), signature(58, 20), signature(60, 0), signature(57, 21)])
    case.compute()
    case.do(SetConclusion(items[3], Conclusion("The testator's own", 1)))
    case.do(AssignPerson(items[3:], case.now.state.people[1]))
    return case.compute()


@pytest.fixture(scope="module")
def report(now, rendered):
    return rendered(now, annex=False)


def test_each_finding_says_whose_references_it_rests_on_and_who_chose(report):
    statements = report.sidecar["statements"]
    assert [(said["person"], said["person_proposed"]) for said in statements] == [
        ("Testator", True), ("Witness", True), (None, True), ("Witness", False),
    ]  # fmt: skip
    expected = (
        "5 references of Testator, whose name the program took it to bear",
        "8 references of Witness, whose name the program took it to bear",
        "The program took it to bear none of the names in this case",
        "8 references of Witness, as the examiner chose",
    )
    for words, said in zip(expected, statements, strict=True):
        assert words in said["compared"]
        assert words in report.text
    assert "Not compared" in report.pages[0]


def test_references_and_error_rates_are_given_for_each_person(report):
    testator, witness = report.sidecar["people"]
    assert (testator["distinct"], testator["questioned"], witness["distinct"]) == (5, ["Q1"], 8)
    assert "K6" not in report.text.split("References of Testator")[1].split("References of Witness")[0]
    assert testator["consistency"] in report.text and witness["consistency"] in report.text
    tested = {name: entry["references"] for entry in report.sidecar["validation"] for name in entry["people"]}
    assert tested == {"Testator": 5, "Witness": 8}


def test_a_result_against_another_person_is_disclosed(report):
    tried = [(entry["person"], entry["results"][0]["label"]) for entry in report.sidecar["sets_tried"]]
    assert tried == [("Testator", "Q4"), ("Witness", "Q4")]
    assert "Testator: K1–K5 (5) Q4:" in report.text


def test_a_conclusion_about_one_person_is_not_printed_for_another(now, report):
    assert "testator's own" not in report.text
    assert report.sidecar["conclusions"] == []
    assert Unsettled("other-person", ("Q4",)) in unsettled(now)


def test_references_set_aside_in_turn_share_a_line_unless_one_came_back_between(make_case, scans):
    case = make_case([*scans.references, scans.genuine], [scans.imitation])
    first, second, third, *_ = case.now.state.references
    for action in (
        SetAside((first,)),
        SetAside((second,)),
        SetAside(back=(first,)),
        SetAside((third,)),
        SetAside((first,)),
    ):
        case.do(action)
    entries = [entry for entry in case.now.log if isinstance(entry.event, ReferencesSetAside)]
    assert ChangeLines(()).of(entries, 8)["changes"] == [
        "Set aside: K1, K2.",
        sentence(entries[2]),
        "Set aside: K3, K1.",
    ]
