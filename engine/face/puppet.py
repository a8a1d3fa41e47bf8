"""Retargeting a take to a character. The viewport and every exporter get their frames from a `Puppet`."""

from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy import sparse

from ..errors import LipwrightError
from ..timing.rates import frame_times
from . import visemes
from .automap import mapping_for
from .channels import CHANNELS, COLUMN, FULL_GAZE, MOUTH, SHAPES
from .character import Character
from .check import Finding, RigCheck
from .contact import Contact
from .deformer import deformer_of
from .emotions import DRIVER, DRIVERS, with_emotions
from .followers import with_followers
from .framing import face_bounds, mouth_bounds
from .lips import Lips, find_lips, jaw_opening
from .mapping import Mapping
from .mapping_summary import summarise
from .mouth import Mouth, touching_lips
from .overrides import apply_overrides, make_binary
from .poses import Poses
from .reference import gap_terms, lip_gap
from .sampling import sample
from .skeleton import Skeleton
from .take import Animation, CustomCurves, Take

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


def keyed_weight(gains: dict[str, float], custom: CustomCurves) -> np.ndarray | None:
    """Return the (T,) weight at which a mix of shapes shows their own keys, or None unless each of them has keys."""
    if not gains or any(("rig", name) not in custom or gain <= 0 for name, gain in gains.items()):
        return None
    return np.mean([custom["rig", name] / gain for name, gain in gains.items()], axis=0)


