"""A body clip as poses, so that the viewport can show a face over it as an export would have it."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from ...face import quaternions
from ...face.character import Character
from ...face.poses import Poses
from ...face.puppet import Puppet
from ...face.take import Animation
from ...timing.rates import frame_times
from .clip import keyed_shapes
from .keys import joint_motions, shapes_of
from .parts import ALL_PARTS
from .source import shift_matrix


@dataclass(frozen=True, eq=False)
class BodyMotion:
    """What an animation in a character's file does on each frame."""

    poses: Poses
    """Of all the joints."""

    @classmethod
    def of(
        cls,
        character: Character,
        count: int,
        turns: dict[int, np.ndarray],
        moves: dict[int, np.ndarray],
        weights: dict[str, np.ndarray],
    ) -> Self:
        """Convert what the file animates, on `count` frames. Raises `ValueError` if a value is not a number.

        By joint, `turns` are (T, 4) rotations from rest in its own axes, and `moves` are (T, 3) changes of its
        translation in the file. `weights` are (T,), by shape.
        """
        rests = np.array([quaternions.from_matrix(joint.rest) for joint in character.joints], np.float32)
        rotations, shifts = np.tile(rests, (count, 1, 1)), np.zeros((count, len(rests), 3), np.float32)
        for joint, turn in turns.items():
            rotations[:, joint] = quaternions.product(rests[joint], turn)
        for joint, move in moves.items():
            shifts[:, joint] = move @ np.linalg.pinv(shift_matrix(character, joint)).T
        shown = np.tile(character.default_weights.astype(np.float32), (count, 1))
        for name, curve in weights.items():
            shown[:, character.shape_names.index(name)] = curve
        character.blend_inbetweens(shown)
        if not (np.isfinite(shown).all() and np.isfinite(shifts).all() and (np.abs(rotations).sum(axis=2) > 0).all()):
            raise ValueError("a key is not a number")
        return cls(Poses(shown, tuple(range(len(rests))), rotations, shifts))

    def at(self, frames: range) -> Poses:
        """Return the body alone. After its end, it holds its last pose."""
        return self.poses.frames([min(frame, len(self.poses) - 1) for frame in frames])

    def under(self, face: Poses, puppet: Puppet, take: Animation, frames: range, rate: Fraction) -> Poses:
        """Lay `face`, which is `puppet.pose(take, frames, rate)`, over the body."""
        poses, driven = self.at(frames), shapes_of(puppet, ALL_PARTS, keyed_shapes(take, frame_times(frames, rate)))
        columns = [name in driven for name in puppet.character.shape_names]
        poses.weights[:, columns] = face.weights[:, columns]
        assert poses.shifts is not None
        for motion, own in zip(joint_motions(puppet, face), face.rotations.swapaxes(0, 1), strict=True):
            rotations = poses.rotations[:, motion.joint]
            rotations[:] = quaternions.product(rotations, motion.turns) if motion.is_added else own
            if motion.shifts is not None:
                poses.shifts[:, motion.joint] = motion.shifts
        return poses
