"""PyInstaller's recipe, which build_app.py runs."""

import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

from standalone import contents, desktop, notices

here, work = Path(SPECPATH), Path(workpath).parent
icon = str(work / "icon.png")

app = Analysis(
    [str(here / "launcher.py")],
    hiddenimports=[
        *contents.EXTRAS,
        *(
            name
            for package in contents.WHOLE_PACKAGES
            for name in collect_submodules(package, contents.is_wanted_module)
        ),
    ],
    binaries=[*collect_dynamic_libs("mediapipe"), *collect_dynamic_libs("pxr")],
    datas=[
        *collect_data_files("lipwright.assets"),
        *collect_data_files("lipwright.docs"),
        *collect_data_files("anyascii", include_py_files=True),
        *collect_data_files("pxr", subdir="pluginfo"),
        *copy_metadata("lipwright"),
    ],
    excludes=list(contents.UNWANTED_MODULES),
    hooksconfig={"matplotlib": {"backends": "Agg"}},
)
app.exclude_system_libraries(list(contents.CARRIED_FROM_LINUX))
binaries, datas = contents.wanted_files(app.binaries), contents.wanted_files(app.datas)
notices.write_notices(
    (source for _, source, _ in [*app.pure, *app.scripts, *binaries, *datas] if source), work / "licences"
)

modules, options = PYZ(app.pure), [("X utf8", None, "OPTION")]
consoles = {"lipwright": sys.platform != "darwin"} | (
    {desktop.WINDOWS_PROGRAM: False} if sys.platform == "win32" else {}
)
programs = [
    EXE(
        modules,
        app.scripts,
        options,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else icon,
        upx=False,
    )
    for name, console in consoles.items()
]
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
