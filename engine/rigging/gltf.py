"""Writing a new rig into a copy of its glTF source, which keeps the materials, animations and extensions."""

from typing import Any

import numpy as np
from trimesh import transform_points
from trimesh.transformations import translation_matrix

from ..characters.facing import turned
from ..characters.gltf import arrays
from ..characters.gltf.document import GltfDocument
from ..characters.gltf.scene import is_mirrored, node_transform, parents_of
from ..characters.gltf.schema import ABSENT, TRIANGLES
from ..face.character import Character, Mesh
from ..formats.glb import original
from ..formats.glb.builder import VERTEX_DATA, Builder
from ..formats.glb.scene import add_material, add_primitive
from .cut import EdgeSplit
from .joints import is_skinned
from .rigger import Rigged

WIDTHS = {name: width for width, name in arrays.TYPES.items()}
KEPT_ATTRIBUTES = ("TEXCOORD_", "COLOR_", "_")


def with_rig(source: Character, rigged: Rigged) -> Builder:
    assert source.source
    gltf, document = original.reopen(source)[0], GltfDocument.open(source.source)
    nodes, character, keeps_joints = gltf.document["nodes"], rigged.character, is_skinned(source)
    scenes = gltf.document.setdefault("scenes", [{"nodes": _roots(nodes)}])
    roots = scenes[gltf.document.get("scene", 0)].setdefault("nodes", [])
    to_file = np.linalg.inv(character.placement) if keeps_joints else np.eye(4)
    in_file, parents = turned(character, to_file[:3, :3]), parents_of(document.gltf.nodes)
    # A character that was saved in a pose keeps upright meshes, since their axes show a reader how to stand it up.
    if np.allclose(to_file, to_file.round(), atol=1e-4):
        character, to_file = in_file, np.eye(4)
    skin = _add_skin(gltf, document, in_file, roots, to_file)

    groups: dict[int | str, list[tuple[Mesh, EdgeSplit | None]]] = {}
    for number, mesh in enumerate(character.meshes):
        groups.setdefault(mesh.name if mesh.node is None else mesh.node, []).append((mesh, rigged.cuts.get(number)))
    for node, parts in groups.items():
        meshes = [mesh for mesh, _ in parts]
        is_changed = any(mesh.shapes or mesh.joints.max() >= len(source.joints) for mesh in meshes)
        if keeps_joints and not is_changed and isinstance(node, int):
            continue
        defaults = {name: float(shape.default) for mesh in meshes for name, shape in mesh.shapes.items()}
        content: dict[str, Any] = {"name": meshes[0].name}
        if defaults:
            content |= {"weights": list(defaults.values()), "extras": {"targetNames": list(defaults)}}
        if isinstance(node, str):
            content["primitives"] = [
                add_primitive(gltf, m, list(defaults), add_material(gltf, m.material)) for m in meshes
            ]
        else:
            content["primitives"] = _primitives(gltf, document, node, parts, list(defaults))
            old = nodes[node].pop("mesh")
            nodes[node].pop("weights", None)
            is_shared = any(other.get("mesh") == old for other in nodes)
            if keeps_joints and not is_shared and not is_mirrored(document.gltf.nodes, node, parents):
                # VRM refers to meshes and nodes by number.
                gltf.document["meshes"][old] = content
                nodes[node] |= {"mesh": old, "skin": skin}
                _retarget_weights(gltf, document, node, node, len(defaults))
                continue
            nodes[node].pop("skin", None)
            nodes[node].pop("name", None)
        roots.append(gltf.add("nodes", {"name": content["name"], "mesh": gltf.add("meshes", content), "skin": skin}))
        if isinstance(node, int):
            _retarget_weights(gltf, document, node, roots[-1], len(defaults))
    if isinstance(extras := gltf.document.get("extras") or {}, dict):
        extras.pop("lipwright", None)  # A mapping made for the old shapes would hide the new.
        gltf.document["extras"] = extras | ({"lipwright": character.mapping} if character.mapping else {})
    return gltf


