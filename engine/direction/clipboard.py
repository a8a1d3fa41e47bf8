"""Copying keys, a range of a direction or a pose, and pasting it at another time or into another line."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from ..face.channels import COLUMN, GAZE, HEAD, SHAPES, VISEMES, columns
from .controls import EMOTIONS, HAND_EDITS, Layer, control
from .curve import FADE, SAME_TIME, Curve, Key
from .direction import Direction
from .events import Correction, Emphasis, Gesture

if TYPE_CHECKING:
    from ..face.take import Animation

POSED = (*(name for name in SHAPES if not name.startswith("eyeLook")), *HEAD, *GAZE)
"""The channels of a pose. The eyeLook shapes follow the gaze's angles."""
BLEND = 0.2
"""The seconds in which a slider blends into a pasted range, and out of it."""
HEAD_BLEND = 0.5
"""The seconds in which the head and the gaze turn to a pasted pose, and back."""
VISEME_REACH = 0.04
"""The seconds each way for which a pose's viseme is set, for rigs and cues that have only visemes."""


@dataclass(frozen=True)
class Clipping:
    """What `copy_keys`, `copy_range` and `copy_pose` return, and `paste` accepts. Its times count from 0."""

    kind: Literal["keys", "range", "pose"]
    direction: Direction
    length: float = 0.0


def copy_keys(direction: Direction) -> Clipping:
    """Copy the keys and events of a direction, such as one from `Direction.during`. Time 0 is the earliest."""
    times = [time for time, _ in direction.moments()] or [0]
    first = min(times)
    return Clipping("keys", direction.retimed(lambda time: time - first), max(times) - first)


def copy_range(direction: Direction, start: float, end: float) -> Clipping:
    """Copy what is directed from `start` to `end` seconds: sliders, keys, gestures, corrections, emphasis, blinks."""
    copied = replace(direction.during(start, end), curves={})
    for layer, named in direction.curves.items():
        for name, curve in named.items():
            if control(name, layer).keyable:
                keys = _split(curve, layer, start, end).keys_within(start, end)
                copied = copied.with_curve(name, Curve(keys), layer) if keys else copied
    return Clipping("range", copied.retimed(lambda time: time - start), end - start)


def copy_pose(animation: Animation, time: float) -> Clipping:
    """Copy the face, head and gaze of a take or of `Line.animation()`, at `time` of its own seconds."""
    row = min(max(round((time - animation.origin) * animation.rate), 0), len(animation) - 1)
    values = animation.rows(range(row, row + 1)).copy()
    animation.retouch(values, np.array([float(time)]))
    curves = {name: Curve((Key(0, values[0, COLUMN[name]]),)) for name in POSED}
    viseme = Correction(VISEMES[values[0, columns(VISEMES)].argmax()], -VISEME_REACH, VISEME_REACH)
    return Clipping("pose", Direction({"override": curves}, corrections=(viseme,)))


def paste(
    direction: Direction,
    clipping: Clipping,
    time: float,
    end: float | None = None,
    pose_at: Callable[[float], Clipping] | None = None,
) -> Direction:
    """Paste at `time` seconds, in place of the keys that the same curves have there. A pose is held until `end`.

    With `pose_at`, which copies the line's own pose at a time, the head turns to a pose as slowly as a person's does.
    """
    pasted = clipping.direction.retimed(lambda copied: copied + time)
    if end is None or clipping.kind != "pose":
        end = time + clipping.length
    around = []
    if clipping.kind == "pose":
        pasted = replace(pasted, corrections=tuple(replace(it, end=end + VISEME_REACH) for it in pasted.corrections))
        around = [(near, pose_at(near).direction) for near in (time - HEAD_BLEND, end + HEAD_BLEND) if pose_at]
    curves = {(name, layer): curve for layer, named in pasted.curves.items() for name, curve in named.items()}
    if clipping.kind == "range" and pasted.has_emotions:  # The mix is replaced as a whole.
        unused = [name for name in EMOTIONS if name in direction.curves.get("control", ())]
        curves = {(name, "control"): Curve((Key(time, 0), Key(end, 0))) for name in unused} | curves
    for (name, layer), curve in curves.items():
        old, keys = direction.curve(name, layer), curve.keys
        if clipping.kind == "pose":
            keys += (replace(keys[0], time=end),)
            if around and name in (*HEAD, *GAZE):
                first, last = (Key(near, own.value(name, 0, layer)) for near, own in around)
                keys = (first, *keys, last)
        blends = clipping.kind == "range" and layer not in HAND_EDITS
        is_same = blends and not old.keys and all(key.value == old.value for key in keys)
        if keys and not is_same:
            direction = direction.with_curve(name, _spliced(old, keys, layer, blends), layer)
    events: list[Gesture | Correction | Emphasis] = [*pasted.gestures, *pasted.corrections, *pasted.emphases]
    for event in events:
        direction = direction.without_event(event).with_event(event)
    for blink in pasted.removed_blinks:
        direction = direction.without_blink(blink)
    for blink in pasted.blinks:
        direction = direction.with_blink(blink)
    return direction


def _spliced(curve: Curve, keys: tuple[Key, ...], layer: Layer, blends: bool) -> Curve:
    """Replace a part of a curve. A hand edit, or a curve that `blends`, keeps its shape outside that part."""
    start, end = keys[0].time, keys[-1].time
    if layer in HAND_EDITS or blends:
        margin = FADE if layer in HAND_EDITS else BLEND
        curve = _split(curve, layer, start - margin, end + margin)
        curve = curve.without_keys(start - margin + SAME_TIME, end + margin - SAME_TIME)
    if layer in HAND_EDITS:
        earlier = curve.keys_within(-np.inf, start)[-1:]
        keys = (*(replace(key, ease="release") for key in earlier), *keys[:-1], replace(keys[-1], ease="release"))
    return curve.without_keys(start, end).with_keys(keys)


def _split(curve: Curve, layer: Layer, *times: float) -> Curve:
    """Add keys that do not change the curve. A hand edit gets them only where its keys are connected."""
    for time in times:
        earlier = curve.keys_within(-np.inf, time)
        if layer not in HAND_EDITS or (earlier and earlier != curve.keys and earlier[-1].ease != "release"):
            curve = curve.split_at(time)
    return curve