class Puppet:
    """A character, its mapping, and the calibration of its lips. Make one with `load_puppet`."""

    def __init__(self, character: Character, mapping: Mapping | None = None) -> None:
        self.mapping = mapping = mapping_for(character, mapping)
        self.source_character = character = mapping.view_of(character)
        """The character as it was loaded."""
        if character.drawn_shapes.isdisjoint(mapping.shape_names):
            character = character.undrawn
        self.character = character = with_followers(character, mapping)
        """The character as the mapping needs it, with shapes on the meshes that follow its face."""
        self._deformer = deformer_of(character)
        self._column = {name: column for column, name in enumerate(character.shape_names)}
        self._gains = np.zeros((len(DRIVERS), len(self._column)))
        for channel, gains in self.mapping.shapes.items():
            self._gains[DRIVER[channel], [self._column[name] for name in gains]] = list(gains.values())
        self._to_shapes = sparse.csr_array(self._gains.T)
        self._ceilings = 1 / self._gains.max(axis=1, initial=1)
        self._undriven = np.where(self._gains.any(axis=0), 0, character.default_weights)

        self._skeleton = Skeleton(self._deformer, mapping)
        self._jaw_substitution = self._unmapped_opening()
        is_measured = mapping.version > 1
        is_drawn = not character.drawn_shapes.isdisjoint(mapping.shapes.get("aa", ()))
        find = touching_lips if is_measured else find_lips
        self._lips = None if is_drawn else find(*self._mouth_shut_and_open(), self._deformer.triangles)
        self._contact, slopes = None, None
        if self._lips:
            self._lip_shapes = self._deformer.shapes_at(self._lips.vertices)
            rest, slopes = self._measure_lips(self._lips)
            self._contact = Contact.calibrate(rest, slopes)
        if self._contact and is_measured:
            mouth = self._mouth if mapping.has_visemes else None
            jaw_reverses = mapping.has_jaw and "jawOpen" not in mapping.shapes
            self._contact = self._contact.guarded(jaw_reverses, mouth.scale if mouth else np.inf)
        self._visemes: visemes.VisemeMixer | None = None
        if mapping.has_visemes and is_measured:
            self._visemes = visemes.MeasuredVisemeMixer(mapping.channels, slopes)
        elif mapping.has_visemes:
            self._visemes = visemes.VisemeMixer(mapping.channels)

    @cached_property
    def findings(self) -> list[Finding]:
        """Whether the lips open, close and round, and the lids shut, as measured on the posed mesh."""
        return RigCheck(self._deformer, self.mapping, self._mouth, self.posed).findings()

    @property
    def mouth_scale(self) -> float:
        """The mouth's size relative to the reference head's, or 1 if none was found."""
        return self._mouth.scale if self._mouth else 1

    @cached_property
    def _mouth(self) -> Mouth | None:
        shut, opened = self._mouth_shut_and_open()
        return Mouth.opened_by(self._deformer, opened - shut)

    @property
    def speaks(self) -> bool:
        """Whether the mouth visibly opens."""
        return self.findings[0].result == "works"

    @property
    def shifted_joints(self) -> tuple[int, ...]:
        """The driven joints that shift as well as turn."""
        return self._skeleton.shifted

    def pose(self, take: Animation, frames: range, rate: Fraction) -> Poses:
        """Retarget some frames of a take, numbered at `rate` frames a second, to shape weights and joint transforms.

        A frame's values do not depend on the range that is asked for, and its cost does not depend on the take's
        length.
        """
        blocks = [frames[start : start + BLOCK] for start in range(0, len(frames), BLOCK)] or [frames]
        return Poses.joined([self._pose(take, block, rate) for block in blocks])

    def curves(self, take: Animation, frames: range, rate: Fraction) -> np.ndarray:
        """Sample (T, C) values for formats that always use ARKit's names, fitted to the rig if it has those shapes."""
        values, ceilings = sample(take, frames, rate), np.ones(len(CHANNELS))
        custom = take.custom_curves(times := frame_times(frames, rate))
        if {"jawOpen", "mouthClose"} <= self.mapping.shapes.keys() and not self.mapping.has_visemes:
            values, ceilings = self._fit_mouth(values, custom)[:, : len(CHANNELS)], self._ceilings
        take.retouch(values, times)
        for channel in SHAPES if custom else ():
            if (curve := keyed_weight(self.mapping.shapes.get(channel, {}), custom)) is not None:
                values[:, COLUMN[channel]] = (values[:, COLUMN[channel]] + curve).clip(0)
        values[:, : len(SHAPES)] = np.minimum(values[:, : len(SHAPES)] / ceilings[: len(SHAPES)], 1)
        return values.astype(np.float32)

    def deform(self, poses: Poses, index: int) -> list[np.ndarray]:
        """Compute each mesh's (V, 3) vertices, in metres, on frame `index` of the poses."""
        return self._deformer.meshes(poses, index)

    def rest(self) -> Poses:
        """Return the rest pose, as one frame."""
        return self.preview("jawOpen", 0)

    def preview(self, name: str, amount: float = 1) -> Poses:
        """Pose one frame that shows what a channel, an emotion or a joint role is mapped to."""
        values = np.zeros((1, len(DRIVERS)))
        for channel, value in PREVIEWS.get(name, {name: 1}).items():
            values[0, DRIVER[channel]] = value * amount
        return self._retarget(values)

    def lip_gap(self, poses: Poses) -> np.ndarray:
        """Measure the (T,) midline gap between the lips, in millimetres. It is negative where they cross.

        Raises `LipwrightError` if no lips were found on the character.
        """
        if (lips := self._lips) is None:
            raise LipwrightError(f"No touching lips were found on {self.character.name}.")
        points = self._deformer.rest[:, lips.vertices].T + np.tensordot(poses.weights, self._lip_shapes, 1)
        head = {joint for role, joint in self._skeleton.roles.items() if role in ("neck", "head")}
        head |= set(poses.joints).difference(self._skeleton.joints)  # Those of a body clip.
        if self.mapping.transforms or "jaw" in self._skeleton.roles:
            for start in range(0, len(poses), BLOCK):
                block = slice(start, start + BLOCK)
                points[block] = self._deformer.skinned(points[block], lips.vertices, poses.frames(block), head)
        return 1000 * points[..., 1] @ lips.factors

    def account(self, with_findings: bool = True) -> list[str]:
        """Describe in sentences how the character is driven, what is unmapped, and what it cannot do."""
        findings = self.findings if with_findings else []
        return summarise(self.character, self.mapping, self._skeleton.roles, findings, self._contact is not None)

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
        return self._deformer.movements(poses.frames([index]))[0, poses.joints.index(joint)]

    def _pose(self, take: Animation, frames: range, rate: Fraction) -> Poses:
        """Sample some frames, fit them to this mouth, apply the hand edits, and retarget them."""
        sampled = sample(take, frames, rate, self.mapping.has_visemes, self._visemes.sharpness if self._visemes else 1)
        custom = take.custom_curves(times := frame_times(frames, rate))
        if self.mapping.has_visemes and not self.mapping.has_jaw:
            # An edit of a shape that this rig lacks can take effect only through the choice of visemes.
            edited = sampled.copy()
            take.retouch(edited, times)
            lacking = [COLUMN[name] for name in MOUTH if name not in self.mapping.channels]
            sampled[:, lacking] = edited[:, lacking]
        values = self._fit_mouth(sampled, custom)
        take.retouch(values[:, : len(CHANNELS)], times)
        return self._retarget(values, custom)

    def posed(self, curves: dict[str, float]) -> np.ndarray:
        """Compute the (3, V) vertices, in metres, with some channels set to constants."""
        take = Take.resting(Fraction(1), Fraction(1)).with_curves(curves)
        return self._deformer.points(self.pose(take, range(1), take.rate), 0)

    def _mouth_shut_and_open(self) -> tuple[np.ndarray, np.ndarray]:
        values = np.zeros((1, len(DRIVERS)))
        values[0, [COLUMN["aa"], COLUMN["jawOpen"]]] = 1
        return self._deformer.points(self.rest(), 0), self._deformer.points(self._retarget(values), 0)

    def _fit_mouth(self, sampled: np.ndarray, custom: CustomCurves) -> np.ndarray:
        """Adapt (T, C) values to this character's mouth shapes, visemes and lip contact: (T, D)."""
        gap = lip_gap(sampled)
        values = with_emotions(sampled, custom, self.mapping.channels)
        values[:, COLUMN["jawOpen"]] += np.einsum("fc,c->f", values, self._jaw_substitution)
        # Lips must not close by more than the jaw could open.
        values[:, COLUMN["mouthClose"]] -= (values[:, COLUMN["jawOpen"]] - self._ceilings[COLUMN["jawOpen"]]).clip(0)
        values[:, : len(SHAPES)] = values[:, : len(SHAPES)].clip(0, self._ceilings[: len(SHAPES)])
        if self._visemes:
            self._visemes.mix(values, np.maximum(gap - gap_terms()[0], 0))
        if self._contact:
            self._contact.correct(values, gap, self._ceilings)
        return values

    def _retarget(self, values: np.ndarray, custom: CustomCurves | None = None) -> Poses:
        make_binary(values, self.mapping.binary)
        apply_overrides(values, self.mapping.overrides)
        weights = (self._to_shapes @ values.T).T.clip(0, 1) + self._undriven
        for (layer, name), curve in (custom or {}).items():
            if layer == "rig" and name in self._column:
                weights[:, self._column[name]] = (weights[:, self._column[name]] + curve).clip(0, 1)
        self.character.blend_inbetweens(weights)
        skeleton = self._skeleton
        return Poses(weights.astype(np.float32), skeleton.joints, skeleton.rotations(values), skeleton.shifts(values))

    def _unmapped_opening(self) -> np.ndarray:
        """Compute the (D,) jawOpen that replaces the lip opening of each channel that the rig lacks."""
        lacking = [COLUMN[name] for name in MOUTH if name not in (*self.mapping.channels, "jawOpen")]
        shares = np.zeros(len(DRIVERS))
        shares[lacking] = gap_terms()[1:][lacking] / jaw_opening()
        return shares

    def _measure_lips(self, lips: Lips) -> tuple[float, np.ndarray]:
        """Measure the lip gap at rest, and the (D,) millimetres that each channel adds to it."""
        per_shape = self._deformer.gap_slopes(lips)
        bare, slopes = lips.gap(self._deformer.rest[1]), self._gains @ per_shape
        jointed = [DRIVER[name] for name in self.mapping.transforms]
        if jointed := [*jointed, *([DRIVER["jawOpen"]] if "jaw" in self._skeleton.roles else [])]:
            ajar = self._retarget(AJAR * np.eye(len(DRIVERS))[jointed])
            by_joints = self.lip_gap(ajar) - bare - ajar.weights @ per_shape
            slopes[jointed] += by_joints / AJAR
        return bare + self._undriven @ per_shape, slopes
