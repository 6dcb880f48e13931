import csv
import json
import re
from dataclasses import replace
from itertools import cycle

import pypdfium2
import pytest

from sigverify_gui.case.actions.annotations import Pick
from sigverify_gui.case.actions.items import Remove
from sigverify_gui.case.analysis.results import CopiesChecked, Interpreted, ItemRead
from sigverify_gui.case.audit.events import Facts, ItemsRemoved, OpinionEdited, ProfileChosen
from sigverify_gui.case.audit.log import NewEntry, extended
from sigverify_gui.figures.verification.batch import Batch
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.report.case_report import render_report
from sigverify_gui.report.printed_log import MOST_ROWS, printed_log
from sigverify_gui.report.results import result_of, results_csv


@pytest.fixture(scope="module")
def batch(make_case, scans, unusable):
    """One case of 300 rows: 100 each of two findings and of a failure. One more was scored and then removed.

    All but the first three have a recorded finding and no picture, and some have names that wrap.
    """
    case = make_case(questioned=[scans.genuine, scans.imitation, next(iter(unusable)), scans.turned])
    *scored, gone = case.compute().state.questioned
    case.do(Remove((gone,)))
    names = (f"{'a long name ' * (n % 11)}{n}.png" for n in range(5, 302))
    added, now = case.add_questioned(Source.from_bytes(name, name.encode()) for name in names), case.now
    known, results = now.known(), [CopiesChecked(frozenset(now.state.by_region))]
    for new, old in zip(added, cycle(scored)):
        results.append(ItemRead(new.region, now.recorded(old)))
        results.append(Interpreted(known.key, known.finding_key(new), now.own_finding(old)))
    case.take_in(results)
    return case


@pytest.fixture(scope="module")
def summary(batch, rendered):
    with pytest.MonkeyPatch.context() as patch:
        read = []
        patch.setattr("sigverify_gui.case.analysis.reading.ink_or_reason", lambda region, *_: read.append(region))
        report = rendered(batch.now, summary=True)
    assert read == []
    return report


def test_the_summary_s_first_page_has_counts_that_add_up_and_the_alarms_by_chance(batch, summary):
    first = summary.pages[0]
    assert re.search("Not consistent 100 . Not assessable 100 . Consistent 100 In all 300", first)
    assert Batch.of(batch.now).by_chance(batch.now) in first
    assert "300 of the 301 questioned items that were screened" in first
    assert [
        one for one in ("The scores of the batch", "K5 · 5.png", "Validation", "Limits") if one not in summary.text
    ] == []
    assert (summary.sidecar["kind"], len(summary.sidecar["findings"]), len(summary.sidecar["items"])) == (
        "summary",
        300,
        305,
    )


def test_every_row_is_printed_worst_first_on_the_line_of_its_own_name_and_standing(batch, summary):
    lines = []
    with pypdfium2.PdfDocument(summary.pdf) as document:
        for page, said in zip(document, summary.pages, strict=True):
            text = page.get_textpage()
            whole = text.get_text_range() if "Standing Score Ratio" in said else ""
            for found in re.finditer(r"\bQ\d+\b", whole):
                _, bottom, _, top = text.get_charbox(found.start() + 1)
                lines.append((found[0], re.sub(r"\W", "", text.get_text_bounded(0, bottom + 2, 600, top - 2))))
    now, order = batch.now, Batch.of(batch.now).worst_first(batch.now)
    assert [label for label, _ in lines] == [now.state.questioned[index].label for index in order]
    for place, (label, line) in enumerate(lines):
        item = now.state.by_label[label]
        assert item.source.sha256[:12] in line
        assert ("Notconsistent", "Notassessable", "Consistent")[place // 100] in line
        assert place < 100 or line.startswith(label + re.sub(r"\W", "", item.source.name[:24]))


def test_a_batch_that_is_too_long_for_a_full_report_gets_the_summary(batch):
    sidecar = json.loads(render_report(batch.now).sidecar)
    assert (sidecar["kind"], len(sidecar["findings"])) == ("summary", 300)


def test_a_report_on_picked_rows_says_on_its_first_page_how_many_were_screened(batch, rendered):
    now = batch.now
    report = rendered(replace(now, state=Pick(now.state.questioned[1:2]).apply(now.state)))
    for said in (
        "covers 1 of the 301 questioned items that were screened",
        "100 not consistent, 100 not assessable, 100 consistent",
        "after a result had been shown: 1 (Q4)",
        Batch.of(now).by_chance(now),
    ):
        assert said in report.pages[0]
    assert [one["label"] for one in report.sidecar["findings"]] == ["Q2"]
    assert sum("No. Time Entry" in page for page in report.pages) <= 2
    assert "the rest is left to the case file" in report.text
    assert "Found for Q2" in report.text


def log_of(*events):
    return extended((), [NewEntry(Facts(event)) for event in events], "")


def test_identical_entries_are_folded_and_a_removed_item_keeps_its_whole_hash(voted):
    listed, gone = voted.state.references[:2]
    printed = printed_log(log_of(*[OpinionEdited()] * 3, ItemsRemoved((listed.name, gone.name))), [listed])
    short, whole = listed.source.sha256[:8], gone.source.sha256
    assert [(row["numbers"], row["text"]) for row in printed["rows"]] == [
        ("1–3", "Edited the opinion. (3 times)"),
        ("4", f"Removed: K1 (1.png), SHA-256 {short}…; K2 (2.png), SHA-256 {whole}."),
    ]
    assert not printed["abridged"]


def test_a_very_long_log_keeps_both_ends_and_accounts_for_every_entry():
    printed = printed_log(log_of(*(ProfileChosen(str(n)) for n in range(1, 5001))), [])
    rows, half = printed["rows"], MOST_ROWS // 2
    assert [row["text"] for row in rows if row["text"] == f"Chose the profile “{row['numbers']}”."] == [
        f"Chose the profile “{n}”." for n in (*range(1, half + 1), *range(5001 - half, 5001))
    ]
    assert (rows[half]["numbers"], printed["abridged"]) == (f"{half + 1}–{5000 - half}", True)
    assert f"{5000 - 2 * half:,} entries are not printed" in rows[half]["text"]


def test_the_summary_and_the_csv_end_each_row_with_its_exhibit_number(batch, summary, rendered):
    numbers = {"Q2": "AB/2", "Q296": "The bank's bundle 14, item 7(b), second leaf", "Q299": "JS/299"}
    state = batch.now.state
    items = [replace(item, notes=replace(item.notes, exhibit=numbers.get(item.label, ""))) for item in state.questioned]
    now = batch.now.changed(state=replace(state, questioned=tuple(items)))
    head, *rows = csv.reader(results_csv(result_of(now, item) for item in items).decode("utf-8-sig").splitlines())
    assert head[-2:] == ["person", "exhibit"]
    assert {row[head.index("label")]: row[-1] for row in rows if row[-1]} == numbers
    report = rendered(now, summary=True)
    assert "Ratio Exhibit" in report.text and "Ratio Exhibit" not in summary.text
    with pypdfium2.PdfDocument(report.pdf) as document:
        for label, number in numbers.items():
            (text,) = (
                page.get_textpage() for page, said in zip(document, report.pages, strict=True) if number[:10] in said
            )
            starts = (text.search(words, match_whole_word=True).get_next()[0] for words in (label, number[:10]))
            label_y, number_y = (text.get_charbox(start, loose=True)[1] for start in starts)
            assert label_y == pytest.approx(number_y, abs=1)
