"""The sentences of a verdict, for the window, the command line and the report.

No signature is ever called genuine or forged here. Those words are kept for the validation data.
"""

from collections.abc import Iterable

from sigverify_gui.base.caveat import Caveat, warning
from sigverify_gui.base.messages import say
from sigverify_gui.case.standing import Standing
from sigverify_gui.engine.verification.finding import Finding
from sigverify_gui.engine.verification.verdict import OperatingPoint, Rate, Threshold, Verdict
from sigverify_gui.imaging.ink import Ink
from sigverify_gui.retinas.settings import RetinaSettings


def standing_name(standing: Standing) -> str:
    return say(f"standing.{standing.name.lower().replace('_', '-')}")


UNSURE = 5  # a rate whose interval reaches this many times as high is not given alone


def headline(finding: Finding, verdict: Verdict) -> str:
    if verdict.decision != "none":
        words = say(f"verdict.{verdict.decision}")
        return say("standing.borderline", standing=words) if verdict.borderline else words
    if finding.copy_alarm:
        return say("verdict.copy-alarm")
    if finding.is_nobodys:
        return standing_name(Standing.NOBODY)
    return standing_name(Standing.NOT_ASSESSABLE if finding.rotation_deg is None else Standing.NO_VERDICT)


def explaining_caveat(finding: Finding, verdict: Verdict) -> Caveat | None:
    """Return the caveat that says why there is no verdict, if one does."""
    if finding.copy_alarm:
        return finding.copy_alarm
    if verdict.decision != "none" or (finding.reason and finding.rotation_deg is None):
        return None
    return next((caveat for caveat in finding.caveats if caveat.withholds), None)


def explanation(finding: Finding, verdict: Verdict, advice: bool = True) -> str:
    """Return why the verdict is what it is."""
    if caveat := explaining_caveat(finding, verdict):
        return caveat.content.words(advice)
    if finding.reason:
        return finding.reason.words(advice)
    if not finding.is_combined:
        return tally(verdict)
    if finding.is_unlike:
        return say("verdict.unlike")
    assert verdict.threshold and finding.score is not None
    code = "verdict.reaches" if verdict.decision == "accept" else "verdict.below"
    words = say(code, score=finding.score, threshold=verdict.threshold.score)
    return f"{words} {say('verdict.vote-disagrees')}" if verdict.votes_disagree else words


def other_caveats(finding: Finding, verdict: Verdict) -> list[Caveat]:
    """Return the caveats that the explanation does not already give."""
    explaining = explaining_caveat(finding, verdict)
    return [caveat for caveat in finding.caveats if caveat is not explaining]


def warnings(finding: Finding, verdict: Verdict) -> list[str]:
    return [caveat.message for caveat in other_caveats(finding, verdict)]


def tally(verdict: Verdict) -> str:
    accepting, voting = verdict.tally
    return say("verdict.tally", accepting=accepting, voting=voting, needed=-(-voting // 2))


def operating_point(point: OperatingPoint) -> str:
    if point.criterion != "balance":
        return say(f"point.{point.criterion}", percent=100 * point.value)
    if not point.value:
        return say("point.equal")
    return say("point.stricter" if point.value > 0 else "point.lenient")


def frequency(rate: float) -> str:
    """Return a rate as people count it, such as "about 3 in 100"."""
    if rate < 0.0005:
        return say("verdict.rare")
    among = 1000 if rate < 0.0095 else 100
    return say("verdict.frequency", count=max(round(among * rate), 1), among=among)


def percent(rate: float) -> str:
    return f"{100 * rate:.1f}%" if rate < 0.0995 else f"{100 * rate:.0f}%"


def interval(rate: Rate) -> str:
    return say("verdict.interval", low=percent(rate.low), high=percent(rate.high))


def upper_ends(thresholds: Iterable[Threshold]) -> list[str]:
    """Return a sentence on how high each kind of error could be, where its expected rate alone would mislead."""
    thresholds = list(thresholds)
    kinds = {
        "verdict.accepted-up-to": [threshold.forgeries_accepted for threshold in thresholds],
        "verdict.rejected-up-to": [threshold.genuine_rejected for threshold in thresholds],
    }
    return [
        say(code, most=frequency(max(rate.high for rate in rates)))
        for code, rates in kinds.items()
        if any(rate.high > UNSURE * rate.expected for rate in rates)
    ]


def consequences(threshold: Threshold) -> str:
    accepted, rejected = threshold.forgeries_accepted.expected, threshold.genuine_rejected.expected
    return say("verdict.consequences", accepted=frequency(accepted), rejected=frequency(rejected))


def unsupported_rate(threshold: Threshold) -> Caveat:
    """Return the warning for when the rate that was asked for cannot be supported."""
    accepted, rejected = threshold.forgeries_accepted.expected, threshold.genuine_rejected.expected
    return warning("unsupported-rate", accepted=accepted, rejected=rejected)


def unmet(threshold: Threshold) -> str:
    return unsupported_rate(threshold).message


def signed(value: float, decimals: int = 1) -> str:
    return f"{value:+z.{decimals}f}".replace("-", "−")


def removals(ink: Ink) -> tuple[str, ...]:
    return tuple(say(f"removed.{removal}") for removal in ink.removed)


def treatment(inks: Iterable[tuple[str, Ink]], cleaned: bool = False) -> str:
    """Return what was done to some named pictures, to follow a caption. `cleaned` is whether they are shown so."""
    sentences = []
    for name, ink in inks:
        if cleaned and ink.corrected:
            sentences.append(say("picture.corrected", name=name))
        elif cleaned and ink.removed:
            sentences.append(say("picture.cleaned", name=name, removed=removals(ink)))
        if ink.straightening:
            sentences.append(say("picture.straightened", name=name, how=ink.straightening.words))
    return "".join(f" {sentence}" for sentence in sentences)


def turn(rotation_deg: float) -> str:
    return f"{abs(rotation_deg):.1f}° {'anticlockwise' if rotation_deg >= 0 else 'clockwise'}"


def retina_name(index: int, settings: RetinaSettings) -> str:
    return "the whole signature" if index == settings.retinas - 1 else f"retina {index + 1}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Iterable[str]) -> str:
    """Return the first few names, and say if there are others."""
    return say("general.some", names=tuple(names))
