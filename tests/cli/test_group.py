import shutil

import pytest

import sigverify_gui
from sigverify_gui.api import group as api
from sigverify_gui.engine.grouping import groups


def test_each_file_gets_a_row_and_an_unreadable_one_no_group(sigverify, scans, documents, unusable):
    files = [documents.stranger.path, *scans.references, *unusable]
    done = sigverify("group", *files, "--json")
    assert (done.status, [row["file"] for row in done.lines]) == (1, list(map(str, files)))
    assert [row["group"] for row in done.lines] == [2, 1, 1, 1, 1, 1, *[None] * len(unusable)]
    assert all(cause in row["reason"] for row, cause in zip(done.lines[6:], unusable.values(), strict=True))
    first = done.lines[0]
    assert (first["page"], first["box"], first["reason"], first["copies"]) == (1, None, None, [])
    assert "no evidence of who signed" in first["caution"]
    assert [row.as_dict() for row in sigverify_gui.group(files)] == done.lines


def test_names_and_order_do_not_matter(sigverify, scans, documents, tmp_path):
    files = [*scans.references[:2], documents.stranger.path, documents.stranger_again.path]
    renamed = [shutil.copy(path, tmp_path / f"{9 - place}.png") for place, path in enumerate(files)]
    given, backwards = sigverify("group", *files, "--json"), sigverify("group", *renamed[::-1], "--json")
    assert (given.status, {row["group"] for row in given.lines}) == (0, {1, 2})
    assert [row["group"] for row in given.lines] == [row["group"] for row in backwards.lines][::-1]


def test_a_page_gives_a_row_for_each_signature(sigverify, documents):
    rows = sigverify("group", documents.witnessed.path, documents.two_pages, "--json").lines
    assert [(row["page"], row["box"] is None) for row in rows] == [(1, False)] * 3 + [(1, True), (2, False)]
    assert len({(row["box"]["x"], row["box"]["y"]) for row in rows[:3]}) == 3
    assert [row["group"] is None for row in rows] == [False, False, False, True, False]


def test_plain_output_lists_the_groups_the_copies_and_the_error_rates(sigverify, scans, unusable, tmp_path):
    again = shutil.copy(scans.references[0], tmp_path / "again\x9b.png")
    out = sigverify("group", scans.folder, again, next(iter(unusable))).out
    assert out.startswith("Group 1 · 6 signatures\n")
    assert f"again\\x9b.png: the same act of writing as {scans.references[0]}" in out
    assert "Not assessable\n  a.png" in out
    assert "had their genuine signatures split" in " ".join(out.split())


def test_too_many_files_are_refused_before_any_is_opened(sigverify, monkeypatch):
    monkeypatch.setattr(api, "read_sources", lambda *_: pytest.fail("a file was opened"))
    files = [f"{number}.png" for number in range(groups.MOST_GROUPED + 1)]
    assert f"At most {groups.MOST_GROUPED} signatures" in sigverify("group", *files).refusal


def test_pages_and_their_signatures_count_towards_the_limit(sigverify, documents, monkeypatch):
    monkeypatch.setattr(groups, "MOST_GROUPED", 1)
    assert "at least 3" in sigverify("group", documents.witnessed.path).refusal
    monkeypatch.setattr(api, "every_ink", lambda *_: pytest.fail("a page was read"))
    assert "at least 2" in sigverify("group", documents.two_pages).refusal


def test_an_empty_folder_is_refused(sigverify, tmp_path):
    assert "no files" in sigverify("group", tmp_path).refusal
