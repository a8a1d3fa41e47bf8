"""Animation in FBX: a take with a linear curve for each shape and each axis of a joint."""

import numpy as np

from ...face import quaternions
from ..common.clip import Clip
from ..common.keys import Keys
from .document import Document, leaves, properties, span, ticks
from .nodes import Node
from .skeleton import joint_angles

LINEAR = np.array([0x104], np.int32)
DEFAULT_TANGENTS = np.array([0, 0, 3333 << 16 | 3333, 0], np.int32).view(np.float32)
"""No slopes, and weights of a third each way, which FBX packs as ten-thousandths into the bits of a float."""

Curve = tuple[np.ndarray, np.ndarray]
"""The frames that have keys, and the values there."""


def add_animation(document: Document, clip: Clip, joints: list[np.int64], channels: list[dict[str, np.int64]]) -> None:
    """`channels` has those of each mesh's shapes."""
    ends = zip(("LocalStart", "LocalStop", "ReferenceStart", "ReferenceStop"), span(clip) * 2, strict=True)
    limits = properties(*((name, "KTime", time) for name, time in ends))
    stack = document.add("AnimationStack", clip.destination.stem, "", [limits], "AnimStack")
    layer = document.add("AnimationLayer", "BaseLayer", "", [], "AnimLayer")
    document.connect(layer, stack)
    keys = Keys.of(clip)
    times = ticks(np.arange(clip.numbers.start, clip.numbers.stop), clip.rate)

    def animate(owners: list[np.int64], name: str, label: str, curves: dict[str, Curve]) -> None:
        starts = properties(*((f"d|{part}", "Number", float(values[0])) for part, (_, values) in curves.items()))
        contents = {part: _content(times, *curve) for part, curve in curves.items()}
        for owner in owners:
            node = document.add("AnimationCurveNode", label, "", [starts], "AnimCurveNode")
            document.connect(node, layer)
            document.connect(node, owner, name)
            for part, content in contents.items():
                document.connect(document.add("AnimationCurve", "", "", content, "AnimCurve"), node, f"d|{part}")

    for name, column in keys.driven_shapes().items():
        frames = keys.of_shapes([column])
        curve = frames, 100 * keys.poses.weights[frames, column]
        owners = [mesh[name] for mesh in channels if name in mesh]
        animate(owners, "DeformPercent", "DeformPercent", {"DeformPercent": curve})

    rotations = clip.rig.rotations(keys.poses)
    for column, joint in enumerate(keys.poses.joints):
        matrices = quaternions.to_matrix(rotations[:, column].astype(np.float64))
        angles = np.unwrap(joint_angles(clip.rig.joints[joint], matrices), period=360, axis=0)
        frames = keys.of_angles(angles, (joint,))
        axes = {axis: (frames, angles[frames, place]) for place, axis in enumerate("XYZ")}
        animate([joints[joint]], "Lcl Rotation", "R", axes)


def _content(times: np.ndarray, frames: np.ndarray, values: np.ndarray) -> list[Node]:
    return leaves(
        Default=float(values[0]),
        KeyVer=4009,
        KeyTime=times if len(frames) == len(times) else times[frames],
        KeyValueFloat=values.astype(np.float32, copy=False),
        KeyAttrFlags=LINEAR,
        KeyAttrDataFloat=DEFAULT_TANGENTS,
        KeyAttrRefCount=np.array([len(frames)], np.int32),
    )
