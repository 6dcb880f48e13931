"""The state of the Validation view: what is to be run, and what has come of it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from sigverify_gui.base.files import protect, write_whole
from sigverify_gui.base.parallel import Progress
from sigverify_gui.engine.profile.file import save_profile
from sigverify_gui.engine.verification.finding import FEWEST_OF_A_SCRIPT
from sigverify_gui.evaluation.study import Plan, Study
from sigverify_gui.imaging.files.source import printable
from sigverify_gui.lab.experiments import evaluate, experiment, usual_experiments
from sigverify_gui.lab.section import Section
from sigverify_gui.lab.summary import scores_csv
from sigverify_gui.ui.app.error_log import reported
from sigverify_gui.ui.app.jobs import JobRunner
from sigverify_gui.ui.app.spreadsheet import local_spreadsheet
from sigverify_gui.ui.validation.overview import NOTHING_YET, Overview, overview

ON_DEMAND = ("ensemble-size", "retinas", "references")
"""The usual experiments that take several times as long as the scoring. Each is run when it is first wanted."""


class LabRun(QObject):
    """A validation's inputs and results. It has a worker of its own, so that a long run never holds up a case."""

    changed = Signal()
    noticed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = JobRunner(self)
        self.corpus: Path | None = None
        self.out: Path | None = None
        self.study: Study | None = None
        self.sections: dict[str, Section] = {}
        self.overview = NOTHING_YET
        self.status = ""
        self.asked: tuple[Plan, tuple[str, ...]] | None = None  # what the results are of
        self.jobs.failed.connect(lambda error: self.noticed.emit(reported(error)))
        self.jobs.idle.connect(self.changed)

    def choose(self, corpus: Path | None = None, out: Path | None = None) -> None:
        if corpus:
            self._forget()
        self.corpus, self.out = corpus or self.corpus, out or self.out
        self.changed.emit()

    def _forget(self) -> None:
        self.jobs.cancel()
        self.study = None
        self.sections = {}
        self.overview = NOTHING_YET
        self.status = ""
        self.asked = None

    def start(self, plan: Plan, extra: tuple[str, ...] = ()) -> None:
        """Run the quick ones of the usual experiments, and then any others."""
        corpus, out = self.corpus, self.out

        def work(progress: Progress) -> Iterator[tuple[Study, Overview, str, Section]]:
            assert corpus is not None
            study = evaluate(corpus, out=out, progress=progress, **vars(plan))
            summary = experiment(study, "summary")
            said = overview(study, summary)
            yield study, said, "summary", summary
            quick = [name for name in usual_experiments(study) if name not in ("summary", *ON_DEMAND)]
            for name in (*quick, *extra):
                yield study, said, name, experiment(study, name)

        def receive(result: tuple[Study, Overview, str, Section]) -> None:
            self.study, self.overview, name, self.sections[name] = result
            self.changed.emit()

        self._forget()
        self.asked = plan, extra
        self.jobs.start(work, receive)
        self.changed.emit()

    def _lacking(self, names: Iterable[str]) -> list[str]:
        """Return those of some experiments that can be run on demand, and have not been."""
        possible = usual_experiments(self.study) if self.study else ()
        return [
            name
            for name in dict.fromkeys(names)
            if name in possible and name in ON_DEMAND and name not in self.sections
        ]

    def demand(self, names: Iterable[str]) -> None:
        """Run those of some experiments that are lacking."""
        study = self.study

        def work(name: str, progress: Progress) -> Iterator[Section]:
            assert study is not None
            study.progress = progress
            progress("Measuring", 0, 0)
            yield experiment(study, name)

        def receive(name: str, section: Section) -> None:
            self.sections[name] = section
            self.changed.emit()

        for name in self._lacking(names):
            if not self.jobs.running(name):
                self.status = ""
                self.jobs.start(partial(work, name), partial(receive, name), name)
                self.changed.emit()

    def cancel(self) -> None:
        self.jobs.cancel()
        self.status = "Cancelled."
        self.changed.emit()

    def save_profile(self, path: Path, script: str) -> None:
        writers = len(self.study.corpus.writers) if self.study else 0
        done = f"Saved {path.name}. To use it, pick Case › Choose a profile."
        if writers < FEWEST_OF_A_SCRIPT:
            done += f" With under {FEWEST_OF_A_SCRIPT} writers, it gives verdicts but no likelihood ratio."

        def write(study: Study) -> None:
            study.corpus = replace(study.corpus, script=script or "another or several")
            save_profile(study.fit_profile(path.stem), path)

        self._write(path, write, done)

    def export_scores(self, path: Path) -> None:
        self._write(
            path, lambda study: write_whole(path, scores_csv([study], local_spreadsheet())), f"Exported {path.name}."
        )

    def export_report(self, path: Path) -> None:
        done = dict(self.sections)

        def write(study: Study) -> None:
            from sigverify_gui.report.lab_report import write_lab_report

            names = dict.fromkeys([*usual_experiments(study), *done])
            write_lab_report([(study, [done.get(name) or experiment(study, name) for name in names])], path)

        self._write(path, write, f"Exported {path.name}.")

    def _write(self, path: Path, write: Callable[[Study], None], done: str) -> None:
        study, listing = self.study, self.corpus

        def work(progress: Progress) -> Iterator[str]:
            assert study and listing
            progress("Writing", 0, 0)
            protect([listing, *study.corpus.files], path)
            study.progress = progress
            write(study)
            yield done

        self.jobs.start(work, lambda status: setattr(self, "status", status), writes=printable(path.name))
        self.changed.emit()
