"""Reading the facts back out of the sentences of format 1."""

import pytest

from sigverify_gui.case.audit.events import Shown, Unread
from sigverify_gui.case.audit.log import LogRow
from sigverify_gui.case.storage.upgrade import facts_in

RESULT = "score +1.25 (shape only), log10 ratio -0.50; consistent at the threshold -0.07."


def events(*entries):
    return [facts.event for facts in facts_in([LogRow("", kind, label, "", text, "") for kind, label, text in entries])]


def test_a_result_is_read_with_its_signs():
    (event,) = events(("found", "Q1", f"Found for Q1: {RESULT}"))
    assert event.result == Shown(1.25, "shape", -0.5, (), "accept", -0.07)


@pytest.mark.parametrize("name", ["statement Q1 (2019).png", "x), SHA-256 unknown; Q9 (y.png", "two\nlines).\n"])
def test_a_name_is_never_taken_for_another_item(name):
    reference, questioned = events(
        ("change", "", f"Added as references: K1 ({name}), SHA-256 {'a' * 64}."),
        ("change", "Q3", f"Added as questioned: Q3 ({name}), SHA-256 {'b' * 64}; Q4 (c.png), SHA-256 unknown."),
    )
    assert reference == Unread()
    assert [(item.label, item.file, item.sha256) for item in questioned.items] == [
        ("Q3", name, "b" * 64),
        ("Q4", "c.png", ""),
    ]


@pytest.mark.parametrize(
    ("label", "change", "signature"),
    [
        ("Q1", "Corrected Q1 (Set the box of Q1.png) with a picked ink colour.", 1),
        ("Q2", "Set the box of Q2 to x 0, y 0, width 9, height 9 on b.png.", 1),
        ("Q1", "Set the box of Q1 to x 0, y 0, width 9, height 9 on a.png.", 2),
        ("Q1", "Undone: Set the box of Q1 to none on a.png.", 2),
        ("", "Put the box of b.png (x 0, y 0, width 9, height 9) in the same place on 2 questioned pages.", 2),
    ],
)
def test_a_second_signature_counts_only_if_the_box_had_moved(label, change, signature):
    first, _, second = events(
        ("found", "Q1", f"Found for Q1: {RESULT}"),
        ("change", label, change),
        ("found", "Q1", f"Found for Q1 (box on its signature 2): {RESULT}"),
    )
    assert (first.signature, second.signature) == (1, signature)
