"""Run Sigverify from a checkout, on a machine that has nothing but Python.

    python packaging/run.py demo              open the demo
    python packaging/run.py test [ARGUMENTS]  run pytest, from the top of the checkout
    python packaging/run.py lint              check style, types and imports
    python packaging/run.py ARGUMENTS         any other sigverify command

The first run installs the pinned libraries into .venv. Standard output is left to the command.
"""

import ctypes
import hashlib
import importlib.util
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

# An old Python parses the whole file before it gets here, so the file keeps to the syntax of 3.6.
if sys.version_info < (3, 11):  # noqa: UP036
    print(f"Sigverify needs Python 3.11 or later, and this is {sys.version.split()[0]}.", file=sys.stderr)
    sys.exit(2)

ROOT = Path(__file__).resolve().parent.parent
CHECKS = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"])
# mypy sees the test libraries too, so that its answer does not depend on whether tests have been run.
EXTRAS = {"test": {"test"}, "lint": {"lint", "test"}}

# What Qt's libraries and platform plugins link to, and the Debian package that holds each.
QT_LIBRARIES = {
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libX11.so.6": "libx11-6",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


class SetupError(Exception):
    """The command cannot start. The message says what to do."""


def libraries_needed(arguments: list[str], variables: Mapping[str, str]) -> dict[str, str]:
    """Return the system libraries that a command needs on Linux, given the environment variables."""
    if arguments[:1] == ["test"]:
        return QT_LIBRARIES
    if arguments[:1] == ["demo"]:
        opens_window = not {"--report", "--help"} & {argument.split("=")[0] for argument in arguments}
    else:
        opens_window = not arguments or (len(arguments) == 1 and os.path.isfile(arguments[0]))  # noqa: PTH113
    if not opens_window:
        return {}
    platform = variables.get("QT_QPA_PLATFORM") or ("wayland" if variables.get("WAYLAND_DISPLAY") else "xcb")
    return QT_LIBRARIES | X11_LIBRARIES if platform.startswith("xcb") else QT_LIBRARIES


def check_libraries(libraries: Mapping[str, str]) -> None:
    """Name what is missing, because Qt's own message blames the wrong library."""
    missing = []
    for library in libraries:
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(library)
    if not missing:
        return
    if shutil.which("dnf") and not shutil.which("apt-get"):
        # An RPM can be asked for by a library that it provides.
        line = "sudo dnf install " + shlex.join(f"{library}()(64bit)" for library in missing)
    else:
        line = "sudo apt-get update && sudo apt-get install " + " ".join(libraries[name] for name in missing)
    raise SetupError(f"Qt needs {', '.join(missing)}. To install what is missing, run:\n\n    {line}\n")


class Environment:
    """A checkout's .venv. Its stamp is written last, so a set-up that was cut short leaves none."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / ".venv"
        self.stamp = self.folder / "installed.json"
        self.lock = self.folder / "setup.lock"

    def program(self, name: str) -> Path:
        return self.folder / (f"Scripts/{name}.exe" if sys.platform == "win32" else f"bin/{name}")

    def prepare(self, extras: set[str]) -> None:
        """Make sure that the project is installed with these extras, and with any that it had before."""
        wanted = b"\0".join((self.root / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
        digest = hashlib.sha256(wanted).hexdigest()
        if self._has(digest, extras):
            return
        if self.folder.is_symlink():
            raise SetupError(f"{self.folder} is a link to another environment. Remove the link and run again.")
        with self._locked():
            if self._has(digest, extras):
                return
            say("Installing Sigverify's libraries into .venv. This takes a minute or two, once.")
            old_digest, old_extras = self._installed()
            self.stamp.unlink(missing_ok=True)
            if not old_digest:
                self._create()
            all_extras = sorted(extras | old_extras)
            self._install(all_extras)
            self.stamp.write_text(json.dumps([str(self.root), digest, all_extras]))

    def _has(self, digest: str, extras: set[str]) -> bool:
        installed_digest, installed_extras = self._installed()
        return installed_digest == digest and extras <= installed_extras

    def _installed(self) -> tuple[str, set[str]]:
        try:
            root, digest, extras = json.loads(self.stamp.read_text())
        except (OSError, ValueError):
            return "", set()
        # An environment holds absolute paths, so it dies when the checkout moves or its Python is removed.
        usable = root == str(self.root) and self.program("python").exists()
        return (digest, set(extras)) if usable else ("", set())

    def _create(self) -> None:
        if not all(importlib.util.find_spec(module) for module in ("venv", "ensurepip")):
            raise SetupError(
                "This Python lacks its venv or ensurepip module. On Debian or Ubuntu, run:\n\n"
                f"    sudo apt-get install python3.{sys.version_info.minor}-venv\n"
            )
        # The Python that runs this file may be the one in the environment that is about to be emptied.
        python = getattr(sys, "_base_executable", sys.executable)
        for entry in set(self.folder.iterdir()) - {self.lock}:
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        self._step([python, "-I", "-m", "venv", str(self.folder)], "Python could not create .venv.")

    def _install(self, extras: list[str]) -> None:
        pip = [str(self.program("python")), "-I", "-m", "pip", "install", "--disable-pip-version-check"]
        options = ["--quiet", "--no-compile", "--constraint", "constraints.txt"]
        self._step(
            [*pip, *options, "--editable", f".[{','.join(extras)}]" if extras else "."],
            "The libraries could not be installed; pip's reason is above. "
            "Check the network connection and the free disk space, then run this again.",
        )

    def _step(self, command: list[str], failure: str) -> None:
        if subprocess.call(command, cwd=self.root, stdin=subprocess.DEVNULL, stdout=sys.stderr):
            raise SetupError(failure)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Wait for any other set-up. The system releases the lock however its holder ends."""
        self.folder.mkdir(exist_ok=True)
        with self.lock.open("ab") as stream:
            if not try_lock(stream.fileno()):
                say("Waiting for another set-up of .venv to finish.")
                while not try_lock(stream.fileno()):
                    time.sleep(0.2)
            yield


def try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def hand_over(program: Path, arguments: list[str]) -> int:
    """Give a program our place, so that signals reach it and its exit status is ours."""
    if sys.platform != "win32":
        os.execv(program, [str(program), *arguments])
    # Windows cannot replace a process. Ctrl+C reaches the child too, which decides when to end.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([program, *arguments])


def lint(environment: Environment) -> int:
    """Run every check, even after one fails, so that one run shows all there is to mend."""
    failed = [
        " ".join([name, *options])
        for name, *options in CHECKS
        if subprocess.call([environment.program(name), *options], cwd=environment.root)
    ]
    if failed:
        say(f"Failed: {'; '.join(failed)}")
    return 1 if failed else 0


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def main(arguments: list[str]) -> int:
    command = arguments[0] if arguments else ""
    environment = Environment(ROOT)
    try:
        if sys.platform == "linux":
            check_libraries(libraries_needed(arguments, os.environ))
        environment.prepare(EXTRAS.get(command, set()))
        if command == "lint":
            return lint(environment)
        if command == "test":
            os.chdir(ROOT)
            return hand_over(environment.program("pytest"), arguments[1:])
        return hand_over(environment.program("sigverify"), arguments)
    except SetupError as error:
        say(str(error))
    except OSError as error:
        say(f"Sigverify could not start: {error}. If .venv is damaged, delete it and run this again.")
    except KeyboardInterrupt:
        return 130
    return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
