"""Whose signature does this look like? The command line and the window's view are thin layers over this."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from sigverify_gui.api.pages import on_each_page
from sigverify_gui.api.verify import PathLike, Paths, files_in
from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import is_folder
from sigverify_gui.base.messages import Message, message
from sigverify_gui.base.parallel import Progress, in_parallel, silent
from sigverify_gui.base.tables import Spreadsheet, to_csv
from sigverify_gui.engine.identification.gallery import enrol_folder, enrol_writers, fetched
from sigverify_gui.engine.identification.gallery_file import load_gallery, save_gallery
from sigverify_gui.engine.identification.identifier import SHORTLIST, default_identifier, rank
from sigverify_gui.engine.identification.template import Probe
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.profile.model import REFERENCE_COUNTS
from sigverify_gui.imaging.files.source import printable
from sigverify_gui.imaging.ink import Ink, every_ink
from sigverify_gui.imaging.region import Box, SignatureRegion, as_json
from sigverify_gui.text.wording import counted

Outcome = Literal["named", "none-of-these", "withheld", "not-assessable"]
NOT_VERIFICATION = (
    "This says whose signature it looks like, not whether it is genuine: a good forgery looks like its victim's."
)
CLOSE = 2.0  # to the threshold
MOST_NAMED = 5  # in one sentence
_COLUMNS = (
    "file", "page", "signature", "outcome", "best", "first", "first_score", "second", "second_score", "reason",
    "warnings", "x", "y", "width", "height",
)  # fmt: skip


@dataclass(frozen=True)
class Candidate:
    writer: str
    score: float  # higher is more alike, and 0 is the threshold. It is no likelihood ratio
    references: int  # that it was compared with


@dataclass(frozen=True)
class Identification:
    """One questioned signature against a gallery."""

    file: str
    page: int | None = None  # in a file of several
    box: Box | None = None  # left, top, right and bottom in the file's stored pixels, where it was found on a page
    candidates: tuple[Candidate, ...] = ()  # the shortlist, best first
    reason: str | None = None  # why there is no answer
    warnings: tuple[Caveat, ...] = ()  # on the picture
    notes: tuple[str, ...] = ()  # on the answer
    signature: int | None = None  # from 1, on a page of several

    @property
    def place(self) -> str:
        """Where in the file it is, to follow the file's name."""
        return f", page {self.page}" * bool(self.page) + f", signature {self.signature}" * bool(self.signature)

    @property
    def outcome(self) -> Outcome:
        if self.reason:
            return "withheld" if self.candidates else "not-assessable"
        return "named" if self.candidates[0].score >= 0 else "none-of-these"

    @property
    def best(self) -> str | None:
        """The writer whose signature it looks like. `outcome` says why there is none."""
        return self.candidates[0].writer if self.outcome == "named" else None

    @property
    def headline(self) -> str:
        return {
            "named": f"Looks like the signature of {self.best}",
            "none-of-these": "None of these writers",
            "withheld": "No writer is named",
            "not-assessable": "Not assessable",
        }[self.outcome]

    @property
    def explanation(self) -> str:
        if self.outcome == "none-of-these":
            return (
                "It is not like enough to any enrolled writer's references. The signer may not be in the gallery, "
                "or may have signed in another style."
            )
        return self.reason or NOT_VERIFICATION

    def how_picked(self, writer: str, among: int) -> Message:
        """Return what a report must say of a known writer who was found by this search, and not named beforehand."""
        place = 1 + [candidate.writer for candidate in self.candidates].index(writer)
        code = "search.named" if self.best else "search.unnamed"
        return message(code, writer=writer, among=among, place=place, best=self.best or "")

    @property
    def cautions(self) -> list[str]:
        """The warnings and the notes, less the one that is already the reason."""
        reason = next((caveat for caveat in self.warnings if caveat.withholds), None)
        return [*(caveat.message for caveat in self.warnings if caveat is not reason), *self.notes]

    def as_dict(self) -> dict[str, Any]:
        """Return what `sigverify identify --json` prints."""
        return {
            "file": self.file,
            "page": self.page or 1,
            "signature": self.signature or 1,
            "box": as_json(self.box),
            "status": "assessed" if self.candidates else "not-assessable",
            "outcome": self.outcome,
            "reason": self.reason,
            "best": self.best,
            "candidates": [asdict(candidate) for candidate in self.candidates],
            "warnings": [{"code": caveat.code, "message": caveat.message} for caveat in self.warnings],
            "notes": list(self.notes),
        }


Examined = tuple[Identification, SignatureRegion, Ink | None]
"""A result, and the signature that it is of."""


