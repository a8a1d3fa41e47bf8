"""Sliders that are moved while a line is recorded, as that line's keys."""

from collections.abc import Sequence

import numpy as np

from ..direction import Curve, Direction, Key, control
from ..direction.key_reduction import thin

SPACING = 0.1
"""The seconds between looks at a slider, and so the time that a jump takes."""
TOLERANCE = 0.02
"""How near the keys keep to it, as a share of its range."""


def keyed(slides: Sequence[tuple[float, Direction]]) -> Direction:
    """From directions with no keys, in order, each with the time at which it was set. The first was set at 0."""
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
