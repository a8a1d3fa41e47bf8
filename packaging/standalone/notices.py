"""Gathering the licences of all that is bundled."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

HERE = Path(__file__).parent
LICENCE_FILE = re.compile(r"(^|[-_.])(licen[cs]e|copying|notice|third.party)", re.IGNORECASE)
FIELDS = ("License", "License-Expression", "Classifier", "Home-page", "Project-URL")
SYSTEM_FOLDERS = ("/lib", "/usr/lib")


def write_notices(sources: Iterable[str], folder: Path) -> None:
    """Write the licences of `sources`, the files that the app was made of, into `folder`."""
    bundled = {Path(source) for source in sources}
    shutil.copytree(HERE / "licences", folder, dirs_exist_ok=True)
    shutil.copy(_python_licence(), folder / "Python.txt")
    for package in distributions():
        if any(package.locate_file(file) in bundled for file in package.files or ()):
            (folder / f"{package.name}-{package.version}.txt").write_text(notice(package), "utf-8")
    for library in sorted(path for path in bundled if str(path).startswith(SYSTEM_FOLDERS) and path.match("lib*.so*")):
        shutil.copy(_system_licence(library), folder / f"{library.name.partition('.so')[0]}.txt")


def notice(package: Distribution) -> str:
    """Return a package's licence and source fields, followed by each licence file that it holds."""
    fields = [f"{key}: {value}" for key in FIELDS for value in package.metadata.get_all(key, [])]
    terms = [field for field in fields if field.startswith(("License", "Classifier: License"))]
    homes = [field for field in fields if field.startswith(("Home-page", "Project-URL"))]
    files = [file for file in package.files or () if LICENCE_FILE.search(file.name) and ".py" not in file.suffix]
    if not (terms or files):
        raise SystemExit(f"{package.name} states no licence: add it to UNWANTED_MODULES.")
    texts = [f"\n===== {file} =====\n{file.read_binary().decode(errors='replace')}" for file in files]
    return "\n".join([f"{package.name} {package.version}", *terms, *homes, *texts]) + "\n"


def _python_licence() -> Path:
    return Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib"), "LICENSE.txt")


def _system_licence(library: Path) -> Path:
    if not shutil.which("dpkg-query"):
        raise SystemExit(f"The licence of {library} is found through dpkg: build the app on Debian or Ubuntu.")
    owner = subprocess.check_output(["dpkg-query", "--search", f"*/{library.parent.name}/{library.name}"], text=True)
    return Path("/usr/share/doc", owner.partition(":")[0], "copyright")
