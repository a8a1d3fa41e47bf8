"""Animation in FBX: a take with a linear curve for each shape and each axis of a joint."""

from typing import NamedTuple

import numpy as np

from ...characters.fbx.nodes import Node
from ...face import quaternions
from ..common.keys import Keys
from ..common.rig import Rig
from .document import FbxDocument, leaves, properties, span, ticks
from .skeleton import joint_angles

LINEAR = np.array([0x104], np.int32)
DEFAULT_TANGENTS = np.array([0, 0, 3333 << 16 | 3333, 0], np.int32).view(np.float32)
"""No slopes, and weights of a third each way, which FBX packs as ten-thousandths into the bits of a float."""


class Wiring(NamedTuple):
    """The ids of a take and its curves, which are connected to the character before there are any keys."""

    take: np.int64
    shapes: dict[str, list[np.int64]]
    """A curve for each mesh that has the shape."""
    joints: list[list[np.int64]]
    """For each driven joint, a curve for each axis."""


def wire(document: FbxDocument, rig: Rig, channels: dict[str, list[np.int64]], joints: dict[int, np.int64]) -> Wiring:
    """Create and connect the curves' ids for some shapes' channels and some of the rig's joints."""
    take, layer = document.new_id(), document.add("AnimationLayer", "BaseLayer", "", [], "AnimLayer")
    document.connect(layer, take)

    def curves(owner: np.int64, name: str, label: str, rests: dict[str, float]) -> list[np.int64]:
        parts = properties(*((f"d|{part}", "Number", rest) for part, rest in rests.items()))
        node, ids = document.add("AnimationCurveNode", label, "", [parts], "AnimCurveNode"), []
        document.connect(node, layer)
        document.connect(node, owner, name)
        for part in rests:
            ids.append(document.new_id())
            document.connect(ids[-1], node, f"d|{part}")
        return ids

    weight = "DeformPercent"
    shapes = {
        name: [id for owner in owners for id in curves(owner, weight, weight, {weight: 0.0})]
        for name, owners in channels.items()
    }
    rests = [joint_angles(rig.joints[joint], rig.joints[joint].rest[:3, :3]) for joint in joints]
    turns = [
        curves(model, "Lcl Rotation", "R", dict(zip("XYZ", rest, strict=True)))
        for model, rest in zip(joints.values(), rests, strict=True)
    ]
    return Wiring(take, shapes, turns)


def add_animation(document: FbxDocument, keys: Keys, wiring: Wiring) -> None:
    clip = keys.clip
    ends = zip(("LocalStart", "LocalStop", "ReferenceStart", "ReferenceStop"), span(clip) * 2, strict=True)
    limits = properties(*((name, "KTime", time) for name, time in ends))
    document.add("AnimationStack", clip.name, "", [limits], "AnimStack", wiring.take)
    times = ticks(np.arange(clip.numbers.start, clip.numbers.stop), clip.rate)
    layouts: dict[bytes, list[Node]] = {}

    def add_curve(id: np.int64, frames: np.ndarray, values: np.ndarray) -> None:
        """Add one curve. Curves with keys on the same frames, as most are, share their time and attribute nodes."""
        if (which := frames.tobytes()) not in layouts:
            layouts[which] = leaves(
                KeyVer=4009,
                KeyTime=times[frames],
                KeyAttrFlags=LINEAR,
                KeyAttrDataFloat=DEFAULT_TANGENTS,
                KeyAttrRefCount=np.array([len(frames)], np.int32),
            )
        version, key_times, *attributes = layouts[which]
        default, key_values = leaves(Default=float(values[0]), KeyValueFloat=values.astype(np.float32, copy=False))
        document.add("AnimationCurve", "", "", [default, version, key_times, key_values, *attributes], "AnimCurve", id)

    for name, column in keys.driven_shapes().items():
        frames = keys.of_shapes([column])
        percents = 100 * keys.poses.weights[frames, column]
        for id in wiring.shapes[name]:
            add_curve(id, frames, percents)

    rotations = clip.rig.rotations(keys.poses)
    for column, (joint, ids) in enumerate(zip(keys.poses.joints, wiring.joints, strict=True)):
        matrices = quaternions.to_matrix(rotations[:, column].astype(np.float64))
        angles = np.unwrap(joint_angles(clip.rig.joints[joint], matrices), period=360, axis=0)
        frames = keys.of_angles(angles, (joint,))
        for id, values in zip(ids, angles[frames].T, strict=True):
            add_curve(id, frames, values)
