"""Enrolling many writers. Their templates are held in memory, and their files are fetched when they are wanted."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import is_folder
from sigverify_gui.base.messages import Message
from sigverify_gui.base.parallel import Progress, in_parallel
from sigverify_gui.engine.global_descriptor import SketchIndex, index_sketches
from sigverify_gui.engine.identification.template import Template, make_template
from sigverify_gui.engine.verification.guide import guided_by_one_another
from sigverify_gui.engine.verification.writer import MOST_REFERENCES, Settings
from sigverify_gui.imaging.files.source import Source, entries, printable
from sigverify_gui.imaging.ink import Ink, ink_or_reason
from sigverify_gui.imaging.intake import Taken, known_signatures
from sigverify_gui.imaging.region import Box, SignatureRegion

MOST_WRITERS = 2000
SUFFIX = ".siggallery"


@dataclass(frozen=True)
class Filed:
    """Where one reference is stored: its file, page and box."""

    file: str
    sha256: str
    page: int | None
    box: Box | None
    digest: str  # of its ink


@dataclass(frozen=True)
class Member:
    """A writer in a gallery.

    One with no usable references is not enrolled, but stays listed so that this is reported.
    """

    name: str
    references: tuple[Filed, ...]
    problems: tuple[str, ...]


Entered = tuple[Member, Template | None]
Fetch = Callable[[Iterable[Filed]], Iterator[Source]]
"""Yields each reference's file, or raises `SigverifyError` unless it finds the very bytes that were enrolled."""


@dataclass(frozen=True, eq=False)
class EnrolledGallery:
    """Every writer of a gallery, and the means of fetching their files."""

    entered: tuple[Entered, ...]
    fetch: Fetch
    loose: tuple[str, ...] = ()  # files that lay beside the writers' folders
    originals: tuple[Path, ...] = ()  # the files that it was enrolled from, so that they are never written to
    enrolled_again: bool = False  # it was saved by another engine version

    def __post_init__(self) -> None:
        if not self.members:
            causes = [f"{member.name}: {problem}" for member, _ in self.entered for problem in member.problems]
            raise SigverifyError(" ".join(["No writer in the gallery has a usable reference.", *causes[:1]]))

    @cached_property
    def members(self) -> list[Member]:
        return [member for member, template in self.entered if template]

    @cached_property
    def templates(self) -> list[Template]:
        return [template for _, template in self.entered if template]

    @cached_property
    def index(self) -> SketchIndex:
        return index_sketches([template.sketches for template in self.templates])

    @cached_property
    def owners(self) -> dict[str, list[str]]:
        """The writers under whom each ink's digest is filed."""
        owners: dict[str, list[str]] = {}
        for member in self.members:
            for digest in dict.fromkeys(filed.digest for filed in member.references):
                owners.setdefault(digest, []).append(member.name)
        return owners


def fetched(references: Sequence[Filed], fetch: Fetch) -> list[SignatureRegion]:
    """Fetch some references, each file once."""
    files = {(filed.file, filed.sha256): filed for filed in references}
    sources = dict(zip(files, fetch(files.values()), strict=True))
    return [SignatureRegion(sources[filed.file, filed.sha256], filed.page, filed.box) for filed in references]


