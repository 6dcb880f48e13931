import importlib.util
import re
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import sleep

import pytest

ROOT = Path(__file__).parents[2]
# Loaded by path, because the name `packaging` belongs to the PyPI package.
spec = importlib.util.spec_from_file_location("run", ROOT / "packaging/run.py")
run = importlib.util.module_from_spec(spec)
spec.loader.exec_module(run)

needs_scripts = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in programs are scripts")


class Rehearsal(run.Environment):
    """An environment that notes the steps of a set-up instead of downloading anything."""

    def __init__(self, root):
        super().__init__(root)
        self.steps = []

    def _step(self, command, failure):
        self.steps.append("venv" if "venv" in command else command[-1])
        self.program("python").parent.mkdir(exist_ok=True)
        self.program("python").touch()
        sleep(0.02)


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path.resolve() / "a checkout"
    (root / "packaging").mkdir(parents=True)
    for name in ("packaging/run.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, root / name)
    return root


def steps(root, *extras):
    environment = Rehearsal(root)
    environment.prepare(set(extras))
    return environment.steps


def launch(root, programs, *arguments):
    """Run the script from outside a ready checkout, whose programs are the given lines of shell."""
    steps(root, "lint", "test")
    for name, line in programs.items():
        program = Rehearsal(root).program(name)
        program.write_text(f"#!/bin/sh\n{line}\n")
        program.chmod(0o755)
    command = [sys.executable, root / "packaging/run.py", *arguments]
    return subprocess.run(command, cwd=root.parent, capture_output=True, text=True)


def test_set_up_happens_once_and_extras_accumulate(checkout):
    assert steps(checkout) == ["venv", "."]
    assert steps(checkout) == []
    assert steps(checkout, "test") == [".[test]"]
    assert steps(checkout, "lint") == [".[lint,test]"]
    assert steps(checkout, "test") == []


@pytest.mark.parametrize("name", ["pyproject.toml", "constraints.txt"])
def test_changed_requirements_are_installed(checkout, name):
    steps(checkout, "test")
    (checkout / name).write_text("changed")
    assert steps(checkout) == [".[test]"]


def test_an_interrupted_set_up_is_begun_afresh(checkout):
    class Interrupted(Rehearsal):
        def _install(self, extras):
            (self.folder / "half a library").mkdir()
            raise KeyboardInterrupt

    steps(checkout)
    with pytest.raises(KeyboardInterrupt):
        Interrupted(checkout).prepare({"test"})
    assert steps(checkout) == ["venv", "."]
    assert not (checkout / ".venv/half a library").exists()


def test_a_moved_checkout_is_set_up_again(checkout):
    steps(checkout)
    assert steps(checkout.rename(checkout.with_name("moved"))) == ["venv", "."]


def test_two_runs_at_once_share_one_set_up(checkout):
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(steps, [checkout, checkout])) == [[], ["venv", "."]]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_linked_environment_is_not_emptied(checkout):
    (checkout / ".venv").symlink_to(checkout / "packaging")
    with pytest.raises(run.SetupError, match="is a link"):
        steps(checkout)
    assert (checkout / "packaging/run.py").exists()


def test_a_python_without_ensurepip_is_told_what_to_install(checkout, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(run.SetupError, match=r"apt-get install python3\.\d+-venv"):
        steps(checkout)


def test_an_old_python_is_told_so():
    code = "import runpy, sys; sys.version_info = (3, 10, 0); runpy.run_path(sys.argv[1])"
    result = subprocess.run([sys.executable, "-c", code, run.__file__], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert "3.11 or later" in result.stderr


@needs_scripts
def test_a_failed_install_is_explained_off_standard_output(checkout):
    steps(checkout, "lint", "test")
    environment = Rehearsal(checkout)
    environment.program("python").write_text("#!/bin/sh\necho no route; exit 1\n")
    environment.program("python").chmod(0o755)
    (checkout / "constraints.txt").write_text("changed")
    command = [sys.executable, checkout / "packaging/run.py", "--version"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert "no route\nThe libraries could not be installed" in result.stderr
    assert not environment.stamp.exists()


@needs_scripts
def test_other_commands_keep_their_arguments_folder_and_status(checkout):
    result = launch(checkout, {"sigverify": 'pwd -P; printf "%s\\n" "$@"; exit 7'}, "verify", "a b", "--json")
    assert result.stdout.splitlines() == [str(checkout.parent), "verify", "a b", "--json"]
    assert (result.returncode, result.stderr) == (7, "")


@needs_scripts
def test_lint_runs_every_check_and_fails_if_one_does(checkout):
    result = launch(checkout, {"ruff": 'echo "$1"', "mypy": "exit 1", "lint-imports": "echo imports"}, "lint")
    assert result.stdout.split() == ["check", "format", "imports"]
    assert (result.returncode, result.stderr) == (1, "Failed: mypy\n")


@pytest.mark.parametrize(
    ("arguments", "variables", "qt", "xcb"),
    [
        ([], {}, True, True),
        (["demo"], {}, True, True),
        ([__file__], {}, True, True),
        (["demo"], {"QT_QPA_PLATFORM": "offscreen"}, True, False),
        (["demo"], {"WAYLAND_DISPLAY": "wayland-0"}, True, False),
        (["test", "-q"], {}, True, False),
        (["demo", "--report", "a.pdf"], {}, False, False),
        (["demo", "--report=a.pdf"], {}, False, False),
        (["verify", "a", "b"], {}, False, False),
        (["--help"], {}, False, False),
        (["lint"], {}, False, False),
    ],
)
def test_only_commands_that_use_qt_need_its_libraries(arguments, variables, qt, xcb):
    needed = run.libraries_needed(arguments, variables)
    assert ("libEGL.so.1" in needed, "libxcb-cursor.so.0" in needed) == (qt, xcb)


@pytest.mark.parametrize(
    ("installer", "line"),
    [("apt-get", "apt-get install libabsent1\n"), ("dnf", "dnf install 'libabsent.so.1()(64bit)'\n")],
)
def test_a_missing_library_comes_with_the_line_that_installs_it(monkeypatch, installer, line):
    monkeypatch.setattr(shutil, "which", lambda name: name == installer)
    with pytest.raises(run.SetupError, match=re.escape(line)):
        run.check_libraries({"libabsent.so.1": "libabsent1"})


def test_ci_installs_what_the_tests_need():
    assert set(run.QT_LIBRARIES.values()) <= set(re.split(r"[\s()]", (ROOT / ".ci/run").read_text()))


def test_every_requirement_is_pinned():
    """Training is no part of the program, and pins its own."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = [
        project["dependencies"],
        *(group for name, group in project["optional-dependencies"].items() if name != "train"),
    ]
    required = {re.match(r"[\w-]+", requirement)[0].lower() for group in groups for requirement in group}
    pins = (ROOT / "constraints.txt").read_text().splitlines()
    assert all(re.fullmatch(r"[\w-]+==[\w.]+( ; .+)?", pin) for pin in pins)
    assert required <= {pin.split("==")[0] for pin in pins}
