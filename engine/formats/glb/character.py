"""A character as a new glTF document."""

from pathlib import Path
from typing import Any

import numpy as np

from ...face.character import Character, Material, Mesh
from ...files import replacing
from ..rig import Skeleton, unit_normals
from ..textures import image_type
from .builder import INDEX_DATA, VERTEX_DATA, Builder, narrowest


def write_character(character: Character, path: Path) -> None:
    """Save a character with no animation."""
    with replacing(path) as draft:
        build(character).save(draft)


def build(character: Character) -> Builder:
    """The document's nodes are the joints in order, and then the meshes."""
    gltf = Builder({"asset": {"version": "2.0", "generator": "Lipwright"}})
    skeleton = Skeleton.of(character)
    for index, name in enumerate(skeleton.names):
        node = {
            "name": name,
            "translation": skeleton.translations[index].tolist(),
            "rotation": skeleton.rotations[index].tolist(),
            "scale": skeleton.scales[index].tolist(),
        }
        children = [child for child, parent in enumerate(skeleton.parents) if parent == index]
        gltf.add("nodes", node | ({"children": children} if children else {}))
    unbind = np.linalg.inv(skeleton.world).transpose(0, 2, 1).astype(np.float32)
    unbind[:, :, 3] = 0, 0, 0, 1
    skin = gltf.add("skins", {"joints": list(range(len(unbind))), "inverseBindMatrices": gltf.accessor(unbind)})

    materials = {
        material: _add_material(gltf, material) for material in dict.fromkeys(m.material for m in character.meshes)
    }
    meshes = [
        gltf.add("nodes", {"name": mesh.name, "mesh": _add_mesh(gltf, mesh, materials[mesh.material]), "skin": skin})
        for mesh in character.meshes
    ]
    roots = [index for index, parent in enumerate(skeleton.parents) if parent is None]
    if len(roots) > 1:  # A skin's joints must have a common ancestor.
        roots = [gltf.add("nodes", {"name": character.name, "children": roots})]
    gltf.document["scene"] = gltf.add("scenes", {"name": character.name, "nodes": roots + meshes})
    return gltf


def _add_mesh(gltf: Builder, mesh: Mesh, material: int) -> int:
    attributes = {
        "POSITION": mesh.vertices.astype(np.float32),
        "NORMAL": unit_normals(mesh.normals).astype(np.float32),
        "TEXCOORD_0": mesh.uvs.astype(np.float32),
        "JOINTS_0": np.where(mesh.skin > 0, mesh.joints, 0).astype(np.uint16),
        "WEIGHTS_0": mesh.skin.astype(np.float32),
    }
    primitive: dict[str, Any] = {
        "attributes": {
            name: gltf.accessor(array, VERTEX_DATA, bounded=name == "POSITION") for name, array in attributes.items()
        },
        "indices": gltf.accessor(narrowest(mesh.triangles.ravel()), INDEX_DATA),
        "material": material,
    }
    item: dict[str, Any] = {"name": mesh.name, "primitives": [primitive]}
    if mesh.shapes:
        item |= {"weights": [0] * len(mesh.shapes), "extras": {"targetNames": list(mesh.shapes)}}
    for shape in mesh.shapes.values():
        offsets = np.zeros(mesh.vertices.shape, np.float32)
        offsets[shape.indices] = shape.offsets
        primitive.setdefault("targets", []).append({"POSITION": gltf.sparse_accessor(offsets)})
    return gltf.add("meshes", item)


def _add_material(gltf: Builder, material: Material) -> int:
    surface: dict[str, Any] = {
        "baseColorFactor": np.clip(material.color, 0.0, 1.0).tolist(),
        "metallicFactor": 0,
        "roughnessFactor": float(material.roughness),
    }
    if material.texture is not None:
        image = {"name": material.name, "mimeType": f"image/{image_type(material.texture)}"}
        source = gltf.add("images", image | {"bufferView": gltf.view(material.texture)})
        surface["baseColorTexture"] = {"index": gltf.add("textures", {"source": source})}
    return gltf.add(
        "materials",
        {
            "name": material.name,
            "pbrMetallicRoughness": surface,
            "alphaMode": material.alpha.upper(),
            "doubleSided": material.double_sided,
        },
    )
