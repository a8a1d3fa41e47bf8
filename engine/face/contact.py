"""Making a character's lips meet where the take's do, and never cross."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .channels import COLUMN, SHAPES, sides
from .lips import jaw_opening
from .reference import gap_terms
from .visemes import OPEN

JAW_LEVERS = ("mouthClose", "jawOpen", *sides("mouthLowerDown"), *sides("mouthUpperUp"), "mouthShrugLower")
VISEME_LEVERS: tuple[str, ...] = ("PP", "jawOpen", "aa")

TOUCHING = 1.5
"""Millimetres, on a mouth of the reference's size. Lips that rest this near were modelled as closed."""
SAME_MOUTH = 1.5
"""Millimetres. A mouth this near the reference's in every shape is that mouth, measured at another spot."""


@dataclass(frozen=True, eq=False)
class Contact:
    rest: float
    """The character's gap at rest, in millimetres."""
    slopes: np.ndarray
    """What each of `CHANNELS` adds to it."""
    scale: float
    """Its millimetres for each of the reference head's."""
    levers: tuple[str, ...]
    """The channels that may be changed, each as far as it goes before the next."""
    release: tuple[float, float]
    """The reference gaps over which the character is handed back to its own shapes."""

    @classmethod
    def calibrate(cls, rest: float, slopes: np.ndarray) -> Self | None:
        """None where neither the jaw nor the viseme "aa" opens these lips."""
        reference = np.pad(gap_terms(), (0, len(slopes) - len(SHAPES))).astype(np.float64)
        if np.abs(np.r_[rest, slopes] - reference).max() < SAME_MOUTH:
            rest, slopes = reference[0], reference[1:]
        jaw, vowel = slopes[COLUMN["jawOpen"]], slopes[COLUMN["aa"]]
        if max(jaw, vowel) <= 0:
            return None
        usable = {name for name, column in COLUMN.items() if abs(slopes[column]) > max(jaw, vowel) / 30}
        scale = max(vowel, 0) / OPEN["aa"][0] + max(jaw, 0) / jaw_opening()
        levers, release = (VISEME_LEVERS, (1.0, 3.0)) if vowel > 0 else (JAW_LEVERS, (5.0, 15.0))
        return cls(rest, slopes, float(scale), tuple(name for name in levers if name in usable), release)

    def correct(self, values: np.ndarray, reference_gap: np.ndarray, ceilings: np.ndarray) -> None:
        """Change rows of `CHANNELS` in place. The change is continuous in them, so it adds no jitter."""
        reference_rest = gap_terms()[0]
        closed = self.rest if self.rest <= TOUCHING * self.scale else reference_rest * self.scale
        own = np.einsum("fc,c->f", values, self.slopes)
        wanted = self.scale * (reference_gap - reference_rest)
        wanted += (own - wanted) * np.interp(reference_gap, self.release, (0, 1))
        # Lips that were modelled to overlap, for a tight seal, may go on doing so.
        error = np.maximum(closed + wanted, min(closed, 0)) - (self.rest + own)
        for column in (COLUMN[name] for name in self.levers):
            moved = np.clip(values[:, column] + error / self.slopes[column], 0, ceilings[column])
            error -= (moved - values[:, column]) * self.slopes[column]
            values[:, column] = moved
