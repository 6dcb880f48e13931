import io
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy.spatial import KDTree

from sigverify_gui.base import parallel
from sigverify_gui.base.errors import Cancelled, NotAssessable, SigverifyError
from sigverify_gui.copies.check import copies_among, copies_of, register
from sigverify_gui.copies.chords import ones
from sigverify_gui.copies.imprint import imprint
from sigverify_gui.copies.shortlist import shortlist
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.imaging.tracing.line import CentreLine, turn_matrix
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer


def line_of(image):
    return read_ink(Source.from_bytes("scan.png", png(image))).line


@pytest.fixture(scope="module")
def lines():
    return [line_of(Writer(57).genuine(number)) for number in range(40)]


@pytest.fixture(scope="module")
def genuine(lines):
    return [imprint(line) for line in lines]


def moved(line, turn, zoom=1.0, stretch=1.0, axis=0.0):
    """Return a line's imprint under a known change, and that change as (2, 3)."""
    linear = zoom * turn_matrix(turn + axis) @ np.diag([stretch, 1]) @ turn_matrix(-axis)
    shift = 20 - (line.points @ linear.T).min(0)
    return imprint(line.moved(linear, shift)), np.column_stack([linear, shift])


def under(matrix, line):
    return line.points @ matrix[:, :2].T + matrix[:, 2]


def stroke(path):
    return CentreLine(np.column_stack([path.imag, path.real]) + 400, np.array([0, len(path)]))


@given(st.integers(0, 2**64 - 1))
def test_bits_are_counted(word):
    assert ones(np.uint64(word)) == word.bit_count()


@given(st.integers(0, 19), st.floats(-180, 180), st.floats(0.7, 1.4), st.floats(0.95, 1.05), st.floats(0, 180))
def test_a_known_change_is_recovered_both_ways(lines, genuine, number, turn, zoom, stretch, axis):
    line, (copy, change) = lines[number], moved(lines[number], turn, zoom, stretch, axis)
    there, back = register(genuine[number], copy), register(copy, genuine[number])
    assert there.one_act and back.one_act and there.share > 0.95
    assert np.abs(under(there.matrix, line) - under(change, line)).max() < 0.3
    assert np.abs(under(back.matrix, line.moved(change[:, :2], change[:, 2])) - line.points).max() < 0.3


