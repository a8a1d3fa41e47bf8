"""The base mesh's tongue, with a joint that lifts its tip."""

from dataclasses import replace

import numpy as np

from lipwright.engine.face.character import Material, Mesh

from .body import Body
from .paint import encode, mix, noise, pixel_centres, rgb, tint
from .piece import Piece
from .skeleton import TONGUE_PIVOT
from .surface import ramp
from .teeth import jaw_shapes

REACH = 28.0
"""How far tongueOut carries the tip."""


def tongue(body: Body) -> Mesh:
    surface = Piece(body.base.groups == "helper-tongue").surface(body.plain, {})
    x, y, z = surface.points.T
    front = ramp(z, 95, 140)
    # Narrowed to lie inside the teeth, and thinned at the tip to pass between them.
    midline = np.interp(z, (100, 120, 140), (658, 662.5, 655.5))
    points = np.stack([0.76 * x, y - 0.45 * front * (y - midline) - 1.5 - 3.5 * ramp(z, 140, 115), z], axis=1)
    out = np.stack([0 * x, 8.5 * ramp(z, 108, 140), REACH * ramp(z, 50, 135)], axis=1)
    uvs = np.stack([0.5 + x / 60, (z - 60) / 82], axis=1)
    shapes = jaw_shapes(body, points) | {"tongueOut": out}
    surface = replace(surface, points=points, uvs=uvs, uv_quads=surface.quads, shapes=shapes)
    lifted = ramp(z, TONGUE_PIVOT[2], 136)
    material = Material("tongue", (1, 1, 1, 1), _texture(), roughness=0.45)
    return surface.mesh("tongue", material, {"tongue": lifted, "head": 1 - lifted})


def _texture() -> bytes:
    across, forward = pixel_centres(256, 256)
    color = mix(rgb("#4a181c"), rgb("#d0747a"), ramp(forward, 0.25, 1))
    color = tint(color, (0.85, 0.75, 0.76), ramp(abs(across - 0.5), 0.04, 0) * ramp(forward, 0.97, 0.75))
    buds = noise(np.random.default_rng(0), np.dstack([across, forward]) * 130)
    return encode(tint(color, (0.9, 0.82, 0.82), 0.25 * buds))