def enter(
    name: str, signatures: Sequence[Taken], problems: Sequence[str], settings: Settings, heartbeat: Progress
) -> Entered:
    """Enrol one writer from whichever regions are usable, and say what is wrong with the others."""
    if len(signatures) > MOST_REFERENCES:
        problem = f"{len(signatures):,} references are more than the limit of {MOST_REFERENCES}."
        return Member(name, (), (problem,)), None
    usable = dict[SignatureRegion, Ink]()
    problems = list(problems)
    read = dict(in_parallel(lambda taken: (taken[0], taken[1] or ink_or_reason(taken[0])), signatures, "", heartbeat))
    for region, ink in guided_by_one_another(read).items():
        if isinstance(ink, Message):
            problems.append(str(ink))
        else:
            usable[region] = ink
            problems += [f"{region.name}: {caveat.message}" for caveat in ink.caveats if caveat.withholds]
    template, odd = make_template(list(usable.values()), settings, heartbeat) if usable else (None, frozenset[str]())
    problems += [
        f"{region.name} does not look like the other references. If it is misfiled, it draws its own writer's "
        "signatures to this name."
        for region, ink in usable.items()
        if ink.digest in odd
    ]
    filed = [
        Filed(region.source.name, region.source.sha256, region.page, region.box, ink.digest)
        for region, ink in usable.items()
    ]
    return Member(name, tuple(filed), tuple(dict.fromkeys(problems))), template


def each_writer(work: Callable[[int, Progress], Entered], count: int, progress: Progress) -> tuple[Entered, ...]:
    """Run `work` in parallel for each writer's number.

    It gets a progress callback to call often, so a cancel is prompt.
    """
    if count > MOST_WRITERS:
        raise SigverifyError(f"The gallery has {count:,} writers, which is more than the limit of {MOST_WRITERS:,}.")
    done = list[Entered]()
    stage = "Enrolling the gallery"

    def heartbeat(*_: object) -> None:
        progress(stage, len(done), count)

    for entered in in_parallel(lambda number: work(number, heartbeat), range(count), stage, progress):
        done.append(entered)
    return tuple(done)


def enrol_writers(writers: Mapping[str, Sequence[Path]], settings: Settings, progress: Progress) -> EnrolledGallery:
    """Enrol each writer from some files. A folder among a writer's paths stands for the files directly in it."""
    names = list(writers)
    places = dict[tuple[str, str], Path]()

    def enrol_writer(number: int, heartbeat: Progress) -> Entered:
        name = printable(names[number])
        try:
            listed = [
                entry for path in writers[names[number]] for entry in (entries(path) if is_folder(path) else [path])
            ]
        except SigverifyError as error:
            return Member(name, (), (printable(str(error)),)), None
        files = [path for path in listed if not is_folder(path)]
        problems = [f"The folder {printable(path.name)} inside it was not read." for path in listed if is_folder(path)]
        if not 0 < len(files) <= MOST_REFERENCES:
            cause = f"It has {len(files):,} files, and the limit is {MOST_REFERENCES}." if files else "It has no files."
            return Member(name, (), (*problems, cause)), None
        sources = [Source.from_path(path) for path in files]
        places.update(
            {(source.name, source.sha256): path.absolute() for source, path in zip(sources, files, strict=True)}
        )
        return enter(name, known_signatures(sources, heartbeat), problems, settings, heartbeat)

    def fetch(references: Iterable[Filed]) -> Iterator[Source]:
        for filed in references:
            if (source := Source.from_path(places[filed.file, filed.sha256])).sha256 != filed.sha256:
                raise SigverifyError(
                    f"{filed.file} was changed or removed after it was enrolled; open the gallery again."
                )
            yield source

    entered = each_writer(enrol_writer, len(names), progress)
    return EnrolledGallery(entered, fetch, originals=tuple(places.values()))


def enrol_folder(folder: Path, settings: Settings, progress: Progress) -> EnrolledGallery:
    """Enrol a folder that holds one folder of references for each writer."""
    listed = [path for path in entries(folder) if path.name != "__MACOSX" and path.suffix != SUFFIX]
    writers = {path.name: [path] for path in listed if is_folder(path)}
    if not writers:
        raise SigverifyError(
            f"{printable(folder.resolve().name)} is not a gallery: it needs a folder of references for each writer."
        )
    gallery = enrol_writers(writers, settings, progress)
    loose = [path for path in listed if path.name not in writers]
    return replace(gallery, loose=tuple(printable(path.name) for path in loose), originals=(*gallery.originals, *loose))
