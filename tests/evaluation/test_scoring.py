import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from sigverify_gui.base.errors import Cancelled
from sigverify_gui.engine.verification.writer import Settings, enrol, measure
from sigverify_gui.evaluation import cache, scoring
from sigverify_gui.evaluation.corpus import open_corpus
from sigverify_gui.evaluation.protocol import Protocol
from sigverify_gui.evaluation.trials import Kind
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import ink_or_reason

ARRAYS = {"rows": np.arange(3), "problems": np.array(["a"])}


@pytest.fixture
def small(lab, tmp_path):
    """One writer with four genuine signatures and a forgery, free to be altered."""
    for kind, count in (("genuine", 4), ("forged", 1)):
        (tmp_path / "small/A" / kind).mkdir(parents=True)
        for file in sorted((lab.clean / "writer 001" / kind).iterdir())[:count]:
            shutil.copy(file, tmp_path / "small/A" / kind)
    return tmp_path / "small"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Return a function that scores a folder through one cache, and says whether it had to enrol anyone."""
    enrolled = []
    monkeypatch.setattr(scoring, "enrol", lambda *arguments: enrolled.append(1) or enrol(*arguments))

    def scored(folder, settings=None, **protocol):
        enrolled.clear()
        protocols = [Protocol(3, draws=1, **protocol)]
        (trials,) = scoring.score([open_corpus(folder)], protocols, settings or Settings(), tmp_path / "cache")
        return trials, bool(enrolled)

    return scored


def test_draws_are_nested_repeatable_and_each_writers_own():
    usable = list(range(20))
    few, many = (Protocol(count).drawn("A", usable, usable) for count in (3, 8))
    assert all(set(a.references) < set(b.references) for a, b in zip(few, many, strict=True))
    assert few == Protocol(3).drawn("A", usable, usable) != Protocol(3).drawn("B", usable, usable)
    assert few[0] != few[1]
    assert Protocol(20).drawn("A", usable, usable) == []


def test_each_trial_has_its_true_label_and_is_no_reference(make_study):
    trials = make_study().trials
    assert np.bincount(trials.kind).tolist() == [24, 24, 30]
    for kind, number, index in zip(trials.kind, trials.draw, trials.file, strict=True):
        draw, file = trials.draws[number], trials.files[index]
        assert file not in draw.references
        assert {one.parts[-3:-1] for one in draw.references} == {(draw.writer, "genuine")}
        assert (file.parts[-3] != draw.writer, file.parts[-2] == "forged") == (
            kind == Kind.RANDOM,
            kind == Kind.SKILLED,
        )


def test_a_trials_scores_are_those_that_a_case_would_get(make_study):
    trials = make_study().trials
    files = trials.files[trials.file[-1]], *trials.draws[trials.draw[-1]].references
    questioned, *references = (ink_or_reason(Source.from_path(file)) for file in files)
    np.testing.assert_array_equal(measure(questioned, enrol(references, Settings())).raw.z_p, trials.raw.z_p[-1])


def test_a_second_copy_of_an_image_is_listed_and_never_questioned(small, run):
    with Image.open(small / "A/genuine/01.png") as image:
        image.save(small / "A/genuine/copy.tif", dpi=image.info["dpi"])
    trials, _ = run(small)
    assert len(trials) == 2
    assert [one.message for one in trials.problems] == ["copy.tif: left out, as it is the same image as 01.png."]


def test_a_writer_filed_twice_is_reported(small, run):
    """Otherwise the same signatures are on both sides of a partition."""
    shutil.copytree(small / "A", small / "B")
    assert run(small)[0].problems


def test_the_cache_follows_content_and_settings_but_not_place(small, run, lab, monkeypatch):
    first, worked = run(small)
    assert worked
    moved = small.rename(small.with_name("moved"))
    again, worked = run(moved)
    assert not worked
    np.testing.assert_equal(again.raw.scores, first.raw.scores)
    assert all(file.exists() for file in again.files)

    assert run(moved, seed=1)[1]
    assert run(moved, replace(Settings(), retinas=replace(Settings().retinas, passes=1)))[1]
    shutil.copy2(lab.clean / "writer 001/forged/02.png", moved / "A/forged/01.png")
    assert not np.array_equal(run(moved)[0].raw.z_p, first.raw.z_p)
    for name, other in (("ENGINE_VERSION", -1), ("__version__", "0"), ("_weights", str)):
        monkeypatch.setattr(cache, name, other)
        assert run(moved)[1], name


def test_exhibits_are_made_of_both_classes_and_leave_the_scans_trials_as_they_were(small, run):
    plain, with_exhibits = run(small)[0], run(small, exhibits=1)[0]
    np.testing.assert_equal(with_exhibits[with_exhibits.condition == 0].raw.scores, plain.raw.scores)
    assert set(with_exhibits.kind[with_exhibits.condition > 0]) == {Kind.GENUINE, Kind.SKILLED}


@pytest.mark.parametrize(("writers", "draws", "exhibits"), [(5, 2, 12), (22, 2, 12), (44, 1, 6), (5000, 1, 1)])
def test_a_large_corpus_gives_each_writer_fewer_trials(writers, draws, exhibits):
    shared = Protocol(8, draws=2, most=12, exhibits=12).shared_among(writers)
    assert (shared.draws, shared.exhibits) == (draws, exhibits)
    assert Protocol(8).shared_among(writers) == Protocol(8)


def test_a_damaged_cache_is_scored_again_and_mended(small, run, tmp_path):
    first, _ = run(small)
    (file,) = (tmp_path / "cache").iterdir()
    file.write_bytes(file.read_bytes()[:-40])
    again, worked = run(small)
    np.testing.assert_equal(again.raw.scores, first.raw.scores)
    assert (worked, run(small)[1]) == (True, False)


def test_no_damaged_byte_in_the_cache_stops_a_run_or_changes_a_score(tmp_path, monkeypatch):
    cache.cached(tmp_path, "key", lambda: ARRAYS)
    monkeypatch.setattr(cache, "write_whole", lambda *_: None)
    (file,) = tmp_path.iterdir()
    whole = file.read_bytes()
    for place in range(len(whole)):
        for flip in (1, 128):
            file.write_bytes(whole[:place] + bytes([whole[place] ^ flip]) + whole[place + 1 :])
            np.testing.assert_equal(cache.cached(tmp_path, "key", lambda: ARRAYS), ARRAYS)


def test_cancelling_stops_within_a_writer_and_keeps_nothing_partial(small, tmp_path):
    calls = []

    def cancel(*report):
        calls.append(report)
        if len(calls) > 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        scoring.score([open_corpus(small)], [Protocol(3)], Settings(), tmp_path / "cache", cancel)
    assert not list(tmp_path.glob("cache/*"))
