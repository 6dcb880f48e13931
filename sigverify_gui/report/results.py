"""One questioned signature's result, as the API returns it and as JSON and CSV hold it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.tables import Spreadsheet, to_csv
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.standing import standing
from sigverify_gui.case.state import NOBODY, Item, Person
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.engine.verification.verdict import Decision, Verdict
from sigverify_gui.imaging.region import Box, as_json
from sigverify_gui.imaging.straightening.perspective import Basis
from sigverify_gui.text import disclosures, strength, wording

_COLUMNS = (
    "file", "page", "status", "reason", "decision", "score", "threshold", "log10_lr", "strength", "evidence",
    "rotation_deg", "warnings", "label", "result", "borderline", "condition", "person", "exhibit",
)  # fmt: skip


@dataclass(frozen=True)
class Result:
    """One questioned signature's finding, and the verdict at the chosen operating point."""

    file: str
    finding: Finding
    verdict: Verdict
    left_out: dict[str, float] | None = None  # log10 of the ratio without each reference, if that was asked for
    page: int | None = None  # in a file of several
    box: Box | None = None  # left, top, right and bottom in the file's stored pixels, where it was found on a page
    label: str = ""  # in its case
    standing: str = ""  # its row's result in a batch
    fitted_on: bool = False  # the profile was fitted on its file or on a reference's
    straightened: Basis | None = None  # what its page was straightened from, if it was
    leans_on: str | None = None  # the title of the reference that counts for most
    person: str | None = None  # the name of the person whose references it was compared with
    exhibit: str | None = None  # the examiner's own number for it

    @property
    def status(self) -> Literal["assessed", "not-assessable"]:
        return "not-assessable" if self.finding.score is None else "assessed"

    @property
    def decision(self) -> Decision:
        return self.verdict.decision

    @property
    def reason(self) -> str | None:
        """Why there is no score."""
        return str(self.finding.reason) if self.finding.reason else None

    @property
    def score(self) -> float | None:
        return self.finding.score

    @property
    def log10_lr(self) -> float | None:
        return self.finding.log10_lr

    @property
    def warnings(self) -> tuple[Caveat, ...]:
        threshold = self.verdict.threshold
        unmet = (wording.unsupported_rate(threshold),) if threshold and not threshold.met else ()
        return self.finding.caveats + unmet

    def as_dict(self) -> dict[str, Any]:
        """Return what `sigverify verify --json` prints."""
        threshold, ratio = self.verdict.threshold, self.log10_lr
        return {
            "file": self.file,
            "label": self.label,
            "person": self.person,
            "result": self.standing,
            "page": self.page or 1,
            "box": as_json(self.box),
            "straightened": self.straightened,
            "status": self.status,
            "reason": self.reason,
            "decision": self.decision,
            "score": self.score,
            "log10_lr": ratio,
            "ratio": None if ratio is None else strength.ratio(ratio),
            "strength": None if ratio is None else strength.headline(ratio),
            "at_bound": self.finding.at_bound,
            "left_out": self.left_out,
            "borderline": self.verdict.borderline,
            "evidence": self.finding.evidence,
            "condition": self.finding.grade,
            "leans_on": self.leans_on,
            "rotation_deg": self.finding.rotation_deg,
            "threshold": threshold and threshold.score,
            "forgeries_accepted": threshold and threshold.forgeries_accepted.expected,
            "genuine_rejected": threshold and threshold.genuine_rejected.expected,
            "fitted_on": self.fitted_on,
            "votes": [{"retina": v.retina, "vote": v.ballot, "member": v.member} for v in self.verdict.votes],
            "warnings": [{"code": caveat.code, "message": caveat.message} for caveat in self.warnings],
            "exhibit": self.exhibit,
        }


def _name(now: Snapshot, person: Person) -> str | None:
    if person.number == NOBODY:
        return None
    return person.title if len(now.state.people) > 1 else person.name or None


def result_of(now: Snapshot, item: Item, file: str = "") -> Result:
    ratios, reading = now.left_out_ratios(item), now.reading(item)
    left_out = {one.title: ratio for one, ratio in ratios.items()} if ratios else None
    finding, box = now.finding(item) or Finding(), reading.box if reading else None
    return Result(
        file or item.source.name,
        finding,
        now.verdict(item),
        left_out,
        item.region.page,
        box,
        item.label,
        standing(now, item).value,
        bool(disclosures.fitted_on(now.state.profile, (item, *now.known(item).items))),
        reading.straightening.basis if reading and reading.straightening else None,
        leaning[0].title if (leaning := now.leaning(item)) else None,
        _name(now, now.known(item).person),
        item.notes.exhibit or None,
    )


def results_csv(results: Iterable[Result], spreadsheet: Spreadsheet | None = None) -> bytes:
    said = (one.as_dict() | {"warnings": " ".join(caveat.message for caveat in one.warnings)} for one in results)
    return to_csv([_COLUMNS, *([row[name] for name in _COLUMNS] for row in said)], spreadsheet)
