"""Sets Lipwright up in .venv, then runs or tests it. Needs nothing but Python 3.11 to 3.14.

usage: python packaging/dev.py COMMAND

  run [ARGUMENT ...]     open the window, or run any lipwright command
  test [ARGUMENT ...]    check style, types and imports, then run pytest with these arguments
  install [EXTRA ...]    only set up, with optional extras such as capture
  build [cpu | cuda]     make the standalone app in dist/, and check it
  pin [--upgrade]        write packaging/pins.txt again from pyproject.toml
"""

import hashlib
import importlib.util
import json
import math
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

if not (3, 11) <= sys.version_info[:2] <= (3, 14):  # The pinned packages have wheels for these.
    sys.exit(f"Lipwright needs Python 3.11 to 3.14, and this is {sys.version.split()[0]}.")

import tomllib

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROJECT = ROOT / "pyproject.toml"
PINS = ROOT / "packaging" / "pins.txt"
PACKAGES = ("app", "assets", "engine", "widgets")
WINDOWS = os.name == "nt"
COMPILING = "--compile" if sys.dont_write_bytecode else "--no-compile"
"""Most modules are never imported, so compiling is left to the first import, unless Python is told to keep none."""

TORCH = "2.13.0"
TORCH_INDEX = "https://download.pytorch.org/whl"
"""PyTorch's own, for the builds that PyPI lacks: all but one on Linux, and CUDA on Windows."""
USUAL_CUDA = "cu130"
"""The build that PyPI has for Linux."""
CUDA_BUILDS = {USUAL_CUDA: (7.5, math.inf, 580), "cu126": (5.0, 9.0, 528 if WINDOWS else 525)}
"""Best first: the lowest and highest compute capability that each runs on, and the oldest driver."""
UNPINNED = ("cuda-bindings", "cuda-toolkit")
"""Each CUDA build needs its own versions of these, so a pin would make pip swap one build for the other."""

EXTRA_COMMANDS = {"capture": {"track", "fit", "dub", "portrait"}, "train": {"train", "evaluate"}}
CORPUS_TOOLS = ("pocketsphinx", "tinysoundfont")
"""On the newest Pythons they need a compiler, and all else works without them. What they depend on only plays sound."""

DEBIAN_LIBRARIES = (
    "fonts-dejavu-core", "libdbus-1-3", "libegl-mesa0", "libegl1", "libfontconfig1", "libgl1", "libgl1-mesa-dri",
    "libgles2", "libglib2.0-0", "libportaudio2", "libxcb-cursor0", "libxcb-icccm4", "libxcb-image0",
    "libxcb-keysyms1", "libxcb-randr0", "libxcb-render-util0", "libxcb-shape0", "libxcb-xkb1", "libxkbcommon-x11-0",
)  # fmt: skip
DEBIAN_VENV = () if importlib.util.find_spec("ensurepip") else ("python3-venv",)
DEBIAN_TEST_TOOLS = (
    "espeak-ng", "libasound2-plugins", "libsm6", "libxfixes3", "libxi6", "libxrender1", "libxxf86vm1", "pulseaudio",
    "pulseaudio-utils", "xauth", "xvfb",
)  # fmt: skip

BLENDER = "bpy==4.5.18"
BLENDER_VENV = ROOT / ".venv-blender"
"""A separate environment, because Blender needs Python 3.11 and NumPy 1."""
NODE_CHECKERS = ROOT / "tests" / "engine" / "formats"


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def call(*command: str | Path) -> None:
    """Run a step of the set-up, keeping standard output free for the data of the command that follows it."""
    subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=True)


def succeeds(*command: str | Path) -> bool:
    return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).returncode == 0


def program(name: str, venv: Path = VENV) -> Path:
    return venv / "Scripts" / f"{name}.exe" if WINDOWS else venv / "bin" / name


def make_venv(venv: Path, python: str = sys.executable) -> None:
    if not succeeds(program("python", venv), "-m", "pip", "--version"):
        call(python, "-m", "venv", venv)


def pip_install(*arguments: str | Path, venv: Path = VENV, python: str = sys.executable) -> None:
    make_venv(venv, python)
    call(program("python", venv), "-m", "pip", "install", COMPILING, "--disable-pip-version-check", *arguments)


def clear_build() -> None:
    shutil.rmtree(ROOT / "build", ignore_errors=True)  # setuptools would pack the deleted modules that it keeps there.


def missing_from_debian(packages: Iterable[str]) -> list[str]:
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return []
    # What a package provides counts too: Ubuntu has renamed several libraries.
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    rows = [line.replace(",", " ").split() for line in subprocess.check_output(query, text=True).splitlines()]
    present = {name for status, *names in rows if status == "installed" for name in names}
    return [package for package in packages if package not in present]


