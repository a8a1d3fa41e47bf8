"""Copying head motion or an expression from a tracked video or photo, as editable keys."""

import numpy as np

from ..face.channels import HEAD, MOUTH, UPPER_FACE
from ..face.take import Take
from .controls import Layer
from .curve import Key
from .direction import Direction
from .key_reduction import thin

EXPRESSION = (*UPPER_FACE, *(name for name in MOUTH if name.startswith("mouth") and name != "mouthClose"))
"""The shapes of an expression. The jaw, the eyelids and the gaze have their own controls."""

LONGEST_PHOTO = 0.1
"""Seconds. A take no longer than this is a photo, and applies to the whole line."""
LEAD = 0.4
"""The seconds in which a curve blends into a video's values, and out of them."""
ANGLE_TOLERANCE, WEIGHT_TOLERANCE = 0.2, 0.015
"""The error that key reduction may make: in degrees, and as a fraction of a shape's full weight."""


def with_head_of(direction: Direction, take: Take, start: float = 0) -> Direction:
    """Replace the idle head motion with a video's, from `start` seconds on. A photo only poses the head."""
    for name, channel in zip(("head_yaw", "head_pitch", "head_roll"), HEAD, strict=True):
        direction = _with_tracked(direction, name, "control", take, take[channel], start, ANGLE_TOLERANCE)
    if take.duration <= LONGEST_PHOTO:
        return direction
    return _with_tracked(direction, "head_motion", "control", take, np.zeros(len(take)), start, WEIGHT_TOLERANCE)


def with_expression_of(direction: Direction, take: Take, start: float = 0) -> Direction:
    """Add a take's expression as an emotion is added, so lips still close. `without_layer("expression")` removes it."""
    for name in EXPRESSION:
        if take[name].max() > WEIGHT_TOLERANCE or name in direction.curves.get("expression", ()):
            direction = _with_tracked(direction, name, "expression", take, take[name], start, WEIGHT_TOLERANCE)
    return direction


def rig_keys(take: Take) -> Direction:
    """Make a direction with the take's curves on a rig's own shapes, which directing it would otherwise drop."""
    direction = Direction()
    for (layer, name), values in take.custom.items():
        if layer == "rig":
            direction = _with_tracked(direction, name, "rig", take, values, 0, 0.001)
    return direction


def _with_tracked(
    direction: Direction, name: str, layer: Layer, take: Take, values: np.ndarray, start: float, tolerance: float
) -> Direction:
    if take.duration <= LONGEST_PHOTO:
        return direction.with_value(name, float(values.mean()), layer=layer)
    times = start + take.times
    before, after = times[0] - LEAD, times[-1] + LEAD
    *inner, last = thin(values[:, None], tolerance, np.empty(0, np.intp))
    keys = [*(Key(times[frame], values[frame], "linear") for frame in inner), Key(times[last], values[last])]
    keys += [Key(time, direction.value(name, time, layer)) for time in (before, after) if time >= 0]
    return direction.with_curve(name, direction.curve(name, layer).without_keys(before, after).with_keys(keys), layer)
