"""How well each of Rhubarb's nine mouth drawings fits each moment of a take."""

import numpy as np

from ...face.channels import SHAPES, VISEMES
from ...face.reference import lip_gap, lip_width
from ...face.sampling import CLOSURE
from ...face.take import Take
from ...timing.runs import runs

DRAWINGS = "XABCDEFGH"
"""Rest; shut (p, b, m); teeth; open; wide open; rounded; puckered; lip on teeth (f, v); tongue up (l)."""

OF_VISEME = {
    "sil": "X", "PP": "A", "FF": "G", "TH": "H", "DD": "B", "kk": "B", "CH": "B", "SS": "B", "nn": "B", "RR": "E",
    "aa": "D", "E": "C", "ih": "B", "oh": "E", "ou": "F",
}  # fmt: skip
WHEN_WIDE = {"nn": "H", "ih": "C"}
"""The drawings that these visemes get when the lips are far apart."""

OPEN, WIDE = 6.0, 12.0
"""Lip gaps, in millimetres."""
ROUNDED = 3.0
"""A mouth this many millimetres narrower than the speaker's median is rounded."""
LONGEST_CLOSURE = 0.3
"""Seconds. Lips that stay together for longer are resting."""
LIKELY = 0.3
"""The probability of p, b or m above which closed lips count as one of those sounds."""


def fit_drawings(take: Take) -> tuple[np.ndarray, np.ndarray]:
    """Return (T, 9) drawing scores, with rows that sum to 1, and the frames where the lips close for p, b or m."""
    weights = take.values[:, : len(SHAPES)]
    gap = lip_gap(weights)
    if (take["sil"] < 0.5).any() or take["loudness"].any():
        fits, shut = _viseme_fits(take, gap), (take["PP"] > 0.5) | ((take["PP"] > LIKELY) & (gap <= CLOSURE))
    else:
        # Trackers leave closed lips a little apart, by an amount that differs from face to face.
        gap = gap - min(np.percentile(gap, 5), OPEN)
        shut = _brief(gap <= CLOSURE / 2, round(LONGEST_CLOSURE * take.rate))
        fits = _tracked_fits(take, gap, lip_width(weights), shut)
    return fits, np.array([start + gap[start:stop].argmin() for start, stop in runs(shut)], np.intp)


def _viseme_fits(take: Take, gap: np.ndarray) -> np.ndarray:
    usual, wide = (_one_hot([(OF_VISEME | other)[name] for name in VISEMES]) for other in ({}, WHEN_WIDE))
    fits = np.where(gap[:, None] < WIDE, take[VISEMES] @ usual, take[VISEMES] @ wide)
    # An "aa" that the jaw passes over quickly is drawn less wide.
    half_open, wide_open = DRAWINGS.index("C"), DRAWINGS.index("D")
    fits[gap < WIDE, half_open] += fits[gap < WIDE, wide_open]
    fits[gap < WIDE, wide_open] = 0
    return fits


def _tracked_fits(take: Take, gap: np.ndarray, width: np.ndarray, shut: np.ndarray) -> np.ndarray:
    """Score the drawings from the lip pose, for tracked takes, which have no visemes. The first true condition wins."""
    rounded = width < np.median(width) - ROUNDED
    conditions = {
        "A": shut,
        "X": (gap <= CLOSURE / 2) & ~rounded,
        "G": (take["mouthRollLower"] - take["mouthRollUpper"] > 0.2) & (gap < OPEN),
        "F": rounded & (gap < WIDE),
        "E": rounded,
        "B": gap < OPEN,
        "C": gap < WIDE,
        "D": gap >= WIDE,
    }
    return _one_hot(list(conditions))[np.argmax(list(conditions.values()), axis=0)]


def _one_hot(drawings: list[str]) -> np.ndarray:
    return np.eye(len(DRAWINGS))[[DRAWINGS.index(drawing) for drawing in drawings]]


def _brief(flags: np.ndarray, longest: int) -> np.ndarray:
    """Keep only the short runs, except any at the very start or end, which are the rest pose around a line."""
    brief = np.zeros_like(flags)
    for start, stop in runs(flags):
        brief[start:stop] = stop - start <= longest and start > 0 and stop < len(flags)
    return brief
