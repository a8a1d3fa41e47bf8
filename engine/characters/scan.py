"""PLY and STL: one bare mesh, as scanners and sculpting programs write it."""

import io
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from trimesh.exchange.ply import load_ply
from trimesh.exchange.stl import load_stl

from ..face.character import Character, Joint, Material
from ..face.weld import weld
from . import assembly, limits
from .errors import DamagedError
from .folder import Folder, read_file
from .polygons import Polygons
from .textures import Textures


def load(path: Path) -> Character:
    data, textures = read_file(path), Textures()
    polygons, texture = _ply(data) if path.suffix.lower() == ".ply" else (_stl(data), None)
    image = textures.get(texture, partial(Folder(path.parent).find, texture)) if texture else None
    material = Material(path.stem, texture=image, double_sided=True)
    if image or polygons.colors is not None:
        material = replace(material, color=(1, 1, 1, 1))
    unbound = polygons.meshes(path.stem, [material], assembly.unskinned(len(polygons.points)), {})
    meshes = [assembly.bind(mesh, [0], np.eye(4)[None]) for mesh in unbound]
    return Character(path.stem, tuple(meshes), (Joint("root", None, np.eye(4)),), path, notes=textures.notes)


def _ply(data: bytes) -> tuple[Polygons, str | None]:
    """Read the mesh and the name of its texture."""
    content = load_ply(io.BytesIO(data), fix_texture=False, skip_materials=True)
    if content.get("faces") is None or not len(content["faces"]):
        raise DamagedError("it has no polygons, only points or triangle strips")
    faces, uvs = np.asarray(content["faces"], int), None
    if "visual" in content:
        # Only this way are the seams kept, but it renumbers the points.
        split = load_ply(io.BytesIO(data), skip_materials=True)
        uvs = split["visual"].uv[np.ravel(split["faces"])]
    if (colors := content.get("vertex_colors")) is not None:
        colors = colors.take(faces.ravel(), axis=0, mode="clip") / (255 if colors.max() > 1 else 1)
    texture = re.search(rb"(?im)^comment TextureFile +(.*\S)", data[: data.find(b"end_header")])
    return _polygons(content["vertices"], faces, uvs, colors), texture[1].decode(errors="replace") if texture else None


def _stl(data: bytes) -> Polygons:
    content = load_stl(io.BytesIO(data))
    solids = list(content.get("geometry", {"": content}).values())
    if not solids:
        raise DamagedError("it has no triangles")
    corners = np.vstack([solid["vertices"] for solid in solids])
    limits.TRIANGLES.check(len(corners) / 3)
    # STL repeats a point for each triangle that has it.
    kept, faces = weld(corners)
    return _polygons(corners[kept], faces.reshape(-1, 3), None, None)


def _polygons(points: np.ndarray, faces: np.ndarray, uvs: np.ndarray | None, colors: np.ndarray | None) -> Polygons:
    sizes = np.full(len(faces), faces.shape[1])
    return Polygons(np.asarray(points, float), faces.ravel(), sizes, np.zeros(len(faces), int), None, uvs, colors)