def _roots(nodes: list[dict[str, Any]]) -> list[int]:
    children = {child for node in nodes for child in node.get("children") or ()}
    return [number for number in range(len(nodes)) if number not in children]


def _add_skin(gltf: Builder, document: GltfDocument, character: Character, roots: list[int], bind: np.ndarray) -> int:
    """Add the new joints, and a skin that binds all the joints as they are at rest, to meshes that `bind` moves."""
    nodes = gltf.document["nodes"]
    numbers: list[int] = []
    worlds: list[np.ndarray] = []
    for joint, rest in zip(character.joints, character.world_rest, strict=True):
        parent = np.eye(4) if joint.parent is None else worlds[joint.parent]
        if (number := joint.node) is None:
            place = transform_points([rest[:3, 3]], np.linalg.inv(parent))[0]
            number = gltf.add("nodes", {"name": joint.name, "translation": place.tolist()})
            (roots if joint.parent is None else nodes[numbers[joint.parent]].setdefault("children", [])).append(number)
        numbers.append(number)
        local = translation_matrix(place) if joint.node is None else node_transform(document.gltf.nodes[number])[0]
        worlds.append(parent @ local)
    unbind = (np.linalg.pinv(worlds) @ bind).transpose(0, 2, 1).astype(np.float32)
    unbind[:, :, 3] = 0, 0, 0, 1
    return gltf.add("skins", {"joints": numbers, "inverseBindMatrices": gltf.accessor(unbind)})


def _primitives(
    gltf: Builder, document: GltfDocument, node: int, parts: list[tuple[Mesh, EdgeSplit | None]], names: list[str]
) -> list[dict[str, Any]]:
    """Write a node's meshes again, with their source's materials, UVs and vertex colours."""
    number, remaining, primitives = document.gltf.nodes[node].mesh, iter(parts), []
    for old, raw in zip(
        document.gltf.meshes[number].primitives, document.json["meshes"][number]["primitives"], strict=True
    ):
        if old.mode < TRIANGLES or old.attribute("POSITION") == ABSENT:
            continue
        if not len((geometry := arrays.PrimitiveGeometry(document, old)).triangles):
            continue
        mesh, cut = next(remaining)
        primitives.append(new := add_primitive(gltf, mesh, names, old.material))
        if old.material == ABSENT:
            del new["material"]
        for name, accessor in raw["attributes"].items():
            width = WIDTHS[document.gltf.accessors[accessor].type]
            if name.startswith(KEPT_ATTRIBUTES) and (values := geometry.attribute(name, width)) is not None:
                values = (cut.extended(values) if cut else values).astype(np.float32)
                new["attributes"][name] = gltf.accessor(values[:, 0] if width == 1 else values, VERTEX_DATA)
    return primitives


def _retarget_weights(gltf: Builder, document: GltfDocument, old: int, new: int, count: int) -> None:
    """Point the animations of a node's shapes at another node, with weights of 0 for the added shapes."""
    for animation in gltf.document.get("animations") or ():
        for channel in animation["channels"]:
            if channel["target"].get("node") == old and channel["target"]["path"] == "weights":
                sampler = animation["samplers"][channel["sampler"]]
                keys, size = (document.gltf.accessors[sampler[key]].count for key in ("input", "output"))
                keys *= 3 if sampler.get("interpolation") == "CUBICSPLINE" else 1
                weights = arrays.read(document, sampler["output"], 1, np.arange(size)).reshape(keys, -1)
                padded = np.pad(weights, ((0, 0), (0, count - weights.shape[1]))).astype(np.float32)
                animation["samplers"].append(sampler | {"output": gltf.accessor(padded.ravel())})
                channel["sampler"], channel["target"]["node"] = len(animation["samplers"]) - 1, new
