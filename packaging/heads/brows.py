"""Eyebrows, drawn hair by hair as seen from the front. Being part of the skin, they follow every shape."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.interpolate import PchipInterpolator

from .paint import sample

LEFT, TOP, WIDTH, HEIGHT = 0, 765, 70, 35
PIXELS = 24
"""To a millimetre."""
HAIRS = 620
COURSE = PchipInterpolator(
    [0, 0.12, 0.4, 0.68, 1],
    # x, y, half the thickness, and the hairs' degrees from horizontal
    [
        (11.5, 744.2, 2.8, 80),
        (16.5, 745.2, 3.3, 45),
        (30.0, 747.8, 2.9, 16),
        (43.5, 749.0, 2.3, -8),
        (56.0, 743.6, 0.5, -34),
    ],
)


def brow_cover(places: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How much of the skin the brows hide at each place on the plain base mesh."""
    x, y, z = places.T
    left, right = (sample(_brow(rng), (side * x - LEFT) / WIDTH, (TOP - y) / HEIGHT) for side in (1, -1))
    return np.maximum(left, right) * (z > 100)


def _brow(rng: np.random.Generator) -> np.ndarray:
    image = Image.new("L", (WIDTH * PIXELS, HEIGHT * PIXELS))
    pen = ImageDraw.Draw(image)
    for along, across in zip(rng.beta(1.25, 1.45, HAIRS), rng.triangular(-1.25, 0, 1.15, HAIRS), strict=True):
        x, y, half, degrees = COURSE(along)
        # Hairs lean toward the brow's middle line, and curl over as they grow.
        angles = np.radians(degrees - 14 * across + rng.normal(0, 6) + np.linspace(12, -12, 5))
        path = np.cumsum(np.stack([np.cos(angles), np.sin(angles)], axis=1) * rng.uniform(0.6, 1.1), axis=0)
        path += (x, y + across * half) - path[2]
        pen.line([((x - LEFT) * PIXELS, (TOP - y) * PIXELS) for x, y in path], int(rng.integers(150, 256)), 3)
    hairs = np.asarray(image, np.float32) / 255
    shadow = ndimage.gaussian_filter(hairs, 0.8 * PIXELS)
    return 1 - (1 - 0.85 * ndimage.gaussian_filter(hairs, 1.5)) * (1 - 0.8 * shadow)
