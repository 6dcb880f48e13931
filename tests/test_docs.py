"""The docs say what the program does."""

import ast
import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

from sigverify_gui.cli import run, sigverify
from sigverify_gui.imaging.quality import judge

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted((ROOT / "docs").rglob("*.md"))
DOCS = {path.relative_to(ROOT / "docs").as_posix(): path.read_text(encoding="utf-8") for path in PAGES}


@pytest.fixture
def examples_folder(scans, documents, lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(scans.folder, "references")
    shutil.copytree(lab.clean, "corpus", ignore=shutil.ignore_patterns("writer 00[4-6]", "07.png"))
    shutil.copy(scans.genuine, "questioned.png")
    shutil.copy(documents.will.path, "letter.png")


def test_the_command_line_examples_run_in_order(examples_folder, capsys):
    (block,) = re.findall(r"```sh\n(.*?)```", DOCS["reference/command-line.md"], re.DOTALL)
    assert [run(shlex.split(line)[1:]) for line in block.splitlines()] == [0] * len(block.splitlines())
    assert "Every score and decision is as recorded" in capsys.readouterr().out


def test_every_link_leads_to_a_file_and_a_heading_and_every_page_is_in_the_contents():
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *PAGES):
        for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            path = page.parent / (target or page.name)
            assert path.exists(), (page.name, target)
            titles = re.findall("^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE) if heading else [""]
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], (
                page.name,
                heading,
            )
    listed = {ROOT / "docs/manual" / name for name in re.findall(r"\]\((.*?)\)", DOCS["manual/README.md"])}
    listed |= {ROOT / name for name in re.findall(r"\]\((.*?)\)", (ROOT / "README.md").read_text(encoding="utf-8"))}
    assert set(PAGES) - listed == set()


def test_every_control_that_the_manual_names_in_bold_is_in_the_window():
    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "sigverify_gui/ui").rglob("*.py"))
    labels = set(re.findall(r'"([A-Z][^"\n]*?)…?"', sources.replace("&", "")))
    labels |= {"Use for Q1", "Retina vote"}  # made from an item's label and a method's name
    manual = " ".join(" ".join(text.split()) for name, text in DOCS.items() if name.startswith("manual/"))
    named = {name.removesuffix("…") for name in re.findall(r"\*\*(.+?)\*\*", manual)}
    assert len(named) > 50
    assert {name for name in named - labels if not name.endswith(".")} == set()  # a sentence is only emphasis


@pytest.mark.slow
def test_the_python_examples_run_in_order(examples_folder, capsys):
    names, examples = {}, re.findall(r"```python\n(.*?)```", DOCS["reference/python.md"], re.DOTALL)
    for number, example in enumerate(examples, 1):
        exec(compile(example, f"example {number} of python.md", "exec"), names)
        assert bool(capsys.readouterr().out) == ("print(" in example)
    assert names["result"].decision == "accept"
    assert all(Path(name).is_file() for name in ("report.pdf", "crops/letter-p1-1.png", "rigid.sigprofile"))


def warning_codes():
    """Yield the first argument of each call of `warning`, and the code of everything that can be wrong in a picture."""
    for path in (ROOT / "sigverify_gui").rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        for call in ast.walk(ast.parse(text)) if "warning(" in text else ():
            if isinstance(call, ast.Call) and ast.unparse(call.func) == "warning":
                code = call.args[0]
                yield code.value if isinstance(code, ast.Constant) else f"{code.values[0].value}…"
    yield from (caveat.code for caveat in judge(radius_px=0, length_radii=0, mended_share=1, cuts=1))


def test_the_warnings_in_the_docs_are_those_of_the_source():
    table = DOCS["reference/warnings.md"].split("## Warnings")[1]
    rows = [line.split("|") for line in table.splitlines() if line[:3] == "| `"]
    listed = {code for row in rows for code in re.findall("`(.+?)`", row[1])}
    (of_references,) = (row[2] for row in rows if "`reference-…`" in row[1])
    listed |= {f"reference-{code}" for code in re.findall("`(.+?)`", of_references)}
    assert set(warning_codes()) == listed


@pytest.mark.parametrize("command", [sigverify, *sigverify.commands.values()], ids=lambda command: command.name)
def test_every_option_has_help_or_is_in_the_docs(command):
    documented = set(re.findall(r"--[a-z-]+", "\n".join(DOCS.values())))
    options = [one for one in command.params if isinstance(one, click.Option)]
    assert command.help
    assert [one.opts for one in options if not one.help and documented.isdisjoint(one.opts)] == []
