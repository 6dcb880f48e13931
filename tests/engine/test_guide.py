import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageChops

from sigverify_gui.case.actions.items import Remove, SetRegion
from sigverify_gui.case.audit.replay import replay
from sigverify_gui.case.case import Case
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.engine.verification.guide import (
    LEAST_LEFT_OUT,
    MOST_OVERLAP,
    Guide,
    _clear_cuts,
    guided,
    guided_by_one_another,
)
from sigverify_gui.evaluation.exhibits.other_hands import hand_lettered
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import ink_or_reason, read_ink
from sigverify_gui.imaging.refusals import needs_choice
from sigverify_gui.imaging.region import SignatureRegion, Step
from sigverify_gui.synthetic import pages
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer

DATE_FROM = 900


def region(image):
    return SignatureRegion(Source.from_bytes("a.png", png(image)))


def dated(signature):
    paper = Image.new("L", (1500, signature.height), int(np.median(signature)))
    paper.paste(signature)
    date = Image.new("L", paper.size, 255)
    cover = hand_lettered("21/9/19", 75, 4, np.random.default_rng(0))
    date.paste(Image.fromarray(255 - cover // 3 * 2), (DATE_FROM, paper.height // 3))
    return ImageChops.multiply(paper, date)


def references(seed, count=6):
    return [region(Writer(seed).genuine(number)) for number in range(1, count + 1)]


@pytest.fixture(scope="module")
def guide():
    return Guide.of(list(map(read_ink, references(57))))


def read_with(guide, image):
    return guided(one := region(image), ink_or_reason(one), guide)


def length(ink):
    return ink.line.sampled(4).lengths.sum() / ink.zoom


@pytest.mark.parametrize("sign", [Writer(57).genuine, Writer(57).imitation], ids=["genuine", "imitation"])
def test_a_date_is_left_out_and_nothing_else(guide, sign):
    bare, ink = read_ink(region(sign(20))), read_with(guide, dated(sign(20)))
    assert "writing-left-out" in [caveat.code for caveat in ink.caveats]
    assert ink.on_page(ink.line.points)[:, 1].max() < DATE_FROM
    assert length(ink) == pytest.approx(length(bare), rel=0.01)


def test_no_imitation_loses_a_mark(guide):
    assert [read_with(guide, Writer(57).imitation(number)).guidance for number in range(15)] == [None] * 15


def test_a_reference_loses_its_date_by_the_others_in_any_order():
    known = [region(dated(Writer(57).genuine(9))), *references(57, 4)]
    for order in (known, known[::-1]):
        read = guided_by_one_another({one: read_ink(one) for one in order})
        assert [bool(read[one].guidance) for one in known] == [True, False, False, False, False]


def test_two_signatures_of_one_name_on_a_page_wait_for_the_examiner(guide):
    twice = pages.letter(57, signatures=1).image
    twice.paste(Writer(57).imitation(0, scale=0.55), (950, 1350))
    assert needs_choice(read_with(guide, twice))


def test_a_case_chooses_on_a_witnessed_will_anew_when_its_references_change(tmp_path):
    will, case = pages.letter(57, signatures=3), Case()
    (item,) = case.add_questioned([region(will.image)])
    assert needs_choice(case.compute().problem(item))
    for seed, (left, top, right, bottom) in ((57, will.boxes[0]), (59, will.boxes[2])):
        case.do(Remove(case.now.state.references))
        case.add_references(references(seed))
        now = case.compute()
        x, y = np.reshape(now.reading(item).extent, (2, 2)).mean(0)
        assert left < x < right and top < y < bottom
        assert now.ink(item) is None or now.ink(item).digest == now.reading(item).digest
        assert now.decision(item) == "accept"
    with Autosave(case) as autosave:
        autosave.move_to(tmp_path / "will.sigcase").result()
    assert (replay(tmp_path / "will.sigcase").differences, replay(tmp_path / "will.sigcase").recomputed) == ((), 1)
    with Autosave.open(tmp_path / "will.sigcase") as autosave:
        assert autosave.case.now.reading(item).guidance == now.reading(item).guidance


def test_the_examiner_can_keep_a_mark_that_the_references_left_out():
    case, image = Case(), dated(Writer(57).genuine(20))
    case.add_references(references(57))
    (item,) = case.add_questioned([region(image)])
    assert case.compute().reading(item).extent[2] < DATE_FROM
    row, column = np.argwhere(np.asarray(image)[:, DATE_FROM:] < 120)[0].tolist()
    case.do(SetRegion(item, SignatureRegion(item.source, steps=(Step("keep", ((DATE_FROM + column, row),), 5),))))
    assert case.compute().reading(case.now.state.questioned[0]).extent[2] > DATE_FROM + column - 5


def test_the_copy_check_covers_a_signature_that_only_the_references_could_pick():
    will, case = pages.letter(57, signatures=3), Case()
    first, _ = case.add_questioned(
        [region(will.image), region(will.image.rotate(1, Image.Resampling.BICUBIC, fillcolor=255))]
    )
    case.compute()
    case.add_references(references(57))
    assert case.compute().finding(first).copy_alarm


@given(st.integers(1, 12), st.integers(0, 999))
def test_the_clear_cuts_are_those_that_trying_each_finds(count, seed):
    random = np.random.default_rng(seed)
    centres = random.uniform(0, 100, count)
    middles = centres[random.integers(count, size=80)]
    places = middles + random.normal(0, 4, 80)
    distinct, expected = np.unique(middles), []
    for cut in (distinct[1:] + distinct[:-1]) / 2:
        before = middles < cut
        overlap = (places[before].max() - places[~before].min()) / 100
        if overlap < MOST_OVERLAP and LEAST_LEFT_OUT < before.mean() < 1 - LEAST_LEFT_OUT:
            expected.append((overlap, cut))
    assert list(_clear_cuts(places, middles, np.ones(80, bool), 100)) == expected
