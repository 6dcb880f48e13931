"""Opening a PDF and drawing its pages with pdfium."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from sigverify_gui.base.arrays import Pixels
from sigverify_gui.imaging.files.source import Source

_lock = threading.Lock()  # pdfium is not thread-safe, even across documents


@contextmanager
def opened(source: Source) -> Iterator[pdfium.PdfDocument]:
    """Open a PDF, or raise `NotAssessable`.

    pdfium's lock is held from opening to closing, so that nothing is left for another thread's garbage collection.
    """
    damaged = source.refuse("damaged-pdf")
    # pdfium would mend a cut-off file in silence, and show part of a scan or an earlier revision.
    if b"%%EOF" not in source.content.rstrip(b"\0")[-1024:]:
        raise damaged
    with _lock:
        try:
            with closing(pdfium.PdfDocument(source.content)) as document:
                document.init_forms()
                yield document
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise source.refuse("encrypted") from error
            raise damaged from error


def draw(
    page: pdfium.PdfPage, size: tuple[int, int], box: tuple[int, int, int, int] | None = None, annotations: bool = True
) -> Pixels:
    """Return RGB rows of the page at exactly this width and height, or of a box in it. `page.render` rounds up."""
    left, top, right, bottom = box or (0, 0, *size)
    flags = raw.FPDF_REVERSE_BYTE_ORDER | (raw.FPDF_ANNOT if annotations else 0)
    with closing(pdfium.PdfBitmap.new_native(right - left, bottom - top, raw.FPDFBitmap_BGR)) as bitmap:
        pixels: Pixels = bitmap.to_numpy()
        pixels.fill(255)
        raw.FPDF_RenderPageBitmap(bitmap, page, -left, -top, *size, 0, flags)
        if annotations and page.formenv:
            raw.FPDF_FFLDraw(page.formenv, bitmap, page, -left, -top, *size, 0, flags)
    return pixels
