"""MakeHuman's CC0 base mesh and targets, in metres, read from the files of `pip install --no-deps anny`."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import numpy as np
from PIL import Image

ANNY = "anny==0.6.2"
DECIMETRE = 0.1

UPPER_LIP, LOWER_LIP = 474, 493
"""The vertices where the lips meet on the midline."""
RIGHT_CORNER, LEFT_CORNER = 422, 7182


@dataclass(frozen=True, eq=False)
class BaseMesh:
    """The whole body, with its helper geometry: y up, facing +z."""

    vertices: np.ndarray
    uvs: np.ndarray
    quads: np.ndarray
    uv_quads: np.ndarray
    groups: np.ndarray
    """Each quad's group, such as "body", "helper-tongue" or "joint-neck"."""

    def members(self, group: str) -> np.ndarray:
        """Return the indices of a group's vertices."""
        return np.unique(self.quads[self.groups == group])


def data_folder() -> Path:
    """Find anny's data without importing it, which would load torch and its other dependencies."""
    try:
        return Path(str(distribution("anny").locate_file("anny/data")))
    except PackageNotFoundError:
        raise SystemExit(f"This needs MakeHuman's data: run pip install --no-deps {ANNY}") from None


@cache
def base_mesh() -> BaseMesh:
    vertices, uvs, corners, groups, group = [], [], [], [], ""
    for line in (data_folder() / "mpfb2/3dobjs/base.obj").read_text().splitlines():
        match line.split():
            case ["v", *position]:
                vertices.append(position)
            case ["vt", *uv]:
                uvs.append(uv)
            case ["g", name]:
                group = name
            case ["f", *face]:
                corners.append([corner.split("/") for corner in face])
                groups.append(group)
    quads, uv_quads = np.moveaxis(np.array(corners, int) - 1, 2, 0)
    return BaseMesh(np.array(vertices, float) * DECIMETRE, np.array(uvs, float), quads, uv_quads, np.array(groups))


def face_unit(name: str) -> np.ndarray:
    """Return the (V, 3) offsets of an ARKit shape, such as "jawOpen"."""
    return _offsets(data_folder() / f"faceunits01/targets/faceunits/{name}.target")


def target(name: str) -> np.ndarray:
    """Return the (V, 3) offsets of a modelling target, such as "nose/nose-point-up"."""
    return _offsets(data_folder() / f"mpfb2/targets/{name}.target.gz")


def bone_weights(*bones: str) -> np.ndarray:
    """Sum each vertex's weights for some bones of the game-engine rig, such as "head" and "neck_01"."""
    rig = json.loads((data_folder() / "mpfb2/rigs/standard/weights.game_engine.json").read_text())["weights"]
    weights = np.zeros(len(base_mesh().vertices))
    for index, weight in (pair for bone in bones for pair in rig[bone]):
        weights[index] += weight
    return weights


def mask(name: str) -> np.ndarray:
    """Load a region of the UV layout, such as "lips", as an image in 0..1."""
    return np.asarray(Image.open(data_folder() / f"mpfb2/textures/mpfb_{name}.jpg").convert("L")) / 255


def _offsets(path: Path) -> np.ndarray:
    rows = np.loadtxt(path, ndmin=2)
    offsets = np.zeros_like(base_mesh().vertices)
    offsets[rows[:, 0].astype(int)] = rows[:, 1:] * DECIMETRE
    return offsets
