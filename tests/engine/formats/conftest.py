"""Rigs to export, and third-party readers that check the result."""

import functools
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lipwright.engine.characters import load_puppet
from lipwright.engine.face.character import world_matrices
from lipwright.engine.timing.rates import frame_count

HERE = Path(__file__).parent
BLENDER = HERE.parents[2] / ".venv-blender" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

OUTSIDE_RIGS = {
    "rocketbox": "rocketbox_Male_Adult_03_facial.fbx",
    "sloth": "wild/sloth_head_blendshapes5.fbx",
    "unitychan": "wild/unitychan.fbx",
    "loops": "cool_loops.vrm",
    "banana": "cool_banana.vrm",
    "ict": "made_ict_arkit_sparse.glb",
    "draco": "made_ict_LR_draco.glb",
}


def require(present, what):
    """A checker that is missing must not let CI pass."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what}: run packaging/dev.py test")


def run(*command, **options):
    result = subprocess.run(command, **options, capture_output=True, encoding="utf-8", errors="replace", check=False)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
    return result.stdout


def node_package(name):
    require(shutil.which("node") and (HERE / "node_modules" / name).is_dir(), f"no {name}")
    return HERE / "node_modules" / name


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
    return lambda path: json.loads(run(sys.executable, HERE / "readers" / "fbx.py", path, path.stem))


@pytest.fixture(scope="package")
def gltf_errors():
    node_package("gltf-validator")
    return lambda *paths: json.loads(run("node", HERE / "readers" / "gltf.js", *paths))


@pytest.fixture(scope="package")
def three():
    """Play (path, animation's name or avatar's path) pairs in three.js, for some frames at 30 a second."""
    node_package("@pixiv/three-vrm-animation")

    def play(frames, *pairs):
        times = [frame / 30 for frame in range(frames)]
        jobs = [{"path": str(a), "times": times, "name" if isinstance(b, str) else "avatar": str(b)} for a, b in pairs]
        return [
            SimpleNamespace(
                seconds=found["seconds"],
                weights={name: np.array(values) for name, values in found["weights"].items()},
                places={name: np.array(values) for name, values in found["places"].items()},
                turns={name: Rotation.from_quat(values) for name, values in found["turns"].items()},
            )
            for found in json.loads(run("node", HERE / "readers" / "three.mjs", input=json.dumps(jobs)))
        ]

    return play


@pytest.fixture(scope="package")
def fbx_sdk():
    """Convert an FBX file with Autodesk's SDK, baking its curves at 30 frames a second. Give the GLB and the log."""
    folder = {"linux": "Linux", "darwin": "Darwin", "win32": "Windows_NT"}[sys.platform]
    program = next((node_package("fbx2gltf") / "bin" / folder).glob("FBX2glTF*"))
    program.chmod(0o755)  # The package lacks this bit.

    def convert(path):
        converted = path.with_suffix(".sdk.glb")
        return converted, run(program, "-v", "-b", "--anim-framerate", "bake30", "-i", path, "-o", converted)

    return convert


@pytest.fixture(scope="package")
def shown():
    """Give what the viewport shows at 30 frames a second: weights, and each joint's turn from rest, by name."""

    def show(puppet, take):
        character, rate = puppet.character, Fraction(30)
        poses = puppet.pose(take, range(frame_count(take.duration, rate)), rate)
        worlds = []
        for rotations in poses.rotations:
            joints = list(character.joints)
            for joint, matrix in zip(poses.joints, Rotation.from_quat(rotations).as_matrix(), strict=True):
                joints[joint] = replace(joints[joint], rest=np.block([[matrix, np.zeros((3, 1))], [np.eye(4)[3]]]))
            worlds.append((world_matrices(joints) @ np.linalg.inv(character.world_rest))[:, :3, :3])
        return SimpleNamespace(
            weights=dict(zip(character.shape_names, poses.weights.T, strict=True)),
            turns={character.joint_names[j]: Rotation.from_matrix(np.array(worlds)[:, j]) for j in poses.joints},
        )

    return show
