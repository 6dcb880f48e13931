"""The catalogue holds words and nothing else: every code is in it, and no fact depends on what it says."""

import ast
import json
import re
import string
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import pytest
from PIL import Image

import sigverify_gui
from sigverify_gui.base.messages import catalogue, say
from sigverify_gui.case.actions.items import Remove, SetRegion
from sigverify_gui.case.actions.options import SetOperatingPoint
from sigverify_gui.case.analysis.sensitivity import leave_each_out
from sigverify_gui.case.audit import events
from sigverify_gui.case.standing import Standing
from sigverify_gui.case.storage.codec import encode
from sigverify_gui.cli import run
from sigverify_gui.engine.verification.condition import LIMITS
from sigverify_gui.engine.verification.evidence import Evidence
from sigverify_gui.engine.verification.verdict import Decision, OperatingPoint
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.region import Step, pages
from sigverify_gui.imaging.separation.cleaning import Removal
from sigverify_gui.imaging.separation.corrections import Tool
from sigverify_gui.imaging.straightening.perspective import Basis
from sigverify_gui.report import statements
from sigverify_gui.report.case_report import render_report
from sigverify_gui.synthetic.corpus import png

SOURCE = Path(sigverify_gui.__file__).parent
# It keeps every length, so that a long entry of the log is cut at the same place.
CYRILLIC = "абвгдежзийклмнопрстуфхцчшщ"
PSEUDO = str.maketrans(string.ascii_letters + ".,:;()“”'", CYRILLIC + CYRILLIC.upper() + "!¡?¿⟨⟩«»^")
FACTS = {
    "label", "file", "code", "result", "status", "decision", "evidence", "condition", "vote", "kind", "matches",
    "leans_on", "sha256", "hash", "log_hash", "seal", "fields", "straightened",
}  # fmt: skip


def parts(template):
    return list(string.Formatter().parse(template))


def fields(code):
    return {name: form for _, name, form, _ in parts(catalogue()[code]) if name}


@cache
def source_nodes():
    """Return every call and constant in the source, each with its place."""
    trees = {path: ast.parse(path.read_text("utf-8")) for path in sorted(SOURCE.rglob("*.py"))}
    nodes = ((path, node) for path, tree in trees.items() for node in ast.walk(tree))
    return [(f"{path.name}:{node.lineno}", node) for path, node in nodes if isinstance(node, ast.Call | ast.Constant)]


