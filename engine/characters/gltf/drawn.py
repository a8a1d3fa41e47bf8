"""A VRM's expressions that are drawn by texture or colour, as shapes that swap copies of a mesh.

Every viewer and format can play shapes, and few can animate a material.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...face.character import Mesh, Shape
from ..assembly import rgba
from .materials import GltfMaterials
from .vrm import Expression

GROUPS = (("aa", "ih", "ou", "ee", "oh"), ("blink",), ("happy", "angry", "sad", "surprised"))
"""Presets of which one shows at a time. A material belongs to the first group that changes it."""
HIDDEN_SIZE = 0.001


def with_drawn_expressions(
    meshes: Sequence[Mesh], materials: GltfMaterials, expressions: Sequence[Expression]
) -> list[Mesh]:
    """Add a hidden copy of each mesh that an expression draws on. Add the shapes that swap them to the expression."""
    meshes, taken = list(meshes), set[int]()
    for group in GROUPS:
        # An expression that also has shapes only tints the face, as a blush does.
        drawn = [each for each in expressions if each.name in group and not each.shapes]
        changed = {material for each in drawn for material in (*each.textures, *each.colors)} - taken
        taken |= changed
        for material in sorted(changed):
            for place in [i for i, mesh in enumerate(meshes) if mesh.material is materials.loaded(material)]:
                mesh = meshes[place]
                if mesh.is_drawn:
                    continue
                shown = mesh.vertices - _hidden(mesh)
                for expression in (each for each in drawn if material in (*each.textures, *each.colors)):
                    name, every = f"drawn_{expression.name}", np.arange(len(shown), dtype=np.int32)
                    copy = _redrawn(mesh, expression, material, materials)
                    meshes.append(replace(copy, vertices=_hidden(mesh), shapes={name: Shape(every, shown)}))
                    meshes[place] = replace(meshes[place], shapes=meshes[place].shapes | {name: Shape(every, -shown)})
                    expression.shapes[name], expression.is_binary = 1, True
    return meshes


def _hidden(mesh: Mesh) -> np.ndarray:
    """Shrink a mesh almost to a point, which keeps its normals."""
    centre = mesh.vertices.mean(axis=0)
    return centre + HIDDEN_SIZE * (mesh.vertices - centre)


def _redrawn(mesh: Mesh, expression: Expression, index: int, materials: GltfMaterials) -> Mesh:
    uvs, material = mesh.uvs, mesh.material
    if bind := expression.textures.get(index):
        own = materials.uv_transform(index)
        untransformed = (uvs - own.offset) / np.where(own.scale, own.scale, 1)
        uvs = np.nan_to_num(untransformed * bind.scale + bind.offset).astype(np.float32)
    if color := expression.colors.get(index):
        material = replace(material, name=f"{material.name}_{expression.name}", color=rgba(*color))
    return replace(mesh, name=f"{mesh.name}_{expression.name}", uvs=uvs, material=material, node=None, is_drawn=True)
