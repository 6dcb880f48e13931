"""What Validation says above its tabs. It goes through every trial, so a worker makes it."""

from typing import NamedTuple

from sigverify_gui.evaluation.study import Error, Study
from sigverify_gui.evaluation.trials import Kind
from sigverify_gui.lab.promises import promises_in_words
from sigverify_gui.lab.section import Section
from sigverify_gui.lab.summary import protocol_in_words
from sigverify_gui.text import wording


class Overview(NamedTuple):
    """A study's result in words, and its worst errors."""

    headline: str
    sentences: list[str]
    errors: list[Error]


NOTHING_YET = Overview("", [], [])


def overview(study: Study, summary: Section) -> Overview:
    skilled = study.accuracy[Kind.SKILLED]
    random = study.accuracy.get(Kind.RANDOM)
    sentences = [
        f"One threshold for all writers; 95% interval {skilled.interval[0]:.1%} to {skilled.interval[1]:.1%}.",
        promises_in_words(summary),
        f"With a threshold per writer, as papers often quote, {skilled.own_threshold_eer:.1%}.",
        f"On random forgeries, {random.curve.eer:.1%}." if random else "",
        "" if study.cllr is None else f"The ratios' Cllr is {study.cllr:.2f}.",
        f"Measured with {protocol_in_words(study)}",
        f"{wording.counted(study.not_assessed, 'signature')} could not be assessed." if study.not_assessed else "",
        *(f"⚠ {warning}" for warning in study.warnings),
    ]
    headline = f"{study.corpus.name}: equal error rate {study.eer:.1%} on skilled forgeries"
    return Overview(headline, list(filter(None, sentences)), study.worst_errors())
