"""Moving the mouth's generated motion in time: a piecewise linear time warp that is the identity away from its keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .curve import SAME_TIME, as_floats

LONGEST_SHIFT = 1.0
"""The most seconds that the motion can be moved."""
MARGIN = 0.06
"""The seconds on each side of a move that are compressed or stretched to make room for it."""


@dataclass(frozen=True, order=True)
class TimeKey:
    """A key of the time warp: the mouth that was generated at `source` seconds is shown at `time`."""

    time: float
    source: float

    def __post_init__(self) -> None:
        as_floats(self, "time", "source")
        limited = min(max(self.time, self.source - LONGEST_SHIFT), self.source + LONGEST_SHIFT)
        object.__setattr__(self, "time", limited)

    def precedes(self, other: "TimeKey") -> bool:
        return other.time - self.time > SAME_TIME and other.source - self.source > SAME_TIME


def source_times(keys: Sequence[TimeKey], times: np.ndarray) -> np.ndarray:
    """Return the times whose generated mouth is shown at `times`."""
    if not keys:
        return times
    shown, source = _knots(keys)
    return times + np.interp(times, shown, source - shown)


def shown_times(keys: Sequence[TimeKey], times: np.ndarray) -> np.ndarray:
    """Return the times at which the mouth that was generated at `times` is shown."""
    return source_times([TimeKey(key.source, key.time) for key in keys], times)


def _knots(keys: Sequence[TimeKey]) -> np.ndarray:
    """Return the (2, N) shown and source times of the keys, and of the points where the warp becomes the identity."""

    def margins(key: TimeKey) -> tuple[float, float]:
        return min(key.time, key.source) - MARGIN, max(key.time, key.source) + MARGIN

    knots = [(margins(keys[0])[0],) * 2, (keys[0].time, keys[0].source)]
    for key, following in pairwise(keys):
        if (start := margins(key)[1]) < (end := margins(following)[0]):
            knots += [(start, start), (end, end)]
        knots.append((following.time, following.source))
    return np.array([*knots, (margins(keys[-1])[1],) * 2]).T
