"""Checking an installation: stored signatures go through each part of the program, and must give the stored answers.

The signatures are synthetic. They are kept as lossless files, since generating them again depends on libraries'
versions.
"""

import hashlib
import json
import os
import platform
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec

from sigverify_gui.api.locate import locate
from sigverify_gui.api.report import results, write_report
from sigverify_gui.api.verify import Verifier
from sigverify_gui.base.errors import SigverifyError, explained
from sigverify_gui.base.parallel import Progress, silent
from sigverify_gui.base.resources import manual_folder, resource
from sigverify_gui.case.audit.replay import replay
from sigverify_gui.engine.profile.file import default_profile, fingerprint
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.region import pages
from sigverify_gui.report.results import Result
from sigverify_gui.version import ENGINE_VERSION, __version__

FOLDER = resource("selftest")
ANSWERS = "answers.json"
SAVED = "questioned/same-writer.png"
TOLERANCE = 0.001  # a tenth of the last digit that a report prints
LIBRARIES = (
    "click", "llvmlite", "markdown-it-py", "filelock", "msgspec", "numba", "numpy", "opencv-python-headless", "pillow",
    "pypdfium2", "pyqtgraph", "PySide6-Essentials", "rich", "scipy", "threadpoolctl", "typst",
)  # fmt: skip

Answers = dict[str, Any]


@dataclass(frozen=True)
class Check:
    name: str
    compared: int  # stored answers
    differences: tuple[str, ...]


def selftest(progress: Progress = silent) -> list[Check]:
    """Work through the stored signatures, and return how each part compares with its stored answers."""
    try:
        stored = msgspec.json.decode((FOLDER / ANSWERS).read_bytes(), type=dict[str, Answers])
    except (OSError, msgspec.DecodeError):
        return [Check("stored answers", 0, ("They are missing or damaged. Install Sigverify again.",))]
    checks = []
    with tempfile.TemporaryDirectory(prefix="sigverify-selftest-") as scratch:
        for done, (name, part) in enumerate(PARTS.items()):
            progress(f"Checking: {name}", done, len(PARTS))
            expected = stored.get(name, {})
            try:
                differences = tuple(_differences(expected, part(Path(scratch))))
            except Exception as error:  # a broken part is a result, and the others are still worth knowing
                differences = (explained(error),)
            checks.append(Check(name, len(expected), differences))
    return checks


def answers() -> dict[str, Answers]:
    """Return what this installation gives, in the form in which it is stored."""
    with tempfile.TemporaryDirectory() as scratch:
        return {name: part(Path(scratch)) for name, part in PARTS.items()}


def _differences(expected: Answers, found: Answers) -> Iterator[str]:
    for name in expected | found:
        old, new = expected.get(name, "absent"), found.get(name, "absent")
        numbers = isinstance(old, float) and isinstance(new, float)
        if not (abs(old - new) <= TOLERANCE if numbers else old == new):
            yield f"{name} should be {json.dumps(old)}, and is {json.dumps(new)}."


def _shipped_files(_: Path) -> Answers:
    signatures = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in sorted(FOLDER.rglob("*.png"))}
    manual = any(manual_folder().glob("*.md"))
    return {"engine": ENGINE_VERSION, "profile": fingerprint(default_profile()), "manual": manual} | signatures


def _answers_of(found: list[Result]) -> Answers:
    given: Answers = {}
    for result in found:
        printed = result.as_dict()
        values = {name: printed[name] for name in ("score", "log10_lr", "rotation_deg", "threshold", "decision")}
        values["votes"] = "".join(vote["vote"][0] if vote["vote"] != "abstain" else "-" for vote in printed["votes"])
        values["warnings"] = [caveat.code for caveat in result.warnings]
        values["alarm"] = result.finding.copy_alarm and result.finding.copy_alarm.message
        given |= {f"{Path(result.file).stem}: {name}": value for name, value in values.items()}
    return given


def _verifying(folder: str, **options: Any) -> Callable[[Path], Answers]:
    def part(_: Path) -> Answers:
        with Verifier(FOLDER / "references", **options) as verifier:
            return _answers_of(verifier.verify(FOLDER / folder))

    return part


def _finding_on_a_page(_: Path) -> Answers:
    (page,) = locate(FOLDER / "page.png")
    return {"boxes": [[box.x, box.y, box.width, box.height] for box in page.boxes]}


def _saving(scratch: Path) -> Answers:
    with Verifier(FOLDER / "references") as verifier:
        verifier.save(scratch / "case.sigcase")
        verifier.verify(FOLDER / SAVED)
    again = replay(scratch / "case.sigcase")
    replayed = {"originals": again.originals, "recomputed": again.recomputed, "differences": list(again.differences)}
    return replayed | _answers_of(results(scratch / "case.sigcase"))


def _typesetting(scratch: Path) -> Answers:
    """Write a report on the case that `_saving` saved, and read it back to check that it prints that case."""
    import pypdfium2

    case, pdf = scratch / "case.sigcase", scratch / "report.pdf"
    write_report(case, pdf, annex=True)
    with pypdfium2.PdfDocument(pdf) as document:
        text = "".join(word for page in document for word in page.get_textpage().get_text_bounded().split())
    (result,) = results(case)
    strength = result.as_dict()["strength"]
    return {
        "it prints the finding": "".join(strength.split()).lower() in text.lower(),
        "it prints the original's hash": Source.from_path(FOLDER / SAVED).sha256 in text,
        "Sigverify reads its pages": len(pages(Source.from_path(pdf))) > 1,
        "it declares PDF/A": b"pdfaid:part" in pdf.read_bytes(),
    }


PARTS: dict[str, Callable[[Path], Answers]] = {
    "shipped files": _shipped_files,
    "combined method": _verifying("questioned"),
    "combined method, originals": _verifying("questioned", originals=True),
    "retina vote": _verifying("questioned", method="retina-vote"),
    "copy check": _verifying("copies"),
    "signature found on a page": _finding_on_a_page,
    "case saved and replayed": _saving,
    "report typeset": _typesetting,
}


def versions() -> dict[str, Any]:
    """Return what a laboratory records of an installation. It names no user, machine or folder."""
    from llvmlite import binding  # type: ignore[import-untyped]

    profile = None
    with suppress(SigverifyError):  # the checks report a damaged one
        profile = fingerprint(default_profile())
    return {
        "program": __version__,
        "engine": ENGINE_VERSION,
        "profile": profile,
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "system": f"{platform.system()} {platform.release()} ({platform.version()})",
        "processor": f"{platform.machine()}, {binding.get_host_cpu_name()}, {os.cpu_count()} logical cores",
        "libraries": {name: _version(name) for name in LIBRARIES} | {"SQLite": sqlite3.sqlite_version},
    }


def _version(library: str) -> str | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(library)
    return None
