"""Adding the shapes of teeth and lashes that follow the face to a character's source document."""

import numpy as np

from ...characters.gltf.arrays import PrimitiveGeometry
from ...characters.gltf.document import GltfDocument
from ...characters.gltf.schema import ABSENT, TRIANGLES
from ...face.character import Character
from ..common.source import follower_offsets
from .builder import Builder


def add_follower_shapes(source: GltfDocument, gltf: Builder, character: Character) -> dict[int, list[str]]:
    """Give each follower's node a copy of its mesh with morph targets. Return the targets' names by node."""
    added = {}
    for node in {mesh.node for mesh in character.meshes if mesh.is_follower and mesh.node is not None}:
        parts = [mesh for mesh in character.meshes if mesh.node == node]
        names = added[node] = list(parts[0].shapes)
        index, primitives = source.gltf.nodes[node].mesh, []
        for primitive, entry in zip(
            source.gltf.meshes[index].primitives, gltf.document["meshes"][index]["primitives"], strict=True
        ):
            if primitive.attribute("POSITION") == ABSENT:
                continue
            offsets = np.zeros(
                (len(names), source.gltf.accessors[primitive.attribute("POSITION")].count, 3), np.float32
            )
            if primitive.mode >= TRIANGLES and len((geometry := PrimitiveGeometry(source, primitive)).triangles):
                mesh, positions = parts.pop(0), geometry.attribute("POSITION", 3)
                assert positions is not None
                for target, (name, moved) in zip(offsets, follower_offsets(mesh, positions).items(), strict=True):
                    target[geometry.used[mesh.shapes[name].indices]] = moved
            primitives.append(entry | {"targets": [{"POSITION": gltf.sparse_accessor(target)} for target in offsets]})
        copy = gltf.document["meshes"][index] | {"primitives": primitives, "extras": {"targetNames": names}}
        gltf.document["nodes"][node]["mesh"] = gltf.add("meshes", copy)
    return added
