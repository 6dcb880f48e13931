import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from sigverify_gui.case.actions.annotations import SetBlind
from sigverify_gui.case.actions.people import RemovePerson
from sigverify_gui.case.dates import PartialDate
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.pages import _Paper, _signature, letter
from sigverify_gui.ui.case import forms
from sigverify_gui.ui.widgets import dialogs


def names_borne(now):
    titles = {person.number: person.title for person in now.state.people}
    return [titles.get(now.person_of(item)) for item in now.state.questioned]


def test_a_will_goes_from_two_drops_to_three_findings_that_replay(window, finish, drop, will, monkeypatch):
    drop(window, will.folder)
    assert [person.name for person in finish().state.people] == will.names
    drop(window.questioned, will.page)
    now = finish()
    assert names_borne(now) == will.names
    assert [now.decision(item) for item in now.state.questioned] == ["accept"] * 3
    assert window.finding.export.isEnabled()

    chooser = window.finding.compared_with.people
    assert chooser.currentText() == "A testator (proposed)"
    assert (
        chooser.width() > chooser.fontMetrics().horizontalAdvance("Margaret Hollingsworth (proposed)") + 30
    )  # its arrow
    chooser.activated.emit(chooser.findText("C witness"))
    now = finish()
    assert names_borne(now)[0] == "C witness" and now.decision(now.state.questioned[0]) == "reject"

    told = []
    monkeypatch.setattr(dialogs, "tell", lambda _, title, lines: told.append(title))
    window.file_actions.replay()
    finish()
    assert told == ["The case replays"]

    known = now.known(now.state.questioned[0])
    window.workspace.do(RemovePerson(known.person, known.listed))
    assert names_borne(finish()) == ["A testator", "B witness", None]


def test_the_finding_and_its_chief_warning_show_without_scrolling(window, finish):
    def signed_letter(number):
        paper = _Paper((8, 5), 200)
        for line in range(6):
            paper.type(1, 0.5 + 0.24 * line, "Thank you for your letter, and for the papers that came with it.")
        paper.sign(_signature(40, number, 200), 2.5, 3.5)
        return Source.from_bytes(f"letter {number}.png", png(paper.image))

    window.workspace.add_sources(lambda _: list(map(signed_letter, range(1, 13))), as_references=True)
    finish()
    window.workspace.add_sources(lambda _: [Source.from_bytes("will.png", png(letter(40).image))], as_references=False)
    now, panel = finish(), window.finding
    assert sum("found-on-page" in {caveat.code for caveat in now.ink(item).caveats} for item in now.state.items) == 13
    assert "support for the known writer" in panel.headline.text() and "check its box" in panel.warning.text()
    for widget in (panel.headline, panel.explanation, panel.warning, panel.scale):
        assert widget.isVisible()
        assert widget.mapTo(panel.scroller, QPoint(0, widget.height())).y() <= panel.scroller.height()
    assert not any("letter 1.png" in text.text() for text in panel.findChildren(QLabel))
    panel.copy.click()
    assert "Q1" in QApplication.clipboard().text() and "imitated" in QApplication.clipboard().text()
    panel.checked.click()
    finish()
    assert "check its box" not in panel.warning.text()
    assert window.references.check_all.text() == "Mark 12 found signatures as checked"
    window.references.check_all.click()
    assert all(item.checked for item in finish().state.items)


@pytest.mark.parametrize(
    ("typed", "answer", "signed"),
    [
        (["31 Febuary 2031", "May 2019"], None, PartialDate(2019, 5)),
        (["3/4/19"], "2019-03-04", PartialDate(2019, 3, 4)),
    ],
)
def test_the_notes_ask_again_for_a_date_that_is_wrong_or_ambiguous(judged, monkeypatch, typed, answer, signed):
    entries = iter(typed)

    def fill_in(_, title, rows):
        (line,) = (field for name, field in rows if isinstance(field, QLineEdit) and name.startswith("Date"))
        line.setText(next(entries))
        return True

    monkeypatch.setattr(dialogs, "filled_in", fill_in)
    monkeypatch.setattr(dialogs, "ask", lambda *_: answer)
    action = forms.edit_notes(judged, judged.workspace.now.state.questioned[:1])
    assert action.items[0].notes.signed == signed and next(entries, None) is None


def test_the_wall_keeps_to_one_person_and_blind_mode_hides_the_proposal(window, finish, drop, will):
    drop(window, will.folder)
    finish()
    drop(window.questioned, will.imitation)
    now, wall = finish(), window.compare.wall
    window.compare.turn_to(wall)
    assert window.workspace.known.person.name == "B witness" and wall.near.isEnabled()
    window.workspace.select(person=now.state.people[0].number)
    finish()
    assert not wall.near.isEnabled()

    window.workspace.select(person=None)
    window.workspace.do(SetBlind(True))
    finish()
    assert window.finding.compared_with.people.currentText() == "Let the program propose"
    assert window.workspace.known.person.name == "A testator"
