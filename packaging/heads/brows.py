"""Eyebrows, drawn hair by hair as seen from the front. Being part of the skin, they follow every shape."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.interpolate import PchipInterpolator

from .design import Brows
from .paint import sample

LEFT, TOP, WIDTH, HEIGHT = 0, 765, 70, 35
PIXELS = 24
"""To a millimetre."""
COURSE = PchipInterpolator(
    [0, 0.12, 0.4, 0.68, 1],
    # x, y, half the thickness, and the hairs' degrees from horizontal
    [
        (11.5, 746.2, 2.3, 62),
        (16.5, 747.1, 2.8, 34),
        (29.0, 749.0, 2.7, 11),
        (41.5, 749.2, 2.2, -10),
        (54.0, 743.8, 0.6, -36),
    ],
)


def brow_cover(places: np.ndarray, brows: Brows, rng: np.random.Generator) -> np.ndarray:
    """Return the brows' opacity at each place on the plain base mesh."""
    x, y, z = places.T
    left, right = (sample(_brow(brows, rng), (side * x - LEFT) / WIDTH, (TOP - y) / HEIGHT) for side in (1, -1))
    return np.maximum(left, right) * (z > 100)


def _brow(brows: Brows, rng: np.random.Generator) -> np.ndarray:
    image = Image.new("L", (WIDTH * PIXELS, HEIGHT * PIXELS))
    pen = ImageDraw.Draw(image)
    for along, across in zip(rng.beta(1.4, 1.5, brows.hairs), rng.triangular(-1.25, 0, 1.15, brows.hairs), strict=True):
        x, y, half, degrees = COURSE(along)
        y, half = y - brows.flatness * (y - 744.5), half * brows.thickness
        # Hairs lean toward the brow's middle line, and curl over as they grow.
        angles = np.radians(degrees - 14 * across + rng.normal(0, 6) + np.linspace(12, -12, 5))
        path = np.cumsum(np.stack([np.cos(angles), np.sin(angles)], axis=1) * rng.uniform(0.6, 1.1), axis=0)
        path += (x, y + across * half) - path[2]
        pen.line([((x - LEFT) * PIXELS, (TOP - y) * PIXELS) for x, y in path], int(rng.integers(150, 256)), 2)
    hairs = np.asarray(image, np.float32) / 255
    shadow = ndimage.gaussian_filter(hairs, 0.8 * PIXELS)
    return 1 - (1 - 0.85 * ndimage.gaussian_filter(hairs, 1.5)) * (1 - 1.0 * shadow)
