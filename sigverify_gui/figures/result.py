"""One questioned signature's result, as the API returns it and as JSON and CSV hold it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.tables import to_csv
from sigverify_gui.casework.sensitivity import left_out_ratios
from sigverify_gui.casework.snapshot import Snapshot
from sigverify_gui.casework.state import Item
from sigverify_gui.engine.finding import Finding
from sigverify_gui.engine.verdict import Decision, Verdict
from sigverify_gui.figures import disclosures, strength, wording
from sigverify_gui.figures.batch import standing
from sigverify_gui.imaging.cutting import Box, as_json
from sigverify_gui.imaging.straightening.perspective import Basis

_COLUMNS = (
    "file", "page", "status", "reason", "decision", "score", "threshold", "log10_lr", "strength", "evidence",
    "rotation_deg", "warnings", "label", "result", "borderline", "condition",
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

    @property
    def status(self) -> Literal["assessed", "not-assessable"]:
        return "not-assessable" if self.finding.score is None else "assessed"

    @property
    def decision(self) -> Decision:
        return self.verdict.decision

    @property
    def score(self) -> float | None:
        return self.finding.score

    @property
    def log10_lr(self) -> float | None:
        return self.finding.log10_lr

    @property
    def warnings(self) -> tuple[Caveat, ...]:
        threshold = self.verdict.threshold
        unmet = (Caveat("unsupported-rate", wording.unmet(threshold)),) if threshold and not threshold.met else ()
        return self.finding.caveats + unmet

    def as_dict(self) -> dict[str, Any]:
        """Return what `sigverify verify --json` prints."""
        threshold, ratio = self.verdict.threshold, self.log10_lr
        return {
            "file": self.file,
            "label": self.label,
            "result": self.standing,
            "page": self.page or 1,
            "box": as_json(self.box),
            "straightened": self.straightened,
            "status": self.status,
            "reason": self.finding.reason,
            "decision": self.decision,
            "score": self.score,
            "log10_lr": ratio,
            "ratio": None if ratio is None else strength.ratio(ratio),
            "strength": None if ratio is None else strength.headline(ratio),
            "at_bound": self.finding.at_bound,
            "left_out": self.left_out,
            "borderline": self.verdict.borderline,
            "evidence": None if self.score is None else self.finding.evidence or "retinas",
            "condition": self.finding.grade,
            "leans_on": self.leans_on,
            "rotation_deg": self.finding.rotation_deg,
            "threshold": threshold and threshold.score,
            "forgeries_accepted": threshold and threshold.forgeries_accepted.expected,
            "genuine_rejected": threshold and threshold.genuine_rejected.expected,
            "fitted_on": self.fitted_on,
            "votes": [{"retina": v.retina, "vote": v.ballot, "member": v.member} for v in self.verdict.votes],
            "warnings": [{"code": caveat.code, "message": caveat.message} for caveat in self.warnings],
        }


def result_of(now: Snapshot, item: Item, file: str = "") -> Result:
    ratios, reading = left_out_ratios(now, item), now.reading(item)
    left_out = {one.title: ratio for one, ratio in ratios.items()} if ratios else None
    finding, box = now.finding(item) or Finding(), reading.box if reading else None
    return Result(
        file or item.source.name,
        finding,
        now.verdict(item),
        left_out,
        item.cutting.page,
        box,
        item.label,
        standing(now, finding),
        bool(disclosures.fitted_on(now.state.profile, (item, *now.state.references))),
        reading.straightening.basis if reading and reading.straightening else None,
        leaning[0].title if (leaning := now.leaning(finding)) else None,
    )


def results_csv(results: Iterable[Result]) -> bytes:
    said = (one.as_dict() | {"warnings": " ".join(caveat.message for caveat in one.warnings)} for one in results)
    return to_csv([_COLUMNS, *([row[name] for name in _COLUMNS] for row in said)])
