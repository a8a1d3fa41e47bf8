"""Painting the skin. Places are on the plain base mesh, so one painting fits every design."""

from dataclasses import replace

import makehuman
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from .beard import bearded
from .body import Body
from .brows import brow_cover
from .design import HeadDesign
from .hair import Hair
from .paint import Atlas, encode, mix, noise, rgb, sample, scattered, tint
from .surface import QuadSurface, blob, ramp
from .wrinkles import wrinkled

SIZE = 2048
FLUSH = (1.0, 0.83, 0.84)
GLAZES = (
    # factors, strength, centre, radii
    (FLUSH, 0.5, (45, 698, 132), (25, 20, 34)),  # cheeks
    (FLUSH, 0.4, (0, 693, 165), (17, 12, 18)),  # nose
    (FLUSH, 0.30, (0, 630, 150), (18, 11, 20)),  # chin
    (FLUSH, 0.80, (82, 712, 48), (12, 32, 24)),  # ears
    ((1.03, 1.05, 1.03), 1.0, (0, 772, 150), (42, 20, 40)),  # forehead
    ((1.03, 1.06, 1.06), 1.0, (33, 712, 138), (16, 6, 20)),  # top of the cheeks
    ((0.80, 0.71, 0.71), 0.55, (39, 734, 138), (15, 3.8, 20)),  # upper lids
    ((0.88, 0.82, 0.84), 0.25, (17, 728, 138), (6, 8, 20)),  # beside the nose's bridge
    ((0.80, 0.66, 0.64), 0.60, (26.5, 661, 142), (3, 2.2, 10)),  # corners of the mouth
)


def complexion(body: Body, surface: QuadSurface, hair: Hair, design: HeadDesign) -> bytes:
    rng = np.random.default_rng(design.seed)
    atlas = Atlas(surface, SIZE)
    places = atlas.spread(body.places)
    color = _flesh(places, design, rng)
    if design.wrinkles:
        color = wrinkled(color, places, design.wrinkles, rng)
    if design.beard:
        color = bearded(color, places, design.beard, rng)
    color = _lips(color, places, atlas, body, design, rng)
    color = _eyelids(color, places, atlas, body, design)
    color = mix(color, rgb(design.dark_hair) * 0.7, brow_cover(places, design.brows, rng))
    color = hair.paint(color, atlas, design, rng)
    color = tint(color, (0.52, 0.35, 0.31), atlas.spread(_occlusion(body.skin, hair.shade, rng) ** 1.15))
    return encode(atlas.image(color))


def _flesh(places: np.ndarray, design: HeadDesign, rng: np.random.Generator) -> np.ndarray:
    color = np.broadcast_to(rgb(design.skin), places.shape)
    for factors, strength, centre, radii in GLAZES:
        color = tint(color, factors, strength * (design.flush if factors == FLUSH else 1) * blob(places, centre, radii))
    color = tint(color, FLUSH, 0.05 * noise(rng, places / 7) + 0.04 * noise(rng, places / 2))
    color = tint(color, (0.9, 0.86, 0.84), 0.09 * noise(rng, places / 0.45))

    sunned = blob(places, (18, 708, 148), (30, 13, 40))
    spots = places[rng.choice(len(places), 260, p=sunned / sunned.sum())]
    distance, spot = KDTree(spots).query(places, distance_upper_bound=2)
    radius, depth = rng.uniform(0.5, 1.1, len(spots) + 1), rng.uniform(0.2, 1, len(spots) + 1) ** 2
    return tint(color, (0.84, 0.74, 0.66), design.freckles * depth[spot] * ramp(distance / radius[spot], 1, 0.2))


def _lips(
    color: np.ndarray, places: np.ndarray, atlas: Atlas, body: Body, design: HeadDesign, rng: np.random.Generator
) -> np.ndarray:
    """Paint the lips, and the inside of the mouth behind them."""
    across, up = atlas.spread(body.skin.uvs, per_uv=True).T
    rings = atlas.spread(body.rings("mouth"))
    lips = tint(rgb(design.lips), (0.88, 0.8, 0.8), 0.14 * noise(rng, places / (0.45, 3, 3)))
    lips = tint(lips, (1.07, 1.13, 1.12), blob(places, (0, 655, 156), (13, 3, 6)))
    lips = tint(lips, (0.9, 0.8, 0.8), ramp(rings, 9, 4))
    outline = ndimage.gaussian_filter(makehuman.mask("lips"), 2)
    color = mix(color, lips, ramp(sample(outline, across, 1 - up), *design.lip_edge))
    inside = mix(rgb("#a5484c"), rgb("#2a0b0d"), ramp(places[:, 2], 146, 105))
    return mix(color, inside, ramp(rings, 3, 0))


def _eyelids(color: np.ndarray, places: np.ndarray, atlas: Atlas, body: Body, design: HeadDesign) -> np.ndarray:
    """Paint the wet rim of each lid, and the dark lash line."""
    rings = atlas.spread(np.minimum(body.rings("socketLeft"), body.rings("socketRight")))
    across, height = abs(places[:, 0]), places[:, 1]
    upper = ramp(height, 726.5, 729)
    color = mix(color, rgb(design.lid_rim), ramp(rings, 5.5, 4))
    line = ramp(rings, 4.8 - 3 * upper, 6 - 3 * upper) * ramp(rings, 8.5 + upper, 6.8 + upper)
    return mix(
        color, rgb(design.dark_hair) * 0.4, design.lashes**0.5 * line * (0.3 + 0.65 * upper) * ramp(across, 19.5, 27)
    )


def _occlusion(skin: QuadSurface, hair: QuadSurface, rng: np.random.Generator) -> np.ndarray:
    """Compute each point's ambient occlusion, with the lips and lids apart so that what they uncover is not black."""
    blink = skin.shapes["eyeBlinkLeft"] + skin.shapes["eyeBlinkRight"]
    posed = replace(skin, points=skin.points + 0.12 * skin.shapes["jawOpen"] + 0.3 * blink)
    distances = QuadSurface.joined([posed, hair]).reach(
        posed.points + 0.05 * posed.normals, scattered(posed.normals, rng)
    )
    hemmed = ramp(distances, 30, 0).mean(axis=0)
    return skin.smoothed(hemmed, 3)
