"""Driving a character's joints: its neck, head, eyes, jaw and tongue, and those that a mapping gives transforms."""

import numpy as np
from scipy import sparse

from . import quaternions
from .channels import COLUMN, HEAD, columns
from .deformer import Deformer
from .emotions import DRIVER, DRIVERS
from .mapping import Mapping

NECK_SHARE = 0.4
JAW_DEGREES = 22.0
"""At jawOpen 1, which opens a human mouth about as far as the reference head's."""
TONGUE_DEGREES = 25.0

JAWS = ("jaw", "lowerLip")
"""The roles that jawOpen rotates. A MetaHuman's lower lip, teeth and tongue have a separate joint."""
EYES = {"eyeLeft": ("eyeYawLeft", "eyePitchLeft"), "eyeRight": ("eyeYawRight", "eyePitchRight")}


class Skeleton:
    def __init__(self, deformer: Deformer, mapping: Mapping) -> None:
        self._character = character = deformer.character
        index = {name: joint for joint, name in enumerate(character.joint_names)}
        roles = {role: index[name] for role, name in mapping.joints.items()}
        self.roles = dict(roles)
        self._gaze, self._reach = mapping.gaze, {}
        looks = {name for channel, gains in mapping.shapes.items() if "eyeLook" in channel for name in gains}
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
        loose = (mesh for mesh in character.meshes if mapping.followers.get(mesh.name) == "head" and "head" in roles)
        attached = {joint for role, joint in roles.items() if role not in EYES}
        self._loose = sorted({int(mesh.joints[0, 0]) for mesh in loose} - attached)
        transformed = (index[name] for name in mapping.transformed_joints)
        self.joints = tuple(sorted({*self.roles.values(), *transformed, *self._loose}))
        shifted = (name for moved in mapping.transforms.values() for name in moved if any(moved[name].shift))
        self.shifted = tuple(sorted({*(index[name] for name in shifted), *self._loose}))
        self._rest = np.reshape([quaternions.from_matrix(character.joints[j].rest) for j in self.joints], (-1, 4))

        # Turns are in each joint's own axes, and shifts in its parent's.
        turns, shifts = np.zeros((2, len(self.joints), 3, len(DRIVERS)))
        for channel, transforms in mapping.transforms.items():
            for name, transform in transforms.items():
                place, axes = self.joints.index(index[name]), character.world_rest[index[name], :3, :3].T
                turns[place, :, DRIVER[channel]] = axes @ transform.turn
                shifts[place, :, DRIVER[channel]] = character.joints[index[name]].rest[:3, :3] @ axes @ transform.shift
        self._to_turns, self._to_shifts = (sparse.csr_array(t.reshape(-1, len(DRIVERS))) for t in (turns, shifts))

    def rotations(self, values: np.ndarray) -> np.ndarray:
        """Compute the driven joints' (T, J, 4) local rotations from (T, D) values."""
        local = np.tile(self._rest, (len(values), 1, 1))
        turns = [(joint, quaternions.from_angles(*values[:, columns(HEAD)].T)) for joint in self._loose]
        turns += [(self.roles[role], turn) for role, turn in self._turns(values).items() if role in self.roles]
        for joint, turn in turns:
            # The same rotation, with its axis expressed in the joint's own space.
            own = np.c_[turn[:, :3] @ self._character.world_rest[joint, :3, :3], turn[:, 3]]
            place = self.joints.index(joint)
            local[:, place] = quaternions.product(local[:, place], own)
        if self._to_turns.nnz:
            local = quaternions.product(local, quaternions.from_vectors(self._by_joint(self._to_turns, values)))
        return local.astype(np.float32)

    def shifts(self, values: np.ndarray) -> np.ndarray | None:
        """Compute the driven joints' (T, J, 3) shifts from (T, D) values, or None if the mapping has none."""
        if not self.shifted:
            return None
        shifts, world = self._by_joint(self._to_shifts, values), self._character.world_rest
        turns = self._turns(values) if self._loose else {}
        for joint in self._loose:
            place = np.tile(world[joint, :3, 3], (len(values), 1))
            for role in (role for role in ("head", "neck") if role in self.roles):
                pivot = world[self.roles[role], :3, 3]
                place = pivot + np.einsum("trc,tc->tr", quaternions.to_matrix(turns[role]), place - pivot)
            axes = world[joint, :3, :3] @ self._character.joints[joint].rest[:3, :3].T
            shifts[:, self.joints.index(joint)] += (place - world[joint, :3, 3]) @ axes
        return shifts.astype(np.float32)

    def _by_joint(self, gains: sparse.csr_array, values: np.ndarray) -> np.ndarray:
        return (gains @ values.T).T.reshape(len(values), len(self.joints), 3)

    def _eye_angles(self, role: str, values: np.ndarray) -> np.ndarray:
        """Compute an eye joint's (2, T) yaw and pitch."""
        gaze = values[:, columns(EYES[role])].T
        if not self._gaze:
            return self._reach[role] * gaze
        turned = np.zeros_like(gaze)
        outward = 1 if role == "eyeLeft" else -1
        ways = {"out": (0, outward), "in": (0, -outward), "up": (1, 1), "down": (1, -1)}
        for way, (largest, angle) in self._gaze.items():
            axis, sign = ways[way]
            turned[axis] += sign * angle * (sign * gaze[axis] / max(largest, 1)).clip(0, 1)
        return turned

    def _turns(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """Compute each role's (T, 4) rotation in the character's space, excluding its ancestors' rotations."""
        angles = values[:, columns(HEAD)].T
        turns = {"head": quaternions.from_angles(*angles)}
        if "neck" in self.roles:
            turns["neck"] = quaternions.from_angles(*angles * (NECK_SHARE if "head" in self.roles else 1))
            turns["head"] = quaternions.product(quaternions.inverse(turns["neck"]), turns["head"])
        for role in self._reach:
            turns[role] = quaternions.from_angles(*self._eye_angles(role, values))
        turns |= dict.fromkeys(JAWS, quaternions.about(quaternions.X, JAW_DEGREES * values[:, COLUMN["jawOpen"]]))
        lift = values[:, columns(("DD", "nn"))].sum(axis=1).clip(0, 1)
        turns["tongue"] = quaternions.about(-quaternions.X, TONGUE_DEGREES * lift)
        return turns
