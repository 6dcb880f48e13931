"""The exhibits experiment, on trials whose rates are known."""

import json
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.evaluation.exhibits.conditions import GROUPS, TITLES
from sigverify_gui.evaluation.exhibits.rates import rates_of
from sigverify_gui.evaluation.exhibits.trials import ExhibitTrials
from sigverify_gui.evaluation.study import Plan
from sigverify_gui.lab import exhibits
from sigverify_gui.lab.experiments import chosen_experiments, experiment

NAN = np.nan
KNOWN = ExhibitTrials(
    writer=np.array([0, 0, 1, 1] * 2),
    signature=np.arange(8),
    genuine=np.repeat([True, False], 4),
    score=np.array([3, 2, -1, NAN, 1, 0.5, -2, -3]),
    log10_lr=np.array([1, NAN, -1, NAN, 1, 1, -1, NAN]),
    verdict=np.array([1, 1, -1, 0, 1, 1, -1, 0]),
)
SILENT = replace(KNOWN, score=np.full(8, NAN), log10_lr=np.full(8, NAN), verdict=np.zeros(8, int))


@pytest.fixture
def asked(monkeypatch):
    """Stand in for the simulation, and collect what it was asked. A fax gets no score, and the rest are `KNOWN`."""
    calls = []

    def under_conditions(corpus, conditions, plan, *_):
        calls.append((corpus, plan))
        return {name: SILENT if name == "fax" else KNOWN for name in conditions}

    monkeypatch.setattr(exhibits, "under_conditions", under_conditions)
    return calls


@pytest.fixture
def small_study(make_study, one_writer):
    return partial(make_study, one_writer)


def test_the_rates_are_those_worked_out_by_hand(asked, small_study):
    study = small_study(method="combined", references=5, conditions=["fax", "squeezed"])
    table = experiment(study, "exhibits").tables[0]
    fax, squeezed, both = (list(row[1:]) for row in table.rows)
    right, wrong = np.log2(1.1), np.log2(11)
    cost = (right + 1 + wrong + 1 + wrong + wrong + right + 1) / 8
    assert fax == pytest.approx([8, 1, 0, 0, 1, 1, 0, 1])
    assert squeezed == pytest.approx([8, 0.5, 0.25, 0.5, 0.25, cost, 0.5, 3 / 8])
    assert both == pytest.approx([16, 0.75, 0.125, 0.25, 0.625, (cost + 1) / 2, 0.25, 11 / 16])
    assert (table.keys, table.totals) == (("fax", "squeezed", "damage"), {2})


def test_questioning_the_same_signatures_again_narrows_no_interval():
    once, often = rates_of(KNOWN), rates_of(ExhibitTrials.pooled([KNOWN] * 20))
    assert (often.genuine, often.forged) == (once.genuine, once.forged)
    assert (once.forged.wrong.low, once.forged.wrong.high) == (0, 1)  # one writer has every error
    assert rates_of(SILENT).genuine.wrong.high == pytest.approx(0.49, abs=0.001)  # Wilson's, for none in 4


def test_every_condition_is_run_unless_some_are_named_but_never_as_part_of_all(asked, small_study):
    section = experiment(small_study(), "exhibits")
    rows = json.loads(json.dumps([table.records() for table in section.tables], allow_nan=False))[0]
    assert {row["key"] for row in rows} == {*TITLES, "clutter", "damage"}
    assert {(row["Cllr"], row["Wrong by 10"], row["No ratio"]) for row in rows} == {(None, None, None)}
    assert "exhibits" not in chosen_experiments(["all"])


def test_a_group_stands_for_its_conditions_and_each_is_run_once():
    assert Plan(conditions=["fax", "damage"]).conditions == (
        "fax",
        *(name for name in GROUPS["damage"] if name != "fax"),
    )


def test_the_plan_reaches_the_simulation(asked, small_study):
    profile = replace(default_profile(), name="Own")
    study = small_study(profile=profile, originals=True, later_sitting=True, draws=2, questioned=3, conditions="fax")
    study.plan = replace(study.plan, partition=replace(study.plan.partition, seed=7))
    note = experiment(study, "exhibits").tables[0].note
    ((_, plan),) = asked
    assert (plan.profile.name, plan.options.method, plan.options.originals, plan.most) == (
        "Own",
        "retina-vote",
        True,
        3,
    )
    assert (plan.protocol.references, plan.protocol.draws, plan.protocol.seed, plan.protocol.earliest) == (
        3,
        2,
        7,
        True,
    )
    assert "The profile “Own” judged" in note


def test_the_shipped_profile_is_named_and_warned_of_if_it_saw_these_files(asked, small_study, monkeypatch):
    study = small_study(conditions=["fax"])
    section = experiment(study, "exhibits")
    assert [one for one in ("simulated", "shipped profile “Default”") if one not in section.tables[0].note] == []
    assert section.warnings == ()
    seen = replace(default_profile(), fitted_on=study.trials.fingerprints[:5])
    monkeypatch.setattr(exhibits, "default_profile", lambda: seen)
    section = experiment(study, "exhibits")
    assert "fitted on 5 of these files" in section.warnings[0]
    assert section.warnings[0] in section.tables[0].note
    assert study.warnings == []


def test_what_the_run_left_out_is_left_out_here_too(asked, make_study, one_writer, tmp_path):
    first = shutil.copytree(one_writer / "writer 001", tmp_path / "writer 001")
    shutil.copy(first / "genuine/01.png", first / "forged/copy.png")
    shutil.copytree(first, tmp_path / "writer 001 again")
    experiment(make_study(tmp_path, conditions=["fax"]), "exhibits")
    ((corpus, _),) = asked
    assert [(one.name, len(one.genuine), len(one.forged)) for one in corpus.writers] == [("writer 001", 6, 2)]
