"""Adding the shapes of teeth and lashes that follow the face to a character's source document."""

from typing import Any

import numpy as np

from ...characters import limits
from ...characters.gltf import arrays
from ...characters.gltf.arrays import PrimitiveGeometry
from ...characters.gltf.document import GltfDocument
from ...characters.gltf.schema import ABSENT, TRIANGLES
from ...face.character import Character
from ..common.source import follower_offsets
from .body import animations
from .builder import Builder


def add_follower_shapes(source: GltfDocument, gltf: Builder, character: Character) -> dict[int, list[str]]:
    """Add morph targets to each follower's mesh. Return the names of all its targets, by node."""
    added = {}
    for node in {mesh.node for mesh in character.meshes if mesh.derived and mesh.node is not None}:
        parts = [mesh for mesh in character.meshes if mesh.node == node]
        names, added[node] = parts[0].derived, list(parts[0].shapes)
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
                mesh = parts.pop(0)
                for target, (name, moved) in zip(offsets, follower_offsets(mesh).items(), strict=True):
                    target[geometry.used[mesh.shapes[name].indices]] = moved
            targets = [{"POSITION": gltf.sparse_accessor(target)} for target in offsets]
            primitives.append(entry | {"targets": [*(entry.get("targets") or ()), *targets]})
        nodes, meshes = gltf.document["nodes"], gltf.document["meshes"]
        extras = old if isinstance(old := meshes[index].get("extras"), dict) else {}
        changed = meshes[index] | {"primitives": primitives, "extras": extras | {"targetNames": added[node]}}
        for owner in (changed, nodes[node]):
            if owner.get("weights"):
                owner["weights"] = [*owner["weights"], *[0] * len(names)]
        # A VRM's expressions find the mesh by its index, so it is copied only if another node has it too.
        if sum(each.get("mesh") == index for each in nodes) > 1:
            nodes[node]["mesh"] = gltf.add("meshes", changed)
        else:
            meshes[index] = changed
        if own := len(added[node]) - len(names):
            for animation in animations(gltf.document).values():
                _pad_weights(source, gltf, animation, node, own, len(names))
    return added


def _pad_weights(
    source: GltfDocument, gltf: Builder, animation: dict[str, Any], node: int, own: int, added: int
) -> None:
    """Give an animation of a node's `own` weights a zero for each added target, since it must have them all."""
    for channel in animation["channels"]:
        if (channel["target"].get("node"), channel["target"].get("path")) == (node, "weights"):
            sampler = animation["samplers"][channel["sampler"]]
            limits.OFFSETS.check(count := source.gltf.accessors[sampler["output"]].count)
            weights = arrays.read(source, sampler["output"], 1, np.arange(count)).reshape(-1, own)
            output = gltf.accessor(np.pad(weights, ((0, 0), (0, added))).astype(np.float32).ravel())
            channel["sampler"] = len(animation["samplers"])
            animation["samplers"].append(sampler | {"output": output})
