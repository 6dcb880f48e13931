"""The strength of the evidence in words."""

import math
from collections.abc import Mapping

from sigverify_gui.base.messages import say
from sigverify_gui.case.snapshot import Snapshot
from sigverify_gui.case.state import Item
from sigverify_gui.engine.verification.finding import Finding

DEGREES = ((100, "moderately-strong"), (10, "moderate"), (2, "weak"))
"""Each degree of support, with the ratio from which it applies. Below the last, the evidence favours neither side."""


def times(log10_lr: float) -> int:
    """Return how many times likelier the favoured side makes the evidence, rounded down to one significant figure."""
    power = math.floor(abs(log10_lr) + 1e-9)
    return int(math.floor(10 ** (abs(log10_lr) - power) + 1e-9) * 10**power)


def ratio(log10_lr: float) -> str:
    return f"{'1/' if log10_lr < 0 and times(log10_lr) > 1 else ''}{times(log10_lr):,}"


def degree(log10_lr: float) -> str | None:
    """Return the catalogue's key for the degree of support."""
    return next((name for start, name in DEGREES if times(log10_lr) >= start), None)


def propositions() -> tuple[str, str]:
    return say("strength.own"), say("strength.imitated")


def headline(log10_lr: float) -> str:
    """Return the degree of support, naming both propositions."""
    if (name := degree(log10_lr)) is None:
        return say("strength.neither")
    code = "strength.for-writer" if log10_lr > 0 else "strength.for-imitation"
    return say(code, degree=say(f"strength.{name}").capitalize())


def sentence(finding: Finding) -> str:
    """Return the ratio as a statement about the measurements, never about who wrote the signature."""
    assert finding.log10_lr is not None
    own, imitated = propositions()
    if degree(finding.log10_lr) is None:
        return say("strength.even", first=own, second=imitated)
    first, second = (own, imitated) if finding.log10_lr > 0 else (imitated, own)
    words = say("strength.likelier", times=times(finding.log10_lr), first=first, second=second)
    return f"{words} {say('strength.at-bound' if finding.at_bound else 'strength.rounded')}"


def basis(finding: Finding) -> str:
    """Return what a finding's score rests on."""
    return say(f"strength.{finding.evidence}")


def validated_as(finding: Finding) -> str:
    """Return the kind of score whose error rates hold for a finding."""
    if finding.grade is None:
        return basis(finding)
    return say("strength.combined-graded" if finding.is_combined else "strength.vote-graded", grade=finding.grade)


def leaning(now: Snapshot, item: Item) -> str:
    """Return which reference an item's finding leans on most; nothing where it has no verdict."""
    if now.decision(item) == "none" or (found := now.leaning(item)) is None:
        return ""
    return say("strength.leaning", reference=found[0].title, share=found[1], even=1 / now.known(item).distinct)


def left_out_sentence(ratios: Mapping[str, float]) -> str:
    lowest, highest = min(ratios, key=ratios.__getitem__), max(ratios, key=ratios.__getitem__)
    low, high = ratio(ratios[lowest]), ratio(ratios[highest])
    if low == high:
        return say("strength.left-out-same", ratio=low)
    return say("strength.left-out-range", low=low, without_low=lowest, high=high, without_high=highest)
