"""Lines of age, painted as a dark crease over a light ridge."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial import KDTree

from .paint import noise, tint
from .surface import ramp

LINES = (
    # depth, width, and the x and y of places along it on the plain base mesh, as seen from the front
    (0.7, 0.9, ((-20, 764), (0, 762.5), (22, 764), (46, 761))),  # forehead
    (0.8, 0.9, ((-24, 773), (0, 771.5), (24, 773), (50, 769))),
    (0.5, 0.9, ((-18, 782), (0, 781), (20, 782), (42, 779))),
    (0.5, 0.7, ((5, 739), (4.5, 746), (6, 755))),  # between the brows
    (0.8, 0.6, ((47, 730), (53, 731), (60, 734))),  # crow's feet
    (0.9, 0.6, ((47, 727), (54, 726), (62, 725))),
    (0.8, 0.6, ((46, 724), (53, 721), (60, 716))),
    (0.7, 0.7, ((19, 723), (30, 718), (42, 719), (48, 722))),  # under the eyes
    (0.5, 1.1, ((16, 721), (27, 712), (40, 710), (50, 714))),
    (0.9, 1.6, ((16, 694), (25, 684), (33, 670), (35, 654))),  # from the nose to the mouth
)


def wrinkled(color: np.ndarray, places: np.ndarray, age: float, rng: np.random.Generator) -> np.ndarray:
    front = np.flatnonzero((places[:, 2] > 95) & (places[:, 1] > 650))
    seen = np.stack([abs(places[front, 0]), places[front, 1] + 0.3 * noise(rng, places[front] / 6)], axis=1)
    creases, ridges = np.zeros((2, len(places)), np.float32)
    along = np.linspace(0, 1, 200)
    for depth, width, course in LINES:
        line = KDTree(CubicSpline(np.linspace(0, 1, len(course)), course)(along))
        for marks, offset, spread in ((creases, 0, 1), (ridges, 2 * width, 1.6)):
            distance, nearest = line.query(np.add(seen, (0, offset)), distance_upper_bound=5 * width)
            taper = ramp(abs(nearest / len(along) - 0.5), 0.5, 0.15)
            marks[front] += depth * taper * np.exp(-((distance / (width * spread)) ** 2))
    color = tint(color, (1.04, 1.05, 1.05), age * ridges)
    color = tint(color, (0.93, 0.89, 0.86), age * 0.5 * ramp(noise(rng, places / 2.5), 0.5, 2.5))
    return tint(color, (0.83, 0.76, 0.74), age * creases * (0.85 + 0.2 * noise(rng, places / 5)))
