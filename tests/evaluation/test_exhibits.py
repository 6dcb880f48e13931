"""The exhibit simulator, and a corpus under its conditions."""

import shutil
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from sigverify_gui.base.errors import Cancelled, SigverifyError
from sigverify_gui.base.messages import Message
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.verification.finding import ComparisonOptions
from sigverify_gui.evaluation import cache as score_cache
from sigverify_gui.evaluation.corpus import Corpus, CorpusWriter
from sigverify_gui.evaluation.exhibits import trials
from sigverify_gui.evaluation.exhibits.conditions import CONDITIONS, GROUPS, MIXED, named, simulate
from sigverify_gui.evaluation.exhibits.sheet import HANDWRITING, PRINT, lifted
from sigverify_gui.evaluation.exhibits.stock import Stock, system_fonts
from sigverify_gui.evaluation.exhibits.trials import ExhibitPlan, exhibit_of, under_conditions
from sigverify_gui.evaluation.protocol import Protocol
from sigverify_gui.imaging.files.page import read_page
from sigverify_gui.imaging.ink import ink_or_reason
from sigverify_gui.synthetic.writer import Writer

NO_FONTS, SOME_FONTS = Stock(fonts=()), Stock(fonts=system_fonts()[:4])
NAMES = [*CONDITIONS, MIXED]
HANDWRITTEN = "date", "label", "neighbour"
PRINTED = [name for name in GROUPS["clutter"] if name not in HANDWRITTEN]


@cache
def signature(writer=57, scale=0.4):
    return lifted(np.asarray(Writer(writer).genuine(0, scale=scale)))


def simulated(name, seed=1, written=None, stock=NO_FONTS):
    random = np.random.default_rng(seed)
    return simulate(written or signature(), named(name, random), random, stock)


def darkness(exhibit):
    """The share of the paper's light that each pixel lacks, from the picture alone."""
    darkest = exhibit.pixels.min(2)
    return 1 - darkest / np.quantile(darkest, 0.99)


def own_ink(exhibit):
    """The core of the signature's strokes, from the signature alone. It lies in the middle of an undamaged sheet."""
    core = signature().darkness > 255 * 0.6 * signature().level
    margins = np.subtract(exhibit.pixels.shape[:2], core.shape) // 2
    return np.pad(core, margins[:, None])


def near(mask):
    return cv2.dilate(mask.astype(np.uint8), np.ones((7, 7), np.uint8)) > 0


def ink_size(exhibit):
    return np.ptp(np.argwhere(darkness(exhibit) > 0.25), axis=0)


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=5)
@given(
    st.integers(0, 2),
    st.sampled_from([0.05, 0.25]),
    st.integers(0, 2**32),
    st.sampled_from([NO_FONTS, SOME_FONTS]),
    st.lists(st.sampled_from(NAMES), max_size=1),
)
def test_every_condition_runs_on_any_signature_and_repeats_itself(name, writer, scale, seed, stock, others):
    first, again = (simulated("+".join([name, *others]), seed, signature(writer, scale), stock) for _ in range(2))
    height, width, colours = first.pixels.shape
    assert (colours, first.pixels.dtype, first.truth.shape) == (3, np.uint8, (height, width, 2))
    assert first.truth[..., HANDWRITING].any()
    assert np.isfinite(first.boxes[0]).all()
    np.testing.assert_array_equal(first.pixels, again.pixels)
    np.testing.assert_array_equal(first.truth, again.truth)


def test_a_file_that_is_no_font_is_passed_over(tmp_path):
    (tmp_path / "broken.ttf").write_text("Dear Sir")
    stock = Stock(fonts=[tmp_path / "broken.ttf", tmp_path / "absent.ttf"])
    np.testing.assert_array_equal(simulated("typescript", stock=stock).pixels, simulated("typescript").pixels)
    assert stock.fingerprint() != NO_FONTS.fingerprint()


def test_a_clean_sheet_holds_the_signature_and_nothing_else():
    exhibit = simulated("clean")
    dark, written = darkness(exhibit) > 0.25, exhibit.truth[..., HANDWRITING] > 127
    rows, columns = np.nonzero(dark)
    assert not exhibit.truth[..., PRINT].any()
    assert (dark & written).sum() / (dark | written).sum() > 0.8
    np.testing.assert_allclose(exhibit.boxes, [[columns.min(), rows.min(), columns.max(), rows.max()]], atol=3)


