"""Alembic: every point of every frame, with UVs and a face set for each material.

The library aborts its process when the disk fills, so it gets one of its own: see `alembic_process`.
"""

import pickle
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..characters.assembly import unique
from ..errors import import_extra
from ..system import child_process
from . import alembic_process
from .alembic_process import Topology
from .common.clip import Clip
from .common.signature import PLACEHOLDER


def write(clip: Clip, path: Path) -> None:
    import_extra("alembic3d", "alembic")
    process = child_process.start(alembic_process, str(path))
    assert process.stdin
    try:
        with process:
            pickle.dump((PLACEHOLDER, float(clip.rate), clip.numbers[0], _topologies(clip)), process.stdin)
            process.stdin.writelines(points.tobytes() for points in clip.each_frame())
    except OSError:
        if not process.returncode:  # Otherwise the error is only the pipe, which broke as the process ended.
            raise
    if process.returncode:
        raise OSError("the Alembic library stopped, perhaps because the disk is full")


def estimate(clip: Clip) -> int:
    return 12 * clip.rig.point_count * len(clip.frames) + sum(44 * len(s.triangles) for s in clip.rig.surfaces)


def _topologies(clip: Clip) -> list[Topology]:
    surfaces, topologies = clip.rig.surfaces, []
    for surface, name in zip(surfaces, _names(surface.name for surface in surfaces), strict=True):
        materials = _names(clip.rig.materials[material] for material in surface.materials)
        face_sets = {material: np.flatnonzero(surface.slots == slot) for slot, material in enumerate(materials)}
        # Alembic's faces wind clockwise.
        triangles, uvs = surface.triangles[:, ::-1], surface.uvs[surface.corners[:, ::-1].ravel()]
        topologies.append(Topology(name, len(surface.points), triangles, uvs.astype(np.float32), face_sets))
    return topologies


def _names(names: Iterable[str]) -> list[str]:
    return unique(name.replace("/", "_") for name in names)
