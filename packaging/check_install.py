"""Check that Sigverify installs, and then works, away from the checkout.

    python packaging/check_install.py [PYTHON...]        the wheel, the source package and the git URL, on each Python
    python packaging/check_install.py --program PROGRAM  a self-contained program, which must compile nothing

Each must pass the self-test, write the demo's report, and show the demo in a window. The git URL gives the last commit.
On Linux it needs xdotool and a screen, such as `xvfb-run` gives. On macOS it only sees that the window keeps running.
"""

import argparse
import ctypes
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from build import ROOT, new_environment, pip_install

PATIENCE_S = 900  # enough to compile the kernels on a busy machine
WM_CLOSE = 0x10
KEPT = (
    "DISPLAY",
    "LANG",
    "XAUTHORITY",
    "SYSTEMROOT",
    "PROCESSOR_ARCHITECTURE",
    "TEMP",
    "TMP",
    "LOCALAPPDATA",
    "USERPROFILE",
)


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S).stdout.strip()


def require(holds: object, failure: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {failure}")


def check_program(program: Path, home: Path, **settings: str) -> None:
    """Run it in an empty home folder, with none of the developer's variables."""
    variables = {name: os.environ[name] for name in KEPT if name in os.environ} | {"HOME": str(home)} | settings
    for arguments in (["selftest"], ["demo", "--report", "demo.pdf"]):
        began = time.monotonic()
        done = subprocess.run([program, *arguments], cwd=home, env=variables, capture_output=True, timeout=PATIENCE_S)
        require(not (done.returncode or done.stderr), (done.stdout + done.stderr).decode(errors="replace"))
        print(f"  {' '.join(arguments)}: {time.monotonic() - began:.1f} s", flush=True)
    require((home / "demo.pdf").read_bytes().startswith(b"%PDF"), "the report is no PDF")
    windowed = program.with_stem("sigverify-window")  # what a shortcut or a double click starts, where there is one
    earlier_errors = logged_errors(home)
    with subprocess.Popen([windowed if windowed.exists() else program, "demo"], cwd=home, env=variables) as window:
        try:
            check_window(window)
        finally:
            window.kill()
    errors = logged_errors(home)
    require(errors == earlier_errors, f"the window met an error:\n{errors.removeprefix(earlier_errors)}")
    print("  demo, in the window: shown", flush=True)


def logged_errors(home: Path) -> str:
    """Return the window's log. On Windows and macOS it may be in the user's real folder, whatever HOME says."""
    logs = list(home.rglob("errors.log"))
    if sys.platform == "win32":
        logs += Path(os.environ["LOCALAPPDATA"]).glob("Sigverify/errors.log")
    elif sys.platform == "darwin":
        logs += Path.home().glob("Library/Application Support/Sigverify/errors.log")
    return "".join(log.read_text(encoding="utf-8") for log in logs)


def demo_windows() -> list[int]:
    """Return the handles of the windows that show the demo, on Windows."""
    found: list[int] = []
    if sys.platform == "win32":
        user32, title, handle = ctypes.windll.user32, ctypes.create_unicode_buffer(200), 0
        while handle := user32.FindWindowExW(None, handle, None, None):
            user32.GetWindowTextW(handle, title, len(title))
            if user32.IsWindowVisible(handle) and title.value.startswith("Demo") and "Sigverify" in title.value:
                found.append(handle)
    return found


def check_window(window: "subprocess.Popen[bytes]") -> None:
    def wait_until(happened: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not happened():
            require(window.poll() is None and time.monotonic() < deadline, "the window did not show the demo")
            time.sleep(0.5)

    def titled(pattern: str) -> list[str]:
        return output(
            "xdotool", "search", "--all", "--onlyvisible", "--pid", str(window.pid), "--name", pattern
        ).split()

    def ticks() -> int:
        return int(Path(f"/proc/{window.pid}/stat").read_text().rpartition(")")[2].split()[11])

    def idle() -> bool:
        before = ticks()
        time.sleep(3)
        return ticks() - before <= 3

    if sys.platform == "win32":
        wait_until(demo_windows)  # a program that fails to start keeps running too, behind a message box
        time.sleep(30)
        require(window.poll() is None, "the window closed by itself")
        for handle in demo_windows():
            ctypes.windll.user32.PostMessageW(handle, WM_CLOSE, 0, 0)
        return require(window.wait(60) == 0, "the window did not close cleanly")
    if sys.platform != "linux":
        time.sleep(30)
        return require(window.poll() is None, "the window closed by itself")
    wait_until(lambda: titled("^Demo"))
    wait_until(idle)
    require(len(titled("Sigverify")) == 1, "there is more than one window")
    window.send_signal(signal.SIGINT)
    return require(window.wait(60) == 0, "the window did not close cleanly")


def check_frozen(program: Path, scratch: Path) -> None:
    print(program, flush=True)
    (scratch / "home").mkdir()
    check_program(program, scratch / "home", NUMBA_CACHE_DIR=str(scratch / "compiled"))
    compiled = sorted(path.stem for path in scratch.glob("compiled/*/*.nbi"))
    require(not compiled, f"it had to compile {', '.join(compiled)}")
    print("  kernels compiled: none")


def check_packages(pythons: list[str], scratch: Path) -> None:
    builder = new_environment(scratch / "builder")
    pip_install(builder, "build")
    # The wheel is made from the source package, so a file that the latter lacks is missed in both.
    subprocess.run([builder, "-I", "-m", "build", "--outdir", scratch, ROOT], check=True, stdout=subprocess.DEVNULL)
    sources: dict[str, str | Path] = {
        "the wheel": next(scratch.glob("*.whl")),
        "the source package": next(scratch.glob("*.tar.gz")),
        "the git URL": f"git+{ROOT.as_uri()}@{output('git', '-C', ROOT, 'rev-parse', 'HEAD')}",
    }
    for number, base in enumerate(pythons):
        python = new_environment(scratch / f"python-{number}", base)
        for name, source in sources.items():
            print(f"{output(python, '--version')}, {name}", flush=True)
            pip_install(python, source)
            check_files(Path(output(python, "-I", "-c", "import sigverify_gui as it; print(it.__path__[0])")))
            home = Path(tempfile.mkdtemp(dir=scratch))
            check_program(python.with_stem("sigverify"), home, NUMBA_CACHE_DIR=str(scratch / f"compiled-{number}"))
            subprocess.run([python, "-I", "-m", "pip", "uninstall", "--quiet", "--yes", "sigverify-gui"], check=True)


def check_files(package: Path) -> None:
    shipped = output("git", "-C", ROOT, "ls-files", "-z", "resources", "docs").strip("\0").split("\0")
    require(not package.is_relative_to(ROOT), "the checkout's own package was imported")
    require(not (missing := [name for name in shipped if not (package / name).is_file()]), f"it lacks {missing}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pythons", nargs="*", metavar="PYTHON", default=[sys.executable])
    parser.add_argument("--program", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="sigverify-install-") as scratch:
        if arguments.program:
            check_frozen(arguments.program.resolve(), Path(scratch))
        else:
            check_packages(arguments.pythons, Path(scratch))
    print("Passed.")


if __name__ == "__main__":
    main()
