"""Tracings, pastes and other names lie outside the ratio's two propositions."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageOps

from sigverify_gui.case.actions.items import Remove
from sigverify_gui.case.markup import Overlay
from sigverify_gui.case.standing import Standing
from sigverify_gui.engine.verification.verdict import decision
from sigverify_gui.evaluation.exhibits.imitations import doodle, pasted, traced
from sigverify_gui.figures.comparison.line_quality import qualities
from sigverify_gui.figures.verification.batch import Batch
from sigverify_gui.imaging.appearance import appearance
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.report.case_report import write_report
from sigverify_gui.report.chart import overlay_plate
from sigverify_gui.report.results import result_of
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer


@pytest.fixture
def questioning(make_case, tmp_path):
    def question(pixels):
        Image.fromarray(np.asarray(pixels)).save(tmp_path / "item.png")
        case = make_case(questioned=[tmp_path / "item.png"])
        return case, result_of(case.compute(), case.now.state.questioned[0])

    return question


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("way", ["traced", "pasted"])
def test_a_tracing_or_a_distorted_paste_raises_the_alarm_and_names_its_model(questioning, scans, way, seed):
    model, random = scans.references[2], np.random.default_rng(seed)
    made = (
        traced(read_ink(Source.from_path(model)), random)
        if way == "traced"
        else pasted(np.asarray(Image.open(model)), random)
    )
    case, result = questioning(made)
    assert (result.decision, result.log10_lr) == ("none", None)
    assert result.finding.copy_alarm.message.endswith("That reference is K3 (3.png).")
    assert [one.label for one in case.now.alarms.copied_references(case.now.state.questioned[0])] == ["K3"]


def test_removing_the_model_does_not_silence_the_alarm(questioning, scans):
    case, _ = questioning(traced(read_ink(Source.from_path(scans.references[2])), np.random.default_rng(0)))
    case.do(Remove((case.now.state.references[2],)))
    assert "K3" in case.compute().finding(case.now.state.questioned[0]).copy_alarm.message


@pytest.mark.parametrize("seed", range(3))
def test_a_tracing_of_a_signature_outside_the_case_does_not_support_the_writer(questioning, scans, seed):
    case, result = questioning(traced(read_ink(Source.from_path(scans.genuine)), np.random.default_rng(seed)))
    assert (result.log10_lr or 0) < 1
    own, known = (
        qualities(appearance(case.now.ink(case.now.state.questioned[0]))),
        qualities(case.now.known().model.looks),
    )
    assert all(own[name] > known[name].max() for name in ("Tremor", "Even pressure"))


def test_the_report_on_a_tracing_shows_the_overlay_and_the_line_quality(questioning, scans, tmp_path, pdf_text):
    case, _ = questioning(traced(read_ink(Source.from_path(scans.references[2])), np.random.default_rng(0)))
    write_report(case.now, tmp_path / "report.pdf")
    text = pdf_text(tmp_path / "report.pdf")
    assert all(words in text for words in ("as a tracing or a reworked copy would", "Line quality", "Blunt ends"))


UNLIKE = {
    "another name": lambda: Writer(2).genuine(0),
    "a mirror image": lambda: ImageOps.mirror(Writer(57).genuine(20)),
    "a doodle": lambda: doodle(np.random.default_rng(0)),
}


@pytest.mark.parametrize("kind", UNLIKE)
def test_what_does_not_resemble_the_references_is_not_consistent_and_is_never_called_an_imitation(questioning, kind):
    _, result = questioning(UNLIKE[kind]())
    assert (result.decision, result.log10_lr, result.warnings[0].code) == ("reject", None, "unlike")
    assert "a disguise" in result.warnings[0].message
    assert "imitat" not in str(result.as_dict())


def test_what_does_not_resemble_the_references_is_accepted_at_no_threshold(questioning):
    case, _ = questioning(UNLIKE["another name"]())
    finding, threshold = case.now.finding(case.now.state.questioned[0]), case.now.threshold()
    lenient = replace(threshold, score=finding.score - 1)
    assert (decision(finding, lenient), decision(replace(finding, caveats=()), lenient)) == ("reject", "accept")
    batch = replace(Batch.of(case.now), scores=np.array([9.0]))
    assert batch.counts(case.now) == {Standing.NOT_CONSISTENT: 1}


@pytest.mark.parametrize("flip", [ImageOps.mirror, ImageOps.flip])
def test_a_mirror_image_is_named_as_one(questioning, flip):
    _, result = questioning(flip(Writer(57).genuine(21)))
    assert (result.log10_lr, "mirror image" in result.warnings[0].message) == (None, True)


def test_the_overlay_of_a_paste_and_its_model_undoes_the_stretch(questioning, scans):
    model = Image.open(scans.references[2])
    case, _ = questioning(pasted(np.asarray(model), np.random.default_rng(0)))
    assert "stretched" in overlay_plate(case.now, Overlay("Q1", "K3"))["caption"]
    assert "stretched" not in overlay_plate(case.now, Overlay("Q1", "K2"))["caption"]


def test_at_most_a_fifth_of_other_names_get_any_ratio(make_case):
    case = make_case(questioned=[])
    case.add_questioned(Source.from_bytes(f"{seed}.png", png(Writer(seed).genuine(0))) for seed in range(20))
    findings = map(case.compute().finding, case.now.state.questioned)
    assert sum(finding.log10_lr is not None for finding in findings) <= 4


@pytest.mark.parametrize("method", ["combined", "retina-vote"])
def test_mixed_references_give_no_verdict_until_the_examiner_has_chosen(make_case, scans, documents, method):
    case = make_case([*scans.references, documents.stranger.path], [scans.genuine], method=method)
    item = case.compute().state.questioned[0]
    assert case.now.verdict(item).decision == "none"
    case.keep_odd_references()
    assert case.compute().verdict(item).decision == "accept"
