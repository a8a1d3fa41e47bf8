"""Turning a character's neck, head, eyes, jaw and tongue."""

from collections.abc import Collection

import numpy as np

from . import quaternions
from .channels import COLUMN, HEAD, columns
from .deformer import Deformer

NECK_SHARE = 0.4
JAW_DEGREES = 22.0
"""At jawOpen 1, which opens a human mouth about as far as the reference head's."""
TONGUE_DEGREES = 25.0

JAWS = ("jaw", "lowerLip")
"""The roles that jawOpen rotates. A MetaHuman's lower lip, teeth and tongue have a separate joint."""
EYES = {"eyeLeft": ("eyeYawLeft", "eyePitchLeft"), "eyeRight": ("eyeYawRight", "eyePitchRight")}


class Skeleton:
    def __init__(self, deformer: Deformer, roles: dict[str, int], looks: Collection[str] = ()) -> None:
        """Prepare to drive the joints in `roles`. `looks` names the shapes that the eyeLook channels drive."""
        self._character = character = deformer.character
        self.roles = dict(roles)
        self._reach = {}
        looking = deformer.motion(looks)
        for role in EYES.keys() & roles.keys():
            eyeball = character.carried_by(roles[role]) > 0.5
            points = deformer.rest[:, eyeball] - character.world_rest[roles[role], :3, 3:]
            if not points.any() or looking[eyeball].max() > np.ptp(points[0]) / 5:
                # The shapes already turn this eye, or no eyeball is skinned to the joint.
                del self.roles[role]
            else:
                # A flat iris on a distant pivot would leave its socket at a real eye's angles.
                self._reach[role] = min(0.75 * np.ptp(points[0]) / np.linalg.norm(points, axis=0).max(), 1)
        self.joints = tuple(sorted(set(self.roles.values())))
        self._rest = {joint: quaternions.from_matrix(character.joints[joint].rest) for joint in self.joints}

    def rotations(self, values: np.ndarray) -> np.ndarray:
        """Compute the driven joints' (T, J, 4) local rotations from (T, C) values."""
        local = dict(self._rest)
        for role, turn in self._turns(values).items():
            if (joint := self.roles.get(role)) is not None:
                # The same rotation, with its axis expressed in the joint's own space.
                own = np.c_[turn[:, :3] @ self._character.world_rest[joint, :3, :3], turn[:, 3]]
                local[joint] = quaternions.product(local[joint], own)
        rotations = np.empty((len(values), len(self.joints), 4), np.float32)
        for place, joint in enumerate(self.joints):
            rotations[:, place] = local[joint]
        return rotations

    def jaw_opening(self, rotations: np.ndarray) -> np.ndarray:
        """Recover the (T,) jawOpen from the jaw joint's rotations."""
        if (joint := self.roles.get("jaw")) is None:
            return np.zeros(len(rotations))
        turn = quaternions.product(quaternions.inverse(self._rest[joint]), rotations[:, self.joints.index(joint)])
        return np.degrees(2 * np.arcsin(turn[:, :3] @ self._character.world_rest[joint, 0, :3])) / JAW_DEGREES

    def _turns(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """Compute each role's (T, 4) rotation in the character's space, excluding its ancestors' rotations."""
        angles = values[:, columns(HEAD)].T
        turns = {"head": quaternions.from_angles(*angles)}
        if "neck" in self.roles:
            turns["neck"] = quaternions.from_angles(*angles * (NECK_SHARE if "head" in self.roles else 1))
            turns["head"] = quaternions.product(quaternions.inverse(turns["neck"]), turns["head"])
        for role, reach in self._reach.items():
            turns[role] = quaternions.from_angles(*reach * values[:, columns(EYES[role])].T)
        turns |= dict.fromkeys(JAWS, quaternions.about(quaternions.X, JAW_DEGREES * values[:, COLUMN["jawOpen"]]))
        lift = values[:, columns(("DD", "nn"))].sum(axis=1).clip(0, 1)
        turns["tongue"] = quaternions.about(-quaternions.X, TONGUE_DEGREES * lift)
        return turns
