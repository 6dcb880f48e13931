"""A whole search as a case, in which boxes can be corrected and a report written."""

from collections.abc import Sequence
from dataclasses import dataclass

from sigverify_gui.api.identify import Gallery
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.messages import message
from sigverify_gui.base.parallel import Progress
from sigverify_gui.case.actions.annotations import NoteSearch
from sigverify_gui.case.actions.people import MOST_PEOPLE, AssignPerson
from sigverify_gui.case.case import Case
from sigverify_gui.case.state import NOBODY, Person, Search
from sigverify_gui.imaging.files.source import read_sources
from sigverify_gui.imaging.region import SignatureRegion
from sigverify_gui.ui.identify.run import Answer


@dataclass(frozen=True)
class SearchedCase:
    references: dict[str, list[SignatureRegion]]  # of each writer who was named
    questioned: list[tuple[SignatureRegion, bool]]  # each with whether it was found to be none of the writers'
    among: int

    @classmethod
    def of(cls, gallery: Gallery, answers: Sequence[Answer], progress: Progress) -> "SearchedCase":
        names = list(dict.fromkeys(answer.result.best for answer in answers if answer.result.best))
        if not 0 < len(names) <= MOST_PEOPLE:
            raise SigverifyError(f"A case holds 1 to {MOST_PEOPLE} people, and this search named {len(names)}.")
        files = list(dict.fromkeys(answer.file for answer in answers))
        sources, questioned = dict(zip(files, read_sources(files, progress), strict=True)), []
        for answer in answers:
            region = SignatureRegion(
                sources[answer.file], answer.result.page, answer.box, box_was_found=bool(answer.box)
            )
            if region.source.sha256 != answer.sha256:
                raise region.refuse("changed-since-search")
            questioned.append((region, answer.result.outcome == "none-of-these"))
        return cls({name: gallery.references(name) for name in names}, questioned, len(gallery.writers))

    def fill(self, case: Case) -> None:
        """Put it all in an empty case, whose log and report then say that there was a search."""
        for name, references in self.references.items():
            case.add_references(references, person=case.add_person(name).number)
        items = case.add_questioned(region for region, _ in self.questioned)
        strangers = tuple(item for item, (_, is_stranger) in zip(items, self.questioned, strict=True) if is_stranger)
        if strangers:
            case.do(AssignPerson(strangers, Person(NOBODY)))
        case.do(NoteSearch(Search(items[0].label, message("search.several", among=self.among))))
        case.clear_undo()
