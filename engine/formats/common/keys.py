"""A clip as keyed curves, with key reduction that keeps every lip closure."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ...direction.key_reduction import thin
from ...face import quaternions
from ...face.channels import FULL_GAZE, HEAD, MOUTH, VOWELS
from ...face.emotions import EMOTIONS
from ...face.poses import Poses
from ...face.puppet import Puppet
from ...face.reference import lip_gap
from ...face.sampling import CLOSURE, sample
from ...system.log import LOG
from ...timing.runs import runs
from ..options import CUBIC_TOLERANCE
from . import cubic
from .caching import cached_on_first_argument
from .clip import Clip
from .cubic import HermiteCurve
from .parts import ALL_PARTS, channels_of

FULL_QUATERNION = np.radians(FULL_GAZE) / 2
"""What a quaternion's components change by at the angle that counts as a shape's full weight."""
KEYS_A_SECOND = 8
"""The most cubic keys that a curve gets, if the tolerance allows so few."""
LIPS = (*MOUTH, "PP", *VOWELS)
"""The channels whose joints are exact on a closure. The other visemes may move only a tongue."""
NO_FRAMES = np.zeros(0, np.intp)


class JointMotion(NamedTuple):
    """What a joint does on each frame, relative to its rest pose and in its own axes."""

    joint: int
    turns: np.ndarray
    """(T, 4) quaternions."""
    shifts: np.ndarray | None
    """The (T, 3) metres that are added to its translation, in its parent's axes. None if the mapping adds none."""
    is_of_lips: bool
    is_added: bool
    """Whether it is added to a body clip's motion of this joint. Otherwise it replaces that."""


@dataclass(frozen=True, eq=False)
class Keyer:
    """Turns values on every frame into keys, as a clip's options say. Frames count from the clip's first."""

    clip: Clip

    def curve(self, values: np.ndarray, full: float, is_of_lips: bool) -> HermiteCurve:
        """Key (T, N) values on the same frames. The tolerance is a fraction of `full`."""
        self.clip.report(1.0)
        options = self.clip.options
        if options.keys == "linear" or (values == values[0]).all():
            exact = self._closures.ravel() if options.tolerance and is_of_lips else NO_FRAMES
            frames = thin(values, options.tolerance * full, exact)
            return HermiteCurve(frames, values[frames])
        exact = self._closures[:, 1] if is_of_lips else NO_FRAMES
        most = KEYS_A_SECOND * len(values) / float(self.clip.rate)
        return cubic.fit(values, (options.tolerance or CUBIC_TOLERANCE) * full, exact, most)

    @cached_property
    def _closures(self) -> np.ndarray:
        take, rate = self.clip.take, self.clip.rate
        gap = np.concatenate([lip_gap(sample(take, frames, rate)) for frames in self.clip.batches()])
        return closures(gap).reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class Keys(Keyer):
    """Every frame's pose, and the keys of its shapes and joints."""

    poses: Poses

    @classmethod
    def of(cls, clip: Clip) -> Self:
        keys = cls(clip, Poses.joined([clip.puppet.pose(clip.take, frames, clip.rate) for frames in clip.batches()]))
        if clip.options.parts != ALL_PARTS and not (keys.driven_shapes() or keys.driven_joints()):
            parts = ", ".join(clip.options.parts)
            LOG.warning(f"{clip.puppet.character.name} has nothing that moves in these parts, so it is still: {parts}.")
        return keys

    def driven_shapes(self) -> dict[str, int]:
        """Return the column of each shape that the chosen parts drive. The others are left to the animator."""
        driven = shapes_of(self.clip.puppet, self.clip.options.parts, self.clip.keyed_shapes)
        return {name: column for column, name in enumerate(self.clip.puppet.character.shape_names) if name in driven}

    def driven_joints(self) -> dict[int, int]:
        """Return the column of each joint that the chosen parts drive."""
        parts = self.clip.options.parts
        driven = self.poses.joints if parts == ALL_PARTS else _joints_of(self.clip.puppet, _drivers_of(parts))
        return {joint: column for column, joint in enumerate(self.poses.joints) if joint in driven}

    def joint_motions(self) -> Iterator[JointMotion]:
        """Yield the motion of each driven joint. FBX, GLB and Unity's clips get their joints' curves from here."""
        driven = self.driven_joints()
        return (motion for motion in joint_motions(self.clip.puppet, self.poses) if motion.joint in driven)

    def of_shapes(self, columns: list[int], weights: np.ndarray | None = None) -> HermiteCurve:
        """Key these shapes on the same frames, with other (T, N) weights than the take's if they are given."""
        names = self.clip.puppet.character.shape_names
        is_of_lips = any(names[column] in self._mouth for column in columns)
        return self.curve(self.poses.weights[:, columns] if weights is None else weights, 1, is_of_lips)

    def of_joints(self, rotations: np.ndarray, joints: tuple[int, ...]) -> HermiteCurve:
        """Key the (T, 4 N) quaternions of these joints on the same frames."""
        return self.curve(rotations, FULL_QUATERNION, not _lip_joints(self.clip.puppet).isdisjoint(joints))

    def of_translations(self, translations: np.ndarray, is_of_lips: bool = True) -> HermiteCurve:
        """Key (T, N) translations on the same frames. The tolerance is a share of their largest move."""
        return self.curve(translations, float(np.ptp(translations, axis=0).max()), is_of_lips)

    @cached_property
    def _mouth(self) -> set[str]:
        return shapes_of(self.clip.puppet, ("mouth",))


