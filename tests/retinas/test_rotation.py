import numpy as np
import pytest

from sigverify_gui.retinas.rotation import half_turns, mean_lead, rotation_deg, unwrap


def test_the_worked_example_of_section_5_4_3():
    path = np.array([6, 6, 6, 7, 7, 8, 9, 9, 10, 1, 1, 1, 1, 2, 2, 3, 4, 4, 5, 6]) - 1
    assert (unwrap(path, 10) + 1).tolist() == [6, 6, 6, 7, 7, 8, 9, 9, 10, 11, 11, 11, 11, 12, 12, 13, 14, 14, 15, 16]
    assert mean_lead(path, 10) == pytest.approx(4.9)
    assert rotation_deg(path, 10) == pytest.approx(176.4)


@pytest.mark.parametrize("frames_ahead", [0, 1, -1, 64, 127, -127])
def test_a_path_that_runs_ahead_gives_the_angle_of_that_many_frames(frames_ahead):
    path = np.roll(np.repeat(np.arange(64), 4), -frames_ahead)
    assert rotation_deg(path, 64) == pytest.approx(frames_ahead * 360 / 256)


def test_angles_are_given_within_half_a_turn():
    assert [half_turns(angle) for angle in (0, 179, 180, 350, -190, 725)] == [0, 179, -180, -10, 170, 5]
