"""Runs the tests on Windows Python under Wine. Needs Linux and micromamba, and keeps what it installs in .venv-wine.

usage: python packaging/wine.py [ARGUMENT ...]

The arguments are pytest's. With none, it runs tests/engine.
"""

import os
import shutil
import subprocess
import sys

import dev

FOLDER = dev.ROOT / ".venv-wine"
PYTHON = FOLDER / "python" / "python.exe"
RANDOM_LIBRARY = FOLDER / "prefix/drive_c/windows/system32/bcryptprimitives.dll"
"""Wheels written in Rust get random numbers from it. Wine 8 lacks it, but has the same function under another name."""
VERSION = "3.11"
TEST_TOOLS = ("hypothesis", "pytest", "pytest-benchmark", "python-osc", "pyyaml", "xlsxwriter")
VARIABLES = {
    "WINEPREFIX": str(FOLDER / "prefix"),
    "WINEDEBUG": "-all",
    # No offers to download Mono and Gecko, and Microsoft's C runtime in place of Wine's, which lacks some functions.
    "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=;ucrtbase=n,b",
    "HF_HUB_DISABLE_SYMLINKS": "1",  # Wine only says that it has made a link.
    "KMP_AFFINITY": "disabled",  # Intel's OpenMP asks for a call that Wine lacks.
}


def install() -> None:
    if missing := dev.install_from_debian([*dev.DEBIAN_LIBRARIES, "binutils", "wine", "wine64", "xauth", "xvfb"]):
        sys.exit(dev.advice_on(missing))
    if missing := [name for name in ("micromamba", "wine", "xvfb-run") if not shutil.which(name)]:
        sys.exit(f"Install {' and '.join(missing)} first.")
    if not PYTHON.exists():
        channel = ("--override-channels", "--channel=conda-forge", "--platform=win-64")
        dev.call("micromamba", "create", "--yes", "--quiet", *channel, "--prefix", PYTHON.parent, f"python={VERSION}")
    if not (FOLDER / "prefix").exists():
        dev.call("wine", "winecfg", "-v", "win10")
    if not RANDOM_LIBRARY.exists():
        (exports := FOLDER / "random.def").write_text("EXPORTS ProcessPrng = advapi32.SystemFunction036\n")
        dev.call("ld", "-m", "i386pep", "--dll", "--entry=0", exports, "-o", RANDOM_LIBRARY)
    dev.pip_install("--quiet", "uv", venv=FOLDER / "uv")  # Unlike pip, it chooses dependencies for another system.
    uv = [str(dev.program("uv", FOLDER / "uv")), "pip", "install", "--quiet", "--python-platform=windows"]
    uv += [f"--python-version={VERSION}", f"--target={PYTHON.parent}/Lib/site-packages"]
    dev.clear_build()
    dev.call(*uv, "--constraints", dev.PINS, "--reinstall-package=lipwright", ".[alembic,train]", *TEST_TOOLS)


def main(arguments: list[str]) -> int:
    for name in ("PYTHONPATH", "CI"):  # With CI set, a test fails where Blender or Node is missing.
        os.environ.pop(name, None)
    os.environ.update(VARIABLES)
    install()
    # Windows has no OpenGL without a window.
    command = [
        "xvfb-run",
        "--auto-servernum",
        "wine",
        str(PYTHON),
        "-P",
        "-m",
        "pytest",
        *(arguments or ["tests/engine"]),
    ]
    # Under Wine, Python cannot start if its output is a file, such as a log.
    with subprocess.Popen(command, cwd=dev.ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0) as tests:
        assert tests.stdout
        while text := tests.stdout.read(4096):
            os.write(sys.stdout.fileno(), text)
    return tests.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
