"""A character's shape weights and joint rotations over a range of frames."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Poses:
    weights: np.ndarray
    """(T, S) float32, in the order of the character's `shape_names`."""
    joints: tuple[int, ...]
    """The indices of the driven joints, in ascending order. The others stay at rest."""
    rotations: np.ndarray
    """(T, J, 4) float32: each driven joint's full local rotation, as an xyzw quaternion."""

    def __len__(self) -> int:
        return len(self.weights)
