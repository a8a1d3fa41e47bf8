"""The UDP packet of one frame, in each protocol."""

import struct
import time
import uuid
from datetime import datetime

import numpy as np

from ..face import quaternions
from ..face.channels import COLUMN
from ..face.puppet import Puppet
from ..formats import livelink
from ..formats.common.avatar import EYES, PRESETS, SKELETON, avatar_curves
from ..formats.common.keys import joint_motions
from ..formats.common.parts import limited
from ..formats.livelink import COLUMNS, FACTORS, SWAPPED, TIMECODE_RATE
from ..formats.unity import MIRROR
from .frame import Frame

LIVE_LINK_VERSION = 6
# Unreal's order is the file's, but for the two pairs that the file swaps.
SENT = [COLUMN[SWAPPED.get(channel, channel)] if channel else 0 for channel, _ in COLUMNS.values()]
BUNDLE = b"#bundle\0" + struct.pack(">Q", 1)
"""The header of an OSC bundle that takes effect at once."""


class LiveLinkPackets:
    """Those of Epic's Live Link Face app. They have every channel, so the parts that are left out are at rest."""

    def __init__(self, subject: str, parts: tuple[str, ...]) -> None:
        names = (name.encode() for name in (str(uuid.uuid4()).upper(), subject))
        self._header = bytes([LIVE_LINK_VERSION]) + b"".join(map(_sized, names))
        self._parts = parts

    def encode(self, puppet: Puppet, frame: Frame) -> bytes:
        take, numbers, rate = frame.arguments
        values = livelink.curves(puppet, limited(take, self._parts), numbers, rate)[0, SENT] * FACTORS
        now = datetime.now()
        frames = (now - now.replace(hour=0, minute=0, second=0, microsecond=0)).total_seconds() * TIMECODE_RATE
        body = struct.pack(f">ifiiB{len(values)}f", int(frames), frames % 1, TIMECODE_RATE, 1, len(values), *values)
        return self._header + body


class VmcPackets:
    """Those of the Virtual Motion Capture protocol: an OSC bundle, with VRM 0.x's names and in Unity's axes."""

    def __init__(self, parts: tuple[str, ...]) -> None:
        self._parts, self._start = parts, time.perf_counter()

    def encode(self, puppet: Puppet, frame: Frame) -> bytes:
        expressions, rotations, gaze = avatar_curves(puppet, *frame.arguments, self._parts)
        if gaze:
            rotations |= {eye: quaternions.from_angles(*angles.T) for eye, angles in gaze.items()}
            rotations |= _eye_bones(puppet, frame)
        messages = [_message("OK", 1), _message("T", time.perf_counter() - self._start)]
        for bone, turns in rotations.items():
            pose = *_offset(puppet, bone) * (-1, 1, 1), *turns[0] * MIRROR
            messages.append(_message("Bone/Pos", bone[0].upper() + bone[1:], *pose))
        for name, weights in expressions.items():
            messages.append(_message("Blend/Val", PRESETS.get(name, name), float(weights[0].clip(0, 1))))
        return BUNDLE + b"".join(map(_sized, [*messages, _message("Blend/Apply")]))


def _eye_bones(puppet: Puppet, frame: Frame) -> dict[str, np.ndarray]:
    """Return the (1, 4) rotations of a VRM's eye bones in the viewport, which applies its look-at range maps."""
    character = puppet.character
    bones = {character.declared.joints[role]: eye for eye, role in EYES.items() if role in character.declared.joints}
    rotations = {}
    for joint, turns, *_ in joint_motions(puppet, puppet.pose(*frame.arguments)) if bones else ():
        if eye := bones.get(character.joint_names[joint]):
            # The same rotation, with its axis expressed in the character's space.
            rotations[eye] = np.c_[turns[:, :3] @ character.world_rest[joint, :3, :3].T, turns[:, 3]]
    return rotations


def _offset(puppet: Puppet, bone: str) -> np.ndarray:
    """Return a bone's offset from its parent, which some receivers apply: a VRM's own, or else an average adult's."""
    character = puppet.character
    if name := character.declared.joints.get(EYES.get(bone, bone)):
        joint = character.joint_names.index(name)
        if (parent := character.joints[joint].parent) is not None:
            return character.world_rest[joint, :3, 3] - character.world_rest[parent, :3, 3]
    return np.array(SKELETON[bone][1], float)


def _message(address: str, *values: str | float) -> bytes:
    tags = ["s" if isinstance(value, str) else "i" if isinstance(value, int) else "f" for value in values]
    encoded = (_padded(v) if isinstance(v, str) else struct.pack(f">{t}", v) for t, v in zip(tags, values, strict=True))
    return _padded(f"/VMC/Ext/{address}") + _padded("," + "".join(tags)) + b"".join(encoded)


def _padded(text: str) -> bytes:
    data = text.encode(errors="replace").replace(b"\0", b"")
    return data + bytes(4 - len(data) % 4)


def _sized(data: bytes) -> bytes:
    return struct.pack(">i", len(data)) + data
