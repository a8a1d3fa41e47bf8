"""The names of a take's curves. Left and right are the character's own."""

import numpy as np

SHAPES = (
    "eyeBlinkLeft", "eyeLookDownLeft", "eyeLookInLeft", "eyeLookOutLeft", "eyeLookUpLeft", "eyeSquintLeft",
    "eyeWideLeft", "eyeBlinkRight", "eyeLookDownRight", "eyeLookInRight", "eyeLookOutRight", "eyeLookUpRight",
    "eyeSquintRight", "eyeWideRight", "jawForward", "jawLeft", "jawRight", "jawOpen", "mouthClose", "mouthFunnel",
    "mouthPucker", "mouthLeft", "mouthRight", "mouthSmileLeft", "mouthSmileRight", "mouthFrownLeft",
    "mouthFrownRight", "mouthDimpleLeft", "mouthDimpleRight", "mouthStretchLeft", "mouthStretchRight",
    "mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper", "mouthPressLeft", "mouthPressRight",
    "mouthLowerDownLeft", "mouthLowerDownRight", "mouthUpperUpLeft", "mouthUpperUpRight", "browDownLeft",
    "browDownRight", "browInnerUp", "browOuterUpLeft", "browOuterUpRight", "cheekPuff", "cheekSquintLeft",
    "cheekSquintRight", "noseSneerLeft", "noseSneerRight", "tongueOut",
)  # fmt: skip
"""ARKit's 52 weights, each in 0..1."""

HEAD = ("headYaw", "headPitch", "headRoll")
"""Degrees. Positive yaw turns to the left, pitch looks up, and roll leans to the right shoulder."""

GAZE = ("eyeYawLeft", "eyePitchLeft", "eyeYawRight", "eyePitchRight")
"""Degrees relative to the head, with the same signs as `HEAD`."""

VISEMES = ("sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "ih", "oh", "ou")
"""The probabilities of Oculus's 15 visemes, which sum to 1."""

VOWELS = VISEMES[-5:]

CHANNELS = (*SHAPES, *HEAD, *GAZE, *VISEMES, "loudness", "effort")
"""Loudness is in 0..1, relative to nearby speech. Effort is 0 in calm reading, 1 in a shout, and may be negative."""

SIGNED = (*HEAD, *GAZE, "effort")
"""The channels that are not limited to 0..1."""

MOUTH = tuple(name for name in SHAPES if name.startswith(("jaw", "mouth", "tongue")))

UPPER_FACE = tuple(name for name in SHAPES if name.startswith(("brow", "cheek", "nose")))

FULL_GAZE = 30.0
"""The degrees of gaze at which an eyeLook weight reaches 1."""

COLUMN = {name: column for column, name in enumerate(CHANNELS)}


def columns(names: tuple[str, ...]) -> np.ndarray:
    return np.array([COLUMN[name] for name in names])


def sides(name: str) -> tuple[str, ...]:
    """Return both channels of a pair such as "mouthSmile", or the name itself if it is a channel."""
    return (name,) if name in COLUMN else (f"{name}Left", f"{name}Right")
