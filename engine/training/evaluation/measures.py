"""The lip measures, on curves in millimetres. docs/quality.md defines each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...audio import SAMPLE_RATE
from ...audio.recording import Recording
from ...face import reference
from ...face.channels import SHAPES
from ...face.take import Take
from ...models.phones import VOWELS
from ..corpus.phones import CLOSED, LINGUAL, LIP_TO_TEETH, LONG_VOWEL, OPEN, ROUNDED, SHORTEST_PHONE, SPREAD, Phone

Figures = Iterator[tuple[str, float]]
"""Measurements, each with its name."""

WIDENING = 0.02
EPSILON = 1e-6
UNROUNDED = tuple(name for name in VOWELS if name not in (*ROUNDED, "UH", "OY", "AW", "ER"))


@dataclass(frozen=True, eq=False)
class MouthCurves:
    """One clip as it would be exported."""

    weights: np.ndarray
    """(T, SHAPES)."""
    gap: np.ndarray
    rate: float
    phones: Sequence[Phone] = ()

    @classmethod
    def of(cls, take: Take, phones: Sequence[Phone] = ()) -> Self:
        return cls(take[SHAPES], reference.lip_gap(take.values), float(take.rate), phones)

    @property
    def width(self) -> np.ndarray:
        return reference.lip_width(self.weights)

    def between(self, start: float, end: float) -> slice:
        """Return the frames between two times in seconds, or else the one nearest to their middle."""
        first, last = int(np.ceil(start * self.rate - EPSILON)), int(end * self.rate + EPSILON)
        if last < first:
            first = last = round((start + end) / 2 * self.rate)
        return slice(int(np.clip(first, 0, len(self.gap) - 1)), last + 1)

    def least(self, curve: np.ndarray, names: tuple[str, ...]) -> list[float]:
        """Return the curve's minimum in each phone that is among `names`."""
        return [self.least_in(curve, phone) for phone in self.phones if phone.name in names]

    def least_in(self, curve: np.ndarray, phone: Phone) -> float:
        return curve[self.between(phone.start - WIDENING, phone.end + WIDENING)].min()

    def least_gaps(
        self, names: Sequence[str], before: Sequence[str], after: Sequence[str] | None = None
    ) -> list[float]:
        """Return the least gap in each phone among `names` that follows one of `before` and precedes one of `after`."""
        spoken = ["", *(phone.name for phone in self.phones), ""]
        return [
            self.least_in(self.gap, phone)
            for last, phone, following in zip(spoken, self.phones, spoken[2:], strict=False)
            if phone.name in names and last in before and (after is None or following in after)
        ]


def closed(mouths: Iterable[MouthCurves]) -> float:
    return float(np.mean([-3 <= gap <= 2 for mouth in mouths for gap in mouth.least(mouth.gap, CLOSED)]))


def without_shortest(mouth: MouthCurves) -> MouthCurves:
    """Leave out the phones that have the aligner's least length."""
    return replace(
        mouth, phones=[phone for phone in mouth.phones if phone.end - phone.start > SHORTEST_PHONE + EPSILON]
    )


def closed_after_vowels(mouths: Iterable[MouthCurves]) -> float:
    return float(np.mean([-3 <= gap <= 2 for mouth in mouths for gap in mouth.least_gaps(CLOSED, VOWELS)]))


def wrongly_closed(mouths: Iterable[MouthCurves]) -> float:
    """Return the fraction of lingual consonants, between two unrounded vowels, in which the lips meet."""
    return float(np.mean([gap <= 2 for mouth in mouths for gap in mouth.least_gaps(LINGUAL, UNROUNDED, UNROUNDED)]))


def separation(mouths: Sequence[MouthCurves]) -> float:
    """Return the probability that the gap is smaller in a P, B or M than in a lingual consonant, each after a vowel."""
    lips, tongue = (
        np.array([gap for each in mouths for gap in each.least_gaps(names, VOWELS)]) for names in (CLOSED, LINGUAL)
    )
    return float(np.mean(lips[:, None] < tongue))


def opened(mouths: Iterable[MouthCurves]) -> float:
    middles = (
        mouth.gap[mouth.between((2 * start + end) / 3, (start + 2 * end) / 3)]
        for mouth in mouths
        for name, start, end in mouth.phones
        if name in OPEN and end - start >= LONG_VOWEL - EPSILON
    )
    return float(np.mean([middle.min() >= 4 for middle in middles]))


def syllables(mouths: Iterable[MouthCurves]) -> float:
    """Return the fraction of all vowels, however short, in which the lips part by 3 mm."""
    return float(np.mean([-gap >= 3 for mouth in mouths for gap in mouth.least(-mouth.gap, VOWELS)]))


def lip_on_teeth(mouths: Iterable[MouthCurves], roll: int) -> float:
    """Return the fraction of F and V in which the gap is within 4 mm and the shape in column `roll` tucks the lip."""
    met = (
        gap <= 4 and -tuck >= 0.3
        for mouth in mouths
        for gap, tuck in zip(*(mouth.least(c, LIP_TO_TEETH) for c in (mouth.gap, -mouth.weights[:, roll])), strict=True)
    )
    return float(np.mean(list(met)))


def rounding(mouths: Sequence[MouthCurves]) -> float:
    rounded, spread = (
        np.array([width for mouth in mouths for width in mouth.least(mouth.width - np.median(mouth.width), names)])
        for names in (ROUNDED, SPREAD)
    )
    return float(np.mean(rounded[:, None] < spread))


def spoken_span(samples: np.ndarray) -> tuple[float, float]:
    """Return the times of the first and last sound within 20 dB of the loudest, widened by 0.1 s each way."""
    block = SAMPLE_RATE // 100
    power = samples[: len(samples) // block * block].reshape(-1, block).var(1)
    loud = np.flatnonzero(power > power.max() / 100)
    return loud[0] / 100 - 0.1, (loud[-1] + 1) / 100 + 0.1


def gap_correlation(mouth: MouthCurves, filmed: MouthCurves, span: tuple[float, float], lag: float = 0) -> float:
    """Correlate two gaps within `span`. A positive lag compares as if `mouth` were that many seconds late."""
    frames = np.arange(len(filmed.gap))[filmed.between(*span)]
    gap = np.interp((frames / filmed.rate + lag) * mouth.rate, np.arange(len(mouth.gap)), mouth.gap)
    return correlation(gap, filmed.gap[frames])


def film(mouth: MouthCurves, recording: Recording, track: Take) -> float:
    return gap_correlation(mouth, MouthCurves.of(track), spoken_span(recording.samples))


def travel(mouth: MouthCurves, span: tuple[float, float]) -> float:
    return float(np.ptp(np.percentile(mouth.gap[mouth.between(*span)], (5, 95))))


def correlation(one: np.ndarray, other: np.ndarray) -> float:
    """Return Pearson's correlation, or 0 if either curve is constant."""
    return float(np.corrcoef(one, other)[0, 1]) if min(np.ptp(one), np.ptp(other)) > EPSILON else 0.0


def apart(one: MouthCurves, other: MouthCurves) -> float:
    return float(sum(np.abs(d - d.mean()).mean() for d in (one.gap - other.gap, one.width - other.width)))


def acceleration(mouth: MouthCurves, span: tuple[float, float]) -> float:
    """Return the gap's root mean square acceleration, in metres per second squared."""
    return float(np.sqrt(np.mean(np.diff(mouth.gap[mouth.between(*span)], 2) ** 2)) * mouth.rate**2 / 1000)
