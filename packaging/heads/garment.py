"""A crew-necked jumper, which finishes the bust, and the collar that a design may wear with it."""

import numpy as np
from scipy import ndimage

from lipwright.engine.face.character import Material, Mesh

from .body import Body
from .collar import collar
from .design import HeadDesign
from .paint import encode, noise, pixel_centres, rgb
from .piece import Piece
from .skeleton import BASE
from .surface import QuadSurface, ramp, unit

COLUMNS = 56
COLLAR = np.array([(1.5, -3), (0, 0.5), (0.4, 3), (2.2, 4.4), (7, 4.6), (12, 4.2), (13.5, 2.8), (15.5, 3.8)])
"""The collar's section: distances from the neckline, and from the skin."""
BELOW_COLLAR = 14
"""Rows."""
HALF_WIDTH = 178.0


def garments(body: Body, design: HeadDesign) -> list[Mesh]:
    torso = Piece(body.base.groups == "body").surface(body.points, {})
    neck = body.centre("joint-neck")
    heart = np.array([0, BASE, neck[2] + 15])
    turn = np.linspace(-np.pi, np.pi, COLUMNS + 1)
    neckline = np.stack([60 * np.sin(turn), -2 - 22 * np.cos(turn), 23 + 55 * np.cos(turn)], axis=1) + neck - heart
    hem = np.stack([1.5 * np.sin(turn), 0 * turn, np.cos(turn)], axis=1)
    shares = np.concatenate([COLLAR[:, 0] / 260, np.linspace(0.08, 1, BELOW_COLLAR)])[:, None, None]
    rays = unit(unit(neckline) * (1 - shares) + unit(hem) * shares)

    # The arms are rounded off, as a sculptor would end a bust.
    distances = (torso.reach(heart, rays) ** -8 + (abs(rays[..., 0]) / HALF_WIDTH) ** 8) ** (-1 / 8)
    draped = ndimage.gaussian_filter(distances[:, :-1], 1.0, mode=("nearest", "wrap"))
    draped = np.c_[draped, draped[:, 0]]
    distances += (draped - distances) * ramp(shares[..., 0], 0.05, 0.25)
    clearance = np.concatenate([COLLAR[:, 1], np.full(BELOW_COLLAR, 4)])[:, None]
    points = rays * (distances + clearance)[..., None]
    points = np.concatenate([points, points[-1:] * 0.98 - (0, 3, 0), points[-1:] * 0 - (0, 3, 0)])

    down = np.concatenate([0.01 + COLLAR[:, 0] / 110, np.linspace(0.19, 0.99, BELOW_COLLAR + 2)])
    surface = QuadSurface.grid(heart + points, np.dstack(np.meshgrid(np.linspace(0, 1, COLUMNS + 1), down)))
    jumper = surface.mesh("garment", Material("garment", (1, 1, 1, 1), _texture(design), roughness=0.95), {"root": 1})
    return [jumper, collar(body, heart + points, design.collar)] if design.collar else [jumper]


def _texture(design: HeadDesign) -> bytes:
    rng = np.random.default_rng(design.seed)
    around, down = pixel_centres(2048, 512)
    collar = ramp(down, 0.135, 0.13)
    ribs = 0.09 * collar * np.sin(2 * np.pi * 150 * around) + 0.025 * (1 - collar) * np.sin(2 * np.pi * 450 * around)
    heather = 0.035 * noise(rng, np.dstack([around * 1024, down * 300]))
    seam = 0.25 * ramp(abs(down - 0.133), 0.012, 0)
    return encode(rgb(design.garment) * (1 + ribs + heather - seam)[..., None])