def literals(node):
    """Return the strings that an argument can be, if they are written in place."""
    if isinstance(node, ast.IfExp):
        return literals(node.body) + literals(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def codes_of(call):
    function = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
    keys = literals(call.args[0]) if call.args else []
    if function in ("say", "message"):
        return keys
    if function in ("refuse", "refused"):
        return [f"refusal.{key}" for key in keys if " " not in key]  # a profile's reader has a `refuse` of its own
    if function == "warning":
        variants = literals(call.args[1]) if len(call.args) > 1 else [""]
        return [f"warning.{key}-{variant}".removesuffix("-") for key in keys for variant in variants]
    return []


def test_every_code_that_is_written_in_a_call_is_in_the_catalogue_and_gets_its_arguments():
    calls = [(place, node) for place, node in source_nodes() if isinstance(node, ast.Call)]
    used = [(place, code, {word.arg for word in call.keywords}) for place, call in calls for code in codes_of(call)]
    assert len(used) > 100
    assert [(place, code) for place, code, _ in used if code not in catalogue()] == []
    assert [(place, code) for place, code, given in used if None not in given and fields(code).keys() - given] == []


def test_every_string_that_looks_like_a_code_is_one():
    sections = "|".join({code.split(".")[0] for code in catalogue()})
    strings = {text for _, node in source_nodes() for text in literals(node)}
    codes = {text for text in strings if re.fullmatch(rf"({sections})\.[a-z-]*[a-z]", text)}
    assert len(codes) > 100
    assert codes - catalogue().keys() == set()


def test_every_code_that_is_put_together_is_in_the_catalogue():
    with_variants = {
        "notes-set",
        "blind-mode-set",
        "view-recorded",
        "overlay-set",
        "report-options-set",
        "references-set-aside",
        "exported",
        "result-shown",
        "unread",
    }
    families = {
        "log.": {event.__struct_config__.tag for event in get_args(events.Event)} - with_variants,
        "log.exported-": get_args(events.Export),
        "log.tool-": get_args(Tool),
        "changes.": get_args(Decision),
        "strength.": ("retinas", *get_args(Evidence)),
        "limit.": LIMITS,
        "straightening.": get_args(Basis),
        "removed.": Removal,
        "lost.": events.LostWork.__struct_fields__,
        "standing.": [standing.name.lower().replace("_", "-") for standing in Standing],
        "method-limits.": statements.LIMITS,
    }
    assert [prefix for prefix, keys in families.items() if not keys] == []
    assert {f"{prefix}{key}" for prefix, keys in families.items() for key in keys} - catalogue().keys() == set()


def test_every_entry_renders_with_each_of_its_arguments():
    def example(form):
        if form in ("some", "commas", "semicolons"):
            return ("Example", "Another")
        return 7 if form else "Example"

    for code in catalogue():
        words = say(code, **{name: example(form) for name, form in fields(code).items()})
        assert words.strip() and not set("{}") & set(words), code


def translated(template):
    def field(name, form):
        return f"{{{name}:{form.translate(PSEUDO) if '|' in form else form}}}" if name else ""

    return "".join(text.translate(PSEUDO) + field(name, form) for text, name, form, _ in parts(template))


@pytest.fixture
def translate(monkeypatch):
    """Stop the clock, and return a function that rewords the whole catalogue."""
    for module in ("case.case", "case.audit.log", "report.statements"):
        monkeypatch.setattr(f"sigverify_gui.{module}.now_in_iso", lambda: "2020-02-02T12:00:00+00:00")

    def reword():
        for code, template in list(catalogue().items()):
            monkeypatch.setitem(catalogue(), code, translated(template))

    return reword


def changed_facts(before, after, key=""):
    """Yield each place where two JSON values differ in more than their words."""
    if isinstance(before, dict) and isinstance(after, dict) and list(before) == list(after):
        for name in before.keys() - {"pdf_sha256"}:
            yield from changed_facts(before[name], after[name], name)
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for pair in zip(before, after, strict=True):
            yield from changed_facts(*pair, key)
    elif before != after:
        are_words = isinstance(before, str) and isinstance(after, str) and key not in FACTS
        if not are_words or re.findall(r"[KQ]?\d+", before) != re.findall(r"[KQ]?\d+", after):
            yield key, before, after


@pytest.fixture(scope="module")
def files(scans, documents, unusable, alter, tmp_path_factory):
    """References with a repeat and a bad file, and questioned files with refusals, an unsigned page and two copies."""
    folder = tmp_path_factory.mktemp("reworded")
    copies = {folder / "statement Q1 (2019).png": scans.references[2], folder / "again.png": scans.genuine}
    for path, original in copies.items():
        path.write_bytes(png(alter.rescanned(Image.open(original))))
    bad = list(unusable)
    return SimpleNamespace(
        references=[*scans.references, scans.references[1], bad[1]],
        questioned=[scans.genuine, scans.imitation, *copies, scans.turned, documents.two_pages, bad[0], bad[3]],
    )


def worked_case(make_case, files):
    """Return a case with removals, a lost alarm, a correction and a moved threshold, all after results were shown."""
    case = make_case(files.references, [])
    case.add_questioned(page for path in files.questioned for page in pages(Source.from_path(path)))
    items = case.compute().state.by_label
    for action in (
        Remove((items["Q4"], items["Q5"])),
        SetRegion(items["Q2"], replace(items["Q2"].region, steps=(Step("erase", ((300, 150),), 30),))),
        SetOperatingPoint(OperatingPoint("genuine-rejected", 0.1)),
    ):
        case.do(action)
        case.compute()
    case.work(leave_each_out(case.now, [case.now.state.by_label["Q2"]]))
    return case


@pytest.mark.slow
def test_rewording_changes_no_decision_no_stored_byte_and_no_fact_in_a_report(make_case, files, translate):
    def outcome():
        case = worked_case(make_case, files)
        reports = [json.loads(render_report(case.now, summary=summary).sidecar) for summary in (False, True)]
        return encode(case.contents), reports

    stored, reports = outcome()
    results = {finding["result"] for finding in reports[0]["findings"]}
    assert {"Copy alarm", "Not consistent", "Not assessable", "No signature found"} <= results
    assert reports[0]["unsigned"] and reports[0]["changes"]
    translate()
    stored_again, reworded = outcome()
    assert set(reworded[0]["changes"]) & set(CYRILLIC)
    assert list(changed_facts(reports, reworded)) == []
    assert (stored_again.digests, stored_again.seal) == (stored.digests, stored.seal)


@pytest.mark.slow
def test_rewording_changes_no_fact_that_verify_prints_and_an_earlier_case_still_replays(
    scans, files, translate, capsys, tmp_path
):
    def verify(*options):
        status = run(["verify", str(scans.folder), *map(str, files.questioned), "--json", *options])
        return [status, *map(json.loads, capsys.readouterr().out.splitlines())]

    before = verify("--save", str(tmp_path / "earlier.sigcase"))
    translate()
    after = verify()
    assert after != before
    assert list(changed_facts(before, after)) == []
    assert sigverify_gui.replay(tmp_path / "earlier.sigcase").differences == ()