class Gallery:
    """Many known writers, enrolled once, among whom any number of signatures can be identified.

    `source` is a folder with a folder of references for each writer, a saved gallery, or a mapping from each writer's
    name to files and folders. Raises `SigverifyError` if nobody can be enrolled.
    """

    def __init__(self, source: PathLike | Mapping[str, Paths], *, progress: Progress = silent) -> None:
        self._identifier = default_identifier()
        settings = self._identifier.settings
        if isinstance(source, Mapping):
            paths = {name: [one] if isinstance(one, str | os.PathLike) else one for name, one in source.items()}
            writers = {name: list(map(Path, own)) for name, own in paths.items()}
            self._enrolled = enrol_writers(writers, settings, progress)
        else:
            read = enrol_folder if is_folder(Path(source)) else load_gallery
            self._enrolled = read(Path(source), settings, progress)

    @property
    def writers(self) -> dict[str, int]:
        """Each enrolled writer's number of usable references."""
        return {member.name: len(member.references) for member in self._enrolled.members}

    @property
    def left_out(self) -> list[str]:
        """The writers who could not be enrolled. `problems` says why."""
        return [member.name for member, template in self._enrolled.entered if not template]

    @property
    def originals(self) -> tuple[Path, ...]:
        """The files that it was enrolled from; none for a saved gallery."""
        return self._enrolled.originals

    @property
    def problems(self) -> list[str]:
        """Whatever the examiner should know about the gallery itself, gravest first."""
        enrolled = self._enrolled
        found = [
            f"{one.name} is not enrolled. {' '.join(one.problems)}" for one, _ in enrolled.entered if not one.references
        ]
        found += [f"{one.name}: {problem}" for one in enrolled.members for problem in one.problems]
        shared = dict.fromkeys(tuple(names) for names in enrolled.owners.values() if len(names) > 1)
        found += [f"The same signature is filed under {_listed(names)}." for names in shared]
        if enrolled.loose:
            found.append(f"Not read, as no writer's folder holds them: {_listed(enrolled.loose)}.")
        if enrolled.enrolled_again:
            found.append("It was saved by another engine version, and was enrolled again. Save it to skip that wait.")
        return found

    def references(self, writer: str, most: int | None = None) -> list[SignatureRegion]:
        """Return a writer's usable references, or the first few, with the bytes of their original files."""
        for member in self._enrolled.members:
            if member.name == writer:
                return fetched(member.references[:most], self._enrolled.fetch)
        raise SigverifyError(f"No writer called “{writer}” is enrolled.")

    def save(self, path: PathLike, progress: Progress = silent) -> None:
        """Write one file that needs nothing outside itself. It is either complete or left as it was."""
        self._enrolled = save_gallery(self._enrolled, Path(path), self._identifier.settings, progress)

    def identify(
        self, questioned: Paths, *, shortlist: int = SHORTLIST, progress: Progress = silent
    ) -> list[Identification]:
        """Return a result for each signature on each page. One that cannot be judged gets one that says why."""
        return [result for result, _, _ in self.examine(questioned, shortlist=shortlist, progress=progress)]

    def examine(
        self, questioned: Paths, *, shortlist: int = SHORTLIST, progress: Progress = silent
    ) -> Iterator[Examined]:
        """Yield each result as it is ready, with what it is of. Only a few files are in memory at a time."""
        if shortlist < 2:
            raise SigverifyError("The shortlist needs room for 2 writers or more.")
        on_page = partial(self._on_page, shortlist)
        for found in on_each_page(on_page, files_in(questioned), "Identifying", progress):
            yield from found

    def _on_page(self, shortlist: int, file: Path, region: SignatureRegion) -> list[Examined]:
        found = every_ink(region)

        def examined(place: int) -> Examined:
            boxed, ink = found[place]
            blank = Identification(printable(str(file)), boxed.page)
            if len(found) > 1:
                counted_as = f"The page was cut into {len(found)} signatures; check that it holds no other."
                blank = replace(blank, signature=place + 1, notes=(counted_as,) * (place == 0))
            if isinstance(ink, Message):
                return replace(blank, reason=str(ink)), boxed, None
            return self._ranked(blank, ink, shortlist), boxed, ink

        return list(in_parallel(examined, range(len(found))))

    def _ranked(self, blank: Identification, ink: Ink, shortlist: int) -> Identification:
        enrolled, probe = self._enrolled, Probe.of(ink)
        candidates = tuple(
            Candidate(enrolled.members[place].name, score, len(enrolled.templates[place]))
            for place, score in rank(probe, enrolled.templates, enrolled.index, self._identifier, shortlist)
        )
        reason = next((caveat.message for caveat in ink.caveats if caveat.withholds), None)
        first, rivals, notes = candidates[0], [one.writer for one in candidates[1:] if one.score >= 0], [*blank.notes]
        if abs(first.score) < CLOSE:
            notes.append(f"The score of {first.writer} is close to the threshold, so the answer could go either way.")
        if rivals:
            notes.append(f"It also looks like the signature of {_listed(rivals)}. Compare them before relying on it.")
        if first.references < REFERENCE_COUNTS[0]:
            notes.append(
                f"{first.writer} has only {counted(first.references, 'reference')}, so the answer is less sure."
            )
        if probe.trace.complexity < default_profile().tiers[0].simplest:
            notes.append("Its writing is simpler than nearly all that was tested, so many hands may look like it.")
        if owners := enrolled.owners.get(ink.digest):
            notes.append(f"It is the very image that is filed as a reference of {_listed(owners)}.")
        if self.left_out and first.score < CLOSE:
            notes.append(f"It was not compared with {_listed(self.left_out)}, who could not be enrolled.")
        return replace(
            blank, box=ink.box, candidates=candidates, reason=reason, warnings=ink.caveats, notes=tuple(notes)
        )


def identifications_csv(results: Iterable[Identification], spreadsheet: Spreadsheet | None = None) -> bytes:
    """Return a row for each result, with its first two candidates."""
    rows: list[Sequence[object]] = [_COLUMNS]
    for one in results:
        ranked = [cell for candidate in one.candidates for cell in (candidate.writer, candidate.score)] + [None] * 4
        placed = one.file, one.page or 1, one.signature or 1
        box = (as_json(one.box) or dict.fromkeys(_COLUMNS[-4:])).values()
        rows.append([*placed, one.outcome, one.best, *ranked[:4], one.reason, " ".join(one.cautions), *box])
    return to_csv(rows, spreadsheet)


def _listed(names: Sequence[str]) -> str:
    *first, last = (
        names if len(names) <= MOST_NAMED else [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} more"]
    )
    return f"{', '.join(first)} and {last}" if first else last
