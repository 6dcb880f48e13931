"""A long batch is shared with other processes, and that never shows in a result."""

import shutil
import sys
from dataclasses import replace

import pytest

from sigverify_gui.base import processes
from sigverify_gui.base.arrays import same
from sigverify_gui.base.errors import Cancelled
from sigverify_gui.case.analysis import batch
from sigverify_gui.case.analysis.compute import finished
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.region import pages
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer


@pytest.fixture
def sharing(monkeypatch):
    """Return a function after which any batch waits for a process. It gives the processes, and the files done here."""

    def share():
        started, done_here = [], []

        class Waiting(processes.Workers):
            def __init__(self, *arguments):
                super().__init__(*arguments)
                started.extend(self._processes)
                if self._processes:
                    self._seats.get()

        def on_page(now, work, together, real=batch.on_page):
            done_here.append(together[0].source.name)
            return real(now, work, together)

        monkeypatch.setattr(processes, "cores", lambda: 2)
        monkeypatch.setattr(batch, "FEWEST_FILES", 1)
        monkeypatch.setattr(batch, "Workers", Waiting)
        monkeypatch.setattr(batch, "on_page", on_page)
        return started, done_here

    return share


def recorded(now):
    return [(now.finding(item), now.recorded(item), now.person_of(item)) for item in now.state.questioned]


@pytest.fixture(scope="module")
def varied(make_case, scans, documents, tmp_path_factory):
    """A case that is not worked out, with a copy, a page, a file that is no picture and one of two pages."""
    letter = tmp_path_factory.mktemp("batch") / "letter.png"
    letter.write_text("Dear Sir")
    files = scans.genuine, scans.imitation, scans.turned, scans.references[1], documents.will.path, letter
    case = make_case(questioned=files)
    case.add_questioned(pages(Source.from_path(documents.two_pages)))
    return case.now


@pytest.fixture(scope="module")
def expected(varied):
    return recorded(finished(varied))


def test_a_process_gives_the_same_bits_and_is_ended(varied, expected, sharing, documents):
    started, done_here = sharing()
    now = finished(varied)
    assert same(recorded(now), expected)
    assert now.complete
    assert done_here == [documents.two_pages.name] * 2
    assert [process._child.poll() is not None for process in started] == [True]
    assert all(region.source.content for region in now.results.readings)


def test_a_process_proposes_the_same_people(make_case, scans, sharing):
    case, other = make_case(method="retina-vote"), Writer(3)
    signatures = [Source.from_bytes(f"{number}.png", png(other.genuine(number))) for number in range(4)]
    case.add_references(signatures[:3], person=case.add_person("Second").number)
    case.add_questioned(signatures[3:])
    alone = recorded(finished(case.now))
    _, done_here = sharing()
    assert same(recorded(finished(case.now)), alone)
    assert ({person for *_, person in alone}, done_here) == ({1, 2}, [])


def test_options_reach_the_process(varied, sharing):
    declared = replace(varied, state=replace(varied.state, options=replace(varied.state.options, script="Tamil")))
    alone = recorded(finished(declared))
    sharing()
    assert same(recorded(finished(declared)), alone)


@pytest.mark.parametrize("fault", ["no such program", "it ends at once", "it is killed"])
def test_the_work_of_a_lost_process_is_done_here(varied, expected, sharing, monkeypatch, fault):
    started, done_here = sharing()
    if fault == "no such program":
        monkeypatch.setattr(processes, "program", sys.executable + "-missing")
    elif fault == "it ends at once":
        monkeypatch.setattr(processes, "ARGUMENTS", ["-c", "pass"])
    else:

        def killing(process, question, known, ask=processes._Process.ask):
            if known:
                started[0]._child.kill()
            return ask(process, question, known)

        monkeypatch.setattr(processes._Process, "ask", killing)
    assert same(recorded(finished(varied)), expected)
    assert len(done_here) == len(expected)


def test_cancelling_ends_the_process(varied, sharing):
    def cancel(stage, done, total):
        if stage == "Comparing" and done:
            raise Cancelled

    started, _ = sharing()
    with pytest.raises(Cancelled):
        finished(varied, cancel)
    assert [process._child.poll() is not None for process in started] == [True]


def test_a_process_ends_when_its_parent_has_gone():
    process = processes._Process(sys.executable)
    assert process.ask((abs, ()), ()) == "ready"
    assert process.ask(((), -3), ()) == 3
    process._questions.close()
    assert process._child.wait(60) == 0
    process.end()


def test_a_process_imports_nothing_from_the_working_folder(tmp_path, monkeypatch, scans):
    shutil.copy(scans.genuine, tmp_path / "numpy.py")
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder])
    monkeypatch.chdir(tmp_path)
    process = processes._Process(sys.executable)
    assert process.ask((abs, ()), ()) == "ready"
    process.end()
