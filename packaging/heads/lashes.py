"""Lashes, and the soft shadow that the lids lay on the eyeballs. Both are modelled on the lids, and follow them."""

from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image, ImageDraw

from lipwright.engine.face.character import Material, Mesh

from .body import Body
from .design import HeadDesign
from .eyes import CORNEA
from .paint import encode, mix, pixel_centres, rgb
from .surface import QuadSurface, ramp, unit

LASH_RING, WET_RING = 6, 3
"""Which loops of the lids' edges, counted from the socket."""
BANDS = {"upper": (0.01, 0.49), "lower": (0.51, 0.79), "shadow": (0.81, 0.99)}
"""The top and bottom of each strip in the texture."""


def lashes(body: Body, design: HeadDesign) -> Mesh:
    shadows, strips, ball = [], [], body.eye_radius
    for socket, eye in (("socketLeft", "helper-l-eye"), ("socketRight", "helper-r-eye")):
        centre, rings = body.centre(eye), body.rings(socket)
        for lid, sign in (("upper", 1), ("lower", -1)):
            wet, roots = (_lid(body, np.flatnonzero(rings == ring), centre, sign) for ring in (WET_RING, LASH_RING))
            reach = -3.8 * design.lashes**0.7 if lid == "upper" else 1.2
            shadows.append(_in_band("shadow", body.skin.carrying(partial(_shadow, wet, centre, reach, ball))))
            strips.append(_in_band(lid, body.skin.carrying(partial(_strip, roots, centre, sign, design.lashes))))
    material = Material("lashes", (1, 1, 1, 1), _texture(design), roughness=1, alpha="blend", double_sided=True)
    return QuadSurface.joined(shadows + strips).mesh("lashes", material, {"head": 1})


def _lid(body: Body, loop: np.ndarray, centre: np.ndarray, sign: int) -> np.ndarray:
    """Return the upper or lower half of a loop of points, from the inner corner of the eye to the outer."""
    x, y, _ = (body.skin.points[loop] - body.skin.points[loop].mean(axis=0)).T
    outward = x * np.sign(centre[0])
    order = np.argsort(np.arctan2(-3 * sign * y, outward))
    order = np.roll(order, -outward[order].argmin())
    return loop[order[: outward[order].argmax() + 1]]


def _strip(lid: np.ndarray, centre: np.ndarray, sign: int, scale: float, skin: np.ndarray) -> QuadSurface:
    """Model lashes that point away from the eyeball's centre, so that they sweep down as a lid closes."""
    roots = skin[lid]
    along = np.linspace(0, 1, len(lid))
    outward = unit((roots - centre) * (0.7, 1.5, 1) + (4 * np.sign(centre[0]), -6, 0))
    curl = sign * unit(np.cross(outward, (1, 0, 0)))
    length = scale * (7.5 if sign > 0 else 3.0) * np.interp(along, (0, 0.15, 0.5, 0.8, 1), (0.1, 0.4, 0.85, 1, 0.75))
    growth = np.linspace(0, 1, 5)[:, None, None]
    bend = 0.6 * growth**2 - 0.1 * growth if sign > 0 else 0.2 * growth**2 - 0.2 * growth
    return QuadSurface.grid(roots + length[:, None] * (growth * outward + bend * curl) - 0.2 * outward)


def _shadow(lid: np.ndarray, centre: np.ndarray, reach: float, ball: float, skin: np.ndarray) -> QuadSurface:
    """Model a shadow strip that hangs from a lid, just clear of the eyeball."""
    edge = skin[lid] - centre
    drop = np.linspace(-0.15, 1, 3)[:, None, None] * (0, reach, 0)
    return QuadSurface.grid(centre + unit(edge + drop) * (ball + CORNEA + 0.15))


def _in_band(band: str, surface: QuadSurface) -> QuadSurface:
    top, bottom = BANDS[band]
    return replace(surface, uvs=surface.uvs * (1, bottom - top) + (0, top))


def _texture(design: HeadDesign) -> bytes:
    rng, size, oversampling = np.random.default_rng(design.seed), 512, 4
    image = Image.new("L", (size * oversampling,) * 2)
    pen = ImageDraw.Draw(image)
    growth = np.linspace(0, 1, 8)
    for band, count, thickness, ink in (("upper", 170, 0.004, 255), ("lower", 60, 0.0026, 150)):
        top, bottom = BANDS[band]
        for root in np.linspace(0.2, 0.98, count) + rng.normal(0, 0.004, count):
            clump = np.round(root * 26) / 26 - root
            across = root + (0.45 * clump + rng.normal(0.004, 0.006)) * growth**1.5
            down = top + (bottom - top) * growth * rng.uniform(0.55, 1)
            half = thickness * (1 - 0.85 * growth)
            outline = np.vstack([np.stack([across - half, down], 1), np.stack([across + half, down], 1)[::-1]])
            pen.polygon((outline * image.width).ravel().tolist(), ink)
    _, down = pixel_centres(size, size)
    top, bottom = BANDS["shadow"]
    in_shadow = down > top - 0.01
    alpha = np.asarray(image.reduce(oversampling)) / 255 + 0.62 * in_shadow * ramp(down, bottom, top)
    return encode(mix(rgb(design.dark_hair) * 0.3, rgb("#24100c"), in_shadow), alpha)
