"""A side-parted bob: an opaque shell for its mass, under locks whose edges fray into strands."""

import numpy as np
from scipy.interpolate import CubicSpline, RBFInterpolator, RectBivariateSpline
from scipy.spatial import ConvexHull

from lipwright.engine.face.character import Material, Mesh

from .body import Body
from .design import Design
from .paint import encode, mix, noise, pixel_centres, rgb
from .surface import Surface, ramp, unit

SKULL = np.array([0, 750, 52])
GUIDES = np.array(
    # From root to tip. The roots run back along the parting, round the crown, and forward again.
    [
        [(19, 796, 143), (-14, 788, 150), (-54, 760, 128), (-72, 705, 104), (-60, 634, 106)],
        [(19, 826, 120), (-30, 824, 122), (-72, 772, 98), (-88, 700, 80), (-72, 630, 80)],
        [(17, 848, 70), (-42, 836, 66), (-84, 772, 54), (-90, 700, 44), (-74, 630, 42)],
        [(10, 842, 10), (-38, 826, 2), (-68, 770, -5), (-72, 700, -5), (-56, 634, -2)],
        [(10, 842, 10), (4, 818, -22), (0, 770, -45), (0, 700, -45), (0, 638, -30)],
        [(10, 842, 10), (46, 822, 0), (68, 770, -5), (72, 700, -5), (56, 634, -2)],
        [(17, 848, 70), (58, 826, 62), (84, 770, 52), (90, 700, 44), (74, 630, 42)],
        [(19, 826, 120), (52, 814, 110), (78, 768, 90), (88, 700, 78), (72, 630, 80)],
        [(19, 796, 143), (44, 786, 133), (64, 754, 112), (73, 702, 100), (62, 634, 104)],
    ]
)
LAYERS = (
    # locks, width as a share of the way round, height above the shell
    (56, 0.042, 1.0),
    (44, 0.024, 3.0),
    (24, 0.016, 5.0),
)
STRIPS = 8
"""How many different locks the texture holds."""


class Hair:
    def __init__(self, body: Body) -> None:
        self._radius = _envelope(body)
        along = np.linspace(0, 1, 33)
        strands = CubicSpline(np.linspace(0, 1, GUIDES.shape[1]), GUIDES - SKULL, axis=1)(along)
        around = np.linspace(0, 1, len(GUIDES))
        self._flow = [RectBivariateSpline(around, along, strands[..., axis], kx=2) for axis in range(3)]
        around, along = np.meshgrid(np.linspace(0.012, 0.988, 49), 0.95 * np.linspace(0, 1, 20) ** 1.4)
        self.shell = Surface.grid(self.place(around, along, 0 * along))

    def place(self, around: np.ndarray, along: np.ndarray, lift: np.ndarray) -> np.ndarray:
        """Points `lift` above the shell. Hair springs from the scalp, and lies flat beside the face."""
        directions = unit(np.stack([axis.ev(around.clip(0, 1), along) for axis in self._flow], axis=-1))
        radius = self._radius(directions.reshape(-1, 3)).reshape(around.shape)
        from_face = np.minimum(around, 1 - around)
        risen = 1 - np.exp(-along / 0.055)
        fullness = (3 + 6 * ramp(from_face, -0.02, 0.1) + lift) * risen + 0.3 + 0.15 * lift
        turned_under = 9 * ramp(along, 0.85, 1.1)
        points = SKULL + directions * (radius + fullness)[..., None]
        return points - unit(directions * (1, 0, 1)) * turned_under[..., None]

    def meshes(self, design: Design) -> tuple[Mesh, Mesh]:
        rng = np.random.default_rng(design.seed)
        locks = [
            self._lock(around, width, lift, layer, rng)
            for layer, (count, width, lift) in enumerate(LAYERS)
            for around in rng.permutation(np.linspace(0.3 * width, 1 - 0.3 * width, count))
        ]
        strands, alpha = _strands(design, rng)
        mass = Material("hair", (0.55, 0.55, 0.55, 1), encode(strands), roughness=0.9, double_sided=True)
        frayed = Material("locks", (1, 1, 1, 1), encode(strands, alpha), roughness=0.7, alpha="blend")
        return self.shell.mesh("hair", mass, {"head": 1}), Surface.joined(locks).mesh("locks", frayed, {"head": 1})

    def _lock(self, centre: float, width: float, lift: float, layer: int, rng: np.random.Generator) -> Surface:
        across, share = np.meshgrid(np.linspace(-0.5, 0.5, 3), np.linspace(0, 1, 15) ** 1.4)
        along = share * rng.uniform(0.97 - 0.06 * layer, 1)
        wander = 0.004 * (1 + layer) * np.sin(rng.uniform(3, 7) * along + rng.uniform(0, 7)) * ramp(along, 0, 0.3)
        around = centre + wander + across * width
        height = lift + 0.9 * (1 - 4 * across**2) + 0.5 * layer * np.sin(5 * along + rng.uniform(0, 7))
        strip = rng.integers(*((0, 3), (3, 6), (6, 8))[layer])
        uvs = np.dstack([(strip + 0.5 + 0.98 * across) / STRIPS, 0.005 + 0.99 * share])
        return Surface.grid(self.place(around, along, height), uvs)


def _envelope(body: Body) -> RBFInterpolator:
    """The distance from the skull's centre, by direction, to a smooth surface that hair can hang on."""
    _, y, z = body.skin.points.T
    turn = np.linspace(0, 2 * np.pi, 40)
    hoops = [
        np.stack([width * np.sin(turn), 0 * turn + height, 42 + depth * np.cos(turn)], axis=1)
        for height, width, depth in ((690, 80, 80), (650, 76, 76), (590, 62, 66))
    ]
    hull = ConvexHull(np.vstack([body.skin.points[(y > 750) | ((y > 660) & (z < 120) & (z > 75))], *hoops]) - SKULL)
    directions = unit(np.random.default_rng(0).standard_normal((700, 3)))
    radii = 1 / (directions @ hull.equations[:, :3].T / -hull.equations[:, 3]).max(axis=1)
    return RBFInterpolator(directions, radii, smoothing=0.02)


def _strands(design: Design, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Colour and alpha. Strips go from dense and dark, for the under layer, to light and wispy."""
    across, along = pixel_centres(1024, 512)
    strip, within = np.divmod(across * STRIPS, 1)

    def streaks(count: float, length: float) -> np.ndarray:
        return noise(rng, np.dstack([across * count, along / length]))

    fine, clumps = streaks(420, 0.35), streaks(70, 0.8)
    color = rgb(design.hair) * (0.82 + 0.05 * strip + 0.11 * fine + 0.1 * clumps)[..., None]
    color = color * (0.72 + 0.28 * ramp(along, 0, 0.14))[..., None]
    # A glTF material has no sheen along its strands, so the band that a light above would make is painted in.
    sheen = np.exp(-(((along - 0.24 + 0.022 * streaks(60, 9) + 0.015 * streaks(300, 9)) / 0.06) ** 2))
    color = mix(color, rgb(design.hair) * 1.5 + 0.16, sheen * (0.42 + 0.16 * fine).clip(0))

    inside = np.minimum(4 * within * (1 - within), np.minimum((1 - along) / 0.12, 0.25 + along / 0.03))
    density = np.interp(strip, (0, 2, 3, 5, 6, 7), (2.6, 2.4, 1.9, 1.6, 0.8, 0.6))
    alpha = ramp(inside * density + 0.3 * fine + 0.18 * clumps, 0.45, 1.25) * ramp(inside, 0, 0.2)
    return color, alpha