@pytest.mark.parametrize("damage", ["none", "scribble", "erasure"])
def test_a_disguised_scan_is_matched_with_its_source_alone(genuine, damage):
    image, content = Writer(57).genuine(3), io.BytesIO()
    paper, (width, height) = image.getpixel((0, 0)), image.size
    if damage == "scribble":
        zigzag = [(width * (0.4 + step / 50), height * (0.3 + step % 2 * 0.4)) for step in range(10)]
        ImageDraw.Draw(image).line(zigzag, 50, 4)
    if damage == "erasure":
        image.paste(paper, (0, 0, width // 4, height))
    image = image.resize((round(0.84 * width), round(0.8 * height)), Image.Resampling.LANCZOS)
    image.rotate(130, Image.Resampling.BICUBIC, expand=True, fillcolor=paper).save(content, "JPEG", quality=15)
    copy = imprint(line_of(Image.open(content)))
    assert copies_of(copy, genuine) == [3]
    assert copies_among([*genuine, copy]) == [(3, 40)]


def test_no_two_genuine_signatures_match(genuine):
    assert [copies_of(one, genuine) for one in genuine] == [[index] for index in range(40)]


def test_a_plain_loop_must_coincide_more_closely_than_a_name():
    along, random = np.linspace(0, 1, 800), np.random.default_rng(0)
    waves = np.sin(np.pi * np.outer(along, np.arange(1, 7))) / np.arange(1, 7)
    loop = 400 * (along - 0.5) + 120 * np.sin(6.28 * along) + 150j * np.cos(6.28 * along)
    loops = [stroke(loop + waves @ (random.normal(0, 4, (6, 2)) @ [1, 1j])) for _ in range(12)]
    found = [register(one, other) for one, other in combinations(map(imprint, loops), 2)]
    assert any(one.share > 0.8 and one.gap_px < 0.4 for one in found)
    assert not any(one.one_act for one in found)
    assert register(imprint(loops[0]), moved(loops[0], 40)[0]).one_act


def test_a_printed_box_round_two_signatures_neither_makes_nor_hides_a_match(lines):
    corners = np.array([-300 - 170j, 300 - 170j, 300 + 170j, -300 + 170j, -300 - 170j])
    box = stroke(np.interp(np.linspace(0, 4, 2000), range(5), corners)).points

    def boxed(line):
        points = np.vstack([0.55 * (line.points - line.points.mean(0)) + 400, box])
        return imprint(CentreLine(points, np.append(line.starts, len(points))))

    assert copies_of(boxed(lines[0]), [boxed(lines[1]), boxed(lines[2]), imprint(lines[0])]) == [2]


@pytest.mark.parametrize("turn", [0, 77, 180, -100])
def test_merely_similar_signatures_are_overlaid_at_any_turn(lines, genuine, turn):
    line, (other, change) = line_of(Writer(57).imitation(0)), moved(lines[1], turn, 1.1)
    found = register(imprint(line), other, rigid=True)
    (cos, minus_sin), (sin, same_cos) = found.matrix[:, :2]
    assert (cos, sin) == pytest.approx((same_cos, -minus_sin))
    assert abs(np.angle(complex(cos, sin) / np.exp(1j * np.radians(turn)), deg=True)) < 10
    assert np.median(KDTree(under(change, lines[1])).query(under(found.matrix, line))[0]) < 6
    assert not found.one_act


def test_a_rigid_fit_keeps_the_decision_on_a_stretched_copy(lines, genuine):
    copy, change = moved(lines[0], 30, stretch=1.05)
    found = register(genuine[0], copy, rigid=True)
    assert found.one_act and found.share < register(genuine[0], copy).share
    assert np.ptp(np.linalg.svd(found.matrix[:, :2])[1]) < 1e-9
    assert np.abs(under(found.matrix, lines[0]) - under(change, lines[0])).max() < 8


def test_a_line_without_landmarks_is_still_aligned(genuine):
    straight = imprint(stroke(np.linspace(-240, 240, 480) + 0j))
    found = register(straight, genuine[0])
    assert np.isfinite(found.matrix).all() and not found.one_act
    assert copies_among([straight, *genuine, straight]) == [(0, 41)]


def test_a_batch_gives_the_same_pairs_in_any_order_on_any_cores(lines, genuine, monkeypatch):
    batch = [*genuine, genuine[2], moved(lines[2], 50)[0], moved(lines[7], -120, 0.9, 1.05)[0]]
    expected = [(2, 40), (2, 41), (7, 42), (40, 41)]
    assert copies_among(batch) == expected
    for cores in (1, 3):
        monkeypatch.setattr(parallel, "cores", lambda cores=cores: cores)
        order = np.random.default_rng(cores).permutation(len(batch))
        assert sorted(tuple(sorted(order[[i, j]])) for i, j in copies_among([batch[at] for at in order])) == expected
    assert copies_among(batch[:3] + batch[-3:]) == [(2, 3), (2, 4), (3, 4)]
    assert copies_among([]) == copies_among(batch[:1]) == copies_of(batch[0], []) == []


def test_many_copies_are_each_paired_with_a_few(lines, genuine):
    for batch in [moved(lines[0], turn)[0] for turn in range(200)], genuine[:1] * 200:
        pairs = copies_among(batch)
        assert set(np.ravel(pairs)) == set(range(200)) and len(pairs) <= 200 * 10


def test_the_shortlist_is_short_and_holds_each_copy_with_its_source(lines, genuine):
    copies = [moved(line, 9 * number, 1.1, 1.05, 20 * number)[0] for number, line in enumerate(lines)]
    pairs = shortlist(genuine + copies, "", parallel.silent)
    assert set(pairs) >= {(number, number + 40) for number in range(40)}
    assert len(pairs) <= 80 * 9 and all(i < j for i, j in pairs)


def test_the_oddest_of_a_batch_is_compared_with_all_the_rest(genuine):
    stranger = imprint(line_of(Writer(3).genuine(0)))
    assert set(shortlist([*genuine, stranger], "", parallel.silent)) >= {(number, 40) for number in range(40)}


def test_a_batch_can_be_cancelled(genuine):
    def cancel(stage, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        copies_among(genuine, cancel)


def test_the_longest_line_has_a_small_imprint():
    along = np.linspace(0, 1, 10_000)
    long = imprint(stroke(480 * (along - 0.5) + 50 * np.sin(170 * along) + 70j * np.sin(190 * along)))
    assert long.length_px > 9000
    assert sum(np.asarray(value).nbytes for value in vars(long).values()) <= 8192


def test_too_little_line_and_a_damaged_imprint_are_refused(genuine):
    with pytest.raises(NotAssessable, match="too short"):
        imprint(CentreLine(np.empty((0, 2)), np.zeros(1, np.int64)))
    one = genuine[0]
    for damage in ({"landmarks": one.landmarks[:3]}, {"bends": one.bends[1:]}, {"codes": one.codes.astype(float)}):
        with pytest.raises(SigverifyError, match="damaged"):
            replace(one, **damage)
