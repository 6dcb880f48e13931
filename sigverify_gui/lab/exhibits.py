"""The error rates under each simulated kind of clutter and damage."""

import numpy as np

from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.profile.model import Profile
from sigverify_gui.engine.verification.finding import FEWEST_FOR_RATIO, ComparisonOptions
from sigverify_gui.evaluation.exhibits.conditions import CLUTTERED_REFERENCES, GROUPS, TITLES, title_of
from sigverify_gui.evaluation.exhibits.rates import ExhibitRates, rates_of
from sigverify_gui.evaluation.exhibits.stock import Stock
from sigverify_gui.evaluation.exhibits.trials import (
    NO_VERDICT,
    ExhibitPlan,
    ExhibitTrials,
    exhibit_of,
    under_conditions,
)
from sigverify_gui.evaluation.protocol import Protocol
from sigverify_gui.evaluation.study import Plan, Study
from sigverify_gui.figures.scene import Figure
from sigverify_gui.figures.validation.exhibits import LONGEST_TITLE, example_figure, height_px, verdicts_figure
from sigverify_gui.imaging.files.page import read_page
from sigverify_gui.imaging.files.source import printable
from sigverify_gui.lab.section import Cell, Section, Table
from sigverify_gui.text import wording

FEW_WRITERS = 10
_TITLE = "Simulated exhibits"
_RATES = {
    "Condition": "",
    "Trials": ",",
    "EER": ".1%",
    "Genuine rejected": ".1%",
    "Forgeries accepted": ".1%",
    "No verdict": ".1%",
    "Cllr": ".2f",
    "Wrong by 10": ".1%",
    "No ratio": ".1%",
}
_INTERVALS = {"Condition": ""} | {
    f"{rate} {end}": ".1%" for rate in ("EER", "Rejected", "Accepted") for end in ("from", "to")
}


def exhibits(study: Study) -> Section:
    """Question the corpus's signatures under each of the plan's conditions, as a case would."""
    plan = study.plan
    stock = Stock()
    profile = plan.profile or default_profile()
    plan.check_profile(profile)
    protocol = Protocol(plan.references, plan.draws, plan.partition.seed, earliest=plan.later_sitting)
    exhibit_plan = ExhibitPlan(profile, ComparisonOptions(plan.method, plan.originals), protocol, plan.questioned)
    conditions = plan.conditions or tuple(TITLES)
    found = under_conditions(study.used_corpus, conditions, exhibit_plan, stock, study.progress, study.cache)
    rows = _with_groups(found)
    keys = tuple(rows)
    totals = frozenset(number for number, key in enumerate(keys) if key in GROUPS)
    measured = [(title, rates_of(trials)) for title, trials in rows.values()]
    warnings = _warnings(study, profile)
    sample = found[conditions[0]]

    note = "\n".join([_about(plan, profile, sample, stock), _how_to_read(plan, bool(totals)), *warnings])
    cells = [_rates_row(*row, rates, plan) for row, (_, rates) in zip(rows.values(), measured, strict=True)]
    bounds = tuple(_intervals_row(title, rates) for title, rates in measured)
    tables = (
        Table(_TITLE, note, _RATES, tuple(cells), keys, totals),
        Table(f"{_TITLE}: 95% intervals", _about_intervals(sample), _INTERVALS, bounds, keys, totals),
    )
    labelled = zip(keys, measured, strict=True)
    bars = [(title if len(title) <= LONGEST_TITLE else key, rates) for key, (title, rates) in labelled]
    own_warnings = () if plan.profile else warnings  # the study warns of its own profile
    return Section(_TITLE, tables, (verdicts_figure(bars, totals),), own_warnings, height_px(len(rows)))


def _with_groups(found: dict[str, ExhibitTrials]) -> dict[str, tuple[str, ExhibitTrials]]:
    """Return each row's title and trials by its key. Two or more of a group are followed by their pooled trials."""
    rows = {name: (title_of(name), found[name]) for name in found if name == "clean"}
    for group, names in GROUPS.items():
        members = [name for name in names if name in found]
        rows |= {name: (title_of(name), found[name]) for name in members}
        if len(members) > 1:
            pooled = ExhibitTrials.pooled([found[name] for name in members])
            rows[group] = f"These {len(members)} kinds of {group}", pooled
    return rows | {name: (title_of(name), trials) for name, trials in found.items() if name not in rows}


