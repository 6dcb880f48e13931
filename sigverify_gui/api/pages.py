"""Going through the pages of many files, on every core, with only a few in memory."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from sigverify_gui.base.parallel import Progress, streamed
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.region import SignatureRegion, pages

Result = TypeVar("Result")


def on_each_page(
    work: Callable[[Path, SignatureRegion], Result], files: Sequence[Path], stage: str, progress: Progress
) -> Iterator[Result]:
    """Yield the work's result on each page, in order. Progress counts the files or, of a lone file, its pages."""

    def tasks() -> Iterator[tuple[Path, SignatureRegion, tuple[int, int]]]:
        for done, file in enumerate(files):
            regions = pages(Source.from_path(file))
            for number, region in enumerate(regions):
                yield file, region, (done, len(files)) if len(files) > 1 else (number, len(regions))

    progress(stage, 0, len(files))
    for result, reached in streamed(lambda task: (work(*task[:2]), task[2]), tasks()):
        progress(stage, *reached)
        yield result