@pytest.mark.parametrize("name", GROUPS["clutter"])
def test_clutter_leaves_the_signature_where_the_truth_says(name):
    exhibit = simulated(name)
    own = own_ink(exhibit)
    assert (exhibit.truth[own, HANDWRITING] == 255).all()
    assert darkness(exhibit)[own].min() > 0.4 * signature().level


@pytest.mark.parametrize("name", PRINTED)
def test_print_darkens_the_picture_where_the_truth_says_and_is_no_handwriting(name):
    exhibit = simulated(name)
    written = exhibit.truth[..., HANDWRITING] > 0
    printed = (exhibit.truth[..., PRINT] > 200) & ~near(written)
    bare = (exhibit.truth[..., PRINT] == 0) & ~near(written)
    assert printed.any()
    assert darkness(exhibit)[printed].mean() > darkness(exhibit)[bare].mean() + 0.015
    assert written.sum() == pytest.approx(np.count_nonzero(simulated("clean").truth[..., HANDWRITING]), rel=0.01)


@pytest.mark.parametrize("name", HANDWRITTEN)
def test_other_writing_is_handwriting_outside_the_signatures_box(name):
    exhibit = simulated(name)
    other = exhibit.truth[..., HANDWRITING] > 200
    left, top, right, bottom = exhibit.boxes[0].astype(int)
    other[top:bottom, left:right] = False
    assert other.sum() > 30
    assert darkness(exhibit)[other].mean() > 0.15
    assert not exhibit.truth[..., PRINT].any()
    assert len(exhibit.boxes) == (2 if name == "neighbour" else 1)


@pytest.mark.parametrize("name", GROUPS["damage"])
def test_the_truth_follows_the_ink_through_damage(name):
    exhibit = simulated(name)
    written = exhibit.truth[..., HANDWRITING] > 127
    assert darkness(exhibit)[written].mean() > darkness(exhibit)[~near(written)].mean() + 0.1
    assert near(written)[darkness(exhibit) > 0.6 * darkness(exhibit).max()].mean() > 0.99


@pytest.mark.parametrize(
    ("name", "height", "width"),
    [("cut-off", None, 0.75), ("squeezed", 0.66, 1), ("fax", 98 / 204, None), ("felt-tip", 1.03, 1.02)],
)
def test_damage_changes_the_size_as_its_title_says(name, height, width):
    down, across = ink_size(simulated(name)) / ink_size(simulated("clean"))
    assert width is None or across == pytest.approx(width, abs=0.06)
    assert height is None or down / (1 if width else across) == pytest.approx(height, abs=0.07)


def test_a_light_copy_loses_ink_and_a_felt_tip_adds_it():
    light, clean, felt = (np.sum(darkness(simulated(name)) > 0.25) for name in ("light-copy", "clean", "felt-tip"))
    assert 0 < 1.3 * light < clean < felt / 1.3
    assert set(np.unique(simulated("light-copy").pixels)) == {0, 255}


def test_an_exhibit_depends_on_the_pixels_and_the_seed_but_not_on_the_label(tmp_path):
    genuine, forged = tmp_path / "genuine.png", tmp_path / "forged.bmp"
    for path in (genuine, forged):
        Writer(1).genuine(0, scale=0.3).save(path)
    assert exhibit_of(genuine, MIXED, 0, NO_FONTS).content == exhibit_of(forged, MIXED, 0, NO_FONTS).content
    assert exhibit_of(genuine, MIXED, 0, NO_FONTS).content != exhibit_of(genuine, MIXED, 1, NO_FONTS).content
    assert exhibit_of(genuine, "clean", 0, NO_FONTS).content == genuine.read_bytes()


def test_a_file_that_cannot_be_treated_is_never_judged_untreated(unusable, scans, monkeypatch):
    assert all(isinstance(ink_or_reason(exhibit_of(path, "fax", 0, NO_FONTS)), Message) for path in unusable)
    monkeypatch.setattr(trials, "lifted", lambda grey: None)
    assert ink_or_reason(exhibit_of(scans.genuine, "fax", 0, NO_FONTS)).code == "refusal.not-lifted"


