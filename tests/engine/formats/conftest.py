"""Rigs to export, and third-party readers that check the result."""

import functools
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lipwright.engine.characters import load_puppet

HERE = Path(__file__).parent
BLENDER = HERE.parents[2] / ".venv-blender" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

OUTSIDE_RIGS = {
    "rocketbox": "rocketbox_Male_Adult_03_facial.fbx",
    "banana": "cool_banana.vrm",
    "ict": "made_ict_arkit_sparse.glb",
    "draco": "made_ict_LR_draco.glb",
}


def require(present, what):
    """A checker that is missing must not let CI pass."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what}: run packaging/dev.py test")


def run(*command):
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
    return result.stdout


@pytest.fixture(scope="package")
def rigs(request):
    """Opens the default head, or one of `OUTSIDE_RIGS`, by name."""

    @functools.cache
    def open_rig(name):
        if name == "default":
            return load_puppet()
        return load_puppet(request.getfixturevalue("shared") / "characters" / OUTSIDE_RIGS[name])

    return open_rig


@pytest.fixture(scope="package")
def head(rigs):
    return rigs("default")


@pytest.fixture(scope="package")
def alembic():
    require(importlib.util.find_spec("alembic3d"), "the alembic extra is not installed")


@pytest.fixture(scope="package")
def blender():
    require(BLENDER.exists(), "Blender is not in .venv-blender")
    return functools.partial(run, BLENDER, HERE / "readers" / "blender.py")


@pytest.fixture(scope="package")
def read_with_ufbx():
    """Run ufbx in a separate process, since its bindings crash when they are garbage collected."""
    require(importlib.util.find_spec("ufbx"), "ufbx is not installed")
    return lambda path: json.loads(run(sys.executable, HERE / "readers" / "fbx.py", path))


@pytest.fixture(scope="package")
def gltf_errors():
    require(shutil.which("node") and (HERE / "node_modules" / "gltf-validator").is_dir(), "no gltf-validator")
    return lambda *paths: json.loads(run("node", HERE / "readers" / "gltf.js", *paths))
