import json
from types import SimpleNamespace

import pypdfium2
import pytest

from sigverify_gui.report.case_report import render_report


@pytest.fixture(scope="session")
def rendered(pdf_text):
    """Return a function from a snapshot to its report: the `pdf`, its `pages` and whole `text`, and the `sidecar`."""

    def render(now, summary=False, annex=True):
        report = render_report(now, summary=summary, annex=annex)
        with pypdfium2.PdfDocument(report.pdf) as document:
            pages = [pdf_text(report.pdf, page) for page in range(len(document))]
        return SimpleNamespace(
            stored=report, pdf=report.pdf, pages=pages, text=" ".join(pages), sidecar=json.loads(report.sidecar)
        )

    return render
