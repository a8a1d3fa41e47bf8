"""Lip contact: closing a character's lips where the take's are closed, and keeping them from crossing."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .channels import COLUMN, SHAPES, sides
from .lips import jaw_opening
from .reference import gap_terms
from .visemes import OPEN

JAW_ADJUSTABLE = ("mouthClose", "jawOpen", *sides("mouthLowerDown"), *sides("mouthUpperUp"), "mouthShrugLower")
VISEME_ADJUSTABLE: tuple[str, ...] = ("PP", "jawOpen", "aa")

TOUCHING = 1.5
"""Millimetres, on a mouth of the reference size. Lips with at most this gap at rest were modelled as closed."""
SAME_MOUTH = 1.5
"""Millimetres. A mouth this close to the reference in every shape is the same mouth, measured at another point."""


@dataclass(frozen=True, eq=False)
class Contact:
    rest: float
    """The character's gap at rest, in millimetres."""
    slopes: np.ndarray
    """The millimetres that each of `CHANNELS` adds to the gap."""
    scale: float
    """The size of the character's mouth relative to the reference head's."""
    adjustable: tuple[str, ...]
    """The channels that may be changed, in order. Each is used up to its limit before the next."""
    release: tuple[float, float]
    """The range of reference gaps, in millimetres, over which the correction fades out."""

    @classmethod
    def calibrate(cls, rest: float, slopes: np.ndarray) -> Self | None:
        """Calibrate from the lips' gap at rest and its slopes. Return None if neither the jaw nor "aa" opens them."""
        reference = np.pad(gap_terms(), (0, len(slopes) - len(SHAPES))).astype(np.float64)
        if np.abs(np.r_[rest, slopes] - reference).max() < SAME_MOUTH:
            rest, slopes = reference[0], reference[1:]
        jaw, vowel = slopes[COLUMN["jawOpen"]], slopes[COLUMN["aa"]]
        if max(jaw, vowel) <= 0:
            return None
        usable = {name for name, column in COLUMN.items() if abs(slopes[column]) > max(jaw, vowel) / 30}
        scale = max(vowel, 0) / OPEN["aa"][0] + max(jaw, 0) / jaw_opening()
        adjustable, release = (VISEME_ADJUSTABLE, (1.0, 3.0)) if vowel > 0 else (JAW_ADJUSTABLE, (5.0, 15.0))
        return cls(rest, slopes, float(scale), tuple(name for name in adjustable if name in usable), release)

    def correct(self, values: np.ndarray, reference_gap: np.ndarray, ceilings: np.ndarray) -> None:
        """Correct (T, C) values in place, given (T,) reference gaps. This is continuous, so it adds no jitter."""
        reference_rest = gap_terms()[0]
        closed = self.rest if self.rest <= TOUCHING * self.scale else reference_rest * self.scale
        own = np.einsum("fc,c->f", values, self.slopes)
        wanted = self.scale * (reference_gap - reference_rest)
        wanted += (own - wanted) * np.interp(reference_gap, self.release, (0, 1))
        # Lips that were modelled to overlap, for a tight seal, keep that overlap.
        error = np.maximum(closed + wanted, min(closed, 0)) - (self.rest + own)
        for column in (COLUMN[name] for name in self.adjustable):
            moved = np.clip(values[:, column] + error / self.slopes[column], 0, ceilings[column])
            error -= (moved - values[:, column]) * self.slopes[column]
            values[:, column] = moved
