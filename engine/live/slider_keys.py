"""Turning slider movements during a recording into the line's keys."""

from collections.abc import Sequence

import numpy as np

from ..direction import Curve, Direction, Key, control
from ..direction.key_reduction import thin

SPACING = 0.1
"""The seconds between samples of a slider, and so the length of a jump."""
TOLERANCE = 0.02
"""The largest error of the keys, as a fraction of the slider's range."""


def keyed(slides: Sequence[tuple[float, Direction]]) -> Direction:
    """Make a keyed direction from (time, direction) pairs that have no keys, are in order, and start at time 0."""
    times = np.arange(0, slides[-1][0] + 2 * SPACING, SPACING)
    latest = np.searchsorted([time for time, _ in slides], times, "right") - 1
    direction = slides[-1][1]
    touched = {(layer, name) for _, each in slides for layer, named in each.curves.items() for name in named}
    for layer, name in sorted(touched):
        limits = control(name, layer)
        values = np.array([each.curve(name, layer).value for _, each in slides])[latest]
        if limits.keyable and np.ptp(values):
            kept = thin(values[:, None], TOLERANCE * (limits.high - limits.low), np.empty(0, np.intp))
            keys = tuple(Key(time, value, "linear") for time, value in zip(times[kept], values[kept], strict=True))
            direction = direction.with_curve(name, Curve(keys), layer)
    return direction
