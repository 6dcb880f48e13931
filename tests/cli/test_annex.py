import pytest

from sigverify_gui import write_report


@pytest.fixture
def saved(sigverify, scans, tmp_path):
    """A case, beside the report with its annex that was written as it was made."""
    options = "--method", "retina-vote", "--save", "a.sigcase", "--report", "first.pdf", "--annex"
    assert sigverify("verify", scans.folder, scans.genuine, *options).status == 0
    return tmp_path / "a.sigcase"


def test_the_annex_comes_only_on_request(sigverify, saved, tmp_path, pdf_text):
    sigverify("report", saved, "short.pdf")
    sigverify("report", saved, "long.pdf", "--annex")
    write_report(saved, "api.pdf", annex=True)
    names = "first", "short", "long", "api"
    assert ["Items examined" in pdf_text(tmp_path / f"{name}.pdf") for name in names] == [True, False, True, True]


def test_authorising_lists_what_is_unsettled_and_an_annex_added_later_is_a_draft(sigverify, saved, tmp_path, pdf_text):
    outcome = sigverify("report", saved, "final.pdf", "--authorise", "The examiner")
    assert outcome.status == 0
    assert "There is no conclusion for Q1." in outcome.err
    sigverify("report", saved, "again.pdf", "--no-annex")
    assert (tmp_path / "again.pdf").read_bytes() == (tmp_path / "final.pdf").read_bytes()
    sigverify("report", saved, "annexed.pdf", "--annex")
    text = pdf_text(tmp_path / "annexed.pdf")
    assert "Items examined" in text and "DRAFT" in text
    assert sigverify("replay", saved).status == 0


def test_an_annex_without_a_report_is_refused(sigverify, scans):
    assert "--annex needs --report" in sigverify("demo", "--annex").refusal
    assert "--annex needs --report" in sigverify("verify", scans.folder, scans.genuine, "--annex").refusal
