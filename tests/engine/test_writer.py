import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from sigverify_gui.base import parallel
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.engine.verification import writer
from sigverify_gui.engine.verification.writer import enrol, measure
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink


@pytest.fixture
def inks(voted):
    return [voted.ink(item) for item in voted.state.references]


@pytest.fixture
def same_result(voted):
    """Say whether references give, to the last bit, what the shared case's own do."""
    ink = voted.ink(voted.state.questioned[0])
    expected = measure(ink, voted.known().model)

    def check(references):
        model = enrol(references, voted.state.settings)
        found = measure(ink, model)
        pairs = zip(
            *([*one.raw.scores.values(), *vars(one.strokes).values()] for one in (found, expected)), strict=True
        )
        same_scores = all(np.array_equal(*pair, equal_nan=True) for pair in pairs)
        return (
            same_scores and found.rotation_deg == expected.rotation_deg and model.digests == voted.known().model.digests
        )

    return check


def test_the_order_of_the_references_changes_nothing(inks, same_result):
    assert same_result(inks[::-1])


@pytest.mark.parametrize("threads", [1, 3])
def test_the_number_of_threads_changes_nothing(inks, same_result, monkeypatch, threads):
    monkeypatch.setattr(parallel, "cores", lambda: threads)
    assert same_result(inks)


def test_a_worker_thread_measures_what_the_main_thread_does(voted):
    ink = voted.ink(voted.state.questioned[0])
    with ThreadPoolExecutor(1) as pool:
        found = pool.submit(measure, ink, voted.known().model).result()
    np.testing.assert_array_equal(found.raw.distances, measure(ink, voted.known().model).raw.distances)


def test_a_duplicate_counts_once_even_in_another_format(inks, same_result, scans):
    stream = io.BytesIO()
    with Image.open(scans.references[0]) as image:
        image.save(stream, "TIFF")
    assert same_result([*inks, inks[1], read_ink(Source.from_bytes("again.tif", stream.getvalue()))])


def test_a_missing_reference_does_change_the_result(inks, same_result):
    assert not same_result(inks[1:])


def test_no_references_and_too_many_are_refused(inks, voted, monkeypatch):
    monkeypatch.setattr(writer, "MOST_REFERENCES", 4)
    for references in ([], inks):
        with pytest.raises(SigverifyError, match=f"usable references, not {len(references)}"):
            enrol(references, voted.state.settings)


def test_results_are_read_only(voted):
    item = voted.state.questioned[0]
    for array in (voted.known().measurement(item).raw.distances, voted.finding(item).retina_scores):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_the_writer_scores_above_an_imitator_even_when_the_scan_is_turned(voted):
    genuine, imitation, turned = map(voted.finding, voted.state.questioned)
    assert min(genuine.score, turned.score) > imitation.score


def test_a_large_turn_is_undone_and_mentioned_but_keeps_its_verdict(voted):
    level, _, turned = voted.state.questioned
    assert voted.finding(turned).rotation_deg == pytest.approx(-70, abs=8)  # the hand itself varies by a few degrees
    assert "large-rotation" in [caveat.code for caveat in voted.finding(turned).caveats]
    assert "large-rotation" not in [caveat.code for caveat in voted.finding(level).caveats]
    assert voted.verdict(turned).decision != "none"
