"""Everything that can happen in a case, as the log holds it.

These are part of the case format: a tag or a field that a release has written is never changed.
"""

from typing import Literal

from msgspec import Struct

from sigverify_gui.base.arrays import Box
from sigverify_gui.base.messages import Message
from sigverify_gui.case.state import ItemName, Notes
from sigverify_gui.engine.verification.verdict import Decision, OperatingPoint
from sigverify_gui.imaging.separation.corrections import Tool
from sigverify_gui.imaging.straightening.finding import Choice

Export = Literal["report", "summary", "chart", "table", "original"]


class Fields(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class CaseBegun(Fields, frozen=True, tag="case-begun"):
    pass


class ReferencesAdded(Fields, frozen=True, tag="references-added"):
    items: tuple[ItemName, ...]
    replaced: tuple[ItemName, ...] = ()
    person: str = ""  # their name, in a case of several people


class QuestionedAdded(Fields, frozen=True, tag="questioned-added"):
    items: tuple[ItemName, ...]
    replaced: tuple[ItemName, ...] = ()


class ItemsRemoved(Fields, frozen=True, tag="items-removed"):
    items: tuple[ItemName, ...]


class PersonAdded(Fields, frozen=True, tag="person-added"):
    number: int
    name: str


class PersonNamed(Fields, frozen=True, tag="person-named"):
    number: int
    name: str


class PersonRemoved(Fields, frozen=True, tag="person-removed"):
    number: int
    name: str
    references: tuple[ItemName, ...]


class PersonAssigned(Fields, frozen=True, tag="person-assigned"):
    labels: tuple[str, ...]
    number: int | None  # 0 for nobody, and None where it was left to the program
    name: str = ""


class ReferencesSetAside(Fields, frozen=True, tag="references-set-aside"):
    aside: tuple[str, ...]
    back: tuple[str, ...]
    within: tuple[int, str] | None = None  # the years, and the questioned label, by which they were chosen


class BoxSet(Fields, frozen=True, tag="box-set"):
    item: ItemName  # with its new page
    box: Box | None
    straightening: Choice | None = None  # if that changed too


class BoxPutOnPages(Fields, frozen=True, tag="box-put-on-pages"):
    count: int
    box: Box
    drawn_on: str


class CleaningCorrected(Fields, frozen=True, tag="cleaning-corrected"):
    item: ItemName
    tool: Tool | None  # None where every correction was taken back


class StraighteningChosen(Fields, frozen=True, tag="straightening-chosen"):
    item: ItemName
    choice: Choice
    scale_cleared: bool = False


class NotesSet(Fields, frozen=True, tag="notes-set"):
    notes: tuple[tuple[str, Notes], ...]  # by label


class AlarmAnswered(Fields, frozen=True, tag="alarm-answered"):
    item: ItemName
    other: ItemName
    other_had_left: bool = False


class ThresholdSet(Fields, frozen=True, tag="threshold-set"):
    point: OperatingPoint


class OptionsSet(Fields, frozen=True, tag="options-set"):
    method: str
    originals: bool
    script: str


class OddReferencesKept(Fields, frozen=True, tag="odd-references-kept"):
    items: tuple[ItemName, ...]


class ProfileChosen(Fields, frozen=True, tag="profile-chosen"):
    name: str


class RecomputeAsked(Fields, frozen=True, tag="recompute-asked"):
    engine: int
    profile: str


class DetailsEdited(Fields, frozen=True, tag="details-edited"):
    renamed: tuple[tuple[str, str], ...] = ()  # people's names before and after


class OpinionEdited(Fields, frozen=True, tag="opinion-edited"):
    pass


class ConclusionSet(Fields, frozen=True, tag="conclusion-set"):
    label: str
    words: str  # empty where it was withdrawn


class ReportOptionsSet(Fields, frozen=True, tag="report-options-set"):
    annex: bool
    page_pictures: bool


class Reviewed(Fields, frozen=True, tag="reviewed"):
    by: str
    time: str


class BlindModeSet(Fields, frozen=True, tag="blind-mode-set"):
    blind: bool


class SearchNoted(Fields, frozen=True, tag="search-noted"):
    label: str
    account: Message


class ViewTyped(Fields, frozen=True, tag="view-typed"):
    label: str


class ViewRecorded(Fields, frozen=True, tag="view-recorded"):
    label: str
    text: str
    blind: bool


class ObservationSet(Fields, frozen=True, tag="observation-set"):
    number: int
    labels: tuple[str, ...] | None  # that it is marked on; None where it was removed


class OverlaySet(Fields, frozen=True, tag="overlay-set"):
    questioned: str
    other: str
    reported: bool
    by_hand: bool


class ItemsChecked(Fields, frozen=True, tag="items-checked"):
    labels: tuple[str, ...]


class RowsPicked(Fields, frozen=True, tag="rows-picked"):
    labels: tuple[str, ...]


class Exported(Fields, frozen=True, tag="exported"):
    what: Export
    file: str
    original: str = ""


class Authorised(Fields, frozen=True, tag="authorised"):
    by: str
    results_sha256: str  # so that the hash which the report prints covers every stored result


class DraftBegun(Fields, frozen=True, tag="draft-begun"):
    report_sha256: str
    seal: str


class Shown(Fields, frozen=True):
    """A finding and its verdict, as the examiner saw them."""

    score: float
    evidence: Literal["retinas", "shape", "ink"]
    log10_lr: float | None
    warnings: tuple[str, ...]  # their codes
    decision: Decision
    threshold: float | None


class ResultShown(Fields, frozen=True, tag="result-shown"):
    label: str
    result: Shown
    signature: int = 1  # counts the places on its page where the label's box has had a score shown
    copied: tuple[str, ...] = ()  # the labels of the references that raised its copy alarm
    person: int = 1
    name: str = ""  # that person's, in a case of several
    references: str = ""  # the labels that it was compared with, between spaces


class NoScoreShown(Fields, frozen=True, tag="no-score-shown"):
    label: str
    reason: Message


class LeftOutShown(Fields, frozen=True, tag="left-out-shown"):
    label: str


class Unread(Fields, frozen=True, tag="unread"):
    """An entry of format 1 from whose words no fact is needed."""


Event = (
    CaseBegun | ReferencesAdded | QuestionedAdded | ItemsRemoved | BoxSet | BoxPutOnPages | CleaningCorrected
    | StraighteningChosen | NotesSet | AlarmAnswered | ThresholdSet | OptionsSet | OddReferencesKept | ProfileChosen
    | RecomputeAsked | DetailsEdited | OpinionEdited | BlindModeSet | SearchNoted | ViewTyped | ViewRecorded
    | ConclusionSet | ReportOptionsSet | Reviewed
    | ObservationSet | OverlaySet | RowsPicked | Exported | Authorised | DraftBegun | ResultShown | NoScoreShown
    | LeftOutShown | PersonAdded | PersonNamed | PersonRemoved | PersonAssigned | ReferencesSetAside
    | ItemsChecked | Unread
)  # fmt: skip


class LostWork(Fields, frozen=True):
    """What the examiner had said or drawn that a change of items took with it, each by label."""

    views: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    overlays: tuple[tuple[str, str], ...] = ()
    answers: tuple[str, ...] = ()
    searches: tuple[str, ...] = ()
    conclusions: tuple[str, ...] = ()


Step = Literal["done", "undone", "redone"]


class Facts(Fields, frozen=True):
    """All that one entry of the log says."""

    event: Event
    step: Step = "done"
    lost: LostWork | None = None
