"""The Windows installer. NSIS makes it on Windows or on Linux."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def make_installer(version: str, output: Path) -> Path:
    """Pack dist/Sigverify into one program that installs it."""
    compiler = shutil.which("makensis") or Path(os.environ["PROGRAMFILES(X86)"], "NSIS", "makensis.exe")
    defined = {
        "VERSION": version,
        "OUTPUT": output,
        "FILES": ROOT / "dist" / "Sigverify" / "*",
        "ICON": ROOT / "build" / "icon.ico",
        "LICENCE": ROOT / "LICENSE",
    }
    options = [f"-D{name}={value}" for name, value in defined.items()]
    subprocess.run([compiler, "-V2", *options, ROOT / "packaging" / "windows" / "sigverify.nsi"], check=True)
    return output
