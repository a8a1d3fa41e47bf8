"""A clip as a glTF animation."""

from typing import Any, NamedTuple

import numpy as np

from ...face import quaternions
from ..common.clip import Clip
from ..common.keys import Keys
from .builder import Builder


class Nodes(NamedTuple):
    """The node indices of a character's parts in a document."""

    joints: list[int]
    shapes: dict[int, list[str]]
    """For each node with a mesh, the names of its morph targets."""


def add_animation(gltf: Builder, nodes: Nodes, clip: Clip) -> None:
    character, keys = clip.puppet.character, Keys.of(clip)
    animation: dict[str, Any] = {"name": clip.name, "channels": [], "samplers": []}
    inputs: dict[bytes, int] = {}

    def add_channel(node: int, path: str, frames: np.ndarray, values: np.ndarray) -> None:
        if frames.tobytes() not in inputs:
            inputs[frames.tobytes()] = gltf.accessor(clip.times[frames].astype(np.float32), bounded=True)
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": {"node": node, "path": path}})
        animation["samplers"].append({"input": inputs[frames.tobytes()], "output": gltf.accessor(values)})

    driven = keys.driven_shapes()
    for node, names in nodes.shapes.items():
        if driven.keys() & names:
            columns = [character.shape_names.index(name) for name in names]
            frames = keys.of_shapes(columns)
            add_channel(node, "weights", frames, keys.poses.weights[frames[:, None], columns].ravel())

    for column, joint in enumerate(keys.poses.joints):
        # A node's own rotation differs from the joint's where loading turned the character to face the front.
        own, rest = _own_rotation(gltf.document["nodes"][nodes.joints[joint]]), character.joints[joint].rest
        turn = quaternions.product(own, quaternions.inverse(quaternions.from_matrix(rest)))
        rotations = quaternions.product(turn, keys.poses.rotations[:, column])
        rotations /= np.linalg.norm(rotations, axis=1, keepdims=True)
        frames = keys.of_rotations(rotations, (joint,))
        add_channel(nodes.joints[joint], "rotation", frames, rotations[frames].astype(np.float32))

    if animation["channels"]:
        gltf.add("animations", animation)


def _own_rotation(node: dict[str, Any]) -> np.ndarray:
    """Return a node's rotation. A matrix is first decomposed in place, since an animated node may not have one."""
    if "matrix" in node:
        matrix = np.array(node.pop("matrix"), float).reshape(4, 4).T
        scale = np.linalg.norm(matrix[:3, :3], axis=0) * (np.sign(np.linalg.det(matrix)), 1, 1)
        rotation = quaternions.from_matrix(matrix[:3, :3] / scale)
        node |= {"translation": matrix[:3, 3].tolist(), "rotation": rotation.tolist(), "scale": scale.tolist()}
    return np.array(node.get("rotation", quaternions.IDENTITY), float)
