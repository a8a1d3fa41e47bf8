"""Retargeting a take to a character. The viewport and every exporter get their frames from a `Puppet`."""

from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..errors import LipwrightError
from ..timing.rates import frame_times
from . import visemes
from .automap import automatic_mapping
from .channels import CHANNELS, COLUMN, FULL_GAZE, MOUTH, SHAPES
from .character import Character
from .contact import Contact
from .deformer import deformer_of
from .framing import face_bounds, mouth_bounds
from .lips import find_lips, jaw_opening
from .mapping import Mapping
from .mapping_summary import summarise
from .poses import Poses
from .reference import gap_terms, lip_gap
from .sampling import sample
from .skeleton import Skeleton
from .take import Animation

BLOCK = 4096
"""Frames posed at a time, so that an hour needs no more working memory than a minute."""

AJAR = 0.25
"""The jawOpen up to which a jaw joint's arc is approximated by a straight line."""

PREVIEWS: dict[str, dict[str, float]] = {
    "neck": {"headYaw": FULL_GAZE},
    "head": {"headYaw": FULL_GAZE},
    "eyeLeft": {"eyeYawLeft": FULL_GAZE, "eyeLookOutLeft": 1},
    "eyeRight": {"eyeYawRight": FULL_GAZE, "eyeLookInRight": 1},
    "jaw": {"jawOpen": 1},
    "lowerLip": {"jawOpen": 1},
    "tongue": {"DD": 1, "jawOpen": 0.5},
}


class GapTerms(NamedTuple):
    """A character's lip gap in millimetres: with every weight at 0, and what each shape and the jaw joint add."""

    bare: float
    per_shape: np.ndarray
    per_jaw: float


