import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path

import pypdfium2
import pytest

from sigverify_gui.base.errors import Cancelled, SigverifyError
from sigverify_gui.case.actions.options import SetOperatingPoint
from sigverify_gui.case.standing import standing
from sigverify_gui.case.state import Details
from sigverify_gui.case.storage.contents import StoredReport
from sigverify_gui.engine.profile.file import fingerprint
from sigverify_gui.engine.verification.verdict import OperatingPoint
from sigverify_gui.figures.comparison.signature import vote_label
from sigverify_gui.figures.verification.standings import marked, standing_in_words
from sigverify_gui.figures.verification.votes import margins
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.report.case_report import save_report, write_report
from sigverify_gui.report.results import result_of
from sigverify_gui.text import wording
from sigverify_gui.text.log import sentence
from sigverify_gui.version import __version__


def squeezed(text):
    """A long name or hash may be broken over lines."""
    return "".join(text.split())


@pytest.fixture(scope="module")
def now(make_case, scans, unusable):
    questioned = [scans.genuine, scans.imitation, scans.turned, *unusable]
    case = make_case([*scans.references, scans.references[0]], questioned, method="retina-vote")
    case.do(SetOperatingPoint(OperatingPoint("forgeries-accepted", 0.07)))
    return case.compute()


@pytest.fixture(scope="module")
def report(now, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.pdf"
    write_report(now, path, annex=True)
    return path


@pytest.fixture(scope="module")
def text(report, pdf_text):
    return pdf_text(report)


def test_every_file_is_listed_with_its_own_hash(text, scans):
    for path in (*scans.references, scans.genuine, scans.imitation, scans.turned):
        listed = squeezed(text).split(f"·{path.name}Page1·resolution300dpi.")[1]
        assert re.search("SHA-256([0-9a-f]{64})", listed)[1] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert "The same signature as K1; counted once." in text
    assert "References 5 distinct" in text


def test_the_first_page_gives_each_verdict_under_its_own_item(voted, rendered):
    report = rendered(voted)
    first = report.pages[0]
    for item, card in zip(voted.state.questioned, re.split(r"Q\d · ", first)[1:], strict=True):
        both = voted.finding(item), voted.verdict(item)
        said = f"{wording.headline(*both)} {wording.tally(both[1])}"
        assert f"{item.label} · {item.source.name} · the retina vote {said}" in report.text
        assert card.startswith(item.source.name) and wording.headline(*both) in card
    assert "The turn does not count against it" in first


def test_with_many_findings_the_first_page_is_a_table_that_points_to_each(now, report, pdf_text):
    first = pdf_text(report, 0)
    for item in now.state.questioned:
        words = marked(standing(now, item), standing_in_words(now, item))[0]
        page = re.search(rf"{item.label} {item.source.name} {re.escape(words)}\D*(\d+)", first)
        assert f"{item.label} · {item.source.name}" in pdf_text(report, int(page[1]) - 1)
    stated = first.split("In tests on other writers")[1].split("signatures not consistent")[0]
    accepted, rejected = stated.split("skilled imitations consistent")
    for threshold in map(now.threshold, now.state.questioned[:3]):
        assert wording.frequency(threshold.forgeries_accepted.expected) in accepted
        assert wording.frequency(threshold.genuine_rejected.expected) in rejected
    assert "Copying from a signature outside the case is not excluded" in first


def test_the_outline_leads_to_each_part_and_each_finding(report, pdf_text):
    with pypdfium2.PdfDocument(report) as document:
        marks = {one.get_title().strip().replace("'", "’"): one.get_dest().get_index() for one in document.get_toc()}
    assert {"Reasons", "Items examined", "Method", "Limits", "Log", "Q2 · cheque.png · the retina vote"} <= set(marks)
    assert [title for title, page in marks.items() if title not in pdf_text(report, page)] == []


def test_the_sidecar_holds_the_findings_and_the_whole_log_and_names_its_pdf(now, report):
    sidecar = json.loads(StoredReport.sidecar_of(report).read_bytes())
    assert (sidecar["format"], sidecar["version"], sidecar["kind"]) == ("sigverify-report", 1, "full")
    assert sidecar["pdf_sha256"] == hashlib.sha256(report.read_bytes()).hexdigest()
    assert sidecar["findings"] == [result_of(now, item).as_dict() for item in now.state.questioned]
    assert sidecar["log"] == [entry.row._asdict() | {"text": sentence(entry)} for entry in now.log]
    assert sidecar["log_hash"] == now.log[-1].hash
    assert {one["label"]: one["sha256"] or "" for one in sidecar["items"]} == {
        item.label: item.source.sha256 for item in now.state.items
    }
    assert sidecar["validation"][0]["rates"][0]["expected"] == now.threshold().forgeries_accepted.expected


def test_every_vote_is_printed_with_its_margin(now, text):
    for item in now.state.questioned[:3]:
        seen = margins(now, item)
        numbers = [str(vote.retina) if vote.member else f"({vote.retina})" for vote in seen.votes]
        numbers[-1] += " whole signature"
        cells = [
            number + vote_label(vote, value)
            for number, vote, value in zip(numbers, seen.votes, seen.values, strict=True)
        ]
        assert squeezed("".join(cells)) in squeezed(text)
        assert f"Score {wording.signed(now.finding(item).score, 2)}" in text


def test_the_operating_point_and_its_error_rates_are_stated(now, text):
    threshold = now.threshold()
    assert "The operating point is at most 7% of forgeries accepted." in text
    assert f"Threshold {wording.signed(threshold.score, 2)}" in text
    for name, rate in (
        ("forgeries accepted", threshold.forgeries_accepted),
        ("signatures rejected", threshold.genuine_rejected),
    ):
        assert f"{name} {wording.frequency(rate.expected)} {wording.interval(rate)}" in text


def test_the_method_its_validation_and_the_log_are_stated(now, text):
    entries = (re.sub("([0-9a-f]{8})[0-9a-f]{56}", r"\1…", sentence(entry)) for entry in now.log)
    for part in ("retina-vote", __version__, fingerprint(now.state.profile), now.log[-1].hash, *entries):
        assert squeezed(part) in squeezed(text)
    for one in now.known().tier.vote.populations:
        assert f"{one.name} {one.writers:,} {one.genuine:,} {one.forged:,}" in text


def test_a_file_that_cannot_be_judged_is_named_with_the_cause(text, unusable):
    for path, cause in unusable.items():
        assert re.search(rf"{path.name} Not assessable {path.name}: [^.]*{cause}", text)


def test_there_is_no_folder_path_and_no_nan(text, report, scans, unusable):
    for folder in (scans.genuine.parent, next(iter(unusable)).parent):
        assert folder.name not in squeezed(text)
        assert str(folder).encode() not in report.read_bytes()
    assert not re.search(r"\b(nan|inf|None(?! of))\b", text)


def test_every_page_is_numbered_and_marked_as_a_draft(report, pdf_text):
    with pypdfium2.PdfDocument(report) as document:
        count = len(document)
    pages = [pdf_text(report, page) for page in range(count)]
    assert all("DRAFT" in page and f"Page {number} of {count}" in page for number, page in enumerate(pages, 1))
    assert "End of report" in pages[-1]


def test_with_two_references_it_says_why_there_is_no_verdict_and_states_no_rate(make_case, scans, tmp_path, pdf_text):
    write_report(make_case(scans.references[:2], [scans.genuine]).compute(), tmp_path / "r.pdf", annex=True)
    text = pdf_text(tmp_path / "r.pdf")
    assert "No verdict A verdict needs at least 3 distinct references" in text
    assert "in 100" not in text


def test_a_limit_that_cannot_be_kept_is_not_claimed(voted, rendered):
    point = OperatingPoint("forgeries-accepted", 1e-5)
    state = replace(voted.state, picked=frozenset(["Q1"]), operating_point=point)
    report = rendered(replace(voted, state=state), annex=False)
    assert "too few errors to support so low a rate" in report.text
    assert "at most" not in report.pages[0]


@pytest.fixture
def reported(make_case, scans, tmp_path, pdf_text):
    """Return the text of a report in which a string is a file's name and each of the case's details."""

    def run(name):
        case = make_case([], [], details=Details(name, name, name))
        case.add_questioned([Source.from_bytes(name, scans.genuine.read_bytes())])
        write_report(case.compute(), tmp_path / "r.pdf")
        return squeezed(pdf_text(tmp_path / "r.pdf"))

    return run


@pytest.mark.parametrize("name", ["#pagebreak() *b* _i_ $x$ @a ]", '<b>&amp;</text> "q" \\ // `', "Müller é 50% #2"])
def test_markup_in_a_name_stays_text(reported, name):
    text = reported(name)
    assert squeezed(f"Examiner {name}") in text
    assert squeezed(f"Q1 · {name}") in text


@pytest.mark.parametrize(
    "odd",
    [
        "签名",
        "😀",
        "✍️",
        "👩‍⚖️",
        "امضا",
        "हस्ताक्षर",
        "e\u0301\u0489",
        "\x07\x1b\x7f",
        "\t\r\n",
        "\u202e\ufeff",
        "\u2028\ue000",
    ],
    ids=ascii,
)
def test_no_character_in_a_name_fails_the_export(reported, odd):
    assert re.search(r"Q1·left.*?right\.png", reported(f"left{odd}right.png"))


def test_a_control_character_is_shown_by_its_code(reported):
    assert "a[U+202E]b[U+0007].png" in reported("a\u202eb\x07.png")


def test_an_unfinished_case_is_refused(make_case, tmp_path):
    with pytest.raises(SigverifyError, match="not finished"):
        write_report(make_case().now, tmp_path / "r.pdf")
    assert not list(tmp_path.iterdir())


def test_cancelling_at_the_last_moment_leaves_the_earlier_file(make_case, scans, tmp_path):
    def cancel(stage, done, total):
        if stage.startswith("Writing"):
            raise Cancelled

    path = tmp_path / "r.pdf"
    path.write_text("earlier")
    with pytest.raises(Cancelled):
        write_report(make_case([], [scans.genuine]).compute(), path, cancel)
    assert [one.read_text() for one in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("failing", ["r.pdf", "r.pdf.json"])
@pytest.mark.parametrize("step", ["write_bytes", "replace"])
def test_a_failed_save_leaves_the_earlier_pair(voted, tmp_path, monkeypatch, failing, step):
    """As when the disk fills up, or a viewer on Windows holds one of the files open."""
    path, real = tmp_path / "r.pdf", getattr(Path, step)
    save_report(StoredReport(b"old", b"old sidecar"), voted.state, path)
    refused = tmp_path / failing, {"r.pdf": b"new", "r.pdf.json": b"new sidecar"}[failing]

    def refusing(self, other):
        if self in refused or other in refused:
            raise OSError(13, "Permission denied")
        return real(self, other)

    with monkeypatch.context() as patch, pytest.raises(SigverifyError, match="could not be written"):
        patch.setattr(Path, step, refusing)
        save_report(StoredReport(b"new", b"new sidecar"), voted.state, path)
    assert {one.name: one.read_bytes() for one in tmp_path.iterdir()} == {"r.pdf": b"old", "r.pdf.json": b"old sidecar"}


def test_a_folder_in_the_sidecar_s_place_is_left_alone(voted, tmp_path):
    (tmp_path / "r.pdf.json" / "inside").mkdir(parents=True)
    with pytest.raises(SigverifyError, match="it is a folder"):
        save_report(StoredReport(b"new", b"sidecar"), voted.state, tmp_path / "r.pdf")
    assert [one.name for one in tmp_path.rglob("*")] == ["r.pdf.json", "inside"]
