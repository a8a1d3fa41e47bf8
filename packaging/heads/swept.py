"""Straight hair combed back from the hairline, and the bun that it may end in."""

import numpy as np
from scipy.interpolate import CubicSpline

from lipwright.engine.face.character import Mesh

from .body import Body
from .design import HeadDesign, Sweep
from .paint import Atlas, mix, noise, rgb
from .scalp import Scalp, arcs
from .strands import hair_meshes, lock_uvs, sheet_uvs
from .surface import QuadSurface, ramp, unit

COLUMNS = 64
LAYERS = (
    # how many locks, their width as a share of the way round, their height above the shell, and their strips
    (34, 0.04, 1.0, (1, 2, 3)),
    (22, 0.022, 2.6, (4, 5, 6)),
    (10, 0.02, 3.6, (7,)),
)
TENDRIL = ((50, 782, 112), (62, 758, 103), (68, 730, 92), (68, 700, 88), (62, 668, 90))
"""Where it passes over the plain base mesh."""


class SweptHair:
    def __init__(self, body: Body, style: Sweep) -> None:
        self._style, self._scalp = style, Scalp(body, style.hairline)
        self._pole = unit(np.array(style.toward, float))
        self._side, self._front = np.array([1.0, 0, 0]), np.cross((1, 0, 0), self._pole)
        self._rim = CubicSpline(np.linspace(0, 1, 181), self._scalp.rim(180, inset=2.5), bc_type="periodic")
        self.hides = self._scalp.hides
        self.shade = self._shell(0)

    def meshes(self, design: HeadDesign) -> tuple[Mesh, Mesh]:
        rng = np.random.default_rng(design.seed)
        shells = [self._shell(rng.uniform(-0.5, 0.5, COLUMNS)[np.arange(COLUMNS + 1) % COLUMNS])]
        locks = [
            self._lock(around, width, lift, rng.choice(strips), rng)
            for count, width, lift, strips in LAYERS
            for around in (np.arange(count) + rng.uniform(-0.2, 0.2, count)) / count
        ]
        if self._style.bun:
            shells.append(self._bun(*np.meshgrid(np.linspace(0, 1, 33), np.linspace(0, 1, 17)), 0).flipped())
            across, along = np.meshgrid((-0.5, 0.5), np.linspace(0, 1, 17))
            for around in rng.random(12):
                wisp = self._bun(around + 0.07 * across + rng.normal(0, 0.1) * along, along, rng.uniform(1.5, 3))
                uvs = lock_uvs(rng.choice((4, 5, 6, 7)), across, along)
                locks.append(QuadSurface.grid(wisp.points.reshape(-1, 2, 3), uvs).flipped())
            for strip, stray in ((6, 0), (7, 5), (7, -5)):
                locks += [(tendril := self._tendril(strip, stray)).flipped(), tendril]
                locks += [tendril.mirrored(), tendril.flipped().mirrored()]
        return hair_meshes(shells, locks, design, rng, length=192)

    def paint(self, color: np.ndarray, atlas: Atlas, design: HeadDesign, rng: np.random.Generator) -> np.ndarray:
        """Paint the roots, hair by hair, from which the shell rises."""
        scalp = self._scalp
        depth = atlas.spread(scalp.hairless(scalp.depth(scalp.body.places)))
        outward = unit(atlas.spread(scalp.body.skin.points) - scalp.centre)
        around = unit(np.stack([outward @ self._side, outward @ self._front], axis=1))
        fine, clumps = (noise(rng, np.column_stack([count * around, 7 * outward @ self._pole])) for count in (170, 30))
        color = mix(color, rgb(design.hair), 0.3 * ramp(depth, -8, 1))
        roots = rgb(design.hair) * (0.8 + 0.1 * fine + 0.06 * clumps)[:, None]
        return mix(color, roots, ramp(depth + 1.3 * fine + 0.4 * clumps, -5, 5))

    def _place(self, around: np.ndarray, along: np.ndarray, lift: np.ndarray | float, root: float) -> np.ndarray:
        """Return points `lift` above the shell, which is fullest over the forehead.

        At the hairline their height is `root`.
        """
        starts = unit(self._rim(around % 1))
        directions = arcs(starts, self._pole, along)
        travelled = np.maximum(90 * np.arccos((directions * starts).sum(axis=-1).clip(-1, 1)), 60 * along)
        fullness = self._style.height * (0.3 + 0.7 * ramp(directions[..., 1] + 0.4 * directions[..., 2], 0.1, 0.85))
        fullness += (7 - fullness) * ramp(along, 0.55, 1)
        lift = lift * (0.45 + 0.55 * ramp(directions[..., 1], -0.1, 0.5))
        return self._scalp.above(directions, root + (fullness + lift) * (1 - np.exp(-travelled / 17)))

    def _shell(self, lift: np.ndarray | float) -> QuadSurface:
        around, along = np.meshgrid(np.linspace(0, 1, COLUMNS + 1), np.linspace(0, 1, 18) ** 1.6)
        points = self._place(around, along, lift * ramp(along, 1, 0.8), root=-1.5)
        return QuadSurface.grid(points, sheet_uvs(0.04 + 0.9 * along)).flipped()

    def _lock(self, centre: float, width: float, lift: float, strip: int, rng: np.random.Generator) -> QuadSurface:
        across, share = np.meshgrid((-0.5, 0, 0.5), np.linspace(0, 1, 14) ** 1.6)
        along = share * rng.uniform(0.75, 0.98)
        wander = 0.003 * lift * np.sin(rng.uniform(2, 5) * along + rng.uniform(0, 7)) * ramp(along, 0, 0.3)
        points = self._place(centre + wander + across * width, along, 0.6 + lift * (1.1 - abs(across)), root=0.9)
        return QuadSurface.grid(points, lock_uvs(strip, across, share)).flipped()

    def _tendril(self, strip: int, stray: float) -> QuadSurface:
        body = self._scalp.body
        roots = np.array([body.near(place) for place in TENDRIL]) + np.outer((0.3, 3, 5, 6, 6), (0.9, 0, 0.4))
        across, along = np.meshgrid((-0.5, 0.5), np.linspace(0, 1, 16))
        path = CubicSpline(np.linspace(0, 1, len(roots)), roots)(along)
        sideways = 11 * across * (1 - 0.4 * along) + stray * along**2 + 3 * np.sin(7 * along + stray / 4)
        return QuadSurface.grid(path + sideways[..., None] * (0.6, 0, -0.8), lock_uvs(strip, across, along))

    def _bun(self, around: np.ndarray, along: np.ndarray, lift: float) -> QuadSurface:
        """Model a ring of hair wound up and over itself, with its ends tucked into the middle."""
        size = self._style.bun
        over = np.pi * (1.55 * along - 0.55)
        thickness = 0.6 * size * (1 + 0.06 * np.sin(10 * np.pi * around)) + lift
        radius = np.maximum(0.42 * size + thickness * np.cos(over), 0.5)
        height = 0.55 * size + 1.1 * thickness * np.sin(over)
        turn = 2 * np.pi * (around + 0.45 * along)
        outward = np.sin(turn)[..., None] * self._side + np.cos(turn)[..., None] * self._front
        base = self._scalp.above(self._pole[None], 2)
        points = base + radius[..., None] * outward + height[..., None] * self._pole
        return QuadSurface.grid(points, sheet_uvs(abs(along - 0.25)))
