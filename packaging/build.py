"""Build the self-contained program for this system, into dist/.

    python packaging/build.py

It works in an environment of its own under build/, with the pinned libraries and none of the extras that users may add.
"""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def new_environment(folder: Path, python: str | Path = sys.executable) -> Path:
    """Make a virtual environment unless there is one, and return its Python."""
    made = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not made.exists():
        subprocess.run([python, "-I", "-m", "venv", folder], check=True)
    return made


def pip_install(python: Path, *wanted: str | Path) -> None:
    options = "--quiet", "--no-compile", "--disable-pip-version-check", "--constraint", ROOT / "constraints.txt"
    subprocess.run([python, "-I", "-m", "pip", "install", *options, *wanted], check=True)


def main() -> int:
    python = new_environment(ROOT / "build" / "environment")
    pip_install(python, f"{ROOT}[freeze]")
    return subprocess.call([python, "-E", ROOT / "packaging" / "freeze.py"])


if __name__ == "__main__":
    sys.exit(main())
