"""A profile and a score cache trust `ENGINE_VERSION`, so no score may change under one.

If this fails after a release, raise the version, add its row, and refit what docs/development/architecture.md lists.
"""

import hashlib

import pytest

from sigverify_gui.base.resources import resource
from sigverify_gui.engine.verification.matchers import all_features
from sigverify_gui.engine.verification.writer import Settings, enrol, measure
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.imaging.separation.network import WEIGHTS
from sigverify_gui.version import ENGINE_VERSION

RECORDED = {2: ("4c1cfac5e2502c0d", [-5.4784, 8.2402, -2.2282, 7.2264, -2.6162, 7.486])}


def inks(folder):
    return [read_ink(Source.from_path(path)) for path in sorted((resource("selftest") / folder).iterdir())]


def test_the_raw_scores_and_the_separator_are_those_recorded_for_this_engine():
    model = enrol(inks("references"), Settings())
    raws = [measure(ink, model).raw for ink in inks("questioned")]
    sums = [float(values.sum()) for raw in raws for values in (raw.features(all_features()), raw.looks)]
    weights, expected = RECORDED[ENGINE_VERSION]
    assert hashlib.sha256(resource(WEIGHTS).read_bytes()).hexdigest()[:16] == weights
    assert sums == pytest.approx(expected, abs=1e-3)
