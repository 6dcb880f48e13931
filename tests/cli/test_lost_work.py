"""No command that fails, and no other kind of output, costs a case."""

import shutil
from pathlib import Path

import pytest

import sigverify_gui
from sigverify_gui.case.analysis import results as analysis_results
from sigverify_gui.case.case import Case
from sigverify_gui.case.storage import case_file
from sigverify_gui.case.storage.autosave import Autosave


@pytest.fixture
def case(saved_case, tmp_path):
    return Path(shutil.copy(saved_case, tmp_path))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_bad_box_leaves_the_case_that_force_would_replace(sigverify, scans, case):
    before = contents(case.parent)
    done = sigverify("verify", scans.folder, scans.turned, "--box", "0,0,9999,9999", "--save", case, "--force")
    assert "does not lie within" in done.refusal
    assert contents(case.parent) == before


def test_a_full_disk_leaves_the_case_that_force_would_replace(sigverify, scans, case, monkeypatch):
    before = contents(case.parent)
    monkeypatch.setattr(case_file, "_PRAGMAS", (*case_file._PRAGMAS, "max_page_count = 40"))
    assert "the disk is full" in sigverify("verify", scans.folder, scans.turned, "--save", case, "--force").refusal
    assert contents(case.parent) == before


def test_force_replaces_a_case_only_once_the_new_one_is_whole(sigverify, scans, case, monkeypatch):
    def interrupt(*given, **options):
        raise KeyboardInterrupt

    before, call = contents(case.parent), ("verify", scans.folder, scans.turned, "--save", case, "--force")
    with monkeypatch.context() as patch:
        patch.setattr(analysis_results, "measure", interrupt)
        done = sigverify(*call)
    assert (done.status, "is saved" in done.err, contents(case.parent)) == (130, False, before)
    assert sigverify(*call).status == 0
    with Autosave.open(case) as autosave:
        now = autosave.case.now
    assert (now.complete, [item.source.name for item in now.state.questioned]) == (True, ["askew.png"])


@pytest.mark.parametrize("name", ["case.sigcase", "renamed.pdf"])
@pytest.mark.parametrize(
    "output",
    ["verify --csv", "verify --report", "report", "sidecar", "demo", "identify --csv", "identify --save", "calibrate"],
)
def test_no_other_output_replaces_a_case(sigverify, scans, saved_case, one_writer, tmp_path, output, name):
    shutil.copy(saved_case, f"{name}.json" if output == "sidecar" else name)
    before = contents(tmp_path)
    call = {
        "verify --csv": ["verify", scans.folder, scans.genuine, "--csv"],
        "verify --report": ["verify", scans.folder, scans.genuine, "--report"],
        "report": ["report", saved_case],
        "sidecar": ["report", saved_case],
        "demo": ["demo", "--report"],
        "identify --csv": ["identify", one_writer, scans.genuine, "--csv"],
        "identify --save": ["identify", one_writer, "--save"],
        "calibrate": ["calibrate", one_writer, "--out"],
    }[output]
    assert "is a case, and is never replaced" in sigverify(*call, name, "--force").refusal
    assert contents(tmp_path) == before


def test_nothing_from_python_replaces_a_case_either(saved_case, case):
    before = contents(case.parent)
    for write in (
        lambda: sigverify_gui.write_report(saved_case, case),
        lambda: sigverify_gui.save_profile(sigverify_gui.load_profile("default"), case),
    ):
        with pytest.raises(sigverify_gui.SigverifyError, match="is a case"):
            write()
    assert contents(case.parent) == before


@pytest.mark.parametrize("option", ["--csv", "--report", "--save"])
def test_not_even_a_case_replaces_an_authorised_one(sigverify, scans, authorised_case, tmp_path, option):
    case = Path(shutil.copy(authorised_case, tmp_path))
    assert "authorised case" in sigverify("verify", scans.folder, scans.genuine, option, case, "--force").refusal
    assert contents(tmp_path) == {case.name: authorised_case.read_bytes()}


def test_a_case_with_nothing_questioned_does_not_pass_for_a_finished_run(sigverify):
    with Autosave(Case()) as autosave:
        autosave.move_to(Path("empty.sigcase")).result()
    assert "holds no questioned signature" in sigverify("verify", "empty.sigcase").refusal
