"""Keying at the playhead. `reach` is half a frame, since keys lie between frames after a change of frame rate."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .controls import EMOTIONS
from .curve import Curve, Key
from .direction import Direction


def key_near(curve: Curve, time: float, reach: float) -> Key | None:
    nearest = min(curve.keys, key=lambda key: abs(key.time - time), default=None)
    return nearest if nearest and abs(nearest.time - time) <= reach else None


def with_key_near(curve: Curve, time: float, value: float, reach: float) -> Curve:
    """Add a key, or change the value of one within `reach`, keeping its time and interpolation."""
    key = key_near(curve, time, reach)
    return curve.with_keys([replace(key, value=value) if key else Key(time, value)])


def emotion_keys(direction: Direction) -> Curve:
    """Return a curve with one key for each time at which any emotion has one."""
    return Curve(tuple(key for name in EMOTIONS for key in direction.curve(name).keys))


def with_emotions_keyed(direction: Direction, mix: Mapping[str, float], time: float, reach: float) -> Direction:
    """Key some emotions, and leave the mix at every other emotion key as it is."""
    others = with_key_near(emotion_keys(direction), time, 0, reach).keys
    for name, value in mix.items():
        curve = direction.curve(name)
        own = {key.time for key in curve.keys}
        lacking = [key for key in others if key.time not in own]
        levels = curve.at(np.array([key.time for key in lacking]))
        held = curve.with_keys(replace(key, value=level) for key, level in zip(lacking, levels, strict=True))
        direction = direction.with_curve(name, with_key_near(held, time, value, reach))
    return direction
