"""The parts of the self-contained program that can be tried without building it."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import typst

PACKAGING = Path(__file__).parents[2] / "packaging"
LEVEL = runpy.run_path(str(PACKAGING / "launcher.py"))["LEVELS"][0]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="for the Linux build")

KERNEL = """
import sys
from pathlib import Path
from sigverify_gui.base import resources
resources.resource = lambda name: Path(sys.argv[1])
from sigverify_gui.base.kernels import kernel

@kernel
def doubled(value):
    return value + value

print(doubled(eval(sys.argv[2])), "compiled" if doubled.stats.cache_misses else "loaded")
"""


@pytest.mark.slow
@on_linux
def test_a_shipped_kernel_loads_anywhere_and_another_is_compiled_once(tmp_path):
    def run(shipped, value, **variables):
        variables |= {"NUMBA_CPU_NAME": LEVEL, "NUMBA_CPU_FEATURES": "", "XDG_CACHE_HOME": str(tmp_path / "cache")}
        command = [sys.executable, "-c", KERNEL, shipped, value]
        return subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": ""} | variables, text=True).strip()

    built = tmp_path / "built"
    built.mkdir()
    (built / "build.txt").write_text("one")
    assert run(built, "2", NUMBA_CACHE_DIR=str(built)) == "4 compiled"
    moved = built.rename(tmp_path / "moved")
    files = sorted(moved.rglob("*"))
    assert run(moved, "3") == "6 loaded" and not (tmp_path / "cache").exists()
    assert [run(moved, "1.5"), run(moved, "1.5")] == ["3.0 compiled", "3.0 loaded"]
    assert sorted(moved.rglob("*")) == files
    (moved / "build.txt").write_text("two")
    assert run(moved, "3") == "6 compiled"


def test_licences_are_gathered_from_the_files_that_ship(tmp_path):
    runpy.run_path(str(PACKAGING / "licences.py"))["write_licences"]([Path(np.__file__)], tmp_path / "licences")
    index = (tmp_path / "licences" / "README.txt").read_text()
    assert f"numpy {np.__version__}" in " ".join(index.split()) and "scipy" not in index
    assert any("NumPy Developers" in path.read_text() for path in tmp_path.glob("licences/numpy/**/LICENSE.txt"))
    assert "LESSER GENERAL PUBLIC" in (tmp_path / "licences" / "LGPL-3.0.txt").read_text()


def test_what_is_built_into_typst_and_qt_is_listed_and_a_missing_text_stops_the_build(tmp_path):
    licences, folder = runpy.run_path(str(PACKAGING / "licences.py")), tmp_path / "licences"
    licences["write_licences"]([Path(typst.__file__)], folder)
    assert "\ntypst-pdf " in (folder / "Typst-crates.txt").read_text(encoding="utf-8")
    for name in ("Unicode-3.0", "OFL-1.1", "FTL", "Unlicense"):
        (folder / "texts" / f"{name}.txt").unlink()
    with pytest.raises(SystemExit, match=r"FTL, OFL-1.1, Unicode-3.0, Unlicense"):
        licences["_require_texts"](folder)


@pytest.mark.parametrize("name", ["pillow_heif/misc.py", "libs/libx265.so", "lib/libQt6VirtualKeyboard.so.6"])
def test_a_library_under_the_gpl_stops_the_build(tmp_path, name):
    with pytest.raises(SystemExit, match="under the GPL"):
        runpy.run_path(str(PACKAGING / "licences.py"))["write_licences"]([tmp_path / name], tmp_path / "licences")


@pytest.fixture
def unpacked(tmp_path):
    """A download, with a script in the program's place."""
    folder = tmp_path / "Sigverify"
    for name in ("_internal", "licences", "desktop"):
        (folder / name).mkdir(parents=True)
    for path in (*(PACKAGING / "linux").iterdir(), PACKAGING.parent / "resources" / "icon.svg"):
        shutil.copy(path, folder if path.suffix == ".sh" else folder / "desktop")
    (folder / "sigverify").write_text("#!/bin/sh\necho started")
    (folder / "sigverify").chmod(0o755)
    return folder


def script(path, home):
    return subprocess.check_output([path], env={"HOME": str(home), "PATH": os.defpath}, text=True)


@on_linux
def test_installing_again_and_removing_leave_the_users_own_files(unpacked, tmp_path):
    home = tmp_path / "A. N. 100% $Other"
    program, share = home / ".local/opt/sigverify", home / ".local/share"
    script(unpacked / "install.sh", home)
    assert script(home / ".local/bin/sigverify", home) == "started\n"
    entry = (share / "applications/sigverify.desktop").read_text()
    assert rf'Exec="{tmp_path}/A. N. 100%% \\$Other/.local/opt/sigverify/sigverify" %f' in entry.splitlines()
    own = [program / "will.sigcase", share / "Sigverify/unnamed/one.sigcase"]
    for path in (*own, program / "_internal/stale.so"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    script(unpacked / "install.sh", home)
    assert not (program / "_internal/stale.so").exists()
    script(program / "install.sh", home)
    script(program / "uninstall.sh", home)
    left = [
        path for path in home.rglob("*") if not path.is_dir() and "sigverify" in str(path.relative_to(home)).lower()
    ]
    assert sorted(left) == own


@on_linux
def test_a_command_of_the_same_name_is_left_alone(unpacked, tmp_path):
    command = tmp_path / "home/.local/bin/sigverify"
    command.parent.mkdir(parents=True)
    command.write_text("from pip")
    assert "left as it is" in script(unpacked / "install.sh", tmp_path / "home")
    script(unpacked / "uninstall.sh", tmp_path / "home")
    assert command.read_text() == "from pip"
