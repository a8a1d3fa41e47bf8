"""A side-parted bob: an opaque shell, under transparent hair cards."""

import numpy as np
from scipy.interpolate import CubicSpline, RBFInterpolator, RectBivariateSpline
from scipy.spatial import ConvexHull

from lipwright.engine.face.character import Mesh

from .body import Body
from .design import HeadDesign
from .paint import Atlas, mix, rgb, scattered
from .strands import hair_meshes, lock_uvs, sheet_uvs
from .surface import QuadSurface, ramp, unit

SKULL = np.array([0, 750, 52])
GUIDES = np.array(
    # From root to tip. The roots run back along the parting, round the crown, and forward again.
    [
        [(21, 790, 143), (-14, 776, 150), (-52, 748, 128), (-68, 695, 108), (-56, 632, 110)],
        [(19, 826, 120), (-30, 824, 122), (-72, 772, 98), (-88, 700, 80), (-72, 630, 80)],
        [(17, 848, 70), (-42, 836, 66), (-84, 772, 54), (-90, 700, 44), (-74, 630, 42)],
        [(10, 842, 10), (-38, 826, 2), (-68, 770, -5), (-72, 700, -5), (-56, 634, -2)],
        [(10, 842, 10), (4, 818, -22), (0, 770, -45), (0, 700, -45), (0, 638, -30)],
        [(10, 842, 10), (46, 822, 0), (68, 770, -5), (72, 700, -5), (56, 634, -2)],
        [(17, 848, 70), (58, 826, 62), (84, 770, 52), (90, 700, 44), (74, 630, 42)],
        [(19, 826, 120), (52, 814, 110), (78, 768, 90), (88, 700, 78), (72, 630, 80)],
        [(21, 790, 143), (44, 777, 133), (62, 744, 114), (70, 694, 104), (58, 632, 108)],
    ]
)
LAYERS = (
    # where the locks lie and their width, as shares of the way round; their height above the shell; their strips
    ((0.014, 0.03, 0.97, 0.986), 0.034, 1.8, (1, 2)),
    (np.linspace(0.04, 0.96, 20), 0.02, 2.8, (3, 4, 5)),
    ((0.003, 0.006, 0.01, 0.05, 0.1, 0.17, 0.25, 0.75, 0.83, 0.9, 0.95, 0.992, 0.997), 0.02, 4.2, (6, 7)),
)
SHELL_COLUMNS = np.linspace(0.014, 0.986, 49)
HEM = 0.91
"""How far along the strands the shell ends."""


