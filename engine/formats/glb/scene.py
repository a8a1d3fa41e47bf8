"""A character as a new glTF document."""

from typing import Any

import numpy as np

from ...characters.textures import png_or_jpeg
from ...face import quaternions
from ...face.character import Character, Material, Mesh
from ..common.rig import objects
from ..common.textures import image_type
from .animation import Nodes
from .builder import INDEX_DATA, VERTEX_DATA, Builder, index_array


def build(character: Character) -> tuple[Builder, Nodes]:
    gltf = Builder()
    if character.mapping:
        gltf.document["extras"] = {"lipwright": character.mapping}
    nodes = Nodes([], {})
    roots: list[int] = []
    for joint in character.joints:
        translation, rotation = joint.rest[:3, 3].tolist(), quaternions.from_matrix(joint.rest).tolist()
        nodes.joints.append(gltf.add("nodes", {"name": joint.name, "translation": translation, "rotation": rotation}))
        siblings = roots if joint.parent is None else gltf.document["nodes"][joint.parent].setdefault("children", [])
        siblings.append(nodes.joints[-1])
    if len(roots) > 1:  # A skin's joints must have a common ancestor.
        roots = [gltf.add("nodes", {"name": character.name, "children": roots})]
    inverse_binds = np.linalg.inv(character.world_rest).transpose(0, 2, 1).astype(np.float32)
    inverse_binds[:, :, 3] = 0, 0, 0, 1
    skin = gltf.add("skins", {"joints": nodes.joints, "inverseBindMatrices": gltf.accessor(inverse_binds)})

    used = dict.fromkeys(mesh.material for mesh in character.meshes)
    materials = {material: add_material(gltf, material) for material in used}
    for name, parts in objects(character).items():
        defaults = {key: float(shape.default) for part in parts for key, shape in part.shapes.items()}
        primitives = [add_primitive(gltf, part, list(defaults), materials[part.material]) for part in parts]
        mesh: dict[str, Any] = {"name": name, "primitives": primitives}
        if defaults:
            mesh |= {"weights": list(defaults.values()), "extras": {"targetNames": list(defaults)}}
        node = gltf.add("nodes", {"name": name, "mesh": gltf.add("meshes", mesh), "skin": skin})
        nodes.shapes[node] = list(defaults)
    gltf.document["scene"] = gltf.add("scenes", {"name": character.name, "nodes": [*roots, *nodes.shapes]})
    return gltf, nodes


def add_primitive(gltf: Builder, mesh: Mesh, shape_names: list[str], material: int) -> dict[str, Any]:
    attributes: dict[str, np.ndarray] = {
        "POSITION": mesh.vertices.astype(np.float32),
        "NORMAL": mesh.normals.astype(np.float32),
        "TEXCOORD_0": mesh.uvs.astype(np.float32),
        "JOINTS_0": np.where(mesh.skin > 0, mesh.joints, 0).astype(np.uint16),
        "WEIGHTS_0": mesh.skin.astype(np.float32),
    }
    if mesh.colors is not None:
        attributes["COLOR_0"] = mesh.colors.astype(np.float32)
    primitive: dict[str, Any] = {
        "attributes": {
            name: gltf.accessor(array, VERTEX_DATA, bounded=name == "POSITION") for name, array in attributes.items()
        },
        "indices": gltf.accessor(index_array(mesh.triangles.ravel()), INDEX_DATA),
        "material": material,
    }
    for name in shape_names:
        offsets = np.zeros(mesh.vertices.shape, np.float32)
        if shape := mesh.shapes.get(name):
            offsets[shape.indices] = shape.offsets
        primitive.setdefault("targets", []).append({"POSITION": gltf.sparse_accessor(offsets)})
    return primitive


def add_material(gltf: Builder, material: Material) -> int:
    surface: dict[str, Any] = {
        "baseColorFactor": np.clip(material.color, 0.0, 1.0).tolist(),
        "metallicFactor": 0,
        "roughnessFactor": float(material.roughness),
    }
    entry: dict[str, Any] = {"name": material.name, "pbrMetallicRoughness": surface}
    if material.texture is not None:
        surface["baseColorTexture"] = _add_texture(gltf, material.name, material.texture)
    if material.normal_map is not None:
        entry["normalTexture"] = _add_texture(gltf, f"{material.name}_normal", material.normal_map)
    return gltf.add("materials", entry | {"alphaMode": material.alpha.upper(), "doubleSided": material.double_sided})


def _add_texture(gltf: Builder, name: str, file: bytes) -> dict[str, int]:
    file = png_or_jpeg(file)
    source = gltf.add("images", {"name": name, "mimeType": f"image/{image_type(file)}", "bufferView": gltf.view(file)})
    return {"index": gltf.add("textures", {"source": source})}
