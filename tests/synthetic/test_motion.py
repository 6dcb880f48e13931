import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigverify_gui.synthetic.motion import arcs, execute
from sigverify_gui.synthetic.plan import ActionPlan, compose


def plan_of(targets, bends_deg=0.0, landings=(0,)):
    count = len(targets)
    lifted = np.isin(np.arange(count), landings)
    return ActionPlan(np.array(targets, complex), np.full(count, bends_deg), lifted, np.zeros(count))


def test_an_anticlockwise_half_turn_to_the_right_passes_under_its_chord():
    points = arcs(np.array(2 + 0j), np.array(180.0), np.array([0, 0.5, 1]))
    assert points == pytest.approx([0, 1 - 1j, 2])


def test_no_bend_is_a_straight_line():
    assert arcs(np.array(3 + 4j), np.array(0.0), np.array(0.25)) == pytest.approx(0.75 + 1j, abs=1e-4)


def test_a_lone_stroke_stays_on_its_circle():
    (run,) = execute(plan_of([-1, 1], 180.0), 0.3, np.ones(2))
    assert np.abs(run.points) == pytest.approx(1)


def test_a_stroke_speeds_up_faster_than_it_slows_down():
    (run,) = execute(plan_of([0, 5]), 0.3, np.ones(2))
    fastest = np.abs(np.diff(run.points)).argmax()
    # A lognormal's mode lies sigma deviates below its median, and the normal CDF of -0.25 is 0.401.
    assert run.points[fastest : fastest + 2].real.mean() / 5 == pytest.approx(0.401, abs=0.03)


def test_only_a_fluent_hand_cuts_a_corner():
    def miss(overlap):
        (run,) = execute(plan_of([0, 1, 1 + 1j]), overlap, np.ones(3))
        return np.abs(run.points - 1).min()

    assert miss(0.05) < 0.001
    assert miss(0.35) > 0.08


def test_the_pen_leaves_nothing_between_a_lift_and_a_landing():
    first, second = execute(plan_of([0, 1, 5, 6], landings=(0, 2)), 0.3, np.ones(4))
    assert first.points.real.max() <= 1
    assert second.points.real.min() >= 5


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**32))
def test_every_run_goes_from_its_first_target_to_its_last(seed):
    plan = compose(np.random.default_rng(seed))
    runs = execute(plan, 0.3, np.ones(len(plan.targets)))
    assert [run.points[0] for run in runs] == pytest.approx(plan.targets[plan.landings], abs=0.1)
    # The pen lifts while still moving, a little short of its last target.
    lifts = np.flatnonzero(np.roll(plan.landings, -1))
    shortfall = np.abs([run.points[-1] for run in runs] - plan.targets[lifts])
    assert (shortfall < 0.02 * np.abs(plan.targets[lifts] - plan.targets[lifts - 1]) + 0.01).all()
