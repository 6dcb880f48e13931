from itertools import combinations, pairwise

import numpy as np
import pytest

from sigverify_gui.engine.grouping.groups import Grouping
from sigverify_gui.figures.comparison.groups import Board, Cards, Matrix
from sigverify_gui.figures.scene import Axis, Picture, Text
from sigverify_gui.figures.verification.references import references_figure
from sigverify_gui.report.svg import to_svg


def board_of(*sizes):
    """The signatures are given in the reverse of the groups' order."""
    count = sum(sizes)
    groups = tuple(tuple(range(count - 1 - a, count - 1 - b, -1)) for a, b in pairwise(np.cumsum([0, *sizes])))
    hands = np.repeat(np.arange(len(sizes)), sizes)[::-1]
    grouping = Grouping(groups, np.where(np.equal.outer(hands, hands), -1.4, -0.4), np.arange(count))
    return Board(grouping, tuple(f"Q{n + 1}" for n in range(count)), (np.zeros((40, 100), np.uint8),) * count)


def words(figure):
    return [layer.text for layer in figure.layers if isinstance(layer, Text)]


@pytest.mark.parametrize("sizes", [(2,), (1, 1), (7, 3, 1, 1), (1,) * 20, (25, 4)])
def test_each_signature_has_a_cell_of_its_own_on_its_groups_card(sizes):
    cards = Cards.fitting(board := board_of(*sizes), 700, 450)
    assert cards.height <= 450
    for index, cell in cards.cells.items():
        middle = (cell.left + cell.right) / 2, (cell.top + cell.bottom) / 2
        assert cards.signature_at(*middle) == index
        assert cards.cards[board.grouping.numbers[index] - 1].holds(*middle)
    for a, b in combinations(cards.cards, 2):
        assert a.right < b.left or a.bottom < b.top
    assert set(board.labels) <= set(words(cards.figure()))


def test_many_signatures_stay_readable_and_only_those_in_view_are_drawn():
    cards = Cards.fitting(board_of(300, 200), 700, 450, narrowest=110)
    assert min(cell.width for cell in cards.cells.values()) > 100
    assert 20 < sum(isinstance(layer, Picture) for layer in cards.figure(rows=Axis(1000, 1450)).layers) < 60


def test_a_square_of_the_matrix_is_its_pair_and_is_darker_within_a_group():
    matrix = Matrix.fitting(board_of(3, 1), 700, 450)
    left, top, pitch = matrix.squares.left, matrix.squares.top, matrix.squares.width / 4
    assert matrix.pair_at(left + 3.5 * pitch, top + 0.5 * pitch) == (3, 0)
    assert (matrix.pair_at(left + 1, top + 1), matrix.pair_at(left - 1, top + 1)) == (None, None)
    shades = matrix.figure().layers[0].pixels
    assert shades[0, shades.shape[1] * 3 // 8, 0] < 110 < 200 < shades[0, -1, 0]


@pytest.mark.parametrize("kind", [Cards, Matrix])
def test_each_figure_states_the_error_rates_and_can_be_printed(kind):
    figure = kind.fitting(board_of(4, 2), 640, 340).figure()
    assert figure.title == "6 signatures in 2 groups"
    assert "had their genuine signatures split" in figure.caption
    assert ">Q6<" in to_svg(figure, 640, 340)


def test_the_report_shows_a_stranger_among_the_references(make_case, scans, documents):
    now = make_case([*scans.references, documents.stranger.path, scans.references[0]], []).compute()
    figure = references_figure(now, now.known())
    assert {"Group 1 · 5 signatures", "K6 · does not fit"} <= set(words(figure))
    assert figure.caption.startswith("6 signatures in 2 groups.")
    alone = make_case(scans.references[:1], []).compute()
    assert references_figure(alone, alone.known()) is None
