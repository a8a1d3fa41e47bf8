"""A clip as a glTF animation."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from ...characters.assembly import unique
from ...face import quaternions
from ..common.clip import Clip
from ..common.cubic import HermiteCurve
from ..common.keys import FULL_QUATERNION, Keys
from ..common.source import held, shift_matrix
from .body import GltfBodyClip, animations
from .builder import Builder


class Nodes(NamedTuple):
    """The node indices of a character's parts in a document."""

    joints: list[int]
    shapes: dict[int, list[str]]
    """For each node with a mesh, the names of its morph targets."""
    in_source: bool = False


class GltfAnimation:
    """A new animation, at a clip's frame rate."""

    def __init__(self, gltf: Builder, clip: Clip) -> None:
        self._gltf, self._rate = gltf, clip.rate
        self._json: dict[str, Any] = {
            "name": unique([*animations(gltf.document), clip.name])[-1],
            "channels": [],
            "samplers": [],
        }
        self._inputs: dict[bytes, int] = {}

    def add(self, node: int, path: str, curve: HermiteCurve) -> None:
        gltf, values, sampler = self._gltf, curve.values, {}
        if (frames := curve.times.tobytes()) not in self._inputs:
            seconds = curve.times * self._rate.denominator / self._rate.numerator
            self._inputs[frames] = gltf.accessor(seconds.astype(np.float32), bounded=True)
        if curve.slopes is not None:
            in_slopes, out_slopes = curve.slopes.swapaxes(0, 1) * float(self._rate)
            values, sampler = np.stack([in_slopes, values, out_slopes], axis=1), {"interpolation": "CUBICSPLINE"}
        rows = values.ravel() if path == "weights" else values.reshape(-1, values.shape[-1])
        output = gltf.accessor(rows.astype(np.float32))
        self.add_channel({"node": node, "path": path}, {"input": self._inputs[frames], "output": output, **sampler})

    def add_channel(self, target: dict[str, Any], sampler: dict[str, Any]) -> None:
        self._json["channels"].append({"sampler": len(self._json["samplers"]), "target": target})
        self._json["samplers"].append(sampler)

    def finish(self) -> None:
        if self._json["channels"]:
            self._gltf.add("animations", self._json)


def add_animation(gltf: Builder, nodes: Nodes, clip: Clip, body: GltfBodyClip | None) -> None:
    character, keys, animation = clip.puppet.character, Keys.of(clip), GltfAnimation(gltf, clip)
    driven, curves = keys.driven_shapes(), {}
    # A body clip's weights for a follower lack the derived shapes, so they cannot be copied.
    rewritten = {mesh.node for mesh in character.meshes if body and 0 < len(mesh.derived) < len(mesh.shapes)}
    for node, names in nodes.shapes.items():
        if driven.keys() & names or node in rewritten:
            columns = [character.shape_names.index(name) for name in names]
            weights, is_driven = keys.poses.weights[:, columns], [name in driven for name in names]
            # One channel holds all of a mesh's weights, so the body clip's cannot simply be copied.
            if body and (of_body := body.values(node, "weights", len(names))) is not None:
                weights = np.where(is_driven, held(weights, len(of_body)), of_body)
            curves[node, "weights"] = keys.of_shapes(columns, weights)

    for motion in keys.joint_motions():
        node, turns = nodes.joints[motion.joint], motion.turns
        own = own_rotation(gltf.document["nodes"][node])
        if body and motion.is_added and (of_body := body.values(node, "rotation")) is not None:
            own, turns = of_body, held(turns, len(of_body))
        rotations = quaternions.product(own, turns)
        curves[node, "rotation"] = keys.curve(rotations, FULL_QUATERNION, motion.is_of_lips)
        if (shifts := motion.shifts) is not None:
            shifts = shifts @ shift_matrix(character, motion.joint).T if nodes.in_source else shifts
            rest = gltf.document["nodes"][node].get("translation", (0, 0, 0))
            curves[node, "translation"] = keys.of_translations(rest + shifts, motion.is_of_lips)

    for (node, path), curve in curves.items():
        animation.add(node, path, curve)
    if body:
        _add_body_channels(animation, body, curves.keys())
    animation.finish()


def _add_body_channels(animation: GltfAnimation, body: GltfBodyClip, replaced: Collection[tuple[int, str]]) -> None:
    """Add the body clip's other channels. They share its samplers, unless their keys have to move in time."""
    for target, sampler in body.channels:
        node, path = target.get("node"), target.get("path", "")
        if (node, path) in replaced:
            continue
        if body.is_retimed and node is not None and (values := body.values(node, path)) is not None:
            animation.add(node, path, HermiteCurve(np.arange(len(values)), values))
        else:
            animation.add_channel(target, sampler)


def own_rotation(node: dict[str, Any]) -> np.ndarray:
    """Return a node's rotation. A matrix is first decomposed in place, since an animated node may not have one."""
    if "matrix" in node:
        matrix = np.array(node.pop("matrix"), float).reshape(4, 4).T
        scale = np.linalg.norm(matrix[:3, :3], axis=0) * (np.sign(np.linalg.det(matrix)), 1, 1)
        rotation = quaternions.from_matrix(matrix[:3, :3] / scale)
        node |= {"translation": matrix[:3, 3].tolist(), "rotation": rotation.tolist(), "scale": scale.tolist()}
    rotation = np.array(node.get("rotation", quaternions.IDENTITY), float)
    if not rotation.any():  # Some exporters write all zeros for no rotation.
        del node["rotation"]
        return quaternions.IDENTITY
    return rotation / np.linalg.norm(rotation)
