"""A folder of OBJ files: a neutral face, and a copy of it for each shape, named after that shape."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from ..errors import LipwrightError
from ..face.character import Character, Joint, Material, Shape
from ..face.spellings import words
from . import assembly, limits
from .errors import DamagedError
from .polygons import Polygons
from .resources import Folder, Textures, read_file

NEUTRAL_WORDS = ("neutral", "basis", "base", "rest", "default", "template")
UNITS = (1, 0.1, 0.01, 0.001)
FACE_SIZE = 0.15
"""Metres. OBJ has no unit, so the one that brings the moving part of the face nearest to this is taken."""


def load(path: Path) -> Character:
    folder = path if path.is_dir() else path.parent
    files = sorted(file for file in folder.glob("[!.]*.[oO][bB][jJ]") if file.is_file())
    neutral = _neutral(folder, files)
    text = _read(neutral)
    polygons, material_names = _polygons(text)
    limits.check(len(polygons.points) * len(files), limits.SHAPE_OFFSETS, "vertices in its shapes")
    shapes = {}
    for file in (file for file in files if file != neutral):
        points = _rows(_read(file), "v", 3)
        if len(points) != len(polygons.points):
            counts = f"{len(points):,} vertices where {neutral.name} has {len(polygons.points):,}"
            raise LipwrightError(f"{file} has {counts}, so it is not a shape of that face.")
        shapes[file.stem] = assembly.sparse_shape((points - polygons.points).astype(np.float32))
    textures = Textures()
    library = _material_library(text, Folder(folder), textures)
    materials = [library.get(name, Material(name or "default", double_sided=True)) for name in material_names]
    placement = np.diag([*[_unit(polygons.points, shapes)] * 3, 1.0])
    parts = polygons.meshes(neutral.stem, materials, assembly.unskinned(len(polygons.points)), shapes)
    meshes = tuple(assembly.bind(mesh, [0], placement[None]) for mesh in parts)
    # With no skeleton to say where the neck is, the whole mesh turns about its middle.
    pivot = np.eye(4)
    pivot[:3, 3] = placement[0, 0] * (polygons.points.min(axis=0) + polygons.points.max(axis=0)) / 2
    joints = (Joint("head", None, pivot),)
    return Character(folder.resolve().name, meshes, joints, folder, placement, notes=textures.notes)


def _neutral(folder: Path, files: list[Path]) -> Path:
    if not files:
        raise LipwrightError(f"{folder} holds no OBJ files.")
    for word in NEUTRAL_WORDS:
        if named := [file for file in files if word in words(file.stem)[0]]:
            return min(named, key=lambda file: len(file.stem))
    raise LipwrightError(f"{folder} needs the face at rest as neutral.obj, beside an OBJ file for each shape.")


def _read(path: Path) -> str:
    return _text(read_file(path))


def _text(data: bytes) -> str:
    """With a line break before every statement, and none within one."""
    return "\n" + data.decode("utf-8-sig", "replace").replace("\r", "").replace("\\\n", " ")


def _statements(text: str, keyword: str) -> list[str]:
    return re.findall(rf"\n[ \t]*{keyword}[ \t]+([^\n]*)", text)


def _rows(text: str, keyword: str, width: int) -> np.ndarray:
    lines = _statements(text, keyword)
    try:
        return np.loadtxt(lines, usecols=range(width), ndmin=2) if lines else np.zeros((0, width))
    except ValueError:
        raise DamagedError(f"a '{keyword}' line does not hold {width} numbers") from None


def _polygons(text: str) -> tuple[Polygons, list[str]]:
    """The mesh, and the names of its materials. trimesh renumbers vertices, which would part them from the shapes'."""
    names = {"": 0}
    corners, sizes, materials, material = [], [], [], 0
    seen = {"v": 0, "vt": 0, "vn": 0}
    for keyword, *fields in (fields for line in text.split("\n") if (fields := line.split())):
        if keyword in seen:
            seen[keyword] += 1
        elif keyword == "usemtl":
            material = names.setdefault(" ".join(fields), len(names))
        elif keyword == "f":
            for corner in fields:
                indices = [int(index or 0) for index in f"{corner}//".split("/")[:3]]
                corners.append(
                    [i - 1 if i >= 0 else count + i for i, count in zip(indices, seen.values(), strict=True)]
                )
            sizes.append(len(fields))
            materials.append(material)
    if not corners:
        raise DamagedError("its neutral face has no polygons")
    points, uvs, normals = np.array(corners).T
    polygons = Polygons(
        _rows(text, "v", 3),
        points,
        np.array(sizes),
        np.array(materials),
        normals=_rows(text, "vn", 3)[normals] if normals.min() >= 0 else None,
        uvs=_rows(text, "vt", 2)[uvs] if uvs.max() >= 0 else None,
    )
    return polygons, list(names)


def _material_library(text: str, folder: Folder, textures: Textures) -> dict[str, Material]:
    materials = {}
    for reference in _statements(text, "mtllib"):
        try:
            library = _text(folder.find(reference.strip()))
        except LipwrightError:
            continue
        for entry in re.split(r"\n[ \t]*newmtl[ \t]+", library)[1:]:
            name = " ".join(entry.partition("\n")[0].split())
            # Options such as "-s 1 1 1" may come before the file's name.
            files = [re.sub(r"^(-\w+(\s+([-\d.]+|on|off))+\s+)*", "", f).strip() for f in _statements(entry, "map_Kd")]
            image = textures.get(files[0], partial(folder.find, files[0])) if files else None
            red, green, blue = (1, 1, 1) if image else [*_rows(entry, "Kd", 3).tolist(), (0.8, 0.8, 0.8)][0]
            materials[name] = Material(name, (red, green, blue, 1), image, double_sided=True)
    return materials


def _unit(points: np.ndarray, shapes: dict[str, Shape]) -> float:
    moving = np.concatenate([np.zeros(0, np.intp), *(shape.indices for shape in shapes.values())])
    size = np.ptp(points[moving] if len(moving) else points, axis=0).max()
    return min(UNITS, key=lambda unit: abs(np.log(size * unit / FACE_SIZE)))
