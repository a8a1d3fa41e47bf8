"""Cutting speech into phrases of a second or two, each of which gets one emotion."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from ..audio import SAMPLE_RATE

TICKS = 100
"""Ticks in a second."""
TICK = SAMPLE_RATE // TICKS
BELOW_PEAK, ABOVE_FLOOR = 22, 7
"""Decibels. Speech lies within the first of the loudest sound nearby, and the second above the quietest."""
NEARBY, PAUSE, SHORTEST, LONGEST = 300, 45, 40, 240
"""Ticks."""
SILENCE = 1e-11


def phrases(samples: np.ndarray) -> list[range]:
    """Find the phrases, each as a range of ticks."""
    blocks = samples[: len(samples) // TICK * TICK].reshape(-1, TICK)
    if len(blocks) < SHORTEST:
        return []
    power = np.concatenate([_without_rumble(part).var(1) for part in np.array_split(blocks, len(blocks) // 1000 + 1)])
    level = 10 * np.log10(np.convolve(power, np.full(5, 0.2), "same") + SILENCE)
    peak, floor = maximum_filter1d(level, 2 * NEARBY), minimum_filter1d(level, 2 * NEARBY)
    spoken = np.flatnonzero(level > np.maximum(peak - BELOW_PEAK, floor + ABOVE_FLOOR))
    runs = np.split(spoken, np.flatnonzero(np.diff(spoken) > PAUSE) + 1)
    lulls = uniform_filter1d(level, 15)
    return [part for run in runs if len(run) >= SHORTEST / 2 for part in _split(range(run[0], run[-1] + 1), lulls)]


def _without_rumble(blocks: np.ndarray) -> np.ndarray:
    return blocks[:, 4:] - blocks[:, :-4]


def _split(ticks: range, lulls: np.ndarray) -> Iterator[range]:
    """Cut a long run where it is quietest, away from its ends."""
    while len(ticks) > LONGEST:
        places = ticks[LONGEST * 2 // 5 : min(LONGEST, len(ticks) - LONGEST * 2 // 5)]
        cut = places[int(lulls[places.start : places.stop].argmin())]
        yield range(ticks.start, cut)
        ticks = range(cut, ticks.stop)
    if len(ticks) >= SHORTEST:
        yield ticks
