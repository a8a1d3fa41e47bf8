"""Lip contact: closing a character's lips where the take's are closed, and keeping them from crossing."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from .channels import COLUMN, SHAPES, sides
from .emotions import DRIVER, EMOTIONS
from .lips import jaw_opening
from .reference import gap_terms
from .visemes import OPEN

JAW_ADJUSTABLE = ("mouthClose", "jawOpen", *sides("mouthLowerDown"), *sides("mouthUpperUp"), "mouthShrugLower")
VISEME_ADJUSTABLE: tuple[str, ...] = ("PP", "jawOpen", "aa")
YIELDING = (*EMOTIONS, *sides("mouthSmile"), *sides("mouthFrown"), *sides("mouthStretch"), "mouthFunnel", "mouthPucker")
"""The channels that are reduced, if they part the lips and nothing else can close them."""
OVERLAP = 2.0
"""Millimetres, on a mouth of the reference size. Closed lips keep at most this much of a modelled overlap."""
STRONG = 4.0
"""Millimetres, on a mouth of the reference size. A channel that moves the lips less is raised only in proportion."""

TOUCHING = 1.5
"""Millimetres, on a mouth of the reference size. Lips with at most this gap at rest were modelled as closed."""
SAME_MOUTH = 1.5
"""Millimetres. A mouth this close to the reference in every shape is the same mouth, measured at another point."""


@dataclass(frozen=True, eq=False)
class Contact:
    rest: float
    """The character's gap at rest, in millimetres."""
    slopes: np.ndarray
    """The millimetres that each of `DRIVERS` adds to the gap."""
    scale: float
    """The size of the character's mouth relative to the reference head's."""
    adjustable: tuple[str, ...]
    """The channels that may be changed, in order. Each is used up to its limit before the next."""
    release: tuple[float, float]
    """The range of reference gaps, in millimetres, over which the correction fades out."""
    most_added: dict[str, float] = field(default_factory=dict)
    """The most that a channel may be raised by, where there is a limit."""
    jaw_shut: float = 0
    """The jawOpen, 0 or less, at which a mouth that was modelled open is shut."""
    least_gap: float = -np.inf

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

    def guarded(self, jaw_reverses: bool) -> Self:
        """Return a copy that limits weak shapes, reduces expressions, and shuts a jaw that can turn backward."""
        slopes = {name: self.slopes[column] / self.scale for name, column in DRIVER.items()}
        if np.array_equal(self.slopes[: len(SHAPES)], gap_terms()[1:]):
            return self
        yielding = [name for name in YIELDING if slopes[name] > 1]
        most_added = {name: abs(slopes[name]) / STRONG / 2 for name in self.adjustable if abs(slopes[name]) < STRONG}
        guarded = replace(self, most_added=most_added | dict.fromkeys(yielding, 0.0), least_gap=-OVERLAP * self.scale)
        if slopes["aa"] > 0:
            return replace(guarded, adjustable=(*yielding, *self.adjustable), release=(1.0, 4.0))
        guarded = replace(guarded, adjustable=(*self.adjustable[:2], *yielding, *self.adjustable[2:]))
        if jaw_reverses and self.rest > TOUCHING * self.scale:
            shut = float(gap_terms()[0]) * self.scale
            return replace(guarded, jaw_shut=(shut - self.rest) / self.slopes[COLUMN["jawOpen"]], rest=shut)
        return guarded

    def correct(self, values: np.ndarray, reference_gap: np.ndarray, ceilings: np.ndarray) -> None:
        """Correct (T, D) values in place, given (T,) reference gaps. This is continuous, so it adds no jitter."""
        reference_rest = gap_terms()[0]
        closed = max(self.rest, self.least_gap) if self.rest <= TOUCHING * self.scale else reference_rest * self.scale
        own = np.einsum("fc,c->f", values, self.slopes)
        wanted = self.scale * (reference_gap - reference_rest)
        wanted += (own - wanted) * np.interp(reference_gap, self.release, (0, 1))
        # Lips that were modelled to overlap, for a tight seal, keep that overlap.
        error = np.maximum(closed + wanted, min(closed, 0)) - (self.rest + own)
        for name in self.adjustable:
            column = DRIVER[name]
            ceiling = np.minimum(ceilings[column], values[:, column] + self.most_added.get(name, np.inf))
            moved = np.clip(values[:, column] + error / self.slopes[column], 0, ceiling)
            error -= (moved - values[:, column]) * self.slopes[column]
            values[:, column] = moved
        values[:, COLUMN["jawOpen"]] += self.jaw_shut