class Puppet:
    """A character, its mapping, and the calibration of its lips. Make one with `load_puppet`."""

    def __init__(self, character: Character, mapping: Mapping | None = None) -> None:
        self.character = character
        self.mapping = (mapping or automatic_mapping(character)).limited_to(character)
        self._deformer = deformer_of(character)
        self._column = {name: column for column, name in enumerate(character.shape_names)}
        self._gains = np.zeros((len(CHANNELS), len(self._column)))
        for channel, gains in self.mapping.shapes.items():
            self._gains[COLUMN[channel], [self._column[name] for name in gains]] = list(gains.values())
        self._to_shapes = sparse.csr_array(self._gains.T)
        self._ceilings = 1 / self._gains.max(axis=1, initial=1)
        defaults = {name: shape.default for mesh in character.meshes for name, shape in mesh.shapes.items()}
        self._undriven = np.where(self._gains.any(axis=0), 0, [defaults[name] for name in self._column])

        roles = {role: character.joint_names.index(name) for role, name in self.mapping.joints.items()}
        looks = {name for channel, gains in self.mapping.shapes.items() if "eyeLook" in channel for name in gains}
        self._skeleton = Skeleton(self._deformer, roles, looks)
        self._visemes = visemes.VisemeMixer(self.mapping.shapes) if self.mapping.has_visemes else None
        self._jaw_substitution = self._unmapped_opening()
        self._lips = find_lips(*self._mouth_shut_and_open(), self._deformer.triangles)
        self._gap = self._measure_lips()
        self._contact = self._calibrate(self._gap) if self._gap else None

    @property
    def speaks(self) -> bool:
        """Whether the mapping can open the mouth."""
        return self.mapping.has_visemes or self.mapping.has_jaw

    def pose(self, take: Animation, frames: range, rate: Fraction) -> Poses:
        """Retarget some frames of a take, numbered at `rate` frames a second, to shape weights and joint rotations.

        A frame's values do not depend on the range that is asked for, and its cost does not depend on the take's
        length.
        """
        weights = np.empty((len(frames), len(self._column)), np.float32)
        rotations = np.empty((len(frames), len(self._skeleton.joints), 4), np.float32)
        for start in range(0, len(frames), BLOCK):
            block = slice(start, start + BLOCK)
            poses = self._retarget(self._finish(take, frames[block], rate))
            weights[block], rotations[block] = poses.weights, poses.rotations
        return Poses(weights, self._skeleton.joints, rotations)

    def curves(self, take: Animation, frames: range, rate: Fraction) -> np.ndarray:
        """Sample (T, C) values for formats that always use ARKit's names, fitted to the rig if it has those shapes."""
        values, ceilings = sample(take, frames, rate), np.ones(len(CHANNELS))
        if {"jawOpen", "mouthClose"} <= self.mapping.shapes.keys() and not self.mapping.has_visemes:
            values, ceilings = self._fit_mouth(values), self._ceilings
        take.retouch(values, frame_times(frames, rate))
        values[:, : len(SHAPES)] = np.minimum(values[:, : len(SHAPES)] / ceilings[: len(SHAPES)], 1)
        return values.astype(np.float32)

    def deform(self, poses: Poses, index: int) -> list[np.ndarray]:
        """Compute each mesh's (V, 3) vertices, in metres, on frame `index` of the poses."""
        return self._deformer.meshes(poses, index)

    def rest(self) -> Poses:
        """Return the rest pose, as one frame."""
        return self.preview("jawOpen", 0)

    def preview(self, name: str, amount: float = 1) -> Poses:
        """Pose one frame that shows what a channel or a joint role is mapped to."""
        values = np.zeros((1, len(CHANNELS)))
        for channel, value in PREVIEWS.get(name, {name: 1}).items():
            values[0, COLUMN[channel]] = value * amount
        return self._retarget(values)

    def lip_gap(self, poses: Poses) -> np.ndarray:
        """Measure the (T,) midline gap between the lips, in millimetres. It is negative where they cross.

        Raises `LipwrightError` if no lips were found on the character.
        """
        if self._gap is None:
            raise LipwrightError(f"No touching lips were found on {self.character.name}.")
        bare, per_shape, per_jaw = self._gap
        return bare + poses.weights @ per_shape + per_jaw * self._skeleton.jaw_opening(poses.rotations)

    def account(self) -> list[str]:
        """Describe in sentences how the character is driven, and what is unmapped."""
        return summarise(self.character, self.mapping, self._skeleton.roles, calibrated=self._contact is not None)

    @cached_property
    def face_bounds(self) -> np.ndarray:
        """The (2, 3) low and high corners of a box around the face, in metres."""
        return face_bounds(self._deformer, self.mapping.shape_names, self._skeleton.roles.get("head"))

    @cached_property
    def mouth_bounds(self) -> np.ndarray:
        """The (2, 3) low and high corners of a box around the mouth, in metres."""
        return mouth_bounds(*self._mouth_shut_and_open(), self._lips, self.face_bounds)

    def head_movement(self, poses: Poses, index: int) -> np.ndarray:
        """Compute the head's (4, 4) transform from the rest pose to one frame."""
        roles = self._skeleton.roles
        if (joint := roles.get("head", roles.get("neck"))) is None:
            return np.eye(4)
        return self._deformer.movements(poses, index)[poses.joints.index(joint)]

    def _finish(self, take: Animation, frames: range, rate: Fraction) -> np.ndarray:
        """Sample (T, C) values, fit them to this mouth, and apply the hand edits."""
        sampled, times = sample(take, frames, rate, soften=self.mapping.has_visemes), frame_times(frames, rate)
        if self.mapping.has_visemes and not self.mapping.has_jaw:
            # An edit of a shape that this rig lacks can take effect only through the choice of visemes.
            edited = sampled.copy()
            take.retouch(edited, times)
            lacking = [COLUMN[name] for name in MOUTH if name not in self.mapping.shapes]
            sampled[:, lacking] = edited[:, lacking]
        values = self._fit_mouth(sampled)
        take.retouch(values, times)
        return values

    def _mouth_shut_and_open(self) -> tuple[np.ndarray, np.ndarray]:
        values = np.zeros((1, len(CHANNELS)))
        values[0, [COLUMN["aa"], COLUMN["jawOpen"]]] = 1
        return self._deformer.points(self.rest(), 0), self._deformer.points(self._retarget(values), 0)

    def _fit_mouth(self, sampled: np.ndarray) -> np.ndarray:
        """Adapt (T, C) values to this character's mouth shapes, visemes and lip contact."""
        gap = lip_gap(sampled)
        values = sampled.astype(np.float64)
        values[:, COLUMN["jawOpen"]] += np.einsum("fc,c->f", values, self._jaw_substitution)
        # Lips must not close by more than the jaw could open.
        values[:, COLUMN["mouthClose"]] -= (values[:, COLUMN["jawOpen"]] - self._ceilings[COLUMN["jawOpen"]]).clip(0)
        values[:, : len(SHAPES)] = values[:, : len(SHAPES)].clip(0, self._ceilings[: len(SHAPES)])
        if self._visemes:
            self._visemes.mix(values, np.maximum(gap - gap_terms()[0], 0))
        if self._contact:
            self._contact.correct(values, gap, self._ceilings)
        return values

    def _retarget(self, values: np.ndarray) -> Poses:
        weights = (self._to_shapes @ values.T).T.clip(0, 1) + self._undriven
        for shape in self.character.inbetweens:
            followed = weights[:, self._column[shape.follows]]
            weights[:, self._column[shape.name]] = np.interp(followed, (shape.start, shape.peak, shape.end), (0, 1, 0))
        return Poses(weights.astype(np.float32), self._skeleton.joints, self._skeleton.rotations(values))

    def _unmapped_opening(self) -> np.ndarray:
        """Compute the (C,) jawOpen that replaces the lip opening of each channel that the rig lacks."""
        lacking = [COLUMN[name] for name in MOUTH if name not in (*self.mapping.shapes, "jawOpen")]
        shares = np.zeros(len(CHANNELS))
        shares[lacking] = gap_terms()[1:][lacking] / jaw_opening()
        return shares

    def _measure_lips(self) -> GapTerms | None:
        if (lips := self._lips) is None:
            return None
        bare = lips.gap(self._deformer.rest[1])
        per_shape = 1000 * lips.factors @ self._deformer.shapes[self._deformer.rest.shape[1] + lips.vertices].toarray()
        ajar = self.preview("jawOpen", AJAR)
        by_jaw = lips.gap(self._deformer.points(ajar, 0)[1]) - bare - ajar.weights[0] @ per_shape
        return GapTerms(bare, per_shape, by_jaw / AJAR if "jaw" in self._skeleton.roles else 0)

    def _calibrate(self, gap: GapTerms) -> Contact | None:
        slopes = self._gains @ gap.per_shape
        slopes[COLUMN["jawOpen"]] += gap.per_jaw
        return Contact.calibrate(gap.bare + self._undriven @ gap.per_shape, slopes)