def joint_motions(puppet: Puppet, poses: Poses) -> Iterator[JointMotion]:
    """Yield the motion of each joint of a puppet's poses."""
    lips, head = _lip_joints(puppet), _joints_of(puppet, HEAD)
    for column, joint in enumerate(poses.joints):
        rest = quaternions.from_matrix(puppet.character.joints[joint].rest)
        turns = quaternions.product(quaternions.inverse(rest), poses.rotations[:, column])
        is_shifted = poses.shifts is not None and joint in puppet.shifted_joints
        shifts = np.asarray(poses.shifts)[:, column].astype(np.float64) if is_shifted else None
        yield JointMotion(joint, turns, shifts, joint in lips, joint in head)


def _lip_joints(puppet: Puppet) -> set[int]:
    """Find the joints that a closure depends on. The tongue follows the jaw, but moves no lip."""
    tongue = puppet.mapping.joints.get("tongue")
    return {joint for joint in _joints_of(puppet, LIPS) if puppet.character.joints[joint].name != tongue}


def _joints_of(puppet: Puppet, channels: Iterable[str]) -> set[int]:
    return {joint for channel in channels for joint in _joints_by_channel(puppet)[channel]}


def _drivers_of(parts: tuple[str, ...]) -> list[str]:
    return [*channels_of(parts), *(EMOTIONS if "upper" in parts else ())]


def shapes_of(puppet: Puppet, parts: tuple[str, ...], keyed: Iterable[str] = ()) -> set[str]:
    mapped = {*keyed} | {name for channel in _drivers_of(parts) for name in puppet.mapping.shapes.get(channel, ())}
    return mapped | {shape.name for shape in puppet.character.inbetweens if shape.follows in mapped}


@cached_on_first_argument
def _joints_by_channel(puppet: Puppet) -> dict[str, list[int]]:
    """Find the joints that each channel moves, by trying it."""
    rest = puppet.rest()

    def moved_by(channel: str) -> list[int]:
        poses = puppet.preview(channel)
        change = np.abs(poses.rotations - rest.rotations)[0].sum(axis=1)
        change += 0 if poses.shifts is None else np.abs(poses.shifts[0]).sum(axis=1)
        return [joint for joint, amount in zip(rest.joints, change, strict=True) if amount > 1e-6]

    return {channel: moved_by(channel) for channel in _drivers_of(ALL_PARTS)}


def closures(gap: np.ndarray) -> np.ndarray:
    """List the first, tightest and last frame of each closure."""
    frames = [(start, start + gap[start:stop].argmin(), stop - 1) for start, stop in runs(gap <= CLOSURE)]
    return np.array(frames, np.intp).ravel()
