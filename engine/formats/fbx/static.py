"""An FBX scene before a line's animation is added, which is the same for every line."""

from typing import NamedTuple

import numpy as np

from ...errors import LipwrightError
from ...face import quaternions
from ...face.character import Character
from ..common.source import check_body_clip
from .body import BodyClip
from .document import EncodedFile


class Bone(NamedTuple):
    """An animatable model. Its rotation is `pre_rotation`, times that of its Euler angles, times `post_rotation`."""

    id: np.int64
    path: tuple[str, ...]
    """The names of its ancestors, and then its own."""
    translation: np.ndarray
    per_shift: np.ndarray
    """(3, 3), from a joint's shifts to changes of its translation."""
    pre_rotation: np.ndarray
    angles: np.ndarray
    """At rest, in degrees about x, y and z."""
    post_rotation: np.ndarray = np.eye(3)
    """The inverse of the file's PostRotation."""
    order: str = "xyz"
    """The order in which the angles are applied."""

    def turned(self, angles: np.ndarray, turns: np.ndarray) -> np.ndarray:
        """Apply (T, 4) turns in the model's own axes to (3,) or (T, 3) angles, and return the nearest new angles."""
        axes = ["xyz".index(axis) for axis in self.order]
        post = self.post_rotation
        own = quaternions.to_matrix(self._quaternions(angles)) @ post @ quaternions.to_matrix(turns) @ post.T
        # Renaming the axes makes any order xyz. An odd permutation also mirrors them.
        first = euler_angles(own[:, axes][:, :, axes]) * np.linalg.det(np.eye(3)[axes])
        solutions = np.stack([first, first * (1, -1, 1) + 180])[..., np.argsort(axes)]
        changes = (solutions - angles + 180) % 360 - 180
        nearest = changes[np.abs(changes).sum(axis=2).argmin(axis=0), np.arange(len(turns))]
        return np.unwrap(angles + nearest, period=360, axis=0)

    def turns_to(self, angles: np.ndarray) -> np.ndarray:
        """Return the (T, 4) turns, in the model's own axes, that take it from rest to (T, 3) angles."""
        post = quaternions.from_matrix(self.post_rotation)
        rest, turned = (quaternions.product(self._quaternions(each), post) for each in (self.angles, angles))
        return quaternions.product(quaternions.inverse(rest), turned)

    def rest(self) -> np.ndarray:
        """Return the whole rotation at rest, as a quaternion."""
        own = quaternions.to_matrix(self._quaternions(self.angles))
        return quaternions.from_matrix(self.pre_rotation @ own @ self.post_rotation)

    def translations(self, shifts: np.ndarray) -> np.ndarray:
        """Convert a joint's (T, 3) shifts to the model's local translations."""
        return self.translation + shifts @ self.per_shift.T

    def _quaternions(self, angles: np.ndarray) -> np.ndarray:
        rotation = quaternions.IDENTITY
        for axis in map("xyz".index, self.order):
            rotation = quaternions.product(quaternions.about(np.eye(3)[axis], angles[..., axis]), rotation)
        return rotation


class Channel(NamedTuple):
    """A blend shape on one mesh."""

    id: np.int64
    name: str
    path: tuple[str, ...]
    """Of the mesh's model."""


class StaticScene(NamedTuple):
    encoded: EncodedFile
    bones: list[Bone]
    """One for each of the character's joints."""
    channels: dict[str, list[Channel]]
    """By the character's names for its shapes."""
    roots: int
    """The number of models at the top of the hierarchy."""
    metres_per_unit: float
    clips: dict[str, BodyClip]

    def body_clip(self, character: Character, name: str) -> BodyClip:
        check_body_clip(character, name, self.clips)
        if len(self.clips[name].layers) > 1:
            raise LipwrightError(f"The body clip '{name}' has several animation layers: bake them into one.")
        return self.clips[name]


def euler_angles(matrices: np.ndarray) -> np.ndarray:
    """Convert (..., 3, 3) rotations to degrees about x, then y, then z. Deriving x from z handles gimbal lock."""
    m = np.moveaxis(matrices, (-2, -1), (0, 1)).astype(np.float64)
    z = np.arctan2(m[1, 0], m[0, 0])
    y = np.arctan2(-m[2, 0], np.hypot(m[0, 0], m[1, 0]))
    x = np.arctan2(np.sin(z) * m[0, 2] - np.cos(z) * m[1, 2], np.cos(z) * m[1, 1] - np.sin(z) * m[0, 1])
    return np.degrees(np.stack([x, y, z], axis=-1))
