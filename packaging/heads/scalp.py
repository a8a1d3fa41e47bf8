"""The skin inside a hairline, for the styles that lie close to it."""

import makehuman
import numpy as np
from scipy import ndimage
from scipy.interpolate import PchipInterpolator, RBFInterpolator
from scipy.spatial import KDTree

from .body import Body
from .design import AZIMUTHS
from .paint import sample
from .surface import ramp, unit

MIDDLE = np.array([0, 745, 52])
"""Of the plain base mesh's skull."""
RADIUS = 80


class Scalp:
    def __init__(self, body: Body, hairline: tuple[float, ...]) -> None:
        self.body = body
        self._height = PchipInterpolator(np.radians(AZIMUTHS), hairline)
        skull = body.places[:, 1] > 720
        self.centre = MIDDLE + (body.skin.points - body.places)[skull].mean(axis=0) * (0, 1, 1)
        uv = np.zeros((len(body.places), 2))
        uv[body.skin.quads] = body.skin.uvs[body.skin.uv_quads]
        self.ears = body.skin.smoothed(sample(makehuman.mask("ears"), uv[:, 0], 1 - uv[:, 1]), 2)
        """How far each of the skin's points is part of an ear."""
        bone = body.skin.points[(self.depth(body.places) > -18) & (self.ears < 0.02) & (abs(body.places[:, 0]) < 75)]
        bone = np.random.default_rng(0).permutation(bone[np.linalg.norm(bone - self.centre, axis=1) > 62])[:700]
        bone -= self.centre
        self._radius = RBFInterpolator(unit(bone), np.linalg.norm(bone, axis=1), smoothing=0.002)

    def depth(self, places: np.ndarray) -> np.ndarray:
        """Return how far inside the hairline each place on the plain base mesh is."""
        x, _, z = (places - MIDDLE).T
        turn = np.linspace(0, np.pi, 600)
        line = KDTree(np.stack([RADIUS * turn, self._height(turn)], axis=1))
        azimuth, height = np.arctan2(abs(x), z), places[:, 1]
        distance, _ = line.query(np.stack([RADIUS * azimuth, height], axis=1), distance_upper_bound=60)
        return np.minimum(distance, 60) * np.sign(height - self._height(azimuth))

    def hides(self, places: np.ndarray) -> np.ndarray:
        """Mark the places that need no subdivision: under the hair, and the ears and neck, which are fine enough."""
        across, height, depth = abs(places[:, 0]), places[:, 1], places[:, 2]
        ears = (across > 66) & (depth < 66) & (height > 680)
        return (self.depth(places) > 12) | ears | (height + 0.4 * depth < 628)

    def rim(self, columns: int, inset: float) -> np.ndarray:
        """Return the directions to a smooth loop just inside the hairline, from the nape round to the nape."""
        turn = np.linspace(-np.pi, np.pi, 360, endpoint=False)
        height = ndimage.grey_closing(self._height(abs(turn)), 30, mode="wrap")  # Without the sideburns.
        height = np.maximum(ndimage.gaussian_filter1d(height, 3, mode="wrap"), 690) + inset
        x, _, z = (self.body.places - MIDDLE).T
        outer = np.flatnonzero((np.hypot(x, z) > 40) & (self.ears < 0.1) & (self.body.places[:, 1] > 670))
        unrolled = np.stack([RADIUS * np.arctan2(x, z), self.body.places[:, 1]], axis=1)[outer]
        _, nearest = KDTree(unrolled).query(np.stack([RADIUS * turn, height], axis=1), k=4)
        loop = ndimage.gaussian_filter1d(self.body.skin.points[outer[nearest]].mean(axis=1), 5, axis=0, mode="wrap")
        at = np.linspace(0, 360, columns + 1)
        return unit(np.stack([np.interp(at, range(360), axis, period=360) for axis in (loop - self.centre).T], axis=1))

    def above(self, directions: np.ndarray, lift: np.ndarray | float) -> np.ndarray:
        """Return points `lift` above the skull."""
        radius = self._radius(directions.reshape(-1, 3)).reshape(directions.shape[:-1])
        return self.centre + directions * (radius + lift)[..., None]

    def hairless(self, values: np.ndarray) -> np.ndarray:
        """Adjust the skin's depths so that the ears lie outside the hairline."""
        return values - 40 * ramp(self.ears, 0.2, 0.6)


def arcs(starts: np.ndarray, end: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Interpolate directions along great circles from `starts` to `end`."""
    angle = np.arccos((starts @ end).clip(-1, 1))[..., None]
    return unit(np.sin((1 - shares[..., None]) * angle) * starts + np.sin(shares[..., None] * angle) * end)
