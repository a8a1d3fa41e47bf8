"""A roll neck, a shirt's collar or a flat one: all are a band that rises up the neck and folds down."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from lipwright.engine.face.character import Material, Mesh

from .body import Body
from .design import Collar
from .paint import encode, noise, pixel_centres, rgb
from .surface import QuadSurface, ramp, unit

COLUMNS = 48
SECTION = np.array([(0, -3), (0, -0.5), (-0.03, 1.2), (0.04, 3), (0.3, 4.6), (0.65, 5), (0.96, 4), (1, 2.5), (1, -3)])
"""From inside the fold to the lower edge: the share of the way down, and how far it stands off."""


def collar(body: Body, jumper: np.ndarray, style: Collar) -> Mesh:
    """`jumper` is rows from the neckline down, by columns from the back round to the back."""
    turn = np.linspace(style.opening, 2 * np.pi - style.opening, COLUMNS + 1)
    from_throat = np.minimum(turn, 2 * np.pi - turn) - style.opening

    def on_jumper(rows: np.ndarray, turns: np.ndarray) -> np.ndarray:
        at = [rows, (turns / (2 * np.pi) + 0.5) % 1 * (jumper.shape[1] - 1)]
        return np.stack([ndimage.map_coordinates(jumper[..., axis], at, order=1) for axis in range(3)], axis=1)

    neckline = on_jumper(np.ones_like(turn), turn)
    rise = style.rise * (1 - 0.8 * ramp(from_throat, 0.55, -0.2) if style.opening else 1)
    axis = neckline.mean(axis=0) * (0, 0, 1) + np.outer(neckline[:, 1] + rise, (0, 1, 0))
    outward = unit((neckline - axis) * (1, 0, 1))
    reach = ndimage.gaussian_filter1d(body.skin.reach(axis, outward), 1, mode="wrap")
    top = axis + outward * (reach + 2.5)[:, None]

    tips = style.points * ramp(from_throat, 1.3, -0.2)
    spread = 2.6 * tips * np.sign(np.pi - turn)
    bottom = on_jumper(5 + (style.fall - 0.04 + tips) * 17, turn + spread)
    down, off = SECTION.T[..., None, None]
    lift = unit(np.add(outward, (0, 0.5, 0)))
    points = top + (bottom - top) * down + lift * off
    points[0] = neckline - 2 * outward
    uvs = np.dstack(np.meshgrid(np.linspace(0.003, 0.997, COLUMNS + 1), np.r_[0.01, 0.01, 0.02, SECTION[3:, 0] * 0.98]))
    surface = QuadSurface.grid(points, uvs)

    _, nearest = KDTree(body.skin.points).query(surface.points)
    follows = np.broadcast_to(1 - down[..., 0].clip(0), points.shape[:2]).ravel() * (np.arange(len(nearest)) > COLUMNS)
    head, neck = (body.weights[joint][nearest] * follows for joint in ("head", "neck"))
    material = Material("collar", (1, 1, 1, 1), _texture(style), roughness=0.95, double_sided=True)
    return surface.mesh("collar", material, {"head": head, "neck": neck, "root": 1 - head - neck})


def _texture(style: Collar) -> bytes:
    around, down = pixel_centres(1024, 128)
    weave = 0.02 * noise(np.random.default_rng(0), np.dstack([around * 600, down * 60]))
    return encode(rgb(style.color) * (1 + weave + 0.1 * np.sin(2 * np.pi * style.ribs * around))[..., None])
