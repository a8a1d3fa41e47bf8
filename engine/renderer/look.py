"""Display options for a character's surface."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Surface = Literal["shaded", "clay", "wireframe"]

CLAY = (0.66, 0.64, 0.62)
HEAT = (CLAY, (0.42, 0.62, 0.82), (0.98, 0.84, 0.32), (0.95, 0.45, 0.16), (0.72, 0.10, 0.16))
"""The heat map's sRGB colours, evenly spaced from 0 to 1."""


@dataclass(frozen=True, eq=False)
class Look:
    surface: Surface = "shaded"
    heat: np.ndarray | None = None
    """A (V,) heat map in 0..1, which colours the clay surface."""
    draft: bool = False
    """Whether to skip anti-aliasing where it is slow, as on software GL. A draft is also `coarse`."""
    coarse: bool = False
    """Whether software GL may leave out the triangles that are too small to change the picture."""


PLAIN = Look()


def heat_colors(heat: np.ndarray) -> np.ndarray:
    return np.stack([np.interp(heat, np.linspace(0, 1, len(HEAT)), channel) for channel in np.transpose(HEAT)], axis=1)
