"""One curve of the curve editor: its samples, its scale, and its keys as they are drawn."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np

from ...engine.direction import Curve, Direction, Ease, Key, Layer, control
from ...engine.direction.controls import HAND_EDITS
from ...engine.face.channels import COLUMN, GAZE, HEAD
from .axis import Span
from .lane import Lane

PADDING = 9
LONGEST_JOIN = 1.0
"""Seconds. New keys on a shape that lie further apart are separate fixes, and the speech between them is left alone."""
LEAST_DEGREES = 15

Place = tuple[str, Layer, float]
"""A key's curve, layer and time."""


def curve_title(name: str, layer: Layer) -> str:
    return control(name, layer).title if layer in ("control", "rig", *HAND_EDITS) else f"{name} {layer}"


def with_fix(curve: Curve, time: float, value: float) -> Curve:
    """Add a key to a hand edit, joined to its neighbours only where they are near, or were joined already."""
    index = bisect_left(curve.keys, time, key=lambda key: key.time)
    before, after = curve.keys[max(index - 1, 0) : index], curve.keys[index : index + 1]
    if before and after and before[0].ease != "release":
        return curve.with_key(time, value, before[0].ease)

    def ease(gap: float, near: Ease = "smooth") -> Ease:
        return "release" if gap > LONGEST_JOIN else "smooth" if near == "release" else near

    joined = [replace(key, ease=ease(time - key.time, key.ease)) for key in before]
    return curve.with_keys([*joined, Key(time, value, ease(after[0].time - time if after else 0))])


class ChannelSampler:
    """The channels across a lane's view. They are computed again only if more than hand edits has changed."""

    def __init__(self, lane: Lane) -> None:
        self.lane = lane
        self._sources: object = None
        self._edits: object = None
        self._generated = self._finished = np.empty((0, 0))

    @property
    def times(self) -> np.ndarray:
        """Times on a grid that stays put as the view pans, or a long line's curve would shimmer."""
        axis = self.lane.state.axis
        step = 0.02 * 2 ** math.ceil(math.log2(axis.pixel * 1.5 / 0.02))
        return np.arange(axis.start // step, axis.end // step + 2) * step

    def channel(self, name: str) -> tuple[np.ndarray, np.ndarray] | None:
        """Return a channel at `times`, before and after hand edits, or None if the line has no take."""
        state, direction = self.lane.state, self.lane.direction
        if not (performance := state.performance):
            return None
        beneath = {layer: named for layer, named in direction.curves.items() if layer not in HAND_EDITS}
        line = state.line
        sources = (
            state.axis,
            state.generated,
            replace(direction, curves=beneath),
            state.span,
            line.trim,
            line.handle_modes,
        )
        if sources != self._sources:
            self._sources, self._edits, self._generated = sources, None, line.animation().unedited_at(self.times)
        if direction is not self._edits:
            self._edits, self._finished = direction, self._generated.copy()
            performance.retouch(self._finished, self.times)
        return self._generated[:, COLUMN[name]], self._finished[:, COLUMN[name]]


@dataclass(eq=False)
class Trace:
    """A channel with its hand edits, or a slider's curve. Each has its own scale, which fills the lane's height."""

    sampler: ChannelSampler
    name: str
    layer: Layer
    """Where new keys go."""
    held_limits: Span | None = None
    """The scale during a drag, when it must not change."""

    @property
    def by_hand(self) -> bool:
        return self.layer in HAND_EDITS

    @property
    def layers(self) -> tuple[Layer, ...]:
        return HAND_EDITS if self.by_hand else (self.layer,)

    @property
    def curves(self) -> dict[Layer, Curve]:
        return {layer: self.sampler.lane.direction.curve(self.name, layer) for layer in self.layers}

    def shows(self, name: str, layer: Layer) -> bool:
        return name == self.name and layer in self.layers

    def sampled(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return sample times across the view, and the generated and the final values at them."""
        times = self.sampler.times
        if self.by_hand and (channel := self.sampler.channel(self.name)):
            return times, *channel
        return times, np.empty(0), self.curves[self.layer].at(times)

    def limits(self) -> Span:
        """Return the values at the bottom and the top. The range of an angle fits its curve."""
        if self.held_limits:
            return self.held_limits
        if self.name not in HEAD and self.name not in GAZE:
            limits = control(self.name, "override" if self.by_hand else self.layer)
            return limits.low, limits.high
        reach = LEAST_DEGREES * math.ceil(1.2 * np.abs(np.r_[self.sampled()[1:]]).max(initial=1) / LEAST_DEGREES)
        return -reach, reach

    @property
    def unit(self) -> float:
        """The value that one pixel covers."""
        low, high = self.limits()
        return (high - low) / (self.sampler.lane.height - 2 * PADDING)

    def y(self, values: np.ndarray) -> np.ndarray:
        return np.interp(values, self.limits(), (self.sampler.lane.height - PADDING, PADDING))

    def value(self, y: float) -> float:
        return self.limits()[1] - self.unit * (y - PADDING)

    def beneath(self, layer: Layer, times: list[float]) -> np.ndarray:
        """Return what a layer's keys are added to at some times: the generated channel for "add", and else 0."""
        line = self.sampler.lane.state.line
        if not (layer == "add" and line.variant and times):
            return np.zeros(len(times))
        return line.animation().unedited_at(np.array(times))[:, COLUMN[self.name]]

    def dots(self, start: float, end: float) -> list["Dot"]:
        dots = []
        for layer, curve in self.curves.items():
            keys = curve.keys_within(start, end)
            levels = self.beneath(layer, [key.time for key in keys]) + [key.value for key in keys]
            dots += [Dot(self, layer, key, y) for key, y in zip(keys, self.y(levels).tolist(), strict=True)]
        return dots

    def with_key(self, direction: Direction, time: float, level: float) -> Direction:
        """Add a key that puts the final curve at `level`."""
        curve, value = direction.curve(self.name, self.layer), level - self.beneath(self.layer, [time])[0]
        separate = self.by_hand and self.name not in HEAD and self.name not in GAZE
        curve = with_fix(curve, time, value) if separate else curve.with_key(time, value)
        return direction.with_curve(self.name, curve, self.layer)


@dataclass(frozen=True)
class Dot:
    """A key as it is drawn, on the final curve: an additive key's height includes the generated value."""

    trace: Trace
    layer: Layer
    key: Key
    y: float

    @property
    def place(self) -> Place:
        return self.trace.name, self.layer, self.key.time

    def tangents(self) -> dict[int, float]:
        """Return the slope on each side, -1 or 1, where a smooth segment meets the key."""
        curve = self.trace.curves[self.layer]
        index, (into, out) = curve.keys.index(self.key), curve.tangents_of(self.key)
        segments = {-1: (index - 1, into), 1: (index, out)}
        return {
            side: slope
            for side, (first, slope) in segments.items()
            if 0 <= first < len(curve.keys) - 1 and curve.keys[first].ease == "smooth"
        }
