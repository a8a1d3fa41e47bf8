"""Fitting a speaker's habits: how their head, eyes and brows move, against the default motion on the same sound."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ..audio.pitch import pitch_track
from ..direction import Direction
from ..face.take import Take
from ..layers.filters import RATE
from ..layers.idle import add_idle_motion
from ..layers.performance import Performance
from .examples import Example
from .motion_statistics import MotionStatistics, motion_statistics

SEEDS = 8
"""The generated takes whose statistics are averaged, since lines vary."""
PRIOR = 3
"""The weight of the default habits in the fit, as seconds of footage."""
SPEED_EXPONENT = 0.6
"""The head's speed, for a fixed range of motion, is about proportional to `Habits.beats` to this power."""


def fit_habits(examples: Sequence[Example], guides: Sequence[Take]) -> dict[str, float]:
    """Fit the numbers of `Habits`. `guides` holds the model's take of each example's sound, synchronised with it."""
    pairs = [(example, guide) for example, guide in zip(examples, guides, strict=True) if example.seen.any()]
    seconds = np.array([example.seen.sum() / RATE for example, _ in pairs])
    filmed = np.average([_while_seen(example.take, example.seen) for example, _ in pairs], 0, seconds)
    default = np.average([_default_statistics(*pair) for pair in pairs], 0, seconds)
    # A curve that never moves was not captured, as the head is not in some phone takes.
    measured = np.minimum(filmed, default) > 1e-4
    confidence = seconds.sum() / (seconds.sum() + PRIOR)
    ratios = np.divide(filmed, default, out=np.ones_like(filmed), where=measured) ** confidence
    habits = dict(zip(MotionStatistics._fields, ratios.tolist(), strict=True))
    habits["beats"] = (habits.pop("speed") / ratios[:3].mean()) ** (1 / SPEED_EXPONENT)
    habits["lopsided"] = confidence * np.average([example.lopsided for example, _ in pairs], 0, seconds)
    return {name: float(value) for name, value in habits.items()}


def _default_statistics(example: Example, guide: Take) -> np.ndarray:
    pitch = pitch_track(example.recording.samples, len(guide), RATE)
    takes = (Performance(add_idle_motion(guide, seed, pitch=pitch), Direction()).baked() for seed in range(SEEDS))
    return np.mean([_while_seen(take, example.seen) for take in takes], axis=0)


def _while_seen(take: Take, seen: np.ndarray) -> MotionStatistics:
    return motion_statistics(replace(take, values=take.values[seen], duration=Fraction(int(seen.sum()), RATE)))
