from dataclasses import replace

import pytest

from sigverify_gui.engine.verification.verdict import Verdict, Vote
from sigverify_gui.text.notes import why_they_differ


def verdict(decision, accepting, rejecting):
    """Return a verdict whose tally is not changed by an abstention, nor by retinas outside the ensemble."""
    ballots = ["accept"] * accepting + ["reject"] * rejecting + ["abstain"]
    members = [Vote(retina, ballot, True) for retina, ballot in enumerate(ballots, 1)]
    return Verdict(decision, (*members, Vote(15, "reject", False), Vote(16, "reject", False)))


@pytest.fixture
def finding(combined):
    return combined.finding(combined.state.questioned[0])


@pytest.mark.parametrize(
    ("log10_lr", "decision", "votes", "said"),
    [
        (1.5, "reject", (9, 1), "this threshold asks for more support"),
        (1.5, "reject", (1, 9), "this threshold asks for more support"),
        (-1.5, "accept", (1, 9), "this threshold is lenient"),
        (-1.5, "reject", (9, 1), "Most retinas accept"),
        (1.5, "accept", (4, 6), "Most retinas reject"),
        (0.1, "reject", (9, 1), "Most retinas accept"),
        (None, "accept", (1, 9), "Most retinas reject"),
    ],
)
def test_a_line_says_which_part_points_the_other_way(finding, log10_lr, decision, votes, said):
    assert said in why_they_differ(replace(finding, log10_lr=log10_lr), verdict(decision, *votes))


@pytest.mark.parametrize(
    ("log10_lr", "decision", "votes"),
    [
        (1.5, "accept", (5, 4)),
        (-1.5, "reject", (1, 9)),
        (0.1, "reject", (1, 9)),  # a ratio that favours neither side is at odds with no verdict
        (-1.5, "reject", (0, 0)),
        (1.5, "none", (1, 9)),
    ],
)
def test_nothing_is_said_where_nothing_differs(finding, log10_lr, decision, votes):
    assert why_they_differ(replace(finding, log10_lr=log10_lr), verdict(decision, *votes)) == ""


def test_the_retina_vote_is_never_said_to_be_outweighed_by_strokes(voted):
    assert why_they_differ(voted.finding(voted.state.questioned[0]), verdict("accept", 1, 9)) == ""
