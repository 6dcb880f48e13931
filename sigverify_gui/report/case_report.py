"""The report on a case: a PDF, and a JSON sidecar that holds the same statements as data."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import is_folder, protect_case, remove_unfinished, replacing, unfinished_path
from sigverify_gui.base.parallel import Progress, give_back_memory, in_parallel, silent
from sigverify_gui.case.analysis.compute import finished
from sigverify_gui.case.analysis.pictures import holding
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import CaseState, Item
from sigverify_gui.case.storage.contents import StoredReport, sha256
from sigverify_gui.case.storage.originals import protect_originals
from sigverify_gui.case.unsettled import automatic_boxes
from sigverify_gui.figures.comparison.wall import charted_items
from sigverify_gui.figures.verification.references import references_figure
from sigverify_gui.report.changes import (
    ChangeLines,
    Changes,
    all_changes,
    changed_results,
    changes_in,
    changes_in_words,
)
from sigverify_gui.report.chart import chart_contents, chart_notes, overlay_plate
from sigverify_gui.report.finding_page import finding_page, matches
from sigverify_gui.report.front_page import plain_errors, plain_history, tally
from sigverify_gui.report.items import item_entry, page_plates, pages_by_file, pictured_item, unsigned
from sigverify_gui.report.people import printed_sets
from sigverify_gui.report.printed_log import printed_log, whole_log
from sigverify_gui.report.results import result_of
from sigverify_gui.report.statements import statements
from sigverify_gui.report.summary import batch_table
from sigverify_gui.report.svg import logo_svg
from sigverify_gui.report.typeset import FULL_WIDTH, SOFTWARE, drawn, filling_height, typeset

FORMAT, FORMAT_VERSION = "sigverify-report", 1
MOST_REPORTED = 200
MOST_IN_DETAIL = 3  # findings; with more, each gets fewer figures in the annex

Parts = tuple[dict[str, Any], dict[str, Any]]
"""What the PDF and the sidecar both hold, and what the PDF alone does."""


def protect_outputs(state: CaseState, path: Path) -> None:
    """Refuse a place for the report where it or its JSON would replace an original, a case or a folder."""
    for output in (path, StoredReport.sidecar_of(path)):
        protect_originals(state, output)
        protect_case(output)
        if is_folder(output):
            raise SigverifyError(f"{output.name} could not be written: it is a folder.")


def write_report(now: Snapshot, path: Path, progress: Progress = silent, annex: bool | None = None) -> None:
    protect_outputs(now.state, path)
    save_report(render_report(now, progress, annex=annex), now.state, path)


def save_report(report: StoredReport, state: CaseState, path: Path) -> None:
    """Write the PDF and its JSON. A failure leaves both as they were, and a JSON never lies beside another's PDF."""
    protect_outputs(state, path)
    sidecar = report.sidecar_of(path)
    remove_unfinished(path.parent)
    earlier = unfinished_path(sidecar)
    try:
        with ExitStack() as after_the_pdf, replacing(path) as new_pdf:
            new_pdf.write_bytes(report.pdf)
            after_the_pdf.enter_context(replacing(sidecar)).write_bytes(report.sidecar)
            if sidecar.exists():
                sidecar.replace(earlier)
    except SigverifyError:
        with suppress(OSError):
            earlier.replace(sidecar)
        raise
    earlier.unlink(missing_ok=True)


def render_report(
    now: Snapshot, progress: Progress = silent, summary: bool = False, annex: bool | None = None
) -> StoredReport:
    """Return the report on a snapshot in which every finding is final, or the summary of all its rows.

    A batch that is too long for the first gets the second. `annex` overrides the case's own choice.
    """
    if obstacle := now.why_no_report:
        raise SigverifyError(obstacle)
    if annex is not None:
        now = now.changed(state=replace(now.state, report_options=replace(now.state.report_options, annex=annex)))
    state = now.state
    signed = [item for item in state.reported if not unsigned(now, item)]
    summary = summary or len(signed) > MOST_REPORTED
    covered = state.questioned if summary else state.reported
    now = finished(now, progress)  # a case that was just opened has its findings, but no model yet
    now = holding(now, state.references, progress)
    changes = changes_in(now, covered if summary else signed)
    stated, shown = _summary(now, changes, progress) if summary else _full(now, signed, changes, progress)
    stated = statements(now, covered) | stated | {"changes": changes_in_words(changes)}
    screened = tally(now, state.questioned)
    technical = summary or state.report_options.annex
    shown |= {
        "logo": logo_svg(state.letterhead.logo) if state.letterhead.logo else None,
        "alike": _likeness_plates(now) if technical else [],
        "plain": {
            "errors": plain_errors(now, covered),
            "history": plain_history(now, changes, bool(stated["sets_tried"])),
            "screened": screened,
            "reported": screened if len(covered) == len(state.questioned) else tally(now, covered),
        },
        "printed_sets": printed_sets(stated["sets_tried"]),
    }
    progress("Writing the report", 0, 1)
    give_back_memory()  # what the drawing freed is in other threads' heaps, which Typst cannot use
    pdf = typeset("summary.typ" if summary else "report.typ", stated | shown, tagged=not summary)
    progress("Writing the report", 1, 1)
    sidecar = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "kind": "summary" if summary else "full",
        "pdf_sha256": sha256(pdf),
        "software": SOFTWARE,
        **stated,
        "findings": [result_of(now, item).as_dict() for item in covered],
        "log": whole_log(now.log),
    }
    return StoredReport(pdf, msgspec.json.format(msgspec.json.encode(sidecar), indent=0 if summary else 1))


