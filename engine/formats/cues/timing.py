"""Choosing when the drawing changes."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..common.clip import Clip
from .drawings import DRAWINGS, fit_drawings

REST = "X"
CHANGE_COST = 0.01
"""The penalty for a change of drawing, in seconds of perfect fit."""


class MouthCue(NamedTuple):
    start: int
    stop: int
    drawing: str


def mouth_cues(clip: Clip, rate: Fraction, ticks: int) -> list[MouthCue]:
    """Choose cues for `ticks` steps at `rate`. None is shorter than the hold, and every closure is shown."""
    take = clip.take.baked()
    fits, closures = fit_drawings(take)
    edges = float(clip.start) + np.arange(ticks + 1) / float(rate)
    middles = (edges[:-1] + edges[1:]) / 2
    scores = np.stack([np.interp(middles, take.times, fit) for fit in fits.T], axis=1)

    first = clip.start * rate
    shut = [math.floor(frame * rate / take.rate - first) for frame in closures.tolist()]
    hold = min(max(math.ceil(Fraction(str(clip.options.hold)) * rate), 1), ticks)
    # This bonus exceeds any score that showing a closure can displace.
    scores[[tick for tick in shut if 0 <= tick < ticks], DRAWINGS.index("A")] += 4 * hold + 2 * CHANGE_COST * rate
    return best_cues(scores, hold, CHANGE_COST * float(rate))


def best_cues(scores: np.ndarray, hold: int, change_cost: float) -> list[MouthCue]:
    """Find the best path through (ticks, drawings) scores with each drawing held `hold` ticks or more (Viterbi)."""
    ticks = len(scores)
    totals = np.vstack([np.zeros(scores.shape[1]), scores.cumsum(axis=0)])
    # The best score of a path whose last cue began at or before each tick, less that drawing's total up to the cue.
    begun = np.zeros_like(totals)
    for start in range(hold, ticks + 1, hold):
        block = np.arange(start, min(start + hold, ticks + 1))
        ended = (begun[block - hold] + totals[block]).max(axis=1, keepdims=True) - change_cost
        begun[block] = np.maximum(np.maximum.accumulate(ended - totals[block]), begun[start - 1])

    by_drawing = np.ascontiguousarray(begun.T)
    cues, stop = [], ticks
    while stop:
        drawing = int((begun[stop - hold] + totals[stop]).argmax())
        start = int(by_drawing[drawing].searchsorted(begun[stop - hold, drawing]))
        cues.append(MouthCue(start, stop, DRAWINGS[drawing]))
        stop = start
    return cues[::-1]


def hundredths(clip: Clip) -> list[MouthCue]:
    """Choose cues in whole hundredths of a second, as Rhubarb does."""
    return mouth_cues(clip, Fraction(100), max(math.floor(100 * clip.duration), 1))
