# PyInstaller's recipe for all three systems. Run packaging/build.py, which first makes the kernels and icons.
# The program is a folder and not one file: it starts without unpacking, and its LGPL libraries can be replaced.
import runpy
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from sigverify_gui import __version__
from sigverify_gui.selftest import LIBRARIES

HERE = Path(SPECPATH)
BUILD = HERE.parent / "build"
UNUSED = [
    "pillow_heif", "readline", "dbm",  # these link to libraries under the GPL
    "ssl", "_ssl", "PySide6.QtNetwork", "tkinter", "setuptools", "pkg_resources", "pip",
]

analysis = Analysis(
    [str(HERE / "launcher.py")],
    hiddenimports=collect_submodules("sigverify_gui"),
    datas=collect_data_files("sigverify_gui") + [entry for name in LIBRARIES for entry in copy_metadata(name)],
    excludes=UNUSED,
)
# The window is in English, and pip's note of where a package came from names the builder's folders.
analysis.datas = [entry for entry in analysis.datas if not entry[0].endswith((".qm", "direct_url.json"))]
# Nothing here draws with OpenGL, so Mesa, which Qt brings for Windows to fall back on, is left out.
analysis.binaries = [entry for entry in analysis.binaries if not entry[0].endswith("opengl32sw.dll")]

shipped = [Path(source) for _, source, kind in analysis.pure + analysis.binaries if kind != "SYMLINK" and source != "-"]
runpy.run_path(str(HERE / "licences.py"))["write_licences"](shipped, BUILD / "licences")

modules = PYZ(analysis.pure)
icon = {"win32": str(BUILD / "icon.ico"), "darwin": str(BUILD / "icon.icns")}.get(sys.platform)


def program(name, console):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


programs = [program("sigverify", console=True)]
if sys.platform != "linux":  # where a console program would open a terminal beside its window
    programs.append(program("sigverify-window", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="Sigverify", upx=False)

if sys.platform == "darwin":
    CASE = "org.sigverify.case"
    BUNDLE(
        folder,
        [(f"licences/{path.relative_to(BUILD / 'licences')}", str(path), "DATA")
         for path in (BUILD / "licences").rglob("*") if path.is_file()],
        name="Sigverify.app",
        icon=icon,
        bundle_identifier="org.sigverify.Sigverify",
        version=__version__,
        info_plist={
            "CFBundleExecutable": "sigverify-window",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Sigverify case",
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [CASE],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": CASE,
                    "UTTypeDescription": "Sigverify case",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["sigcase"]},
                }
            ],
        },
    )
