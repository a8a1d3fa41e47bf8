"""What a character does on a run of frames."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Poses:
    weights: np.ndarray
    """Frames by the character's `shape_names`, float32."""
    joints: tuple[int, ...]
    """The indices of the driven joints, in rising order. The others stay at rest."""
    rotations: np.ndarray
    """Frames by `joints` by 4, float32: each joint's whole local rotation, in xyzw order."""

    def __len__(self) -> int:
        return len(self.weights)
