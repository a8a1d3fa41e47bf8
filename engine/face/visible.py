"""What a viewer sees of a mouth from the front, whatever its lips were measured to do."""

import io
from itertools import product

import numpy as np
from PIL import Image

from .deformer import Deformer
from .mouth import Mouth
from .profile import RayHits, scan
from .surface import surface_of

RAYS = 200
EDGE = 0.03
"""The least step in depth from one ray to the next at the edge of a lip, as a fraction of the mouth's width."""
LEAST_CONTRAST = 0.15
"""The least difference in sRGB that shows a painted mouth."""


def visible_gap(deformer: Deformer, mouth: Mouth, points: np.ndarray) -> float:
    """Measure the tallest hole in the mouth of (3, V) vertices, in millimetres on a mouth of the reference size."""
    x, y, _ = mouth.lips.centre(points)
    heights, step = np.linspace(y - mouth.width / 3, y + mouth.width / 3, RAYS, retstep=True)
    seen = scan(points, deformer.triangles, x, heights)
    depths = np.where(seen.hits, seen.of(points[2]), points[2].min())
    # A beard has such edges too, but is not the skin.
    skin, steps = seen.hits & mouth.skin[seen.vertices[:, 0]], np.diff(depths) / mouth.width
    lower_edges, upper_edges = np.flatnonzero(skin[:-1] & (steps < -EDGE)), np.flatnonzero(skin[1:] & (steps > EDGE))
    counts = [
        above - below
        for below, above in product(lower_edges, upper_edges)
        if below < above and np.median(depths[below + 1 : above + 1]) < min(depths[below], depths[above + 1])
    ]
    return float(1000 * max(counts, default=0) * step / mouth.scale)


def is_blank(deformer: Deformer, mouth: Mouth) -> bool:
    """Tell whether a mouth that has no lips stretches only one surface of one colour, as a mannequin's jaw does."""
    rest = deformer.rest
    moved = rest[1, mouth.opening[1] < mouth.opening[1].min() / 10]
    seen = scan(rest, deformer.triangles, mouth.centre[0], np.linspace(moved.min(), moved.max(), RAYS))
    drops = seen.of(mouth.opening[1])
    # The rays run upward. Those below the chin see the neck, or a collar.
    face = seen.hits & (np.arange(RAYS) >= np.where(seen.hits, drops, np.inf).argmin())
    colors = _colors(deformer, RayHits(*(part[face] for part in seen)))
    parts = surface_of(deformer).parts[seen.vertices[face, 0]]
    return len(set(parts)) == 1 and np.ptp(colors, axis=0).max() < LEAST_CONTRAST


def _colors(deformer: Deformer, seen: RayHits) -> np.ndarray:
    """Look up the (N, 3) sRGB base colours that rays hit."""
    colors, owners = np.ones((len(seen.hits), 3)), deformer.starts.searchsorted(seen.vertices[:, 0], "right") - 1
    for owner in np.unique(owners):
        mesh, own = deformer.character.meshes[owner], owners == owner
        hits = RayHits(seen.vertices[own] - deformer.starts[owner], seen.weights[own], seen.hits[own])
        tint = 1 if mesh.colors is None else hits.of(mesh.colors.T).T
        colors[own] = (tint * np.array(mesh.material.color[:3])) ** (1 / 2.2)
        if mesh.material.texture:
            image = np.asarray(Image.open(io.BytesIO(mesh.material.texture)).convert("RGB"))
            column, row = (np.floor(hits.of(mesh.uvs.T).T * image.shape[1::-1]).astype(int) % image.shape[1::-1]).T
            colors[own] *= image[row, column] / 255
    return colors
