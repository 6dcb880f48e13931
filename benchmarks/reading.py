"""Time the reading of large and long files, each in a process of its own, and give the peak memory (Linux).

python benchmarks/reading.py
"""

import io
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageDraw

from sigverify_gui.base.errors import NotAssessable
from sigverify_gui.imaging.files.page import page_count, read_page
from sigverify_gui.imaging.files.source import Source


def a4(dpi):
    page = Image.new("RGB", (round(8.27 * dpi), round(11.69 * dpi)), "ivory")
    ImageDraw.Draw(page).text((dpi, dpi), "Last will and testament\n" * 30, "navy", font_size=dpi // 4)
    return page


def write_files(folder):
    import pypdfium2
    import typst

    (folder / "typeset-200.pdf").write_bytes(typst.compile(b"#for _ in range(200) { page(lorem(500)) }"))
    for dpi in (300, 1200):
        page = a4(dpi)
        page.save(folder / f"a4-{dpi}.jpg", dpi=(dpi, dpi))
        page.save(folder / f"a4-{dpi}.pdf", resolution=dpi)
    for pages in (200, 2001):
        long, one = pypdfium2.PdfDocument.new(), pypdfium2.PdfDocument(folder / "a4-300.pdf")
        long.import_pages(one, [0] * pages)
        long.save(folder / f"pages-{pages}.pdf")
    small, stream = Image.new("1", (8, 8)), io.BytesIO()
    small.save(stream, "TIFF", save_all=True, append_images=[small] * 299)
    (folder / "pages-300.tif").write_bytes(stream.getvalue())
    (folder / "megapixels-400.pgm").write_bytes(b"P5 20000 20000 255 ")


def measure(path):
    source, start = Source.from_path(path), time.perf_counter()
    try:
        outcome = f"{read_page(source).image.size}, page 1 of {page_count(source)}"
    except NotAssessable as error:
        outcome = str(error)
    seconds = time.perf_counter() - start
    peak_mb = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) // 1024
    print(f"{path.name:20}{seconds:6.2f} s{peak_mb:6} MB  {outcome}")


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as name:
            write_files(Path(name))
            for file in sorted(Path(name).iterdir()):
                subprocess.run([sys.executable, __file__, file], check=True)