class Bob:
    def __init__(self, body: Body) -> None:
        self._skin = body.skin
        self._radius = _envelope(body)
        around, along = np.linspace(0, 1, len(GUIDES)), np.linspace(0, 1, 33)
        strands = CubicSpline(np.linspace(0, 1, GUIDES.shape[1]), GUIDES - SKULL, axis=1)(along)
        self._flow = [RectBivariateSpline(around, along, axis, (-0.1, 1.1, 0, 1), kx=2) for axis in strands.T.mT]
        self.shade = self._sheet(np.linspace(-0.004, 1.004, 49), np.linspace(0, 1, 24), lift=4)

    def meshes(self, design: HeadDesign) -> tuple[Mesh, Mesh]:
        rng = np.random.default_rng(design.seed)
        ridges = rng.uniform(-0.5, 0.5, len(SHELL_COLUMNS))
        outside = self._sheet(SHELL_COLUMNS, HEM * np.linspace(0, 1, 24) ** 1.4, ridges).flipped()
        inside = self._sheet(SHELL_COLUMNS[::2], np.linspace(0.035, HEM, 16), lift=-2)
        tips = np.linspace(HEM - 0.04, 0.995, 4)
        locks = [
            self._sheet(SHELL_COLUMNS[2:-2], tips, lift=-2.5),
            self._sheet(SHELL_COLUMNS[3:-2] - 0.01, tips, lift=-3),
            self._sheet(SHELL_COLUMNS[1:] - 0.01, tips, lift=-1).flipped(),
            self._sheet(SHELL_COLUMNS, tips, ridges + 0.2).flipped(),
            *(
                self._lock(around, width, lift, rng.choice(strips), rng)
                for places, width, lift, strips in LAYERS
                for around in places
            ),
        ]
        return hair_meshes([outside, inside], locks, design, rng)

    def hides(self, places: np.ndarray) -> np.ndarray:
        _, height, depth = places.T
        return ((height > 672) & (depth < 72)) | (height > 815)

    def paint(self, color: np.ndarray, atlas: Atlas, design: HeadDesign, rng: np.random.Generator) -> np.ndarray:
        """Darken the skin under it, so that no bright scalp or ear shows through a gap."""
        outward = unit(self._skin.points - (0, 715, 50))
        hidden = (self.shade.reach(self._skin.points, scattered(outward, rng)) < 35).mean(axis=0)
        return mix(color, rgb(design.hair) * 0.6, atlas.spread(ramp(self._skin.smoothed(hidden, 6), 0.55, 0.92)))

    def _place(self, around: np.ndarray, along: np.ndarray, lift: np.ndarray | float) -> np.ndarray:
        """Return points `lift` above the shell. Hair rises from the scalp, and lies flat beside the face."""
        directions = unit(np.stack([axis.ev(around, along) for axis in self._flow], axis=-1))
        radius = self._radius(directions.reshape(-1, 3)).reshape(around.shape)
        from_face = np.minimum(around, 1 - around)
        risen = 1 - np.exp(-along / 0.085)
        fullness = (3.5 + 7 * ramp(from_face, -0.02, 0.1) + lift) * risen + 0.8
        turned_under = 15 * ramp(along, 0.78, 1.15)
        points = SKULL + directions * (radius + fullness)[..., None]
        return points - unit(directions * (1, 0, 1)) * turned_under[..., None]

    def _sheet(self, columns: np.ndarray, rows: np.ndarray, lift: np.ndarray | float) -> QuadSurface:
        """Model a sheet of hair that faces inward."""
        around, along = np.meshgrid(columns, rows)
        return QuadSurface.grid(self._place(around, along, lift), sheet_uvs(along))

    def _lock(self, centre: float, width: float, lift: float, strip: int, rng: np.random.Generator) -> QuadSurface:
        """Model one hair card. The higher it lies, the more it waves."""
        across, share = np.meshgrid((-0.5, 0.5), np.linspace(0, 1, 19) ** 1.3)
        along = share * rng.uniform(1 - 0.02 * lift, 1)
        wander = 0.002 * lift * np.sin(rng.uniform(3, 7) * along + rng.uniform(0, 7)) * ramp(along, 0, 0.3)
        height = lift * (1 + 0.25 * np.sin(5 * along + rng.uniform(0, 7)))
        height = 1.2 + (height - 1.2) * ramp(along, 0.03, 0.3)
        uvs = lock_uvs(strip, across, share)
        return QuadSurface.grid(self._place(centre + wander + across * width, along, height), uvs).flipped()


def _envelope(body: Body) -> RBFInterpolator:
    """Interpolate the distance from the skull's centre, by direction, to a smooth surface that hair hangs on."""
    _, y, z = body.skin.points.T
    turn = np.linspace(0, 2 * np.pi, 40)
    hoops = [
        np.stack([width * np.sin(turn), 0 * turn + height, 42 + depth * np.cos(turn)], axis=1)
        for height, width, depth in ((770, 70, 60), (735, 81, 80), (695, 83, 80), (660, 78, 78), (590, 60, 64))
    ]
    hull = ConvexHull(np.vstack([body.skin.points[(y > 750) | ((y > 660) & (z < 120) & (z > 75))], *hoops]) - SKULL)
    directions = unit(np.random.default_rng(0).standard_normal((700, 3)))
    radii = 1 / (directions @ hull.equations[:, :3].T / -hull.equations[:, 3]).max(axis=1)
    return RBFInterpolator(directions, radii, smoothing=0.02)
