"""Precomputed shadows at each vertex. They take most of the time to the first picture, so they are cached on disk."""

import hashlib
from contextlib import suppress

import numpy as np

from ..system.files import CACHE, replacing
from .calls import GL
from .gl import Framebuffer, Program, switch
from .gpu_mesh import GpuMesh
from .lighting import LIGHTS, unit

RAYS = (8, 3, 2, 14)
"""The number of sampled directions for each light, and last for the sky."""
SOFTNESS = 0.3
"""The radius of each light, in radians."""
MAP_SIZE = 448
EYE_EXPOSURE = (0.9, 0.8, 0.0, 0.7)
"""Eyeballs are lit evenly, since they would rotate the shadows of their sockets into view."""
FOLDER = CACHE / "shadows"
KEPT = 64


def cast(model: GpuMesh, pose: np.ndarray, eyeballs: np.ndarray) -> np.ndarray:
    """Compute the (V, 4) fractions of the key, fill, rim and sky light that reach each vertex of a (3, V) pose."""
    normals = model.normals.of(pose)
    settings = (RAYS, SOFTNESS, MAP_SIZE, EYE_EXPOSURE, LIGHTS)
    casters = [(len(mesh.triangles), mesh.material.alpha, mesh.material.double_sided) for mesh in model.meshes]
    key_parts = [repr((settings, casters)).encode(), *(array.tobytes() for array in (eyeballs, pose, normals))]
    file = FOLDER / hashlib.sha256(b"".join(key_parts)).hexdigest()
    with suppress(OSError, ValueError):
        return np.fromfile(file, np.uint8).reshape(len(eyeballs), 4) / 255

    model.move(pose)
    exposure = _exposure(pose.T, unit(normals.T), model)
    exposure[eyeballs] = EYE_EXPOSURE
    levels = np.round(255 * model.normals.blur(model.normals.blur(exposure))).astype(np.uint8)
    with suppress(OSError):
        for old in sorted(FOLDER.glob("[!.]*"), key=lambda kept: kept.stat().st_mtime)[:-KEPT]:
            old.unlink()
        with replacing(file) as draft:
            levels.tofile(draft)
    return levels / 255


def _exposure(points: np.ndarray, normals: np.ndarray, model: GpuMesh) -> np.ndarray:
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    radius = 1.02 * float(np.linalg.norm(points - centre, axis=1).max()) or 1.0
    texel = 2 / MAP_SIZE
    lifted = np.ascontiguousarray(((points - centre) / radius + normals * 1.5 * texel).T)
    canvas, program = Framebuffer(MAP_SIZE, MAP_SIZE), Program("depth", "depth")
    GL.glEnable(GL.GL_DEPTH_TEST)

    def reached(direction: np.ndarray) -> np.ndarray:
        view = _frame(direction) * (1, 1, -1)
        with canvas.drawing():
            program.use(view=view.T / radius, centre=centre)
            for number, mesh in enumerate(model.meshes):
                if mesh.material.alpha == "opaque":
                    switch(GL.GL_CULL_FACE, not mesh.material.double_sided)
                    model.draw(number)
        x, y, depth = np.einsum("cr,cv->rv", view.astype(np.float32), lifted)
        column, row = (((side + 1) / texel).astype(np.intp) for side in (x, y))
        behind = depth - (2 * canvas.depths()[row, column] - 1)
        return np.clip(1.5 - behind / (3 * texel), 0, 1)

    shares = []
    for directions in _directions():
        facing = np.maximum(np.einsum("dc,vc->dv", directions, normals) + 0.2, 1e-3)
        shares.append(np.average([reached(direction) for direction in directions], axis=0, weights=facing))
    canvas.release()
    return np.stack(shares, axis=1)


def _directions() -> list[np.ndarray]:
    """Sample directions in spirals that cover each light's disc, and then the whole sphere."""
    spirals = []
    for axis, reach, count in zip([*LIGHTS, np.array([0, 0, 1.0])], [SOFTNESS] * 3 + [np.pi], RAYS, strict=True):
        steps = np.arange(count) + 0.5
        height, turn = 1 - (1 - np.cos(reach)) * steps / count, steps * np.pi * (3 - np.sqrt(5))
        width = np.sqrt(1 - height**2)
        spirals.append(np.stack([width * np.cos(turn), width * np.sin(turn), height], axis=1) @ _frame(axis).T)
    return spirals


def _frame(direction: np.ndarray) -> np.ndarray:
    """Return right-handed axes as columns, of which the last is `direction`."""
    right = unit(np.cross((0, 1, 0), direction))
    return np.stack([right, np.cross(direction, right), direction], axis=1)
