"""A take in VRM's terms: expressions, humanoid bones and gaze. VRM Animation files and the VMC protocol carry these."""

from collections.abc import Collection
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ...face import quaternions
from ...face.channels import CHANNELS, COLUMN, GAZE, HEAD, SHAPES, columns, sides
from ...face.emotions import DRIVER, SPEECH_LEVEL, with_emotions
from ...face.puppet import Puppet, keyed_weight
from ...face.reference import gap_terms, lip_gap
from ...face.sampling import sample
from ...face.shape_names import match_shapes
from ...face.skeleton import NECK_SHARE
from ...face.take import Animation, CustomCurves
from ...face.visemes import MeasuredVisemeMixer
from ...timing.rates import frame_times
from .caching import cached_on_first_argument
from .parts import channels_of

PRESETS = {
    "aa": "A", "ih": "I", "ou": "U", "ee": "E", "oh": "O", "blink": "Blink", "blinkLeft": "Blink_L",
    "blinkRight": "Blink_R", "happy": "Joy", "angry": "Angry", "sad": "Sorrow", "relaxed": "Fun",
    "surprised": "Surprised",
}  # fmt: skip
"""Each expression's name in VRM 1.0, and in VRM 0.x."""
VOWELS = {"aa": "aa", "ih": "ih", "ou": "ou", "ee": "E", "oh": "oh"}
"""The viseme of each."""
MIXER = MeasuredVisemeMixer(VOWELS.values(), None)
EMOTIONS = {"happy": "joy", "angry": "anger", "sad": "sadness", "surprised": "amazement"}
SKELETON = {
    "hips": (None, (0, 0.95, 0)),
    "spine": ("hips", (0, 0.1, 0)),
    "neck": ("spine", (0, 0.4, 0)),
    "head": ("neck", (0, 0.08, 0)),
    **{
        side + bone: (parent if parent in ("hips", "spine", "head") else side + parent, (sign * x, y, z))
        for side, sign in (("left", 1), ("right", -1))
        for bone, parent, (x, y, z) in (
            ("Eye", "head", (0.03, 0.06, 0.06)),
            ("UpperArm", "spine", (0.17, 0.33, 0)),
            ("LowerArm", "UpperArm", (0.27, 0, 0)),
            ("Hand", "LowerArm", (0.25, 0, 0)),
            ("UpperLeg", "hips", (0.09, -0.05, 0)),
            ("LowerLeg", "UpperLeg", (0, -0.41, 0)),
            ("Foot", "LowerLeg", (0, -0.41, 0)),
        )
    },
}
"""A person in a T-pose: each bone's parent, and its offset from that in metres."""
EYES = {"leftEye": "eyeLeft", "rightEye": "eyeRight"}
"""The joint role of each eye bone."""


class AvatarCurves(NamedTuple):
    expressions: dict[str, np.ndarray]
    """(T,) weights, by the names of `PRESETS` or by the avatar's own."""
    rotations: dict[str, np.ndarray]
    """The (T, 4) local rotations of the neck and the head, for bones whose axes at rest are the character's."""
    gaze: dict[str, np.ndarray]
    """Each eye's (T, 2) yaw and pitch, in degrees."""


def avatar_curves(
    puppet: Puppet, take: Animation, frames: range, rate: Fraction, parts: Collection[str]
) -> AvatarCurves:
    """Sample the curves of some parts. ARKit's expressions, on an avatar with them, replace vowels and emotions."""
    values = sample(take, frames, rate, soften=True)
    take.retouch(values, times := frame_times(frames, rate))
    custom = take.custom_curves(times) if "upper" in parts else {}
    curves = AvatarCurves({}, {}, {})
    if own := arkit_expressions(puppet):
        fitted = puppet.curves(take, frames, rate)
        for channel in channels_of(parts):
            for name, gain in own.get(channel, {}).items():
                curves.expressions[name] = curves.expressions.get(name, 0) + gain * fitted[:, COLUMN[channel]]
    else:
        curves.expressions.update(_vowels(values) if "mouth" in parts else {})
        curves.expressions.update(_emotions(values, custom) if "upper" in parts else {})
    if "eyes" in parts:
        # Many avatars have only the expression for both eyes, and an avatar with all three adds them up.
        left, right = values[:, columns(sides("eyeBlink"))].T
        both = np.minimum(left, right)
        curves.expressions.update(blink=both, blinkLeft=left - both, blinkRight=right - both)
        curves.gaze.update(zip(EYES, np.split(values[:, columns(GAZE)], 2, axis=1), strict=True))
    declared = puppet.character.declared.shapes
    for name in sorted(declared.keys() - {*CHANNELS, *EMOTIONS.values()} - curves.expressions.keys()):
        if (weight := keyed_weight(declared[name], custom)) is not None:
            curves.expressions[name] = weight
    if "head" in parts:
        angles = values[:, columns(HEAD)].T
        curves.rotations["head"] = head = quaternions.from_angles(*angles)
        if "neck" in puppet.mapping.joints:
            neck = quaternions.from_angles(*angles * NECK_SHARE)
            curves.rotations.update(neck=neck, head=quaternions.product(quaternions.inverse(neck), head))
    return curves


@cached_on_first_argument
def arkit_expressions(puppet: Puppet) -> dict[str, dict[str, float]]:
    """Return the expressions and gains for each channel, if the character is a VRM that speaks with ARKit's shapes."""
    matched = match_shapes([list(puppet.character.declared.shapes)])
    if "jawOpen" not in matched or puppet.mapping.has_visemes:
        return {}
    return {name: matched[name] for name in SHAPES if name in matched and not name.startswith(("eyeBlink", "eyeLook"))}


def _vowels(values: np.ndarray) -> dict[str, np.ndarray]:
    mixed = values.copy()
    MIXER.mix(mixed, np.maximum(lip_gap(values) - gap_terms()[0], 0))
    return {name: mixed[:, COLUMN[viseme]] for name, viseme in VOWELS.items()}


def _emotions(values: np.ndarray, custom: CustomCurves) -> dict[str, np.ndarray]:
    drivers = with_emotions(values, custom, EMOTIONS.values())
    amounts = {name: drivers[:, DRIVER[emotion]] for name, emotion in EMOTIONS.items()}
    # "relaxed" is the part of a smile that does not raise the cheeks.
    smile = values[:, columns(sides("mouthSmile"))].mean(axis=1) - values[:, columns(sides("cheekSquint"))].mean(axis=1)
    return amounts | {"relaxed": (smile - SPEECH_LEVEL).clip(0)}
