"""The sentences of a finding, written once for the window, the command line and the report.

No signature is ever called genuine or forged here. Those words are kept for the validation data.
"""

from collections.abc import Iterable

from sigverify_gui.engine.finding import Finding
from sigverify_gui.engine.verdict import Ballot, Decision, Rate, Threshold, Verdict
from sigverify_gui.figures.scene import Role
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.retinas.settings import RetinaSettings

MARKS: dict[Ballot | Decision, str] = {"accept": "✓", "reject": "✗", "abstain": "–", "none": "–"}
ROLES: dict[Ballot | Decision, Role] = {"accept": "accept", "reject": "reject", "abstain": "muted", "none": "muted"}


def short_verdict(finding: Finding, verdict: Verdict) -> str:
    if verdict.decision == "none":
        return "Not assessable" if finding.rotation_deg is None else "No verdict"
    return "Consistent" if verdict.decision == "accept" else "Not consistent"


def headline(finding: Finding, verdict: Verdict) -> str:
    if verdict.decision == "none":
        return "Copy alarm: no verdict" if finding.copy_alarm else short_verdict(finding, verdict)
    return f"{short_verdict(finding, verdict)} with the references" + " (borderline)" * verdict.borderline


def explanation(finding: Finding, verdict: Verdict) -> str:
    """Return why the verdict is what it is."""
    if cause := finding.copy_alarm or finding.reason:
        return cause
    if verdict.decision == "none":
        return next(caveat.message for caveat in finding.caveats if caveat.withholds)
    if finding.evidence is None:
        return tally(verdict)
    assert verdict.threshold and finding.score is not None
    relation = "reaches" if verdict.decision == "accept" else "is below"
    said = f"The score, {signed(finding.score, 2)}, {relation} the threshold, {signed(verdict.threshold.score, 2)}."
    return said + " The retina vote alone disagrees." * verdict.votes_disagree


def warnings(finding: Finding, verdict: Verdict) -> list[str]:
    """Return the caveats that the explanation does not already give."""
    return [caveat.message for caveat in finding.caveats if caveat.message != explanation(finding, verdict)]


def tally(verdict: Verdict) -> str:
    accepting, voting = verdict.tally
    return f"{accepting} of the {voting} voting retinas accept it at this threshold; {-(-voting // 2)} are needed."


def frequency(rate: float) -> str:
    """Return a rate as people count it, such as "about 3 in 100"."""
    if rate < 0.0005:
        return "under 1 in 1,000"
    return f"about {max(round(1000 * rate), 1)} in 1,000" if rate < 0.0095 else f"about {round(100 * rate)} in 100"


def percent(rate: float) -> str:
    return f"{100 * rate:.1f}%" if rate < 0.0995 else f"{100 * rate:.0f}%"


def interval(rate: Rate) -> str:
    return f"{percent(rate.low)} to {percent(rate.high)}"


def consequences(threshold: Threshold) -> str:
    return (
        f"accepts {frequency(threshold.forgeries_accepted.expected)} skilled forgeries and "
        f"rejects {frequency(threshold.genuine_rejected.expected)} genuine signatures"
    )


def unmet(threshold: Threshold) -> str:
    """Return what to say when the rate that was asked for cannot be supported."""
    return (
        "The validation has too few errors to support so low a rate. The nearest threshold that it supports "
        f"accepts {100 * threshold.forgeries_accepted.expected:.2f}% of skilled forgeries and "
        f"rejects {100 * threshold.genuine_rejected.expected:.2f}% of genuine signatures."
    )


def signed(value: float, decimals: int = 1) -> str:
    return f"{value:+z.{decimals}f}".replace("-", "−")


def straightened(inks: Iterable[tuple[str, Ink]]) -> str:
    """Return a sentence on each named picture that was straightened, to follow a caption."""
    return "".join(f" {name} was {ink.straightening.words}." for name, ink in inks if ink.straightening)


def turn(rotation_deg: float) -> str:
    return f"{abs(rotation_deg):.1f}° {'anticlockwise' if rotation_deg >= 0 else 'clockwise'}"


def retina_name(index: int, settings: RetinaSettings) -> str:
    return "the whole signature" if index == settings.retinas - 1 else f"retina {index + 1}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
