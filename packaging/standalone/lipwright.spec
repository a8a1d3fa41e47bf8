"""PyInstaller's recipe, which build_app.py runs."""

import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

from standalone import contents, desktop, notices

here, work = Path(SPECPATH), Path(workpath).parent
icon = None if sys.platform == "linux" else str(work / "icon.png")

unseen = list(contents.EXTRAS)
for package in contents.WHOLE_PACKAGES:
    unseen += collect_submodules(package, contents.is_wanted_module)
app = Analysis(
    [str(here / "launcher.py")],
    hiddenimports=unseen,
    binaries=[*collect_dynamic_libs("mediapipe"), *collect_dynamic_libs("pxr")],
    datas=[
        *collect_data_files("lipwright.assets", include_py_files=True),
        *collect_data_files("lipwright.docs"),
        *collect_data_files("anyascii", include_py_files=True),
        *collect_data_files("chardet"),
        *collect_data_files("pxr", subdir="pluginfo"),
        *copy_metadata("lipwright"),
    ],
    excludes=list(contents.UNWANTED_MODULES),
    hooksconfig={"matplotlib": {"backends": "Agg"}},
)
app.exclude_system_libraries(list(contents.CARRIED_FROM_LINUX))
binaries, datas = contents.wanted_files(app.binaries), contents.wanted_files(app.datas)
sources = [source for _, source, _ in [*app.pure, *app.scripts, *binaries, *datas] if source]
notices.write_notices(sources, work / "licences")

parts = [PYZ(app.pure), app.scripts, [("X utf8", None, "OPTION")]]
program = partial(EXE, *parts, exclude_binaries=True, icon=icon, upx=False)
programs = [program(name="lipwright", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program(name=desktop.WINDOWS_PROGRAM, console=False))
folder = COLLECT(*programs, binaries, datas, name="lipwright", upx=False)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Lipwright.app",
        icon=icon,
        version=version("lipwright"),
        bundle_identifier=desktop.APPLE_IDENTIFIER,
        info_plist=desktop.APPLE_PROPERTIES,
    )