def _likeness_plates(now: Snapshot) -> list[dict[str, str]]:
    plates = []
    for known in now.reference_sets.values():
        if figure := references_figure(now, known):
            title = f"{figure.title}: {known.person.title}" if len(now.state.people) > 1 else figure.title
            plates.append(drawn(replace(figure, title=title), FULL_WIDTH, filling_height(figure, 700)))
    return plates


def _full(now: Snapshot, signed: list[Item], changes: Changes, progress: Progress) -> Parts:
    state, options = now.state, now.state.report_options
    detailed = options.annex and len(signed) <= MOST_IN_DETAIL
    bare = [item for item in state.reported if unsigned(now, item)]
    compared = [*charted_items(state), *(state.by_label[label] for one in state.overlays for label in one.pair)]
    compared += [other for item in signed for other in matches(now, item)]
    # A file is listed with its hash even where none of its pages holds a signature.
    files = {item.source: item for item in bare if all(item.source != other.source for other in signed)}
    labels = {item.label for item in (*signed, *files.values(), *compared)}
    listed = [*(item for item in state.questioned if item.label in labels), *state.references]
    lines = ChangeLines(listed)
    changed = changed_results(changes, lines)
    with_page = {item.label for item in signed}

    def worked(item: Item) -> tuple[Parts, Parts | None]:
        """An item's ink is read once, and let go as soon as it is drawn."""
        own = holding(now, [item], strokes=item.label in with_page and now.decision(item) != "none")
        page = finding_page(own, item, detailed) if item.label in with_page else None
        return pictured_item(own, item, options.annex), page

    done = list(in_parallel(worked, listed, "Drawing the report", progress))
    pages = [page for _, page in done if page]
    plates = list(in_parallel(partial(overlay_plate, now), state.overlays, "Overlaying", progress))
    charted = holding(now, charted_items(state), progress)
    stated = {
        "items": [entry for (entry, _), _ in done],
        "statements": [said | {"changed": changed.get(said["label"])} for said, _ in pages],
        "unsigned": pages_by_file(bare),
        "chart": chart_notes(charted),
        "overlays": [
            vars(one) | {"caption": plate["caption"]} for one, plate in zip(state.overlays, plates, strict=True)
        ],
    }
    return stated, {
        "detailed": detailed,
        "automatic": sorted(automatic_boxes(now)),
        "page_plates": page_plates(now, signed, progress) if options.page_pictures else [],
        "all_changes": all_changes(now, changes, lines),
        "pictures": {entry["label"]: pictures for (entry, pictures), _ in done},
        "figures": {said["label"]: figures for said, figures in pages},
        "chart_plate": chart_contents(charted),
        "overlay_plates": plates,
        "printed_log": printed_log(now.log, listed) if options.annex else None,
    }


def _summary(now: Snapshot, changes: Changes, progress: Progress) -> Parts:
    """Nothing here reads a questioned picture."""
    references, questioned = now.state.references, now.state.questioned
    known = list(in_parallel(partial(pictured_item, now, annex=True), references, "Drawing the references", progress))
    lines, entries = ChangeLines(references), [entry for entry, _ in known]
    changed = changed_results(changes, lines)
    stated = {"items": [*(item_entry(now, item) for item in questioned), *entries], "changed": changed}
    return stated, {
        "items": entries,
        "changed": None,
        "all_changes": all_changes(now, changes, lines),
        "pictures": {entry["label"]: pictures for entry, pictures in known},
        "table": batch_table(now, changed),
        "printed_log": printed_log(now.log, references),
    }
