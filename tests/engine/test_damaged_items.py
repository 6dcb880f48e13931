"""Ink that is missing from a signature, or foreign to it, must not count against its writer."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageOps

from sigverify_gui.case.actions.options import SetOperatingPoint, SetProfile
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.engine.verification.verdict import OperatingPoint
from sigverify_gui.evaluation.exhibits.conditions import CONDITIONS, DAMAGE, MORE_DAMAGE, simulate
from sigverify_gui.evaluation.exhibits.sheet import lifted
from sigverify_gui.evaluation.exhibits.stock import Stock
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.ink import read_ink
from sigverify_gui.imaging.region import SignatureRegion, Step
from sigverify_gui.report.case_report import write_report
from sigverify_gui.strokes import matcher
from sigverify_gui.strokes.parts import fit_parts
from sigverify_gui.strokes.trace import trace
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer


@pytest.fixture
def judged(make_case, tmp_path):
    def judge(image):
        image.save(tmp_path / "changed.png")
        now = make_case(questioned=[tmp_path / "changed.png"]).compute()
        finding = now.finding(now.state.questioned[0])
        return finding, now.verdict(now.state.questioned[0]).decision, [one.code for one in finding.caveats]

    return judge


def test_a_signature_cut_through_gets_no_ratio_against_its_writer(judged):
    whole = Writer(57).genuine(20)
    finding, _, codes = judged(whole.crop((0, 0, round(0.6 * whole.width), round(0.6 * whole.height))))
    assert (finding.log10_lr or 0) > -1
    assert "clipped" in codes and finding.visible < judged(whole)[0].visible


@pytest.mark.parametrize("number", [20, 21, 22])
def test_a_signature_without_its_last_quarter_gets_no_ratio_of_ten_for_imitation(judged, number):
    whole = Writer(57).genuine(number)
    columns = np.flatnonzero((np.asarray(whole) < 150).any(0))
    finding, _, codes = judged(whole.crop((0, 0, round(columns[0] + 0.75 * np.ptp(columns)), whole.height)))
    assert "clipped" in codes
    assert finding.score is not None and (finding.log10_lr or 0) > -1


def test_in_a_felt_tip_a_genuine_signature_stays_positive_and_its_imitation_negative(judged):
    def in_felt_tip(image):
        sheet = simulate(lifted(np.asarray(image)), [CONDITIONS["felt-tip"]], np.random.default_rng(0), Stock())
        return judged(Image.fromarray(sheet.pixels))

    genuine, _, genuine_codes = in_felt_tip(Writer(57).genuine(20))
    imitation, _, imitation_codes = in_felt_tip(Writer(57).imitation(0))
    assert imitation.score < 0 < genuine.score
    assert "broadened" in genuine_codes and "broadened" in imitation_codes


@pytest.mark.parametrize("condition", [*DAMAGE, *MORE_DAMAGE])
def test_damage_gives_no_genuine_signature_a_ratio_of_ten_for_imitation(judged, condition):
    for number in (20, 21):
        signature, random = lifted(np.asarray(Writer(57).genuine(number))), np.random.default_rng(number)
        finding, *_ = judged(Image.fromarray(simulate(signature, [CONDITIONS[condition]], random, Stock()).pixels))
        assert finding.score is not None and (finding.log10_lr or 0) > -1


@pytest.mark.parametrize("turn", [0, 25])
def test_a_squeezed_signature_is_scored_with_its_proportions_undone_and_says_so(judged, combined, turn):
    whole = Writer(57).genuine(20)
    turned = whole.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor=whole.getpixel((0, 0)))
    squeezed = turned.resize((turned.width, turned.height * 3 // 5), Image.Resampling.LANCZOS)
    finding, _, codes = judged(squeezed)
    assert ("proportions" in codes, finding.log10_lr > -1) == (True, True)
    traced = trace(read_ink(Source.from_bytes("squeezed.png", png(squeezed))))
    model = combined.known().model.strokes
    undone, as_it_came = (
        matcher.measure(traced, [0], model, part).costs for part in (fit_parts(traced, [0], model.parts), None)
    )
    assert undone[:, matcher.SHAPE].mean() < as_it_came[:, matcher.SHAPE].mean() - 0.3


def test_a_clipped_tail_leaves_a_good_match_standing(judged):
    whole = Writer(57).genuine(20)
    right = whole.point(lambda level: level < 150).getbbox()[2]
    finding, decision, codes = judged(whole.crop((0, 0, right - 25, whole.height)))
    assert (decision, finding.log10_lr > 0, "clipped" in codes) == ("accept", True, True)


def test_a_stamp_in_the_pen_s_colour_gets_no_ratio_against_the_writer(judged):
    whole = Writer(57).genuine(20)
    stamp = Image.new("L", whole.size, 255)
    for radius in (50, 75, 100, 125):
        ImageDraw.Draw(stamp).circle((whole.width / 2, whole.height / 2), radius, outline=70, width=4)
    finding, _, codes = judged(ImageChops.multiply(whole, stamp))
    assert (finding.log10_lr or 0) > -1
    assert finding.visible < judged(whole)[0].visible, codes


def test_a_stray_mark_is_left_out(judged):
    whole = Writer(57).genuine(20)
    wide = ImageOps.expand(whole, (0, 0, whole.width, 0), whole.getpixel((0, 0)))
    ticks = [(1.7 * whole.width + 25 * step, whole.height / 2 + 60 * (-1) ** step) for step in range(6)]
    ImageDraw.Draw(wide).line(ticks, 70, 4)
    finding, decision, _ = judged(wide)
    assert (decision, finding.score) == ("accept", pytest.approx(judged(whole)[0].score, abs=0.3))


@pytest.mark.parametrize("method", ["combined", "retina-vote"])
@pytest.mark.parametrize("way", [(1, 0), (0, 1)])
def test_a_second_signature_in_the_box_is_left_out(make_case, way, method):
    own, other = Writer(57).genuine(20), Writer(3).genuine(0)
    both = Image.new("L", (own.width + other.width, own.height + other.height), 255)
    for image, at in ((own, (0, 0)), (other, (way[0] * own.width, way[1] * own.height))):
        both.paste(ImageOps.autocontrast(image, (0, 50)), at)
    case = make_case(questioned=[], method=method)
    (item,) = case.add_questioned([SignatureRegion(Source.from_bytes("two.png", png(both)), box=(0, 0, *both.size))])
    finding = case.compute().finding(item)
    assert (case.now.verdict(item).decision, [one.code for one in finding.caveats]) == ("accept", ["writing-left-out"])


def test_a_part_marked_as_obscured_cannot_count_against_the_writer(make_case):
    whole = Writer(57).genuine(20)
    ImageDraw.Draw(whole).rectangle((250, 0, 600, whole.height), whole.getpixel((0, 0)))
    blot = Step("obscure", ((250, 0), (600, 0), (600, whole.height), (250, whole.height)))
    case = make_case(questioned=[])
    (item,) = case.add_questioned([SignatureRegion(Source.from_bytes("blot.png", png(whole)), steps=(blot,))])
    finding = case.compute().finding(item)
    assert (finding.log10_lr or 0) > -1
    assert "obscured" in [one.code for one in finding.caveats]


def test_a_copy_alarm_names_its_reference(make_case, scans):
    now = make_case(questioned=[scans.references[2]]).compute()
    (alarm,) = now.finding(now.state.questioned[0]).caveats
    assert alarm.message.endswith("That reference is K3 (3.png).")


@pytest.mark.parametrize(("writers", "has_ratio"), [(19, False), (20, True)])
def test_leaving_the_script_blank_does_not_excuse_a_small_profile(make_case, writers, has_ratio):
    tiers = tuple(replace(tier, scripts={"latin": writers, "greek": 15}) for tier in default_profile().tiers)
    case = make_case()
    case.do(SetProfile(replace(default_profile(), tiers=tiers)))
    now = case.compute()
    assert (now.finding(now.state.questioned[0]).log10_lr is not None) == has_ratio


def test_the_report_gives_the_first_threshold_only_once_it_has_changed(make_case, scans, tmp_path, pdf_text):
    case = make_case(questioned=[scans.genuine])
    item = case.compute().state.questioned[0]
    first = case.now.verdict(item).threshold.score
    write_report(case.now, tmp_path / "before.pdf")
    case.do(SetOperatingPoint(OperatingPoint("forgeries-accepted", 0.02)))
    final = case.now.verdict(item).threshold.score
    write_report(case.now, tmp_path / "after.pdf")
    assert "pass mark of the yes-or-no test changed" not in pdf_text(tmp_path / "before.pdf")
    said = f"The threshold went from {first:+.2f} to {final:+.2f}. No verdict changed."
    assert "pass mark of the yes-or-no test changed" in pdf_text(tmp_path / "after.pdf", 0)
    assert said in pdf_text(tmp_path / "after.pdf").replace("\N{MINUS SIGN}", "-")


@pytest.mark.parametrize("upper", [True, False])
def test_a_signature_partly_under_a_blank_label_is_seen_to_be_cut(judged, upper):
    whole = Writer(57).genuine(20)
    pixels = np.array(whole)
    edge = int(np.percentile(np.nonzero(pixels < 150)[0], 35 if upper else 65))
    pixels[slice(edge) if upper else slice(edge, None)] = np.median(pixels)
    finding, _, codes = judged(Image.fromarray(pixels))
    assert "clipped" in codes and finding.grade != "good" and (finding.log10_lr or 0) > -1


def whited_out(whole, direction, share):
    pixels = np.array(whole)
    along = np.tensordot(direction, np.indices(pixels.shape), 1)
    pixels[along > np.quantile(along[pixels < 150], 1 - share)] = np.median(pixels)
    return Image.fromarray(pixels)


@pytest.mark.parametrize("share", [0.25, 0.45])
@pytest.mark.parametrize("direction", [(0, 1), (0, -1), (1, 1), (1, -1)])
def test_a_signature_with_an_end_whited_out_is_scored_as_a_part_and_says_so(judged, direction, share):
    finding, *_ = judged(whited_out(Writer(57).genuine(20), direction, share))
    assert "warning.proportions-part" in [caveat.content.code for caveat in finding.caveats]
    assert finding.log10_lr > -0.5


def test_whiting_out_an_end_of_an_imitation_does_not_turn_it_for_the_writer(judged):
    for number in range(3):
        finding, *_ = judged(whited_out(Writer(57).imitation(number), (0, (-1) ** number), 0.35))
        assert (finding.log10_lr or 0) < 0.5


@pytest.mark.parametrize("side", [-1, 1])
def test_references_that_all_lack_an_end_give_no_ratio_of_ten_against_a_whole_one(make_case, scans, tmp_path, side):
    references = [tmp_path / f"{number}.png" for number in range(6)]
    for number, path in enumerate(references):
        whited_out(Writer(57).genuine(number), (0, side), 0.35).save(path)
    now = make_case(references=references, questioned=[scans.genuine]).compute()
    finding = now.finding(now.state.questioned[0])
    assert "shorter-references" in [caveat.code for caveat in finding.caveats]
    assert (finding.log10_lr or 0) > -1
