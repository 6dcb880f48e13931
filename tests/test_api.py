import shutil
import subprocess
import sys
from contextlib import suppress

import pytest
from PIL import Image

import sigverify_gui
import sigverify_gui as sigverify
from sigverify_gui import Cancelled, SigverifyError, Verifier, verify


def test_importing_the_package_loads_nothing_heavy_and_verifying_needs_no_qt():
    script = (
        "import sys, sigverify_gui; assert 'numpy' not in sys.modules;"
        "sigverify_gui.Verifier; assert 'PySide6' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")


def test_every_public_name_exists_and_no_other():
    assert all(callable(getattr(sigverify_gui, name)) for name in sigverify_gui.__all__)
    assert not hasattr(sigverify_gui, "verifier")


def test_one_call_gives_what_the_case_gives_in_the_order_asked(scans, voted):
    results = verify(str(scans.folder), iter([scans.imitation, str(scans.genuine)]), method="retina-vote")
    assert [result.file for result in results] == [str(scans.imitation), str(scans.genuine)]
    for result, item in zip(results, voted.state.questioned[1::-1], strict=True):
        assert result.status == "assessed"
        assert (result.score, result.verdict) == (voted.finding(item).score, voted.verdict(item))


def test_a_verifier_trains_once_and_reports_on_all_that_it_verified(scans, tmp_path, pdf_text):
    stages = []
    verifier = Verifier(scans.references, progress=lambda stage, done, total: stages.append(stage))
    assert any(stage.startswith("Training") for stage in stages)
    stages.clear()
    assert [len(verifier.verify(files)) for files in (scans.genuine, [], [scans.imitation])] == [1, 0, 1]
    assert not any(stage.startswith("Training") for stage in stages)
    verifier.write_report(str(tmp_path / "r.pdf"))
    text = pdf_text(tmp_path / "r.pdf", 0)
    assert "Q1 · will.png" in text
    assert "Q2 · cheque.png" in text


@pytest.mark.parametrize("target", ["1.png", "will.png"])
def test_the_report_never_replaces_an_input(scans, tmp_path, target):
    for path in (scans.references[0], scans.genuine):
        shutil.copy(path, tmp_path)
    verifier, evidence = Verifier(tmp_path / "1.png"), (tmp_path / target).read_bytes()
    verifier.verify(tmp_path / "will.png")
    with suppress(SigverifyError):
        verifier.write_report(tmp_path / target)
    assert (tmp_path / target).read_bytes()[:64] == evidence[:64]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "guess"}, "no method “guess”"),
        ({"max_forgeries_accepted": 0.05, "max_genuine_rejected": 0.05}, "either"),
        ({"max_forgeries_accepted": 0}, "between 0 and 1"),
        ({"max_genuine_rejected": 1e-6}, "too few errors"),
        ({"profile": "absent.sigprofile"}, "absent.sigprofile"),
    ],
)
def test_bad_options_are_refused_with_the_cause(scans, options, cause):
    with pytest.raises(SigverifyError, match=cause):
        Verifier(scans.references[:3], **options)


def test_references_that_are_not_there_are_refused(tmp_path):
    with pytest.raises(SigverifyError, match="no files"):
        Verifier(tmp_path)
    with pytest.raises(SigverifyError, match="absent: the file could not be opened"):
        Verifier(tmp_path / "absent")


def test_the_progress_callback_can_cancel(scans):
    def cancel(stage, done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        Verifier(scans.folder, progress=cancel)


def test_a_limit_that_is_narrowly_out_of_reach_is_warned_of_and_one_far_out_is_refused(scans):
    rates = sigverify_gui.Verifier(scans.folder).case.now.rates()
    lowest = float(rates.curve.forgeries_accepted[rates.last])
    (result,) = sigverify_gui.verify(scans.folder, scans.genuine, max_forgeries_accepted=0.6 * lowest)
    assert [warning.code for warning in result.warnings] == ["unsupported-rate"]
    assert result.as_dict()["forgeries_accepted"] == lowest
    with pytest.raises(sigverify_gui.SigverifyError, match="too few errors"):
        sigverify_gui.Verifier(scans.folder, max_forgeries_accepted=0.4 * lowest)


def test_a_call_is_checked_for_copies_within_itself_and_a_saved_case_across_them_all(scans, alter, tmp_path):
    alter.rescanned(Image.open(scans.genuine)).save(again := tmp_path / "again.jpg")
    with sigverify.Verifier(scans.folder) as verifier:
        verifier.save(tmp_path / "a.sigcase")
        assert [verifier.verify(one)[0].decision for one in (scans.genuine, again)] == ["accept", "accept"]
    assert sigverify.replay(tmp_path / "a.sigcase").differences == ()
    assert [one.decision for one in sigverify.results(tmp_path / "a.sigcase")] == ["none", "none"]
    assert [one.decision for one in sigverify.verify(scans.folder, [scans.genuine, again])] == ["none", "none"]


@pytest.mark.slow
def test_importing_and_using_the_api_leaves_pillows_size_limit_alone(scans):
    script = (
        "import sys, PIL.Image, sigverify_gui; PIL.Image.MAX_IMAGE_PIXELS = 1000;"
        "[getattr(sigverify_gui, name) for name in sigverify_gui.__all__]; print(PIL.Image.MAX_IMAGE_PIXELS);"
        "(page,) = sigverify_gui.locate(sys.argv[1]); print(page.reason, PIL.Image.MAX_IMAGE_PIXELS)"
    )
    done = subprocess.run([sys.executable, "-c", script, scans.genuine], capture_output=True, text=True, timeout=120)
    assert (done.stdout.split(), done.stderr) == (["1000", "None", "1000"], "")
