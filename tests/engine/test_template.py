import numpy as np
import pytest

from sigverify_gui.base.packing import pack, unpack
from sigverify_gui.engine.global_descriptor import FLOOR, RIDGE, TURN_STEP_DEG, at_every_turn, index_sketches, sketch
from sigverify_gui.engine.identification.identifier import default_identifier
from sigverify_gui.engine.identification.template import (
    MOST_COMPARED,
    Probe,
    Template,
    compare,
    compare_retinas,
    make_template,
)
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.verification.writer import Settings, enrol, measure
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.strokes.trace import trace
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer


def ink_of(seed, number):
    return read_ink(Source.from_bytes("generated.png", png(Writer(seed).genuine(number, scale=0.6))))


@pytest.fixture(scope="module")
def inks(scans):
    return [read_ink(Source.from_path(path)) for path in (*scans.references[:3], scans.turned, scans.imitation)]


def test_the_shipped_weights_are_those_of_this_engine():
    """If this fails, fit them again with the command in docs/reference/identification.md."""
    identifier = default_identifier()
    assert identifier.settings == default_profile().settings
    assert identifier.counts[[0, -1]].tolist() == [1, MOST_COMPARED]


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_packed_template_scores_as_the_whole_model_does(inks, count):
    """The fourth reference lies askew, so its turn must be kept too."""
    template = unpack(pack(make_template(inks[:count], Settings())[0]), Template)
    raw, probes = measure(inks[4], enrol(inks[:count], Settings())).raw, [Probe.of(inks[4])]
    np.testing.assert_allclose(compare(template, probes)[0], [-raw.costs[0], *raw.features(["retinas"])], atol=0.01)
    np.testing.assert_allclose(compare_retinas(template, probes)[0], raw.z_p, rtol=0.01, atol=0.05)
    assert len(pack(template)) < 1e6


def test_of_many_references_a_rare_second_style_is_kept():
    inks = [*(ink_of(57, number) for number in range(7)), ink_of(3, 0)]
    template, odd = make_template(inks, Settings(), most=6)
    assert (len(template), odd) == (6, {inks[-1].digest})
    assert pack(make_template(inks[::-1], Settings(), most=6)[0]) == pack(template)


def test_the_second_half_turn_is_what_turning_would_give(inks):
    samples = trace(inks[0]).samples
    turned = [sketch(samples, turn) for turn in range(0, 360, TURN_STEP_DEG)]
    np.testing.assert_allclose(at_every_turn(samples), turned, atol=1e-4)


def test_the_index_gives_each_writers_ridge_regression():
    def unit(*shape):
        vectors = random.random(shape)
        return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)

    random = np.random.default_rng(0)
    writers, turned = [unit(count, 20) for count in (1, 2, 7)], unit(5, 20)

    def left_over(sketches, asked):
        design = np.vstack([(sketches - sketches.mean(0)).T, RIDGE**0.5 * np.eye(len(sketches))])
        return np.linalg.lstsq(design, np.pad(asked - sketches.mean(0), (0, len(sketches))))[1][0]

    expected = [-np.log(min(left_over(sketches, one) for one in turned) + FLOOR) for sketches in writers]
    np.testing.assert_allclose(index_sketches(writers).likeness(turned), expected, atol=1e-4)
