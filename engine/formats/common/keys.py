"""A clip as keyed curves, with key reduction that keeps every lip closure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ...direction.key_reduction import thin
from ...face.channels import FULL_GAZE, MOUTH, VISEMES
from ...face.poses import Poses
from ...face.reference import lip_gap
from ...face.sampling import CLOSURE, sample
from ...face.skeleton import JAWS
from .clip import Clip


@dataclass(frozen=True, eq=False)
class Keys:
    """Every frame's pose, and which frames of each curve need a key. Frames count from the clip's first."""

    clip: Clip
    poses: Poses

    @classmethod
    def of(cls, clip: Clip) -> Self:
        batches = [clip.puppet.pose(clip.take, frames, clip.rate) for frames in clip.batches()]
        weights = np.concatenate([batch.weights for batch in batches])
        rotations = np.concatenate([batch.rotations for batch in batches])
        return cls(clip, Poses(weights, batches[0].joints, rotations))

    @cached_property
    def _closures(self) -> np.ndarray:
        """The frames on which the mouth must be exact."""
        take, rate = self.clip.take, self.clip.rate
        return closures(np.concatenate([lip_gap(sample(take, frames, rate)) for frames in self.clip.batches()]))

    def driven_shapes(self) -> dict[str, int]:
        """Return the column of each shape that the take drives. The others get no curve, for animators to key."""
        character, mapped = self.clip.puppet.character, set(self.clip.puppet.mapping.shape_names)
        driven = mapped | {shape.name for shape in character.inbetweens if shape.follows in mapped}
        return {name: column for column, name in enumerate(character.shape_names) if name in driven}

    def of_shapes(self, columns: list[int]) -> np.ndarray:
        """Choose the key frames that these shapes share."""
        names = self.clip.puppet.character.shape_names
        return self._thin(self.poses.weights[:, columns], any(names[column] in self._mouth for column in columns))

    def of_angles(self, degrees: np.ndarray, joints: tuple[int, ...]) -> np.ndarray:
        """Choose the key frames that (T, N) angles of these joints share."""
        puppet = self.clip.puppet
        jaws = {puppet.mapping.joints.get(role) for role in JAWS}
        has_jaw = any(puppet.character.joint_names[joint] in jaws for joint in joints)
        return self._thin(degrees / FULL_GAZE, has_jaw)

    def of_rotations(self, rotations: np.ndarray, joints: tuple[int, ...]) -> np.ndarray:
        """Choose the key frames for quaternions, whose components change by half the angle."""
        return self.of_angles(2 * np.degrees(rotations.reshape(len(rotations), -1)), joints)

    @cached_property
    def _mouth(self) -> set[str]:
        puppet = self.clip.puppet
        mouth = {name for channel in (*MOUTH, *VISEMES) for name in puppet.mapping.shapes.get(channel, ())}
        return mouth | {shape.name for shape in puppet.character.inbetweens if shape.follows in mouth}

    def _thin(self, values: np.ndarray, of_lips: bool) -> np.ndarray:
        self.clip.report(1.0)
        tolerance = self.clip.options.tolerance
        return thin(values, tolerance, self._closures if tolerance and of_lips else np.zeros(0, np.intp))


def closures(gap: np.ndarray) -> np.ndarray:
    """List the first, tightest and last frame of each closure."""
    frames = [(start, start + gap[start:stop].argmin(), stop - 1) for start, stop in runs(gap <= CLOSURE)]
    return np.array(frames, np.intp).ravel()


def runs(flags: np.ndarray) -> np.ndarray:
    """Return the (N, 2) start and stop of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
