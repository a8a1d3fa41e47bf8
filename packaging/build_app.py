"""Build the standalone app into dist/, and check it. `dev.py build` runs this in an environment of its own."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import PyInstaller.__main__
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader
from standalone import contents, desktop

ROOT = Path(__file__).resolve().parents[1]
RECIPE = ROOT / "packaging" / "standalone"
SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
PROGRAM = {"windows": "lipwright.exe", "macos": "Lipwright.app/Contents/MacOS/lipwright"}.get(SYSTEM, "lipwright")


def draw_icon(path: Path) -> None:
    """Draw the icon as a PNG, which PyInstaller converts for Windows and macOS."""
    reader = QImageReader(str(desktop.ICON))
    reader.setScaledSize(QSize(1024, 1024))
    reader.read().save(str(path))


def strip(app: Path) -> None:
    libraries = [file for file in app.rglob("*") if ".so" in file.suffixes and not file.is_symlink()]
    sturdy = [file for file in libraries if not contents.BROKEN_BY_STRIP.search(file.name)]
    subprocess.run(["strip", "--strip-unneeded", *sturdy], check=True)


def freeze(work: Path, app: Path) -> None:
    draw_icon(work / "icon.png")
    PyInstaller.__main__.run(
        [str(RECIPE / "lipwright.spec"), "--workpath", str(work), "--distpath", str(work / "made")]
    )
    if SYSTEM == "macos":
        app.mkdir()
        (work / "made" / "Lipwright.app").rename(app / "Lipwright.app")
    else:
        (work / "made" / "lipwright").rename(app)
    if SYSTEM == "linux":
        strip(app)
    (work / "licences").rename(app / "licences")
    shutil.copy(RECIPE / "README.txt", app)


def passes_check(app: Path) -> bool:
    """Run the app's self-check, with no environment variable that could lead it to this Python or its packages."""
    kept = {name: os.environ[name] for name in ("HOME", "SYSTEMROOT", "TEMP", "USERPROFILE") if name in os.environ}
    return subprocess.run([app / PROGRAM, "--check"], env=kept | {"PATH": ""}, cwd=app).returncode == 0


def main(flavour: str) -> None:
    app = ROOT / "dist" / f"Lipwright-{version('lipwright')}-{SYSTEM}-{platform.machine().lower()}-{flavour}"
    shutil.rmtree(app, ignore_errors=True)
    app.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=app.parent) as work:
        freeze(Path(work), app)
    if not passes_check(app):
        sys.exit(f"{app} was built, but failed its check.")
    size = sum(file.lstat().st_size for file in app.rglob("*"))
    print(f"Built and checked {app} ({size / 1e6:,.0f} MB)")


if __name__ == "__main__":
    main(sys.argv[1])