def test_a_very_large_signature_is_reduced_first(scans, monkeypatch):
    whole = read_page(exhibit_of(scans.genuine, "fold", 0, NO_FONTS)).image.width
    monkeypatch.setattr(trials, "LARGEST_RADIUS_PX", 100)
    assert read_page(exhibit_of(scans.genuine, "fold", 0, NO_FONTS)).image.width < 0.55 * whole


@pytest.fixture
def corpus(scans):
    return Corpus("one", (CorpusWriter("57", tuple(scans.references[:4]), (scans.imitation,)),))


@pytest.fixture
def plan():
    return ExhibitPlan(default_profile(), ComparisonOptions("retina-vote"), Protocol(3, 1, earliest=True), 1)


def test_the_label_changes_nothing_about_a_trial(corpus, plan, scans):
    writer = replace(corpus.writers[0], forged=(scans.references[3],))
    found = under_conditions(replace(corpus, writers=(writer,)), ["squeezed"], plan, NO_FONTS)["squeezed"]
    assert found.genuine.tolist() == [True, False]
    assert found.score[0] == found.score[1]
    assert found.verdict[0] == found.verdict[1]


def test_a_trial_is_what_a_case_finds(corpus, plan, scans, make_case, tmp_path):
    found = under_conditions(corpus, ["skewed-rule"], replace(plan, options=ComparisonOptions()), NO_FONTS)[
        "skewed-rule"
    ]
    (tmp_path / "exhibit.ppm").write_bytes(exhibit_of(scans.imitation, "skewed-rule", 0, NO_FONTS).content)
    case = make_case(scans.references[:3], [tmp_path / "exhibit.ppm"]).compute()
    assert found.score[1] == pytest.approx(case.finding(case.state.questioned[0]).score)


def test_unreadable_and_tiny_signatures_get_no_verdict(corpus, plan, tmp_path):
    (tmp_path / "letter.png").write_text("Dear Sir")
    Writer(57).imitation(0, scale=0.02).save(tmp_path / "tiny.png")
    Image.new("L", (1, 1)).save(tmp_path / "dot.png")
    writer = replace(corpus.writers[0], forged=tuple(tmp_path.iterdir()))
    found = under_conditions(replace(corpus, writers=(writer,)), ["cut-off"], replace(plan, most=3), NO_FONTS)
    assert found["cut-off"].verdict[~found["cut-off"].genuine].tolist() == [trials.NO_VERDICT] * 3


def test_a_corpus_too_small_is_refused(corpus, plan):
    with pytest.raises(SigverifyError, match="enough genuine"):
        under_conditions(corpus, ["fax"], replace(plan, protocol=Protocol(4)), NO_FONTS)


def test_the_cache_is_used_only_while_everything_is_the_same(corpus, plan, scans, tmp_path, monkeypatch):
    first = under_conditions(corpus, ["clean"], plan, NO_FONTS, cache=tmp_path)["clean"]

    def refuse(*_):
        raise Cancelled

    def is_cached(corpus=corpus, condition="clean", stock=NO_FONTS, **changes):
        try:
            again = under_conditions(corpus, [condition], replace(plan, **changes), stock, cache=tmp_path)
        except Cancelled:
            return False
        return np.array_equal(again[condition].score, first.score)

    def with_forgery(path):
        return replace(corpus, writers=(replace(corpus.writers[0], forged=(path,)),))

    monkeypatch.setattr(trials, "exhibit_of", refuse)
    (tmp_path / "font.ttf").write_bytes(b"glyphs")
    assert is_cached()
    assert is_cached(with_forgery(shutil.copyfile(scans.imitation, tmp_path / "renamed.png")))
    assert not is_cached(with_forgery(scans.genuine))
    assert not is_cached(condition="fax")
    assert not is_cached(stock=Stock(fonts=[tmp_path / "font.ttf"]))
    assert not is_cached(profile=replace(plan.profile, tiers=plan.profile.tiers[:1]))
    assert not is_cached(options=ComparisonOptions("retina-vote", originals=True))
    assert not is_cached(protocol=replace(plan.protocol, seed=1))
    assert not is_cached(most=2)
    monkeypatch.setattr(score_cache, "ENGINE_VERSION", score_cache.ENGINE_VERSION + 1)
    assert not is_cached()