def install_from_debian(packages: Iterable[str]) -> list[str]:
    """Install what is missing, if that needs no password. Returns what is still missing."""
    missing = missing_from_debian(packages)
    if missing and (os.geteuid() == 0 or succeeds("sudo", "-n", "true")):
        say(f"Installing {' '.join(missing)}")
        apt = [*(["sudo", "-n"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.run([*apt, "update"], stdout=sys.stderr)
        subprocess.run([*apt, "install", "--no-remove", "--no-install-recommends", *missing], stdout=sys.stderr)
        return missing_from_debian(missing)
    return missing


def advice_on(missing: list[str]) -> str:
    return f"Some system packages are missing. Install them with:\n\n  sudo apt-get install {' '.join(missing)}\n"


def cuda_build() -> str | None:
    """Choose the build that runs on the newest NVIDIA card and its driver, if any does."""
    query = ["nvidia-smi", "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(query, capture_output=True, text=True, errors="replace", timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    # A driver that is not running, or is too old to know the query, answers with a sentence.
    cards = [(float(card), int(driver)) for card, driver in re.findall(r"^(\d+\.\d+), (\d+)", answer, re.MULTILINE)]
    card, driver = max(cards, default=(0.0, 0))
    fitting = (name for name, (low, high, oldest) in CUDA_BUILDS.items() if low <= card <= high and driver >= oldest)
    return next(fitting, None)


def install_cuda_torch(venv: Path, build: str = USUAL_CUDA) -> None:
    """Install a CUDA build, even where another is at hand or installed."""
    if build == USUAL_CUDA and not WINDOWS:
        pip_install("--constraint", PINS, f"torch==={TORCH}", venv=venv)
    else:  # Its dependencies come with the other packages.
        pip_install("--no-deps", "--index-url", f"{TORCH_INDEX}/{build}", f"torch=={TORCH}+{build}", venv=venv)


def install_cpu_torch(venv: Path) -> bool:
    """Install from pip's usual index, which may be a studio's mirror, or else PyTorch's.

    Return whether either had it.
    """
    if sys.platform != "linux":
        return True  # It comes with the other packages.
    make_venv(venv)
    wanted = ["--no-deps", f"torch=={TORCH}+cpu"]
    if not succeeds(program("python", venv), "-m", "pip", "install", COMPILING, *wanted):
        try:
            pip_install("--retries=1", "--index-url", f"{TORCH_INDEX}/cpu", *wanted, venv=venv)
        except subprocess.CalledProcessError:
            return False
    return True


def install_torch(venv: Path, build: str | None) -> None:
    """Install a CUDA build, or else the CPU's."""
    if build:
        try:
            install_cuda_torch(venv, build)
            return
        except subprocess.CalledProcessError:
            if build == USUAL_CUDA:
                raise
            say(f"PyTorch's {build} build could not be fetched, so the CPU is used. Delete {venv} to try again.")
    if not install_cpu_torch(venv):
        say("PyTorch's small CPU build could not be fetched, so its usual one of several gigabytes is taken.")


def declared_extras() -> dict[str, list[str]]:
    return tomllib.loads(PROJECT.read_text(encoding="utf-8"))["project"]["optional-dependencies"]


def install_python_packages(extras: set[str]) -> None:
    """Bring .venv up to date with the pins. Extras, once asked for, are kept."""
    stamp = VENV / "lipwright-installed.txt"
    build = cuda_build()
    state = hashlib.sha256(PINS.read_bytes() + PROJECT.read_bytes() + f"{ROOT} {build}".encode()).hexdigest()
    installed_state, *installed = stamp.read_text().split() if stamp.exists() and program("python").exists() else [""]
    if state == installed_state and extras <= set(installed):
        return
    declared = declared_extras()
    if unknown := extras - set(declared):
        sys.exit(f"There is no extra named {min(unknown)}: choose from {', '.join(declared)}.")
    extras = extras | (set(installed) & set(declared))
    say(f"Installing Lipwright into {VENV}. The first time takes a few minutes.")
    if state != installed_state:
        install_torch(VENV, build)
    with_dependencies = ",".join(sorted({"capture" if extra == "train" else extra for extra in extras}))
    pip_install("--constraint", PINS, "--editable", f".[{with_dependencies}]" if with_dependencies else ".")
    if "train" in extras:
        others = [package for package in declared["train"] if not package.startswith(("lipwright", *CORPUS_TOOLS))]
        pip_install("--constraint", PINS, *others)
        for tool in CORPUS_TOOLS:
            with suppress(subprocess.CalledProcessError):
                pip_install("--constraint", PINS, "--no-deps", tool)
    stamp.write_text(" ".join([state, *sorted(extras)]))


def install(extras: Iterable[str], debian_tools: Iterable[str] = ()) -> int:
    missing = install_from_debian([*DEBIAN_VENV, *DEBIAN_LIBRARIES, *debian_tools])
    try:
        install_python_packages(set(extras))
    finally:
        if missing:
            say(advice_on(missing))
    return 1 if missing else 0


def run(arguments: list[str]) -> int:
    install(extra for extra, commands in EXTRA_COMMANDS.items() if commands.intersection(arguments[:1]))
    command = [str(program("lipwright")), *arguments]
    if not WINDOWS:
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the command too, which must be left to tidy up.
    return subprocess.run(command).returncode


def link_packages() -> None:
    """Lay the packages out as they are installed, under lipwright/, since mypy cannot follow pyproject's mapping."""
    (ROOT / "lipwright").mkdir(exist_ok=True)
    for name in PACKAGES:
        link = ROOT / "lipwright" / name
        if link.exists():
            continue
        if WINDOWS:
            call("cmd", "/c", "mklink", "/J", link, ROOT / name)  # Unlike a link, a junction needs no privilege.
        else:
            link.symlink_to(Path("..", name))


def install_checkers() -> None:
    """Add what some tests use to check exports. Not every platform has them: there, those tests are skipped."""
    with suppress(subprocess.CalledProcessError):
        install_python_packages({"alembic"})
    python = sys.executable if sys.version_info[:2] == (3, 11) else shutil.which("python3.11")
    stamp = BLENDER_VENV / BLENDER
    if python and not stamp.exists():
        with suppress(subprocess.CalledProcessError):
            pip_install(BLENDER, venv=BLENDER_VENV, python=python)
            stamp.touch()
    packages = json.loads((NODE_CHECKERS / "package.json").read_text(encoding="utf-8"))["dependencies"]
    if (npm := shutil.which("npm")) and not all((NODE_CHECKERS / "node_modules" / name).exists() for name in packages):
        subprocess.run([npm, "install", "--no-audit", "--no-fund", "--no-package-lock"], cwd=NODE_CHECKERS)


def test(arguments: list[str]) -> int:
    install(["test", "train"], [*DEBIAN_TEST_TOOLS, *([] if shutil.which("npm") else ["npm"])])
    install_checkers()
    link_packages()
    checks = (
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["mypy", "packaging"],
        ["lint-imports"],
        ["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", *arguments],
    )
    failed = []
    for name, *options in checks:
        title = " ".join([name, *options])
        say(f"\n$ {title}")
        if subprocess.run([program(name), *options], cwd=ROOT).returncode:
            failed.append(title)
    if failed:
        say(f"\nFailed: {'; '.join(failed)}")
    return 1 if failed else 0


def build(arguments: list[str]) -> int:
    """Build the app in an environment with only its dependencies, since PyInstaller takes all that it can import."""
    flavour = " ".join(arguments) or "cpu"
    if flavour not in (("cpu",) if sys.platform == "darwin" else ("cpu", "cuda")):
        sys.exit("The app's flavour is cpu, or on Linux and Windows cuda.")
    shared_python = [f"libpython3.{sys.version_info.minor}"] if sys.base_prefix == "/usr" else []
    if missing := install_from_debian([*DEBIAN_VENV, *DEBIAN_LIBRARIES, "binutils", *shared_python]):
        sys.exit(advice_on(missing))
    venv = ROOT / f".venv-app-{flavour}"
    if flavour == "cuda":
        install_cuda_torch(venv)
    elif not install_cpu_torch(venv):
        sys.exit(f"PyTorch's CPU build could not be fetched from {TORCH_INDEX}.")
    clear_build()
    pip_install("--constraint", PINS, ".[standalone]", venv=venv)
    pip_install("--constraint", PINS, "--no-deps", "mediapipe", venv=venv)
    return subprocess.run([program("python", venv), ROOT / "packaging" / "build_app.py", flavour]).returncode


def pin(arguments: list[str]) -> int:
    """Write the pins with uv, which resolves for all platforms and Pythons, and keeps existing pins where it can."""
    tools = ROOT / ".venv-pins"
    pip_install("uv", venv=tools)
    command = [str(program("uv", tools)), "pip", "compile", str(PROJECT), "--constraints=-", f"--output-file={PINS}"]
    options = ["--universal", "--all-extras", "--python-version=3.11", "--no-annotate", "--quiet"]
    options += [f"--no-emit-package={name}" for name in UNPINNED]
    header = "--custom-compile-command=python packaging/dev.py pin"
    return subprocess.run([*command, *options, header, *arguments], input=f"torch=={TORCH}", text=True).returncode


def main(command: str = "", *arguments: str) -> int:
    commands: dict[str, Callable[[list[str]], int]] = {
        command.__name__: command for command in (run, test, install, build, pin)
    }
    if command not in commands:
        say(__doc__)
        return 0 if command in ("-h", "--help") else 2
    try:
        return commands[command](list(arguments))
    except subprocess.CalledProcessError as error:
        say(f"The set-up stopped, because this failed: {subprocess.list2cmdline(error.cmd)}")
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
