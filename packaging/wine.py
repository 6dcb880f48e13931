"""Try Sigverify on Windows Python, with its Windows libraries, under Wine on Linux.

    python packaging/wine.py check             the self-test, and the file, case and command-line tests
    python packaging/wine.py test [ARGUMENTS]  pytest; by default those tests
    python packaging/wine.py python ARGUMENTS  Windows Python, such as `-m sigverify_gui demo`
    python packaging/wine.py run PROGRAM ...   any Windows program
    python packaging/wine.py build             the self-contained program and its installer, into dist/

The first run sets up build/wine. If that cannot be done, `check` says why and exits with 0, and the others with 2.
Run one at a time in a checkout: each ends by stopping all that runs in build/wine.
"""

import hashlib
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STAND_INS = ROOT / "packaging" / "windows" / "wine"
HOME = ROOT / "build" / "wine"
PYTHON = HOME / "python" / "python.exe"
LIBRARIES = PYTHON.parent / "Lib" / "site-packages"
PREFIX = HOME / "prefix"
SYSTEM = PREFIX / "drive_c" / "windows" / "system32"

PYTHON_VERSION, ICU_VERSION = "3.11", "78"
COMPILER, OBJDUMP = "x86_64-w64-mingw32-gcc", "x86_64-w64-mingw32-objdump"
TOOLS = {
    "wine": "Debian's wine and wine64",
    COMPILER: "Debian's gcc-mingw-w64-x86-64-win32",
    "micromamba": "micromamba, from conda-forge",
}
# pip judges "only on Windows" by the system that it runs on, so it would leave these out.
ONLY_ON_WINDOWS = ["colorama", "pefile", "pywin32-ctypes"]
TEST_LIBRARIES = ["hypothesis", "pytest", "pytest-qt"]
SETUP_STEP_LIMIT_S, CHECK_STEP_LIMIT_S = 600, 1800

USUAL_TESTS = ["tests/windows", "tests/base/test_files.py", "tests/base/test_tables.py", "tests/imaging/test_source.py"]
USUAL_TESTS += ["tests/case", "tests/cli"]


class Unavailable(Exception):
    """Windows Python cannot be set up here. The message says why."""


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def variables() -> dict[str, str]:
    return os.environ | {
        "LC_ALL": "C.UTF-8",  # how Wine reads the names of files
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": "-all",
        "WINEPATH": ";".join(map(windows_path, (PYTHON.parent, PYTHON.parent / "Library" / "bin"))),
        # NumPy needs Microsoft's C library. Nothing may wait at a dialog, or add to the user's own menus.
        "WINEDLLOVERRIDES": "ucrtbase,mscms=n,b;mscoree,mshtml,winedbg.exe,winemenubuilder.exe=d",
        "PYTHONPATH": windows_path(ROOT),
        "NUMBA_CACHE_DIR": windows_path(HOME / "kernels"),
    }


def wine(*command: str | Path, limit_s: float | None = None) -> int:
    """Run a Windows program, and return its exit status."""
    # The output goes through a pipe, so that Windows Python meets the same kind of stream wherever ours leads.
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as relay:
        try:
            return subprocess.call(
                ["wine", *command], env=variables(), timeout=limit_s,
                stdin=subprocess.DEVNULL, stdout=relay.stdin, stderr=relay.stdin,
            )  # fmt: skip
        except subprocess.TimeoutExpired:
            print(f"Stopped after {limit_s} s: {' '.join(map(str, command))}", file=sys.stderr)
            return 1
        finally:
            stop_wine()


def stop_wine() -> None:
    """End every process of our own prefix, so that none is left holding the output open."""
    subprocess.call(["wineserver", "-k"], env=variables())


def step(*command: str | Path) -> None:
    """Run one step of the set-up. Its output goes to a file, which Wine's services may keep open."""
    log = HOME / "step.log"
    with log.open("wb") as stream:
        try:
            subprocess.run(
                command, env=variables() | {"PYTHONPATH": ""}, timeout=SETUP_STEP_LIMIT_S, check=True,
                stdin=subprocess.DEVNULL, stdout=stream, stderr=stream,
            )  # fmt: skip
        except (OSError, subprocess.SubprocessError) as error:
            raise Unavailable(f"{error}\n{log.read_text(errors='replace')[-2000:]}") from error


def pip_install(*wanted: str | Path) -> None:
    target = "--platform", "win_amd64", "--python-version", PYTHON_VERSION, "--only-binary", ":all:"
    options = "--no-compile", "--upgrade", "--constraint", ROOT / "constraints.txt", "--target", LIBRARIES
    step(sys.executable, "-m", "pip", "install", *target, *options, *wanted)


