"""The table of controls: every value that can be set or keyed, with its default and range."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from ..errors import LipwrightError
from ..face.channels import CHANNELS, GAZE, HEAD, SHAPES
from ..face.emotions import EMOTIONS as EMOTIONS

Layer = Literal["control", "expression", "gain", "offset", "add", "override", "rig"]
"""What a curve changes: a control, an ARKit shape (three), any channel as a hand edit (two), or a rig's shape."""
LAYERS: tuple[Layer, ...] = get_args(Layer)
HAND_EDITS: tuple[Layer, ...] = ("add", "override")
PER_SHAPE: tuple[Layer, ...] = ("gain", "offset")

Group = Literal["emotion", "head", "gaze", "eyelids", "mouth", "face"]
"""The part of the window's panels that shows a control's slider."""


@dataclass(frozen=True)
class Control:
    title: str
    group: Group | Layer | None
    """A `Group` in `CONTROLS`, the layer for a shape's or a channel's curve, and None for a slider with no curve."""
    default: float
    low: float
    high: float
    tip: str = ""
    unit: str = ""
    keyable: bool = True

    def limited(self, value: float) -> float:
        return min(max(value, self.low), self.high)


CONTROLS = {
    **{name: Control(name.replace("_", " ").capitalize(), "emotion", 0, 0, 1) for name in EMOTIONS},
    "emotion_strength": Control("Strength", "emotion", 1, 0, 1, "Scales every emotion"),
    "head_yaw": Control("Turn", "head", 0, -60, 60, "Towards the character's left", "°"),
    "head_pitch": Control("Lift", "head", 0, -40, 40, "Chin up", "°"),
    "head_roll": Control("Tilt", "head", 0, -40, 40, "Towards the right shoulder", "°"),
    "head_motion": Control("Idle motion", "head", 1, 0, 2, "At 0 the head is still: only keys and gestures move it"),
    "gaze_yaw": Control("Look left", "gaze", 0, -30, 30, "From the head's own forward direction", "°"),
    "gaze_pitch": Control("Look up", "gaze", 0, -30, 30, "From the head's own forward direction", "°"),
    "gaze_motion": Control("Eye darts", "gaze", 1, 0, 2, "At 0 the eyes stay where they are aimed"),
    "eye_contact": Control("Eye contact", "gaze", 0, 0, 1, "How far the eyes turn against head keys and gestures"),
    "blink_rate": Control("Blink rate", "eyelids", 18, 0, 60, "Blinks a minute in silence; more in speech", "/min"),
    "eyelid_offset": Control("Eyelid offset", "eyelids", 0, -1, 1, "From closed to wide open"),
    "teeth": Control("Teeth", "mouth", 0, -1, 1, "From covered by the lips to bared"),
    "rounding": Control("Rounding", "mouth", 0, -1, 1, "From wide, flat lips to round ones"),
    "laziness": Control("Laziness", "mouth", 0, -1, 1, "From crisp to slurred; lips still close"),
    "snap": Control("Snap", "mouth", 0, 0, 1, "From natural timing to pose-to-pose cartoon timing, with holds"),
    "effort": Control("Effort", "face", 0, -1, 1, "Adds to the detected effort: from a whisper to a shout"),
    "jaw_strength": Control("Jaw strength", "face", 1, 0, 2, "How far the jaw opens"),
    "lip_open_offset": Control("Lip-open offset", "face", 0, -0.2, 0.2, "Parts the lips, except on P, B and M"),
    "lower_strength": Control("Lower face strength", "face", 1, 0, 2, "Scales the jaw, lips and tongue"),
    "lower_smoothing": Control(
        "Lower face smoothing", "face", 0, 0, 0.1, "Softens the mouth; lips still close", "s", False
    ),
    "upper_strength": Control("Upper face strength", "face", 1, 0, 2, "Scales the brows, cheeks and nose"),
    "upper_smoothing": Control(
        "Upper face smoothing", "face", 0, 0, 0.1, "Softens the brows, cheeks and nose", "s", False
    ),
}

SETTABLE: dict[str, tuple[str, Layer]] = {
    **{name: (name, "control") for name in CONTROLS},
    **{f"{layer}.{shape}": (shape, layer) for layer in PER_SHAPE for shape in SHAPES},
}
"""The curve and the layer of each name that `--set` accepts."""


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


_BY_FOLDED_NAME = {_folded(name): name for name in SETTABLE}


def find_control(text: str) -> str | None:
    """Return the name in `SETTABLE` that a text spells, ignoring letter case, spaces and punctuation."""
    return _BY_FOLDED_NAME.get(_folded(text))


def similar_control(text: str) -> str | None:
    """Return the name in `SETTABLE` that a text spells or nearly spells."""
    matches = difflib.get_close_matches(_folded(text), _BY_FOLDED_NAME, 1, 0.85)
    return _BY_FOLDED_NAME[matches[0]] if matches else None


def check_mix(mix: Mapping[str, float]) -> None:
    for name, value in mix.items():
        if name not in EMOTIONS:
            raise LipwrightError(f"'{name}' is not one of the emotions {', '.join(EMOTIONS)}.")
        if not 0 <= value <= 1:
            raise LipwrightError(f"An emotion goes from 0 to 1, but {name} is {value:g}.")


def control(name: str, layer: Layer = "control") -> Control:
    """Return the default and the range of a curve in any layer."""
    if layer == "rig":
        return Control(name, layer, 0, -1, 1)
    known = CONTROLS if layer == "control" else CHANNELS if layer in HAND_EDITS else SHAPES
    if name not in known:
        raise LipwrightError(f"There is no '{name}' among the {layer} curves.")
    if layer == "control":
        return CONTROLS[name]
    if name in HEAD or name in GAZE:
        return Control(name, layer, 0, -90, 90, unit="°")
    if name == "effort":
        return Control(name, layer, 0, -2, 2)
    if layer == "gain":
        return Control(name, layer, 1, 0, 3)
    return Control(name, layer, 0, -1 if layer in ("offset", "add") else 0, 1)
