"""What pip installs."""

import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import dev
import pytest

PROJECT = tomllib.loads(dev.PROJECT.read_text("utf-8"))["project"]


def canonical(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


REQUIRED = set(map(canonical, PROJECT["dependencies"]))
DECLARED = REQUIRED | {canonical(each) for extra in PROJECT["optional-dependencies"].values() for each in extra}


def test_the_wheel_holds_every_module_asset_and_page(tmp_path):
    steps = ["-q", "egg_info", "--egg-base", tmp_path, "build_py", "--build-lib", tmp_path]
    subprocess.run([sys.executable, "-c", "import setuptools; setuptools.setup()", *steps], cwd=dev.ROOT, check=True)

    def files(root):
        found = (file for name in (*dev.PACKAGES, "docs") for file in (root / name).rglob("[!.]*") if file.is_file())
        return {file.relative_to(root).as_posix() for file in found}

    sources = {name for name in files(dev.ROOT) if "__pycache__" not in name}
    assert files(tmp_path / "lipwright") == sources - {"docs/images/window.webp"}


def test_a_module_that_is_imported_outright_needs_no_extra():
    """The tests' own environment has every extra, so no other test would notice."""
    imported = set()
    addon = set((dev.ROOT / "assets" / "blender").glob("*.py"))  # It runs in Blender's Python.
    for file in {file for name in dev.PACKAGES for file in (dev.ROOT / name).rglob("*.py")} - addon:
        for line in re.findall(r"^(?:from \w\S* import|import \w)\S*", file.read_text("utf-8"), re.MULTILINE):
            imported.add(line.split()[1].partition(".")[0])
    owners = packages_distributions() | {"PySide6": ["PySide6-Essentials"]}
    needed = {canonical(owners[name][0]) for name in imported - sys.stdlib_module_names}
    assert "numpy" in needed and needed <= REQUIRED


def test_every_dependency_is_pinned():
    pinned = {canonical(line) for line in dev.PINS.read_text("utf-8").splitlines() if "==" in line}
    assert DECLARED - pinned == {"lipwright"}


@pytest.mark.parametrize(
    ("working", "tried", "found"), [("usual", 1, True), ("pytorch", 2, True), ("neither", 2, False)]
)
def test_linux_with_no_card_looks_for_the_small_torch_before_it_gives_up(monkeypatch, tmp_path, working, tried, found):
    sources = []

    def pip(command, check=False, **_):
        assert f"torch=={dev.TORCH}+cpu" in command
        sources.append("pytorch" if "--index-url" in command else "usual")
        result = subprocess.CompletedProcess(command, int(sources[-1] != working))
        if check:
            result.check_returncode()
        return result

    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(dev, "make_venv", lambda *_: None)
    monkeypatch.setattr(dev, "program", lambda *_: sys.executable)
    monkeypatch.setattr(subprocess, "run", pip)
    assert (dev.install_cpu_torch(tmp_path), sources) == (found, ["usual", "pytorch"][:tried])


@pytest.mark.parametrize(
    ("answer", "build"),
    [
        ("8.6, 580.65.06", "cu130"),
        ("12.0, 591.44", "cu130"),
        ("6.1, 580.65.06", "cu126"),
        ("8.6, 550.54", "cu126"),
        ("6.1, 580.65\n8.9, 580.65", "cu130"),
        ("12.0, 570.86", None),
        ("3.5, 535.1", None),
        ("7.5, 515.65", None),
        ('Field "compute_cap" is not a valid field to query.', None),
        ("NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.", None),
    ],
)
def test_the_build_of_torch_fits_the_card_and_its_driver(monkeypatch, answer, build):
    monkeypatch.setattr(subprocess, "run", lambda command, **_: subprocess.CompletedProcess(command, 0, answer))
    assert dev.cuda_build() == build


def test_with_no_nvidia_driver_there_is_no_cuda_build(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert dev.cuda_build() is None


@pytest.mark.parametrize("reachable", [True, False])
def test_an_older_card_gets_its_build_or_else_the_cpus(monkeypatch, tmp_path, reachable):
    installed = []

    def pip_install(*arguments, venv):
        if not reachable:
            raise subprocess.CalledProcessError(1, "pip")
        installed.append(arguments[-1])

    monkeypatch.setattr(dev, "pip_install", pip_install)
    monkeypatch.setattr(dev, "install_cpu_torch", lambda venv: not installed.append("cpu"))
    dev.install_torch(tmp_path, "cu126")
    assert installed == [f"torch=={dev.TORCH}+cu126" if reachable else "cpu"]
    assert not set(dev.UNPINNED) & {line.partition("==")[0] for line in dev.PINS.read_text("utf-8").splitlines()}
