"""The cut on tables with known answers, and the whole grouping on generated and real signatures."""

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import adjusted_rand_score

from sigverify_gui.base.errors import Cancelled, SigverifyError
from sigverify_gui.engine.grouping import pairs
from sigverify_gui.engine.grouping.cut import cut
from sigverify_gui.engine.grouping.groups import MOST_GROUPED, Specimen, find_groups
from sigverify_gui.engine.grouping.pairs import PairCosts
from sigverify_gui.engine.grouping.rates import FEW, MEASURED, cautions
from sigverify_gui.engine.grouping.tree import joins, likest_together
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer


def table(hands, within, between):
    costs = np.where(np.equal.outer(hands, hands), within, between).astype(float)
    np.fill_diagonal(costs, 0)
    return costs


def groups_of(shape, ink):
    costs = PairCosts(shape, ink)
    return sorted(cut(costs, joins(costs.combined)))


def specimen(image):
    return Specimen.of(read_ink(Source.from_bytes("scan.png", png(image))))


@pytest.fixture(scope="module")
def names():
    """Five, three and one signatures of three names."""
    return [specimen(Writer(seed).genuine(n)) for seed, count in ((57, 5), (3, 3), (11, 1)) for n in range(count)]


def test_hands_that_differ_more_than_they_vary_stay_apart():
    hands = [0, 1, 2] * 4
    assert groups_of(table(hands, -1.2, -0.7), table(hands, 1.6, 2.1)) == [[0, 3, 6, 9], [1, 4, 7, 10], [2, 5, 8, 11]]
    assert len(groups_of(table(hands, -1.2, -1.0), table(hands, 1.6, 1.8))) == 1


def test_the_ink_alone_never_makes_a_split_but_can_prevent_one():
    hands = [0] * 6 + [1] * 6
    assert len(groups_of(table(hands, -1.2, -1.1), table(hands, 1.0, 4.0))) == 1
    assert len(groups_of(table(hands, -1.1, -0.7), table(hands, 1.6, 2.0))) == 2
    assert len(groups_of(table(hands, -1.1, -0.7), table(hands, 1.6, 1.6))) == 1


def test_small_sets_need_a_wider_gap():
    few, many = [0, 0, 1, 1], [0] * 8 + [1] * 8
    assert [len(groups_of(table(hands, -1.1, -0.75), table(hands, 1.6, 1.95))) for hands in (few, many)] == [1, 2]


def test_a_careless_signature_stays_with_its_own_hand():
    hands = [0] * 5 + [1] * 5
    shape, ink = table(hands, -1.4, -0.9), table(hands, 1.4, 1.9)
    for costs in (shape, ink):
        costs[0, 1:] += 0.45
        costs[1:, 0] += 0.45
    assert groups_of(shape, ink) == [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]


@pytest.mark.parametrize(("between", "count"), [(-0.7, 1), (-0.4, 2)])
def test_two_lone_signatures_go_by_their_cost_alone(between, count):
    assert len(groups_of(table([0, 1], 0, between), table([0, 1], 0, 2))) == count


def test_the_likest_are_put_side_by_side():
    hands = np.array([0, 1, 0, 1, 0])
    assert np.count_nonzero(np.diff(hands[likest_together(table(hands, -1.5, -1))])) == 1


def test_names_make_groups_with_the_largest_first(names):
    grouping = find_groups(names)
    assert grouping.numbers == [1] * 5 + [2] * 3 + [3]
    assert np.array_equal(grouping.costs, grouping.costs.T, equal_nan=True)
    assert (find_groups([]).groups, find_groups(names[:1]).numbers) == ((), [1])


def test_the_order_changes_nothing(names):
    order = np.random.default_rng(0).permutation(len(names))
    given, shuffled = find_groups(names), find_groups([names[index] for index in order])
    assert [tuple(order[list(group)]) for group in shuffled.groups] == list(given.groups)
    assert np.array_equal(shuffled.costs, given.costs[np.ix_(order, order)], equal_nan=True)


def test_blocks_change_nothing_and_a_large_set_has_nearly_the_same_costs(names, monkeypatch):
    whole = find_groups(names)
    monkeypatch.setattr(pairs, "BLOCK", 2)
    assert np.allclose(find_groups(names).costs, whole.costs, rtol=0, atol=1e-12, equal_nan=True)
    monkeypatch.setattr(pairs, "MOST_IN_FULL", 3)
    thinned = find_groups(names)
    assert thinned.numbers == whole.numbers
    assert 0 < np.nanmean(np.abs(thinned.costs - whole.costs)) < 0.1


def test_paper_ink_pen_and_turn_do_not_part_one_writer(names):
    writer = Writer(57)
    dull = [writer.genuine(n).point(lambda level: 70 + level // 2) for n in (5, 6, 7)]
    broad = [writer.genuine(n, pen=1.5) for n in (8, 9, 10)]
    level = [writer.genuine(n) for n in (11, 12, 13)]
    turned = [
        image.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor=image.getpixel((0, 0)))
        for image, turn in zip(level, (35, 90, 180), strict=True)
    ]
    assert len(find_groups([*names[:5], *map(specimen, [*dull, *broad, *turned])]).groups) == 1


def test_copies_count_once_and_so_make_no_group_of_their_own(names):
    first = Writer(57).genuine(0)
    rescans = [specimen(first.resize((round(zoom * first.width), round(zoom * first.height)))) for zoom in (0.9, 1.2)]
    grouping = find_groups([*names[:5], names[0], *rescans])
    assert (len(grouping.groups), grouping.distinct) == (1, 5)
    assert (grouping.copies_of(0), grouping.copies_of(1)) == ([5, 6, 7], [])


def test_too_many_are_refused_before_any_work(names):
    with pytest.raises(SigverifyError, match=f"At most {MOST_GROUPED} "):
        find_groups(names[:1] * (MOST_GROUPED + 1), lambda *_: pytest.fail("work began"))


def test_it_can_be_cancelled_among_the_pairs(names):
    def progress(stage, done, total):
        if stage == pairs.STAGE:
            raise Cancelled

    with pytest.raises(Cancelled):
        find_groups(names, progress)


def test_the_error_rates_are_always_stated_and_few_signatures_get_a_warning():
    assert [said.code for said in cautions(FEW + 1)] == ["grouping.lead", "grouping.rates"]
    assert cautions(FEW)[-1].code == "grouping.few"
    assert f"{MEASURED.writer_split:.0%} of {MEASURED.writers} writers had their genuine signatures split" in str(
        cautions(FEW)[1]
    )


@pytest.mark.parametrize("writer", ["dutch/022", "nfi/002"])
def test_real_imitations_group_by_their_forger_and_genuine_signatures_stay_together(corpora, writer):
    def numbers(paths):
        return find_groups([Specimen.of(read_ink(Source.from_path(path))) for path in paths]).numbers

    forged = sorted((corpora / writer / "forged").iterdir())
    assert adjusted_rand_score([path.name.partition("-")[0] for path in forged], numbers(forged)) >= 0.6
    assert set(numbers((corpora / writer / "genuine").iterdir())) == {1}
