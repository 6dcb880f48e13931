"""Results and reports from a saved case, from Python."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from sigverify_gui.api.verify import PathLike
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import protect
from sigverify_gui.base.parallel import Progress, silent
from sigverify_gui.case.actions.annotations import Pick, SetDetails, SetReportOptions, headed
from sigverify_gui.case.case import AUTHORISED
from sigverify_gui.case.state import Paper, ReportOptions
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.imaging.files.source import printable
from sigverify_gui.report.case_report import protect_outputs, render_report, save_report
from sigverify_gui.report.results import Result, result_of
from sigverify_gui.text.unsettled import unsettled_in_words


def results(case: PathLike, progress: Progress = silent) -> list[Result]:
    """Return a saved case's results. An interrupted batch is finished first, and saved."""
    with Autosave.open(Path(case), looking=True) as autosave:
        now = autosave.case.now
    if not now.complete:
        with Autosave.open(Path(case)) as autosave:
            now = autosave.case.compute(progress)
            autosave.flush()
    return [result_of(now, item) for item in now.state.questioned]


def write_report(
    case: PathLike,
    pdf: PathLike,
    *,
    summary: bool = False,
    annex: bool | None = None,
    page_pictures: bool | None = None,
    only: Iterable[str] = (),
    authorise: str | None = None,
    laboratory: str | None = None,
    logo: PathLike | None = None,
    paper: Paper | None = None,
    progress: Progress = silent,
    on_unsettled: Callable[[list[str]], object] | None = None,
) -> str | None:
    """Write a saved case's report and its JSON twin. Only `authorise` changes the case.

    `annex` and `page_pictures` override the case's own choices. An authorised case gives the report that it stores,
    or a draft if they ask for another. Before authorising, `on_unsettled` is given whatever is still open, and may
    raise to stop it. Return the seal of an authorised case.
    """
    protect([Path(case)], Path(pdf))
    with Autosave.open(Path(case), looking=authorise is None) as autosave:
        opened, state, labels = autosave.case, autosave.case.now.state, list(only)
        if unknown := set(labels) - {item.label for item in state.questioned}:
            raise SigverifyError(f"The case has no questioned item {min(unknown)}.")
        protect_outputs(state, Path(pdf))
        letterhead = headed(state.letterhead, laboratory, logo, paper)
        picked = tuple(state.by_label[label] for label in labels)
        if opened.report and (authorise is not None or picked or letterhead != state.letterhead):
            raise SigverifyError(AUTHORISED)
        own = state.report_options
        options = ReportOptions(
            own.annex if annex is None else annex, own.page_pictures if page_pictures is None else page_pictures
        )
        made = None if summary or options != own else opened.report
        if authorise is not None:
            opened.compute(progress)
            opened.do(SetDetails(state.details, letterhead))
            opened.do(SetReportOptions(options))
            if picked:
                opened.do(Pick(picked))
            if on_unsettled and (matters := unsettled_in_words(opened.now)):
                on_unsettled(matters)
            proposed = opened.authorising(printable(authorise))
            opened.authorise(proposed, made := render_report(proposed, progress, summary))
            autosave.flush()
        elif made is None:
            opened.barred = "It is only being reported on."  # so that the log is printed as the file holds it
            opened.compute(progress)
            now = opened.as_draft()
            shown = replace(
                now.state, letterhead=letterhead, picked=frozenset(labels) or state.picked, report_options=options
            )
            made = render_report(replace(now, state=shown), progress, summary)
        seal = autosave.seal if opened.report else None
    save_report(made, state, Path(pdf))
    return seal
