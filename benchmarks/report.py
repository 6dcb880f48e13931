"""Time the report on generated signatures at 600 dpi, and give the process's peak memory.

    python benchmarks/report.py [--references 30] [--questioned 20] [--rows 10000] [--reopened] [--out PDF]

With --reopened the case has only what its file records, so the time includes reading every picture and enrolling.
With --rows it times the batch summary instead. The questioned signatures' findings are then repeated under new names
until there are that many rows, since the summary reads no picture and scoring them is not what is timed.
"""

import argparse
import io
import resource
import time
from itertools import cycle
from pathlib import Path

import pypdfium2

from sigverify_gui.case.analysis.results import CopiesChecked, Interpreted, ItemRead
from sigverify_gui.case.case import Case
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.report.case_report import render_report, save_report
from sigverify_gui.synthetic.writer import Writer


def scanned(name, image):
    content = io.BytesIO()
    image.save(content, "PNG", compress_level=1, dpi=(600, 600))
    return Source.from_bytes(name, content.getvalue())


def worked_case(references, questioned):
    writer, case = Writer(57), Case()
    case.add_references([scanned(f"known {n}.png", writer.genuine(n, scale=2)) for n in range(references)])
    signed = ((writer.genuine if n % 3 else writer.imitation)(references + n, scale=2) for n in range(questioned))
    case.add_questioned([scanned(f"cheque {n}.png", image) for n, image in enumerate(signed)])
    case.compute()
    return case


def repeat_findings(case, rows):
    scored = case.now.state.questioned
    added = case.add_questioned([Source.from_bytes(f"cheque {n}.png", b"%d" % n) for n in range(len(scored), rows)])
    now = case.now
    known, results = now.known(), [CopiesChecked(frozenset(now.state.by_region))]
    for new, old in zip(added, cycle(scored)):
        results.append(ItemRead(new.region, now.recorded(old)))
        results.append(Interpreted(known.key, known.finding_key(new), now.own_finding(old)))
    case.take_in(results)


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("references", 30), ("questioned", 20), ("rows", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--reopened", action="store_true")
    parser.add_argument("--annex", action="store_true")
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    case = worked_case(options.references, options.questioned)
    if options.rows:
        repeat_findings(case, options.rows)
    if options.reopened:
        case = Case(case.contents)
    before, wall, cpu = peak_mb(), time.perf_counter(), time.process_time()
    report = render_report(case.now, summary=bool(options.rows), annex=options.annex)
    print(f"{time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} s of CPU")
    print(f"peak memory {peak_mb():.0f} MB; {before:.0f} MB before the report")
    with pypdfium2.PdfDocument(report.pdf) as document:
        print(f"{len(document)} pages, {len(report.pdf) / 1e6:.1f} MB; sidecar {len(report.sidecar) / 1e6:.1f} MB")
    if options.out:
        save_report(report, case.now.state, options.out)


if __name__ == "__main__":
    main()
