"""The steps of a build. `build.py` runs this in the environment that it has made."""

import hashlib
import importlib
import os
import pkgutil
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tour
from installer import make_installer
from launcher import LEVELS, compiling_for
from numba.core.dispatcher import Dispatcher
from PIL import Image
from PySide6.QtCore import QLibraryInfo
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

import sigverify_gui
from sigverify_gui.base.resources import resource
from sigverify_gui.base.shipped_kernels import SHIPPED, STAMP

HERE = Path(__file__).resolve().parent
BUILD, DIST = HERE.parent / "build", HERE.parent / "dist"
PACKAGE = Path(sigverify_gui.__file__).parent
NAME = f"Sigverify-{sigverify_gui.__version__}-{platform.system().replace('Darwin', 'macOS')}-{platform.machine()}"

# Any other plugin would bring its libraries along: some are under the GPL alone, and some open network ports.
QT_PLUGINS = (
    "platforms/*cocoa*", "platforms/*offscreen*", "platforms/*wayland*", "platforms/*windows*", "platforms/*xcb*",
    "iconengines/*svg*", "imageformats/*svg*", "imageformats/*ico*", "imageformats/*jpeg*", "imageformats/*tiff*",
    "platforminputcontexts/*compose*", "platforminputcontexts/*ibus*", "platformthemes/*xdgdesktopportal*",
    "styles/*", "wayland-decoration-client/*", "wayland-shell-integration/*xdg-shell*",
)  # fmt: skip


def drop_unused_plugins() -> None:
    folder = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    assert folder.resolve().is_relative_to(BUILD), "only the build's own copy of Qt is changed"
    for plugin in folder.glob("*/*"):
        if not any(map(plugin.match, QT_PLUGINS)):
            plugin.unlink()


def compile_kernels() -> None:
    """Take the tour once for each level of processor, keeping every kernel that it compiles."""
    sources = [*sorted(PACKAGE.rglob("*.py")), HERE.parent / "constraints.txt", HERE / "tour.py"]
    stamp = hashlib.sha256(b"".join([sys.version.encode(), *map(Path.read_bytes, sources)])).hexdigest()[:16]
    finished = Path(sys.prefix, f"kernels-{stamp}")
    if not (finished.exists() and (SHIPPED / STAMP).exists() and (SHIPPED / STAMP).read_text() == stamp):
        shutil.rmtree(SHIPPED, ignore_errors=True)
        SHIPPED.mkdir()
        (SHIPPED / STAMP).write_text(stamp)
        with ThreadPoolExecutor() as pool:
            list(pool.map(_take_tour, LEVELS))
        finished.touch()


def _take_tour(level: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tour.write_inputs(Path(folder))
        own = {"NUMBA_CACHE_DIR": str(SHIPPED), "QT_QPA_PLATFORM": "offscreen"}
        for arguments in (*tour.COMMANDS, *tour.THOROUGH, *tour.WINDOWS):
            print(f"Compiling for {level}: sigverify {' '.join(arguments[:1])}", flush=True)
            command, variables = [sys.executable, "-E", str(HERE / "tour.py")], os.environ | own | compiling_for(level)
            done = subprocess.run([*command, *arguments], cwd=folder, env=variables, capture_output=True)
            if done.returncode:
                sys.exit(
                    f"sigverify {' '.join(arguments)} failed:\n{(done.stdout + done.stderr).decode(errors='replace')}"
                )


def check_kernels() -> None:
    """Refuse to ship a kernel that the tour never reached, since the examiner would have to wait for it."""
    names = (one.name for one in pkgutil.walk_packages([str(PACKAGE)], "sigverify_gui.") if "__main__" not in one.name)
    found = (one for name in names for one in vars(importlib.import_module(name)).values())
    kernels = {f"{one.py_func.__module__}.{one.py_func.__qualname__}" for one in found if isinstance(one, Dispatcher)}
    missed = {name for name in kernels for level in LEVELS if not (SHIPPED / level / f"{name}.nbi").exists()}
    if missed:
        sys.exit(f"Add a step to packaging/tour.py that reaches {', '.join(sorted(missed))}.")
    print(f"{len(kernels)} kernels are compiled for {' and '.join(LEVELS)}.", flush=True)


def draw_icons() -> None:
    picture = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    picture.fill(0)
    with QPainter(picture) as painter:
        QSvgRenderer(str(resource("icon.svg"))).render(painter)
    picture.save(str(BUILD / "icon.png"))
    for kind in ("ico", "icns"):
        Image.open(BUILD / "icon.png").save(BUILD / f"icon.{kind}")


def for_linux() -> Path:
    folder, archive = DIST / "Sigverify", DIST / f"{NAME}.tar.gz"
    for path in (HERE / "linux").glob("*.sh"):
        shutil.copy(path, folder)
    (folder / "desktop").mkdir()
    for path in (*(HERE / "linux").glob("sigverify.*"), resource("icon.svg")):
        shutil.copy(path, folder / "desktop")
    shutil.copytree(BUILD / "licences", folder / "licences")
    with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
        tar.add(folder, folder.name, filter=_ownerless)
    return archive


def _ownerless(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


def for_windows() -> Path:
    shutil.copytree(BUILD / "licences", DIST / "Sigverify" / "licences")
    if "--folder-only" in sys.argv:  # wine.py makes the installer, with Linux's own NSIS
        sys.exit()
    return make_installer(sigverify_gui.__version__, DIST / f"{NAME}.exe")


def for_macos() -> Path:
    image = DIST / f"{NAME}.dmg"
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["ditto", DIST / "Sigverify.app", Path(folder, "Sigverify.app")], check=True)
        shutil.copytree(BUILD / "licences", Path(folder, "Licences"))
        options = "-volname", "Sigverify", "-srcfolder", folder, "-format", "UDZO", "-ov"
        subprocess.run(["hdiutil", "create", *options, image], check=True)
    return image


def main() -> None:
    drop_unused_plugins()
    compile_kernels()
    check_kernels()
    draw_icons()
    options = "--noconfirm", "--log-level", "WARN", "--workpath", BUILD / "pyinstaller", "--distpath", DIST
    subprocess.run(
        [sys.executable, "-E", "-m", "PyInstaller", *options, HERE / "sigverify.spec"], check=True, cwd=BUILD
    )
    made = {"linux": for_linux, "win32": for_windows, "darwin": for_macos}[sys.platform]()
    with made.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    Path(f"{made}.sha256").write_text(f"{digest}  {made.name}\n")
    print(f"Built {made} ({made.stat().st_size / 1e6:.0f} MB).")


if __name__ == "__main__":
    main()