def _gives_ratios(plan: Plan) -> bool:
    return plan.method == "combined" and plan.references >= FEWEST_FOR_RATIO


def _rates_row(title: str, trials: ExhibitTrials, rates: ExhibitRates, plan: Plan) -> list[Cell]:
    errors = rates.eer.expected, rates.genuine.wrong.expected, rates.forged.wrong.expected
    row: list[Cell] = [title, len(trials.genuine), *errors, float(np.mean(trials.verdict == NO_VERDICT))]
    if not _gives_ratios(plan):
        return [*row, None, None, None]
    return [*row, trials.cllr, trials.wrong_by_10, float(np.isnan(trials.log10_lr).mean())]


def _intervals_row(title: str, rates: ExhibitRates) -> list[Cell]:
    errors = rates.eer, rates.genuine.wrong, rates.forged.wrong
    return [title, *(end for rate in errors for end in (rate.low, rate.high))]


def _warnings(study: Study, profile: Profile) -> tuple[str, ...]:
    if seen := study.fitted_files(profile):
        fitted = f"The profile “{profile.name}” was fitted on {seen:,} of these files"
        return (f"{fitted}, so the rates on simulated exhibits flatter it.",)
    return ()


def _about(plan: Plan, profile: Profile, trials: ExhibitTrials, stock: Stock) -> str:
    genuine = wording.counted(len(np.unique(trials.signature[trials.genuine])), "genuine signature")
    forged = len(np.unique(trials.signature[~trials.genuine]))
    writers = wording.counted(len(np.unique(trials.writer)), "writer")
    fonts = "this computer's fonts" if stock.fonts else "one built-in font, as none was found on this computer"
    which = "profile" if plan.profile else "shipped profile"
    return (
        f"The conditions are simulated, with print set in {fonts}. The cleaning was trained on the same simulator, so "
        f"real exhibits may fare worse. Each condition questions the same {genuine} and {forged:,} forged, of "
        f"{writers}. The {which} “{profile.name}” judged them as it would in a case, with nothing refitted and no "
        "cleaning by hand."
    )


def _how_to_read(plan: Plan, with_groups: bool) -> str:
    sentences = [
        "Genuine rejected and forgeries accepted are at the threshold that a case starts with. They are shares of all "
        "the genuine or forged trials, including those with no verdict. The equal error rate (EER) sets a threshold "
        "for each row, and uses every score, with or without a verdict; a trial with no score counts as an error."
    ]
    if _gives_ratios(plan):
        sentences.append(
            "Cllr counts a withheld ratio as 1. Wrong by 10 is the larger of two shares: genuine signatures at 1/10 "
            "or less, and forgeries at 10 or more."
        )
    else:
        sentences.append(f"Only the combined method, with {FEWEST_FOR_RATIO} or more references, gives ratios.")
    if with_groups:
        sentences.append("A group's row pools the trials of its conditions.")
    return " ".join(sentences)


def _about_intervals(trials: ExhibitTrials) -> str:
    note = (
        "Of the equal error rate, of genuine signatures rejected and of forgeries accepted. Each is a 95% bootstrap "
        "over writers, widened to Wilson's interval for the number of distinct signatures."
    )
    writers = len(np.unique(trials.writer))
    if writers < FEW_WRITERS:
        return f"{note} With only {wording.counted(writers, 'writer')}, they say little about other people."
    return note


def example(study: Study, condition: str, stock: Stock) -> Figure:
    """Return a picture of one of the corpus's genuine signatures under a condition. Nothing is written to disk."""
    draw = study.trials.draws[0]
    file = draw.references[0]
    treatment = GROUPS["clutter"][0] if condition == CLUTTERED_REFERENCES else condition
    pixels = np.asarray(read_page(exhibit_of(file, treatment, study.plan.partition.seed, stock)).image)
    caption = f"Writer {draw.writer} · {printable(file.name)}."
    if condition == CLUTTERED_REFERENCES:
        caption += " The references get different kinds of clutter, and the questioned signatures none."
    elif condition != "clean":
        caption += " Simulated; place and strength differ from one signature to the next."
    return example_figure(pixels, title_of(condition), caption)
