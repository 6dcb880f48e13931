"""The ensemble experiments of Panton (2011), chapters 9 and 10."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from sigverify_gui.base.arrays import Floats, Mask
from sigverify_gui.evaluation.selection import EnsembleSelection, Generator, select
from sigverify_gui.evaluation.study import Study
from sigverify_gui.figures.scene import Figure
from sigverify_gui.figures.validation import curves
from sigverify_gui.figures.validation.curves import Series
from sigverify_gui.fusion import ensembles
from sigverify_gui.fusion.criteria import RocCriterion, deviation
from sigverify_gui.fusion.vote import aucs, sizes
from sigverify_gui.lab.section import Cell, Section, Table, table

EER = RocCriterion("eer")
CRITERIA = (RocCriterion("fpr", 0.1), RocCriterion("tpr", 0.9), EER)
SWEEP = tuple(RocCriterion("fpr", rate) for rate in (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6))
THESIS_SIZE = 11
EXHAUSTIVE_POOL = 5
EXHAUSTIVE_SIZE = 3
EXHAUSTIVE_THRESHOLDS = ensembles.THRESHOLDS[20:81:6]
_STABILITY = {
    "Size": "d",
    "μξ": ".3f",
    "OS": ".0f",
    "OP": "+.3f",
    "ζ": ".3f",
    "μζ": ".3f",
    "PS": ".0f",
    "PP": "+.3f",
    "Best": "",
}


def _selection(study: Study, generate: Generator, chosen: Sequence[int] = ()) -> EnsembleSelection:
    retinas = study.plan.settings.retinas.retinas
    return select(study.trials, study.plan.partition, generate, chosen or sizes(retinas), study.progress)


def _stability_table(number: str, name: str, selection: EnsembleSelection, criterion: RocCriterion) -> Table:
    best = selection.best_size(criterion)
    note = (
        "μξ is the constrained rate on unseen writers, with its stability OS and predictability OP. ζ is the "
        "performance on the fitted writers and μζ on unseen ones, with PS and PP. The best size is chosen by ζ."
    )
    rows = [
        (size, *astuple(selection.stability(criterion, size)), "◀" if size == best else "") for size in selection.sizes
    ]
    return table(f"{number}{name}, {criterion}", note, _STABILITY, rows)


def _size_figure(selections: dict[str, EnsembleSelection]) -> Figure:
    series = []
    for name, selection in selections.items():
        x = np.array(selection.sizes)
        results = [selection.stability(EER, size) for size in selection.sizes]
        series.append(Series(name, x, np.array([result.performance_mean for result in results])))
        series.append(
            Series("on fitted writers", x, np.array([result.fitted_performance for result in results]), dashed=True)
        )
    caption = "Solid lines are unseen writers. The gap down to a dashed line is overfitting."
    return curves.error_plot("Error against the size of the ensemble", caption, "Retinas in the vote", series)


def ensemble_size(study: Study) -> Section:
    selection = _selection(study, ensembles.efficiency_cautious)
    tables = (_stability_table("", "Efficiency-cautious", selection, EER),)
    return Section("Ensemble size", tables, (_size_figure({"Efficiency-cautious": selection}),))


def _frequencies(number: str, name: str, selection: EnsembleSelection, size: int) -> Table:
    chosen = Counter(
        iteration.by_size[size].members(EER.select(iteration.by_size[size])) for iteration in selection.iterations
    )
    rows = ((" ".join(str(member + 1) for member in members), times) for members, times in chosen.most_common())
    note = "Many different ensembles, each chosen rarely, are a sign of overfitting."
    return table(f"{number}{name} ensembles of {size} chosen for EER", note, {"Retinas": "", "Times": "d"}, rows)


def thesis_tables(study: Study) -> Section:
    """The equivalents of tables 10.1 to 10.10."""
    selections = {
        "Performance-cautious": _selection(study, ensembles.performance_cautious),
        "Efficiency-cautious": _selection(study, ensembles.efficiency_cautious),
    }
    pairs = [(name, selection, criterion) for name, selection in selections.items() for criterion in CRITERIA]
    tables = [_stability_table(f"10.{number} ", *pair) for number, pair in enumerate(pairs, 1)]
    rows: list[list[Cell]] = []
    for name, selection, criterion in sorted(pairs, key=lambda pair: CRITERIA.index(pair[2])):
        best = selection.best_size(criterion)
        result = selection.stability(criterion, best)
        rows.append([str(criterion), name, best, result.operational_mean, result.performance_mean])
    columns = {"Criterion": "", "Generation": "", "Size": "d", "μξ": ".3f", "μζ": ".3f"}
    tables.append(
        table("10.7 The best of each", "Each at the size that did best on the fitted writers.", columns, rows)
    )
    size = max(candidate for candidate in selections["Efficiency-cautious"].sizes if candidate <= THESIS_SIZE)
    tables += [_frequencies(f"10.{number} ", *named, size) for number, named in enumerate(selections.items(), 8)]
    tables.append(_ranking("10.10 ", study)[0])
    attainable = {name: selection.iterations[0].attainable() for name, selection in selections.items()}
    return Section(
        "The thesis's tables", tuple(tables), (_size_figure(selections), curves.attainable_curves(attainable))
    )


def _ranking(number: str, study: Study) -> tuple[Table, Figure]:
    areas = np.array([aucs(train.raw.z_p, train.genuine) for train, _ in study.plan.partition.splits(study.trials)])
    ranks = (np.argsort(np.argsort(-areas, kind="stable")) + 1).mean(0)
    eers = study.retina_eers()
    abstains = np.isnan(study.trials.raw.z_p[study.trials.assessed]).mean(0)
    rows = (
        (i + 1, ranks[i].item(), areas[:, i].mean().item(), eers[i], abstains[i].item())
        for i in np.argsort(ranks).tolist()
    )
    columns = {"Retina": "d", "Mean rank": ".1f", "AUC": ".3f", "EER alone": ".1%", "Abstains": ".0%"}
    note = f"Ranked by AUC on each iteration's fitted writers. Retina {len(ranks)} is the whole signature."
    ranking = table(f"{number}The retinas' ranks", note, columns, rows)
    return ranking, curves.retina_map(study.plan.settings.retinas.grid, ranks, eers)


def retinas(study: Study) -> Section:
    ranking, figure = _ranking("", study)
    return Section("The retinas' worth", (ranking,), (figure,))


def averaging(study: Study) -> Section:
    """Section 9.5: what a criterion really gives on unseen writers, against what their own curves promise."""
    size = min(THESIS_SIZE, study.plan.settings.retinas.retinas)
    selection = _selection(study, ensembles.efficiency_cautious, [size])
    chosen = [selection.points(criterion, size)[1] for criterion in SWEEP]
    hindsight = [selection.in_hindsight(criterion, size) for criterion in SWEEP]
    means, promised = np.mean(chosen, axis=1), np.mean(hindsight, axis=1)
    spreads = np.array([deviation(points) for points in chosen])
    rows: list[list[Cell]] = [
        [str(criterion), *mean, *spread, own[1]]
        for criterion, mean, spread, own in zip(SWEEP, means.tolist(), spreads.tolist(), promised.tolist(), strict=True)
    ]
    fair, flattering = (
        float(EER.axes(points)[1].mean())
        for points in (selection.points(EER, size)[1], selection.in_hindsight(EER, size))
    )
    note = (
        "Operating-point averaging sets the threshold on other writers. Traditional averaging sets it on the tested "
        f"writers themselves. At equal errors they give {fair:.1%} and {flattering:.1%}."
    )
    columns = {"Criterion": "", "FPR": ".3f", "TPR": ".3f", "σ FPR": ".3f", "σ TPR": ".3f", "Traditional TPR": ".3f"}
    title = "Operating-point and traditional averaging"
    return Section(
        title, (table(title, note, columns, rows),), (curves.averaged_curves(title, means, spreads, promised),)
    )


def exhaustive(study: Study) -> Section:
    """Section 8.3.1, on a pool small enough to enumerate."""

    def own_thresholds(scores: Floats, genuine: Mask, chosen: Sequence[int]) -> dict[int, ensembles.Candidates]:
        return {size: ensembles.exhaustive(scores, genuine, size, EXHAUSTIVE_THRESHOLDS) for size in chosen}

    generators: dict[str, Generator] = {
        "Exhaustive": own_thresholds,
        "Performance-cautious": ensembles.performance_cautious,
        "Efficiency-cautious": ensembles.efficiency_cautious,
    }
    size = min(EXHAUSTIVE_SIZE, study.plan.settings.retinas.retinas)
    rows = []
    for name, generate in generators.items():
        selection = select(study.trials, study.plan.partition, generate, [size], study.progress, EXHAUSTIVE_POOL)
        result = selection.stability(EER, size)
        rows.append((name, result.fitted_performance, result.performance_mean))
    note = (
        f"Ensembles of {size} from the best {EXHAUSTIVE_POOL} retinas. The exhaustive search gives each member its own "
        f"threshold, from {len(EXHAUSTIVE_THRESHOLDS)}."
    )
    columns = {"Generation": "", "EER, fitted writers": ".1%", "EER, unseen writers": ".1%"}
    return Section("Exhaustive generation", (table("Exhaustive generation", note, columns, rows),))
