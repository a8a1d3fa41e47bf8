"""A character's shape weights and joint transforms over a range of frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Poses:
    weights: np.ndarray
    """(T, S) float32, in the order of the character's `shape_names`."""
    joints: tuple[int, ...]
    """The indices of the driven joints, in ascending order. The others stay at rest."""
    rotations: np.ndarray
    """(T, J, 4) float32: each driven joint's full local rotation, as an xyzw quaternion."""
    shifts: np.ndarray | None = None
    """(T, J, 3) float32: the metres added to each driven joint's local translation. None if the mapping shifts none."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Concatenate the frames of several poses of one puppet."""
        shifts = [part.shifts for part in parts if part.shifts is not None]
        return cls(
            np.concatenate([part.weights for part in parts]),
            parts[0].joints,
            np.concatenate([part.rotations for part in parts]),
            np.concatenate(shifts) if shifts else None,
        )

    def __len__(self) -> int:
        return len(self.weights)

    def frames(self, chosen: slice | list[int]) -> Self:
        """Return the poses of some of the frames."""
        shifts = None if self.shifts is None else self.shifts[chosen]
        return type(self)(self.weights[chosen], self.joints, self.rotations[chosen], shifts)
