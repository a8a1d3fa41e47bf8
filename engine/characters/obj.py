"""A folder of OBJ files: a neutral face, and a copy of it for each shape, named after that shape."""

import io
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from ..errors import LipwrightError
from ..face.character import Character, Joint, Material, Shape
from ..face.naming_schemes import shape_meaning, words
from . import assembly, limits
from .errors import DamagedError
from .folder import Folder, read_file
from .polygons import Polygons
from .textures import Textures

NEUTRAL_WORDS = ("neutral", "basis", "base", "rest", "default", "template")
UNITS = (1, 0.1, 0.01, 0.001)
FACE_SIZE = 0.15
"""Metres. OBJ has no unit, so the one that brings the size of the face's moving part nearest to this is assumed."""
ROUNDING = 1e-4


def load(path: Path, alone: bool = False) -> Character:
    folder = path if path.is_dir() else path.parent
    files = sorted(file for file in folder.glob("[!.]*.[oO][bB][jJ]") if file.is_file())
    files = [path] if alone and path.is_file() else files
    limits.SHAPES.check(len(files))
    neutral = files[0] if len(files) == 1 else _neutral(folder, files)
    text = _text(read_file(neutral))
    polygons, material_names = _polygons(text, neutral.name)
    shapes, tally = {}, limits.Tally()
    for file in (file for file in files if file != neutral):
        points = _rows(_text(read_file(file)), "v", 3, file.name)
        if len(points) != len(polygons.points):
            counts = f"{len(points):,} vertices where {neutral.name} has {len(polygons.points):,}"
            raise LipwrightError(f"{file} has {counts}, so it is not a shape of that face.")
        shapes[file.stem] = _shape(points - polygons.points)
        tally.add(limits.OFFSETS, len(shapes[file.stem].indices))
    textures = Textures()
    library = _material_library(text, Folder(folder), textures)
    materials = [library.get(name, Material(name or "default", double_sided=True)) for name in material_names]
    placement = np.diag([*[_unit(polygons.points, shapes)] * 3, 1.0])
    meshes, tally = [], limits.Tally()
    for mesh in polygons.meshes(neutral.stem, materials, assembly.unskinned(len(polygons.points)), shapes):
        tally.add_mesh(mesh)
        meshes.append(assembly.bind(mesh, [0], placement[None]))
    # With no skeleton to say where the neck is, the whole mesh turns about its middle.
    pivot = np.eye(4)
    vertices = np.vstack([mesh.vertices for mesh in meshes])
    pivot[:3, 3] = (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    joints = (Joint("head", None, pivot),)
    source = path if alone else folder
    return Character(folder.resolve().name, tuple(meshes), joints, source, placement, notes=textures.notes)


def _neutral(folder: Path, files: list[Path]) -> Path:
    if not files:
        raise LipwrightError(f"{folder} holds no OBJ files.")
    for word in NEUTRAL_WORDS:
        if named := [file for file in files if word in words(file.stem)]:
            return min(named, key=lambda file: len(file.stem))
    if len(unnamed := [file for file in files if not shape_meaning(file.stem)]) == 1:
        return unnamed[0]
    raise LipwrightError(f"{folder} needs the face at rest as neutral.obj, beside an OBJ file for each shape.")


def _shape(offsets: np.ndarray) -> Shape:
    """Make a shape, removing any translation: modellers lay copies of a face side by side, and export them in place."""
    shift = np.median(offsets, axis=0)
    spread = np.abs(offsets - shift).max(axis=1)
    still = spread <= ROUNDING * np.abs(shift).max()
    # Only a shift larger than the change of shape comes from the layout.
    if shift.any() and still.mean() > 0.5 and 0 < spread.max() < np.abs(shift).max():
        offsets = np.where(still[:, None], 0, offsets - shift)
    return assembly.sparse_shape(offsets.astype(np.float32))


def _text(data: bytes) -> str:
    """Decode the file, with a line break before every statement and none within one."""
    return "\n" + io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace").read().replace("\\\n", " ")


def _statements(text: str, keyword: str) -> list[str]:
    return re.findall(rf"\n[ \t]*{keyword}(?!\S)[ \t]*([^\n]*)", text)


def _rows(text: str, keyword: str, width: int, file: str) -> np.ndarray:
    # loadtxt would skip an empty line, and so renumber the rest.
    lines = [line.partition("#")[0].strip() or "none" for line in _statements(text, keyword)]
    try:
        return np.loadtxt(lines, usecols=range(width), ndmin=2) if lines else np.zeros((0, width))
    except ValueError:
        raise DamagedError(f"a '{keyword}' line of {file} does not hold {width} numbers") from None


def _polygons(text: str, file: str) -> tuple[Polygons, list[str]]:
    """Parse the mesh and its materials' names. trimesh would renumber the vertices, which must match the shapes'."""
    names = {"": 0}
    corners, sizes, materials, material = [], [], [], 0
    seen = {"v": 0, "vt": 0, "vn": 0}
    for number, line in enumerate(text.split("\n")):
        keyword, *fields = line.split() or [""]
        if keyword in seen:
            seen[keyword] += 1
        elif keyword == "usemtl":
            material = names.setdefault(" ".join(fields), len(names))
        elif keyword == "f":
            try:
                face = [_corner(corner, seen.values()) for corner in line.partition("#")[0].split()[1:]]
            except ValueError:
                raise DamagedError(f"the face on line {number} of {file} is not a list of vertices") from None
            corners += face
            sizes.append(len(face))
            materials.append(material)
            limits.TRIANGLES.check(len(corners) - 2 * len(sizes))
    if max(sizes, default=0) < 3:
        raise DamagedError(f"{file} has no polygons")
    points, uvs, normals = np.array(corners).T
    polygons = Polygons(
        _rows(text, "v", 3, file),
        points,
        np.array(sizes),
        np.array(materials),
        normals=_rows(text, "vn", 3, file)[normals] if 0 <= normals.min() <= normals.max() < seen["vn"] else None,
        uvs=_rows(text, "vt", 2, file)[uvs.clip(0)] if 0 <= uvs.max() < seen["vt"] else None,
    )
    return polygons, list(names)


def _corner(field: str, counts: Iterable[int]) -> list[int]:
    """Parse a corner's zero-based position, UV and normal indices. An omitted index is -1."""
    indices = [int(index or 0) for index in f"{field}//".split("/")[:3]]
    return [min(max(i - 1 if i >= 0 else count + i, -1), 2**31) for i, count in zip(indices, counts, strict=True)]


def _material_library(text: str, folder: Folder, textures: Textures) -> dict[str, Material]:
    materials = {}
    for reference in dict.fromkeys(map(str.strip, _statements(text, "mtllib"))):
        with suppress(LipwrightError, OSError, ValueError):
            for entry in re.split(r"\n[ \t]*newmtl[ \t]+", _text(folder.find(reference)))[1:]:
                material = _material(entry, folder, textures)
                materials[material.name] = material
    return materials


def _material(entry: str, folder: Folder, textures: Textures) -> Material:
    # Options such as "-s 1 1 1" may come before the file's name.
    files = [re.sub(r"^(-\w+(\s+([-\d.]+|on|off))+\s+)*", "", file).strip() for file in _statements(entry, "map_Kd")]
    image = textures.get(files[0], partial(folder.find, files[0])) if files else None
    color = (1, 1, 1) if image else [*_rows(entry, "Kd", 3, "its materials"), (0.8, 0.8, 0.8)][0]
    return Material(" ".join(entry.partition("\n")[0].split()), assembly.rgba(*color, 1), image, double_sided=True)


def _unit(points: np.ndarray, shapes: dict[str, Shape]) -> float:
    moving = np.concatenate([np.zeros(0, np.intp), *(shape.indices for shape in shapes.values())])
    size = np.ptp(points[moving] if len(moving) else points, axis=0).max()
    return min(UNITS, key=lambda unit: abs(np.log(size * unit / FACE_SIZE)))
