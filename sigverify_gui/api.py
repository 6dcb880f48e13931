"""Verifying signatures from Python. The command line is a thin layer over this."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from sigverify_gui.base.caveat import Caveat
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.work import Progress, silent
from sigverify_gui.casework.case import Case
from sigverify_gui.casework.sensitivity import leave_each_out, left_out_ratios
from sigverify_gui.casework.state import CaseState
from sigverify_gui.engine.finding import DEFAULT_METHOD, Finding, Method, Terms
from sigverify_gui.engine.profile import Profile
from sigverify_gui.engine.profile_file import load_profile
from sigverify_gui.engine.verdict import Decision, OperatingPoint, Verdict
from sigverify_gui.figures import strength, wording
from sigverify_gui.imaging.cutting import Box, known_signatures, pages
from sigverify_gui.imaging.source import Source, expand, printable

NEAR_MISS = 2.0  # a limit that the validation misses by more than this factor is refused; by less, it is warned of
PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


@dataclass(frozen=True)
class Result:
    """One questioned signature's finding, and the verdict at the chosen operating point."""

    file: str
    finding: Finding
    verdict: Verdict
    left_out: dict[str, float] | None = None  # log10 of the ratio without each reference, if that was asked for
    page: int | None = None  # in a file of several
    box: Box | None = None  # left, top, right and bottom in the file's stored pixels, where it was found on a page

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
        threshold, ratio, box = self.verdict.threshold, self.log10_lr, self.box
        return {
            "file": self.file,
            "page": self.page or 1,
            "box": box and {"x": box[0], "y": box[1], "width": box[2] - box[0], "height": box[3] - box[1]},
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
            "rotation_deg": self.finding.rotation_deg,
            "threshold": threshold and threshold.score,
            "forgeries_accepted": threshold and threshold.forgeries_accepted.expected,
            "genuine_rejected": threshold and threshold.genuine_rejected.expected,
            "votes": [{"retina": v.retina, "vote": v.ballot, "member": v.member} for v in self.verdict.votes],
            "warnings": [{"code": caveat.code, "message": caveat.message} for caveat in self.warnings],
        }


class Verifier:
    """One known writer, enrolled once, against whom any number of signatures can be checked.

    `references` is a folder, a file, or several of either. `originals` declares that every item was scanned from
    ink on paper. Give at most one of the two limits, as a fraction; with neither, the two error rates are equal.
    Raises `SigverifyError` if nothing can be compared.
    """

    def __init__(
        self,
        references: Paths,
        *,
        method: Method = DEFAULT_METHOD,
        originals: bool = False,
        script: str = "",
        keep_odd_references: bool = False,
        profile: Profile | PathLike | None = None,
        max_forgeries_accepted: float | None = None,
        max_genuine_rejected: float | None = None,
        progress: Progress = silent,
    ) -> None:
        terms = Terms(method, originals, script)
        point = _operating_point(max_forgeries_accepted, max_genuine_rejected)
        profile = profile if isinstance(profile, Profile) else load_profile(profile or "default")
        files = files_in(references)
        if not files:
            raise SigverifyError("There are no files among the references.")
        self._progress = progress
        self.case = Case(CaseState(profile, profile.settings, terms, point))
        self.case.add_references(known_signatures([Source.from_path(file) for file in files], progress))
        now = self.case.compute(progress)
        if keep_odd_references:
            self.case.keep_odd_references()
        if now.model is None:
            raise SigverifyError(now.obstacle)
        if (threshold := now.threshold()) and not threshold.met:
            nearest = threshold.genuine_rejected if max_forgeries_accepted is None else threshold.forgeries_accepted
            if nearest.expected > NEAR_MISS * point.value:
                raise SigverifyError(wording.unmet(threshold))

    def verify(self, questioned: Paths, leave_out: bool = False) -> list[Result]:
        """Return a result for each page of each file, in order. One that cannot be judged gets one that says why.

        With `leave_out`, each ratio is also worked out without each reference in turn.
        """
        cut = [(file, page) for file in files_in(questioned) for page in pages(Source.from_path(file))]
        items = self.case.add_questioned(page for _, page in cut)
        now = self.case.compute(self._progress)
        leave_each_out(now, items if leave_out else (), self._progress)
        results = []
        for (file, page), item in zip(cut, items, strict=True):
            ratios = left_out_ratios(now, item)
            left_out = {one.title: ratio for one, ratio in ratios.items()} if ratios else None
            finding, ink = now.finding(item) or Finding(), now.ink(item)
            results.append(
                Result(printable(str(file)), finding, now.verdict(item), left_out, page.page, ink.box if ink else None)
            )
        return results

    def write_report(self, path: PathLike) -> None:
        """Write the PDF on every signature that has been verified so far."""
        from sigverify_gui.report.case_report import write_report

        write_report(self.case.now, Path(path), self._progress)


def verify(references: Paths, questioned: Paths, **options: Any) -> list[Result]:
    """Enrol a writer and check signatures in one call. The options are those of `Verifier`."""
    return Verifier(references, **options).verify(questioned)


def files_in(paths: Paths) -> list[Path]:
    return expand(map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths))


def _operating_point(forgeries: float | None, genuine: float | None) -> OperatingPoint:
    if forgeries is not None and genuine is not None:
        raise SigverifyError("Limit either the forgeries accepted or the genuine rejected; one fixes the other.")
    if forgeries is not None:
        return OperatingPoint("forgeries-accepted", forgeries)
    return OperatingPoint() if genuine is None else OperatingPoint("genuine-rejected", genuine)
