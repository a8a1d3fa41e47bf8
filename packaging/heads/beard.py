"""A trimmed beard and moustache, painted on the skin so that they follow every shape and hide no part of the lips."""

import numpy as np

from .design import Beard
from .paint import mix, noise, rgb
from .surface import blob, ramp


def bearded(color: np.ndarray, places: np.ndarray, beard: Beard, rng: np.random.Generator) -> np.ndarray:
    across, height, depth = abs(places[:, 0]), places[:, 1], places[:, 2]
    cheek_line = np.interp(across, (0, 14, 24, 33, 46, 60, 70), (681, 681, 677, 670, 673, 692, 730))
    neck_line = np.interp(depth, (60, 75, 95, 115), (672, 640, 618, 608))
    grown = ramp(height - cheek_line, 4, -5) * ramp(height - neck_line, -7, 8) * ramp(depth, 66, 78)
    grown *= 1 - 0.85 * blob(places, (15, 647, 150), (10, 5, 30))
    grown *= beard.density * (beard.cheeks + (1 - beard.cheeks) * ramp(across, 38, 27))

    # Hairs fan out from under the nose.
    fan = across - 0.5 * (682 - height) * ramp(across, 0, 22) * ramp(height, 645, 668) * ramp(across, 45, 25)
    combed = np.stack([np.sign(places[:, 0]) * fan, height / (2 * beard.length), depth / 1.5], axis=1)
    hairs, clumps = noise(rng, combed / 0.42), noise(rng, combed / 1.5)
    color = mix(color, rgb(beard.color) * 0.72, 0.62 * grown)
    shades = rgb(beard.color) * (0.95 + 0.1 * hairs + 0.05 * clumps)[:, None]
    return mix(color, shades, 0.85 * ramp(2.6 * grown + 0.7 * hairs + 0.15 * clumps, 1, 3.2) * ramp(grown, 0, 0.15))