def set_up() -> None:
    """Make build/wine, unless it was made from the same requirements. Its stamp is written last."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise Unavailable("it needs Linux on an x86-64 processor.")
    if missing := [source for tool, source in TOOLS.items() if not shutil.which(tool)]:
        raise Unavailable(f"it needs {'; '.join(missing)}.")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["freeze"], *TEST_LIBRARIES, *ONLY_ON_WINDOWS]
    sources = [path.read_text(encoding="utf-8") for path in (ROOT / "constraints.txt", *sorted(STAND_INS.iterdir()))]
    digest = hashlib.sha256(repr([str(HOME), PYTHON_VERSION, ICU_VERSION, wanted, sources]).encode()).hexdigest()
    stamp = HOME / "installed.txt"
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Setting up Windows Python in {HOME}.", file=sys.stderr, flush=True)
    shutil.rmtree(HOME, ignore_errors=True)
    HOME.mkdir(parents=True)
    conda = "micromamba", "create", "--yes", "--platform", "win-64", "--override-channels", "--channel", "conda-forge"
    step(*conda, "--prefix", PYTHON.parent, f"python={PYTHON_VERSION}")
    step(*conda, "--prefix", HOME / "icu", f"icu={ICU_VERSION}")
    pip_install(*wanted)
    try:
        step("wine", "wineboot", "--init")
        step("wine", "winecfg", "-v", "win10")
        step("wineserver", "-w")
    finally:
        stop_wine()
    add_system_libraries()
    if wine(PYTHON, "-c", "import numpy, PySide6.QtCore, typst", limit_s=SETUP_STEP_LIMIT_S):
        raise Unavailable("this Wine cannot load Windows Python and its libraries.")
    stamp.write_text(digest)


def add_system_libraries() -> None:
    """Supply the parts of Windows 10 that Wine 8 lacks."""
    for source in STAND_INS.glob("*.c"):
        step(COMPILER, "-shared", "-o", SYSTEM / f"{source.stem}.dll", source, "-lbcrypt")
    # Windows has ICU without a version in its names, so each name that Qt uses is forwarded to conda-forge's.
    headers = subprocess.check_output([OBJDUMP, "-p", LIBRARIES / "PySide6" / "Qt6Core.dll"], text=True)
    imports = headers.partition("DLL Name: icuuc.dll")[2].partition("\n\n")[0]
    names = re.findall(r"^\s+[0-9a-f]+\s.*\s(\w+)$", imports, re.MULTILINE)
    forwards = HOME / "icuuc.def"
    forwards.write_text("EXPORTS\n" + "".join(f"{name} = icuuc{ICU_VERSION}.{name}_{ICU_VERSION}\n" for name in names))
    step(COMPILER, "-shared", "-o", SYSTEM / "icuuc.dll", forwards)
    for part in ("uc", "dt"):
        shutil.copy(HOME / "icu" / "Library" / "bin" / f"icu{part}{ICU_VERSION}.dll", SYSTEM)


def pytest(arguments: list[str], limit_s: float | None = None) -> int:
    os.chdir(ROOT)
    return wine(PYTHON, "-m", "pytest", "-p", "no:cacheprovider", *arguments, limit_s=limit_s)


def check() -> int:
    selftest = wine(PYTHON, "-m", "sigverify_gui", "selftest", limit_s=CHECK_STEP_LIMIT_S)
    return selftest or pytest(["-q", *USUAL_TESTS], CHECK_STEP_LIMIT_S)


def build() -> int:
    """Freeze the program under Wine, and make its installer with Linux's own NSIS."""
    from installer import make_installer

    if not shutil.which("makensis"):
        raise Unavailable("it needs Debian's nsis.")
    wheels = HOME / "wheels"
    shutil.rmtree(wheels, ignore_errors=True)
    step(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", wheels, ROOT)
    pip_install("--no-deps", *wheels.glob("*.whl"))
    if status := wine(PYTHON, "-E", windows_path(ROOT / "packaging" / "freeze.py"), "--folder-only"):
        return status
    # Windows has this itself. Wine uses Microsoft's only if it lies beside the program.
    shutil.copy(PYTHON.with_name("ucrtbase.dll"), ROOT / "dist" / "Sigverify")
    version = next(wheels.glob("*.whl")).name.split("-")[1]
    print(f"Built {make_installer(version, ROOT / 'dist' / f'Sigverify-{version}-Wine.exe')}.")
    return 0


def main(arguments: list[str]) -> int:
    command, *rest = arguments or [""]
    commands = {
        "check": check,
        "test": lambda: pytest(rest or USUAL_TESTS),
        "python": lambda: wine(PYTHON, *rest),
        "run": lambda: wine(*rest),
        "build": build,
    }
    if command not in commands:
        print(__doc__, file=sys.stderr)
        return 2
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that Wine is stopped too
    try:
        set_up()
        return commands[command]()
    except Unavailable as error:
        print(f"Nothing was run under Wine: {error}", file=sys.stderr)
        return 0 if command == "check" else 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
