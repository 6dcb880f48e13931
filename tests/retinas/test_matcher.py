import numpy as np
import pytest
from PIL import Image

from sigverify_gui.base import parallel
from sigverify_gui.imaging.files.page import Page
from sigverify_gui.imaging.ink import extract
from sigverify_gui.imaging.tracing.line import CentreLine
from sigverify_gui.retinas.matcher import enrol, measure
from sigverify_gui.retinas.rotation import half_turns
from sigverify_gui.retinas.settings import RetinaSettings
from sigverify_gui.synthetic.writer import Writer

WRITER = Writer(57)


def traced(image, turn_deg=0):
    """Pillow turns anticlockwise as seen."""
    turned = image.rotate(turn_deg, Image.Resampling.BICUBIC, expand=True, fillcolor=int(np.median(image)))
    return extract(Page(turned, None)).line


@pytest.fixture(scope="module")
def references():
    return [traced(WRITER.genuine(number)) for number in range(5)]


@pytest.fixture(scope="module")
def model(references):
    return enrol(references, RetinaSettings())


@pytest.mark.parametrize("turn_deg", [10, -25, 90, 180, -130])
def test_the_rotation_undoes_the_turn_of_a_really_turned_image(model, turn_deg):
    upright, turned = (measure(traced(WRITER.genuine(9), turn), model) for turn in (0, turn_deg))
    assert half_turns(turned.rotation_deg - upright.rotation_deg + turn_deg) == pytest.approx(0, abs=1)
    assert np.median(np.abs(np.log(turned.distances / upright.distances))) < 0.04


def test_a_turned_reference_is_aligned_with_the_others(references, model):
    tilted = enrol([*references[:4], traced(WRITER.genuine(4), 20)], RetinaSettings())
    change = tilted.rotations_deg - model.rotations_deg
    assert change - change[0] == pytest.approx([0, 0, 0, 0, -20], abs=1.5)


def test_a_reference_measures_as_it_did_when_enrolled_whatever_its_place_and_size(references, model):
    measurement = measure(references[2].moved(3 * np.eye(2), np.array([500, -40])), model)
    assert measurement.rotation_deg == pytest.approx(model.rotations_deg[2])
    assert measurement.distances == pytest.approx(model.distances[2], rel=1e-4)


def test_the_writer_is_nearer_than_imitators_and_they_than_other_writers(model):
    genuine, imitations, others = (
        [np.median(measure(traced(sign(number)), model).distances / model.distances.mean(0)) for number in (5, 6, 7)]
        for sign in (WRITER.genuine, WRITER.imitation, Writer(17).genuine)
    )
    assert max(genuine) < min(imitations)
    assert max(imitations) < min(others)


@pytest.mark.parametrize("threads", [1, 3])
def test_the_thread_count_changes_nothing(references, model, threads, monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: threads)
    assert np.array_equal(enrol(references, RetinaSettings()).distances, model.distances)


# Three sides of a box, of which the rigid grid's middle retina sees nothing, and the same with a bar through that.
CORNERS = np.array([[0.0, 0], [200, 0], [200, 400], [0, 400], [100, 180], [100, 220]])
HOLLOW, BARRED, MIDDLE = CentreLine(CORNERS[:4], np.array([0, 4])), CentreLine(CORNERS, np.array([0, 4, 6])), 7


@pytest.mark.parametrize(
    ("barred", "hollow", "votes"), [(0, 3, False), (2, 1, False), (3, 4, False), (3, 3, True), (1, 0, True)]
)
def test_a_retina_abstains_unless_enough_references_have_ink_there(barred, hollow, votes):
    model = enrol([BARRED] * barred + [HOLLOW] * hollow, RetinaSettings(zoning="rigid", radius_px=60))
    assert (model.rings[MIDDLE] is not None) == votes
    assert np.isfinite(model.distances[:, MIDDLE]).tolist() == [votes] * barred + [False] * hollow
    assert np.isfinite(measure(BARRED, model).distances[MIDDLE]) == votes
    assert measure(HOLLOW, model).distances[MIDDLE] == np.inf
    assert np.isfinite(model.distances[:, -1]).all()
