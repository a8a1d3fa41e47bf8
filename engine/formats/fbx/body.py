"""An animation of the character's own file, which a line can be laid over."""

from typing import NamedTuple

import numpy as np

from ...characters.fbx.graph import Properties, array
from ...characters.fbx.nodes import Node
from ..common.cubic import EXACT, HermiteCurve
from .document import leaves, with_children

CONSTANT, CUBIC = 2, 8
"""Bits of a key's flags."""
WEIGHT, ROTATION, TRANSLATION = "DeformPercent", "Lcl Rotation", "Lcl Translation"

Property = tuple[int, str]
"""An object's id, and the name of one of its properties."""


class Track(NamedTuple):
    """A curve node, and its curves by the names of their parts, such as "d|X"."""

    node: Node
    curves: dict[str, Node]
    defaults: Properties
    """The value of each part that has no curve."""


class BodyClip(NamedTuple):
    start: int
    stop: int
    ticks_per_second: int
    layers: list[dict[Property, Track]]
    """Those that have curves."""

    @property
    def seconds(self) -> float:
        return (self.stop - self.start) / self.ticks_per_second

    def values(self, animated: Property, rest: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """Evaluate a property at (T,) times from the clip's start. One with no curve node stays at `rest`."""
        values = np.tile(rest, (len(seconds), 1))
        if track := self.layers[0].get(animated):
            for axis, part in enumerate([f"d|{WEIGHT}"] if animated[1] == WEIGHT else ["d|X", "d|Y", "d|Z"]):
                if part in track.curves:
                    values[:, axis] = self._evaluate(track.curves[part], seconds)
                elif track.defaults.get(part):
                    values[:, axis] = track.defaults[part][0]
        return values

    def contains(self, track: Track) -> bool:
        """Tell whether all of a track's keys are between the clip's start and stop."""
        slack, times = EXACT * self.ticks_per_second, (array(curve, "KeyTime") for curve in track.curves.values())
        return all(self.start - slack <= each[0] and each[-1] <= self.stop + slack for each in times)

    def offset(self, track: Track, start: int) -> dict[str, Node]:
        """Copy a track's curves, with their keys offset so that the clip begins at the tick `start`."""
        return {
            part: with_children(curve, *leaves(KeyTime=array(curve, "KeyTime", np.int64) + (start - self.start)))
            for part, curve in track.curves.items()
        }

    def sampled(self, track: Track, seconds: np.ndarray) -> dict[str, HermiteCurve]:
        """Give each of a track's curves a key at each of (T,) times, by the names of their parts, such as "X"."""
        frames = np.arange(len(seconds))
        return {
            part.removeprefix("d|"): HermiteCurve(frames, self._evaluate(curve, seconds)[:, None])
            for part, curve in track.curves.items()
        }

    def _evaluate(self, curve: Node, seconds: np.ndarray) -> np.ndarray:
        times = (array(curve, "KeyTime", np.int64) - self.start) / self.ticks_per_second
        linear, repeats = (
            HermiteCurve(times, array(curve, "KeyValueFloat")[:, None]),
            array(curve, "KeyAttrRefCount", np.intp),
        )
        # Runs of keys share their flags, their slope out, and the slope into the next key.
        run = np.searchsorted(np.cumsum(repeats), np.arange(len(times)), "right")
        flags, stored = array(curve, "KeyAttrFlags", np.int32)[run], curve["KeyAttrDataFloat"].values[0]
        slopes, cubic = linear.tangents(), np.flatnonzero(flags[:-1] & CUBIC)
        slopes[cubic, 1, 0], slopes[cubic + 1, 0, 0] = stored.reshape(-1, 4)[run[cubic], :2].T
        return linear._replace(slopes=slopes).at(np.minimum(seconds, self.seconds), held=flags & CONSTANT > 0)[:, 0]
