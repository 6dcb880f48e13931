"""Cursive letter forms, as the targets that the pen aims at in turn.

A target is "x y bend". Lengths are in x-heights, upright, with y up from the baseline. The bend is how
many degrees the pen turns, anticlockwise, on its way to the target. A semicolon lifts the pen. Targets
lie a little outside the visible form, because the pen leaves for the next before it arrives.
"""

from typing import NamedTuple


class Form(NamedTuple):
    """A letter's targets. A small letter starts where the last one ended, which is its origin."""

    targets: str
    mark: str = ""
    """What is added above the first target once the word is written: "dot", "bar" or nothing."""
    joins: bool = True
    """Whether the pen ends near the baseline, ready to run on into the next letter."""


DOTTED = Form(".6 1.05 70, .7 0 35", mark="dot")
WAVE = Form(".6 .95 35, .72 0 20")

SHORT = (
    DOTTED,
    Form(".85 1.15 115, .7 0 125"),  # e
    Form(".8 1.05 105, .75 0 130"),  # e, narrower
    Form("1.2 .95 -35, .4 0 140, 1.25 1 80, 1.35 0 35"),  # a
    Form("1.1 1 -20, .45 0 150, 1.2 .9 90, 1.4 0 40"),  # a, open at the top
    Form("1 1 -30, .55 -.05 150, 1.05 1.05 140, 1.05 .55 170"),  # o
    Form(".6 1.05 10, .7 0 -40, 1.35 1.05 -55, 1.45 0 5"),  # n
    Form(".55 1.05 15, .65 0 -40, 1.2 1 -55, 1.3 0 -40, 1.85 .9 -50, 1.95 0 10"),  # m
    Form(".6 1 65, .7 0 45, 1.35 1 75, 1.45 0 35"),  # u
    Form(".6 1.25 50, 1.1 .9 70, 1.15 0 55"),  # r
    Form(".75 1.25 45, 1.05 .1 -40, .55 .05 -90"),  # s
    Form("1.15 .95 -55, .8 -.05 170"),  # c
)

TALL = (
    Form("1 3 65, .75 0 55"),  # l
    Form(".95 2.9 60, .65 0 30, 1.35 1.05 -60, 1.45 0 10"),  # h
    Form(".7 2.4 40, .8 0 20", mark="bar"),  # t
    Form("1.15 .95 -35, .4 0 140, 1.4 2.7 55, 1.35 0 35"),  # d
    Form("1 2.9 60, .8 -.05 60, 1.4 1.05 110, 1.4 .6 160"),  # b
    Form(".95 2.9 60, .65 0 25, 1.45 1.1 -70, .85 .5 -120, 1.5 0 10"),  # k
)

DEEP = (
    Form("1.15 .95 -35, .4 0 140, 1.25 1.05 80, 1 -2.2 -25, .45 -1.5 -130, 1.5 .1 -35"),  # g
    Form(".55 1 40, .65 0 45, 1.3 1.05 75, 1.05 -2.2 -25, .5 -1.5 -130, 1.55 .1 -35"),  # y
    Form(".7 1.1 60, .55 -2.1 -20, .05 -1.4 -130, 1 .1 -35", mark="dot"),  # j
    Form(".65 1.2 50, .5 -1.9 0, .95 1 -20, 1.45 .2 -130, .95 0 -70"),  # p
    Form("1 2.8 55, .65 -2 25, .8 .1 90"),  # f
)

CAPITALS = (
    Form("0 .7 0, .6 -.1 110, 2.2 3.9 35, 2.5 -.1 10, 1 1.3 100, 3 .6 25"),  # A, pointed
    Form("2.2 3.2 0, .1 1.8 130, .7 -.1 80, 2.3 3.2 60, 2.5 0 35"),  # A, round
    Form(".9 3.2 0, .7 -.1 -5; 0 2.4 0, 2.3 3.2 -130, 1 1.7 -100, 2.6 .6 -130, .4 .2 -110", joins=False),  # B
    Form("0 2.2 0, 2.1 3.6 110, .5 2.2 130, 1.7 -.1 110"),  # C
    Form("1.2 3.2 0, .8 0 -25, 0 .3 -140, 1.9 -.05 -10, 2.6 3 120, -.2 2.5 120", joins=False),  # D
    Form("1.9 2.9 0, .6 3.2 170, 1.5 1.9 120, 0 .7 110, 1.9 0 110"),  # E
    Form("1.6 3.2 0, 1.1 0 -20, 0 .7 -110; -.2 2.7 0, 1 3.5 -90, 3.6 3.7 35", joins=False),  # T
    Form("2 3 0, .3 2.7 170, .7 .5 80, 2.2 1.8 80, 1.7 -2 -25, .6 -1.2 -140, 2.5 .2 -35"),  # G
    Form("0 2.8 0, .8 3.5 30, .5 -.1 -15; 2.2 3.7 0, 2 -.1 20, .7 1.5 110, 2.6 .7 40"),  # H
    Form("1.5 .2 0, 1.2 3.8 -90, 1.3 -2.1 -30, .2 -1.2 -140, 2.1 .3 -35"),  # J
    Form(".7 3.6 0, .5 -.1 -8; 2.5 3.6 0, .5 1.5 -40, 2.2 0 -25"),  # K
    Form("0 2 0, 2 3.8 100, 1.1 2.6 120, .6 -.1 -45, -.3 .4 -160, 2.2 -.15 10"),  # L
    Form("0 .5 0, .4 -.1 90, 1.3 3.7 25, 1.6 .3 10, 2.7 3.4 10, 2.9 0 25"),  # M, pointed
    Form("0 2.5 0, .8 3.5 -50, .8 0 -15, 1.8 3 -35, 1.8 0 -20, 2.7 2.4 -35, 2.8 0 15"),  # M, arched
    Form("0 0 0, .9 3.6 25, 1.8 -.1 15, 3 3.9 -15", joins=False),  # N
    Form("1.6 3.5 0, .7 -.1 110, 1.8 3.4 130, .9 2.4 150, 2.9 2.4 80", joins=False),  # O
    Form("1 3.2 0, .7 -.5 -8; 0 2.2 0, 2.5 3.3 -150, .8 1.5 -100", joins=False),  # P
    Form(".9 3.1 0, .7 -.1 -8; -.1 2.2 0, 2.4 3.2 -150, .8 1.6 -100, 2.4 0 15"),  # R
    Form("0 0 0, 2 3.9 45, 1.3 2.6 130, 2.1 .3 -50, .1 .8 -150, 2.5 .3 35"),  # S, looped
    Form("2.3 3 0, .7 2.9 190, 2 .6 -20, -.1 .5 -170", joins=False),  # S, open
    Form("0 2.8 0, .6 3.4 -40, .8 -.1 15, 1.7 2.6 25, 2 -.1 20, 3.1 3.8 25", joins=False),  # W
)
