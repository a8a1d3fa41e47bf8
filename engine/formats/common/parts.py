"""Limiting an animation to some parts of the face."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ...errors import LipwrightError
from ...face.channels import COLUMN, GAZE, HEAD, MOUTH, SHAPES, UPPER_FACE, VISEMES
from ...face.take import Animation, CustomCurves, Take

PARTS = {
    "mouth": (*MOUTH, *VISEMES),
    "upper": UPPER_FACE,
    "eyes": (*(name for name in SHAPES if name.startswith("eye")), *GAZE),
    "head": HEAD,
}
"""The channels of each part."""
ALL_PARTS = tuple(PARTS)


def checked_parts(parts: Collection[str]) -> tuple[str, ...]:
    """Return the parts in their usual order. Raise `LipwrightError` if there are none, or if one is unknown."""
    if unknown := set(parts) - PARTS.keys():
        raise LipwrightError(f"There is no part called '{min(unknown)}': choose from {', '.join(PARTS)}.")
    if not parts:
        raise LipwrightError(f"Choose at least one part: {', '.join(PARTS)}.")
    return tuple(part for part in PARTS if part in parts)


def channels_of(parts: Collection[str]) -> list[str]:
    return [channel for part in parts for channel in PARTS[part]]


def limited(take: Animation, parts: Collection[str]) -> Animation:
    """Return an animation in which all but these parts are at rest."""
    left_out = [COLUMN[channel] for channel in channels_of(PARTS.keys() - parts)]
    return _Limited(take, left_out) if left_out else take


@dataclass(frozen=True, eq=False)
class _Limited:
    whole: Animation
    left_out: list[int]

    @property
    def rate(self) -> Fraction:
        return self.whole.rate

    @property
    def duration(self) -> Fraction:
        return self.whole.duration

    @property
    def origin(self) -> Fraction:
        return self.whole.origin

    @property
    def model(self) -> str:
        return self.whole.model

    def __len__(self) -> int:
        return len(self.whole)

    def rows(self, frames: range) -> np.ndarray:
        return self._at_rest(self.whole.rows(frames).copy())

    def retouch(self, values: np.ndarray, times: np.ndarray) -> None:
        fitted = values[:, self.left_out]
        self.whole.retouch(values, times)
        values[:, self.left_out] = fitted

    def custom_curves(self, times: np.ndarray) -> CustomCurves:
        return self._kept(self.whole.custom_curves(times))

    def baked(self) -> Take:
        take = self.whole.baked()
        return replace(take, values=self._at_rest(take.values.copy()), custom=self._kept(take.custom))

    def _kept(self, curves: CustomCurves) -> CustomCurves:
        """Leave out the emotions and the rig's own shapes, which go with the upper face."""
        has_upper = COLUMN[UPPER_FACE[0]] not in self.left_out
        return {key: curve for key, curve in curves.items() if has_upper or key == ("control", "snap")}

    def _at_rest(self, values: np.ndarray) -> np.ndarray:
        values[:, self.left_out] = np.equal(self.left_out, COLUMN["sil"])
        return values
