"""Registering the app on one user's desktop: an entry in the menu, and projects that open with a double click."""

import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from lipwright.assets import ASSETS
from lipwright.engine.project import EXTENSION

ICON = ASSETS / "icons" / "lipwright.svg"
SUMMARY = "Lip-sync authoring for 3D characters"
PROJECT_TITLE = "Lipwright project"
MIME_TYPE = "application/x-lipwright"
WINDOWS_PROGRAM = "lipwright-window"
"""On Windows a program has a console always or never, so the window has one of its own."""

APPLE_IDENTIFIER = "org.lipwright.Lipwright"
APPLE_PROPERTIES = {
    "CFBundleDocumentTypes": [
        {"CFBundleTypeRole": "Editor", "LSHandlerRank": "Owner", "LSItemContentTypes": ["org.lipwright.project"]},
        {"CFBundleTypeRole": "Viewer", "LSHandlerRank": "Alternate", "LSItemContentTypes": ["public.audio"]},
    ],
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": "org.lipwright.project",
            "UTTypeDescription": PROJECT_TITLE,
            "UTTypeConformsTo": ["public.data"],
            "UTTypeTagSpecification": {"public.filename-extension": [EXTENSION[1:]]},
        }
    ],
    "NSMicrophoneUsageDescription": "In live mode, the face follows your voice.",
    "NSLocalNetworkUsageDescription": "Lipwright streams the face to the Live Link host that you name.",
}
"""macOS reads these from the app itself, and stops one that opens a microphone without its reason."""


def register(program: Path) -> None:
    if sys.platform == "linux":
        for path, text in _linux_files(program).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8", "surrogateescape")
        _refresh_linux()
    elif sys.platform == "win32":
        import winreg

        for key, value in _windows_keys(program).items():
            winreg.SetValue(winreg.HKEY_CURRENT_USER, key, winreg.REG_SZ, value)


def unregister(program: Path) -> None:
    if sys.platform == "linux":
        for path in _linux_files(program):
            path.unlink(missing_ok=True)
        _refresh_linux()
    elif sys.platform == "win32":
        import winreg

        for key in reversed(_windows_keys(program)):
            with suppress(OSError):
                winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)


def _linux_files(program: Path) -> dict[Path, str]:
    # The Desktop Entry Specification escapes an argument twice: for its quotes, and then as a value.
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", str(program)).replace("\\", "\\\\").replace("%", "%%")
    entry = f"""[Desktop Entry]
Type=Application
Name=Lipwright
Comment={SUMMARY}
Exec="{quoted}" %f
Icon=lipwright
Categories=Graphics;3DGraphics;
MimeType={MIME_TYPE};
StartupWMClass=lipwright
"""
    file_type = f"""<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{MIME_TYPE}">
    <comment>{PROJECT_TITLE}</comment>
    <icon name="lipwright"/>
    <glob pattern="*{EXTENSION}"/>
  </mime-type>
</mime-info>
"""
    data = user_data_path()
    return {
        data / "applications" / "lipwright.desktop": entry,
        data / "mime" / "packages" / "lipwright.xml": file_type,
        data / "icons" / "hicolor" / "scalable" / "apps" / "lipwright.svg": ICON.read_text("utf-8"),
    }


def _refresh_linux() -> None:
    for tool, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if shutil.which(tool):
            subprocess.run([tool, user_data_path() / folder], capture_output=True)


def _windows_keys(program: Path) -> dict[str, str]:
    """Return the registry's keys and values, parents before their children."""
    window = program.with_stem(WINDOWS_PROGRAM)
    project = r"Software\Classes\Lipwright.Project"
    return {
        rf"Software\Classes\{EXTENSION}": "Lipwright.Project",
        project: PROJECT_TITLE,
        rf"{project}\DefaultIcon": f"{window},0",
        rf"{project}\shell": "open",
        rf"{project}\shell\open": "Open",
        rf"{project}\shell\open\command": f'"{window}" "%1"',
    }
