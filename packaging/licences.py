"""The licences of whatever a build ships, found from the files that are really in it."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

TEXTS = Path(__file__).resolve().parent / "licences"
# Shipping one of these would put the whole program under the GPL.
GPL_ONLY = re.compile(
    r"pillow_heif|x26[45]|libreadline|libgdbm|libpostproc"
    r"|Qt6?(Charts|DataVisualization|Graphs|Lottie|Quick3D|VirtualKeyboard|WaylandCompositor)"
)
_NOTICE = re.compile(r"licen[cs]e|copying|notice|authors|sboms/", re.IGNORECASE)


def write_licences(shipped: Iterable[Path], folder: Path) -> None:
    """Fill a folder with each part's licence and an index. Stop the build at a part that cannot be shipped."""
    files = {path.resolve() for path in shipped}
    if barred := sorted(path.name for path in files if GPL_ONLY.search(f"{path.parent.name}/{path.name}")):
        sys.exit(f"These are under the GPL, and must stay out of the program: {', '.join(barred)}.")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(TEXTS, folder)
    rows = [_python(folder)]
    for library in metadata.distributions():
        own = {Path(str(file.locate())).resolve() for file in library.files or ()}
        if own & files or library.name.lower() == "pyinstaller":  # its loader is the program's first file
            rows.append(_library(library, folder / library.name))
            files -= own
    for bill in folder.glob("typst/sboms/*.json"):
        _list_crates(bill, folder / "Typst-crates.txt")
    _require_texts(folder)
    if sys.platform == "linux":  # elsewhere, Python's own licence covers the libraries that come with it
        standard = Path(sysconfig.get_path("stdlib")).resolve()
        others = [path for path in files if not (path.is_relative_to(standard) or path.name.startswith("libpython"))]
        rows += _system(others, folder / "system")
    table = "".join(
        f"{name:30}{version:28}{terms}\n" for name, version, terms in sorted(rows, key=lambda r: r[0].lower())
    )
    with (folder / "README.txt").open("a", encoding="utf-8") as index:
        index.write(f"\n{table}")


def _list_crates(bill: Path, listing: Path) -> None:
    """Write out the Rust libraries in Typst's bill of materials, whose wheel has none of their licences."""
    blocks = ["The Rust libraries inside Typst. The text of each licence is in the folder texts.\n"]
    for crate in json.loads(bill.read_bytes())["components"]:
        terms = " AND ".join(licence["expression"] for licence in crate["licenses"])
        authors = crate.get("author") or f"the authors of {crate['name']}"
        blocks.append(f"{crate['name']} {crate['version']}\n  Licence: {terms}\n  By {authors}\n")
    listing.write_text("\n".join(blocks), encoding="utf-8")


def _require_texts(folder: Path) -> None:
    """Stop the build if a list names a licence whose text is not here."""
    lists = "".join(path.read_text(encoding="utf-8") for path in folder.glob("*.txt"))
    expressions = " ".join(re.findall(r"^  Licence: (.*)", lists, re.MULTILINE))
    named = set(re.findall(r"[\w.-]+", expressions)) - {"AND", "OR", "WITH"}
    if missing := sorted(name for name in named if not (folder / "texts" / f"{name}.txt").is_file()):
        sys.exit(f"Add the text of {', '.join(missing)} to packaging/licences/texts.")


def _python(folder: Path) -> tuple[str, str, str]:
    places = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    (folder / "Python").mkdir()
    shutil.copy(next(path for place in places for path in place.glob("LICENSE*")), folder / "Python")
    return "Python", platform.python_version(), "PSF-2.0"


def _library(library: metadata.Distribution, folder: Path) -> tuple[str, str, str]:
    notices = [file for file in library.files or () if _NOTICE.search(str(file)) and file.suffix not in (".py", ".pyc")]
    if not notices:
        sys.exit(f"{library.name} came with no licence.")
    for file in notices:
        place = folder.joinpath(*file.parts[".dist-info" in file.parts[0] :])
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(str(file.locate()), place)
    stated = (library.metadata.get_all(field) or [""] for field in ("License-Expression", "License"))
    terms = next((lines[0] for lines in stated if 0 < len(lines[0]) < 100), "see its folder")
    return library.name, library.version, terms


def _system(libraries: list[Path], folder: Path) -> list[tuple[str, str, str]]:
    """Debian and its relatives keep each package's terms in one file, which refers to a folder of common texts."""

    def ask(*arguments: str) -> str:
        return subprocess.run(["dpkg-query", *arguments], capture_output=True, text=True).stdout

    owners = {path: ask("--search", f"*/{path.parent.name}/{path.name}").partition(": ")[0] for path in libraries}
    if unknown := sorted(str(path) for path, owner in owners.items() if not owner):
        sys.exit(f"No package of this system holds {', '.join(unknown)}, so their licences are unknown.")
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    rows = []
    for owner in set(owners.values()):
        name, version = ask("--show", "--showformat=${Package} ${Version}", owner).split()
        shutil.copyfile(Path("/usr/share/doc", name, "copyright"), folder / f"{name}.txt")
        rows.append((name, version, f"see system/{name}.txt"))
    return rows
