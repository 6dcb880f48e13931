"""What the report on a validation run says."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from sigverify_gui.base.files import write_whole
from sigverify_gui.evaluation.study import Study
from sigverify_gui.lab.section import Section, Table
from sigverify_gui.lab.summary import protocol_in_words
from sigverify_gui.report.typeset import FULL_WIDTH, HALF_WIDTH, drawn, typeset


def write_lab_report(runs: Sequence[tuple[Study, Sequence[Section]]], path: Path) -> None:
    """Write each study's tables and plots. No signature is pictured."""
    corpora = [
        {
            "name": study.corpus.name,
            "protocol": protocol_in_words(study),
            "warnings": study.warnings,
            "sections": [_section(section) for section in sections],
        }
        for study, sections in runs
    ]
    write_whole(
        path,
        typeset("validation.typ", {"date": f"{datetime.now().astimezone():%Y-%m-%d %H:%M %z}", "corpora": corpora}),
    )


def _section(section: Section) -> dict[str, Any]:
    paired = len(section.figures) // 2 * 2
    figures = [
        drawn(one, HALF_WIDTH if place < paired else FULL_WIDTH, section.figure_height_px)
        for place, one in enumerate(section.figures)
    ]
    tables = [_table(one) for one in section.tables]
    return {"title": section.title, "warnings": section.warnings, "tables": tables, "figures": figures}


def _table(table: Table) -> dict[str, Any]:
    numeric = [bool(form) for form in table.columns.values()]
    return {
        "title": table.title,
        "note": table.note,
        "head": list(table.columns),
        "numeric": numeric,
        "rows": table.text(),
        "named": bool(table.keys),
        "totals": sorted(table.totals),
    }
