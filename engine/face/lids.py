"""Finding a character's eyelids on its mesh, and measuring how far they shut."""

from typing import NamedTuple

import numpy as np

from .deformer import Deformer
from .profile import scan
from .surface import surface_of

RAYS = 120
COLUMNS = 9
SHUT = 0.7
"""The least share of an eye that a blink covers."""
PUSHES = np.array([(0, -down, forward) for down in (0, 0.15, 0.3, 0.5) for forward in (0.035, 0.1, 0.2, 0.35)])
"""The shifts that are tried on a lid that has turned, as fractions of the eye's size."""


class LidEdges(NamedTuple):
    """The edges of an eye's lids, at N places across it."""

    upper: np.ndarray
    """(3, N) positions."""
    lower: np.ndarray
    vertices: np.ndarray
    """(N, 4): the vertices of the upper edge."""
    weights: np.ndarray


def lid_edges(deformer: Deformer, eyeball: np.ndarray, lids: np.ndarray) -> LidEdges | None:
    """Find the lids as the surfaces that border on what is visible of an eyeball. Both arguments are (V,) masks."""
    rest, triangles = deformer.rest, deformer.triangles
    triangles = triangles[(eyeball | lids)[triangles].any(axis=1)]
    low, high = rest[:, eyeball].min(axis=1), rest[:, eyeball].max(axis=1)
    margin = (high[1] - low[1]) / 10
    heights = np.linspace(low[1] - margin, high[1] + margin, RAYS)
    found = []
    for x in np.linspace(low[0], high[0], COLUMNS + 4)[2:-2]:
        seen = scan(rest, triangles, x, heights)
        rays = np.flatnonzero(seen.hits & eyeball[seen.vertices[:, 0]])
        # Lashes split the opening into several runs. The longest is between the lids.
        run = max(np.split(rays, np.flatnonzero(np.diff(rays) > 1) + 1), key=len)
        if len(run) > 2 and run[0] > 0 and run[-1] < RAYS - 1 and seen.hits[[run[0] - 1, run[-1] + 1]].all():
            top, points = run[-1] + 1, seen.of(rest)
            found.append((points[:, top], points[:, run[0] - 1], seen.vertices[top], seen.weights[top]))
    if not found:
        return None
    upper, lower, vertices, weights = map(np.array, zip(*found, strict=True))
    return LidEdges(upper.T, lower.T, vertices, weights)


def covering_push(deformer: Deformer, eyeball: np.ndarray, turned: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Find a short shift, by (V,) weights, with which a lid covers an eyeball. `turned` holds the (3, V) vertices.

    A coarse lid cuts through the eyeball as it turns, and one with weak skin weights stops short.
    """
    rest = deformer.rest
    low, high = rest[:, eyeball].min(axis=1), rest[:, eyeball].max(axis=1)
    near = (np.abs(2 * rest.T - low - high) < 3 * (high - low).max()).all(axis=1)
    triangles, heights = deformer.triangles[near[deformer.triangles].any(axis=1)], np.linspace(low[1], high[1], RAYS)

    def showing(points: np.ndarray) -> int:
        scans = (scan(points, triangles, x, heights) for x in np.linspace(low[0], high[0], 7)[2:-2])
        return sum(int((seen.hits & eyeball[seen.vertices[:, 0]]).sum()) for seen in scans)

    whole = max(showing(rest), 1)
    shares = [showing(turned + np.outer(push, weights)) / whole for push in PUSHES]
    # A long shift makes the lid bulge, so it must hide more.
    return PUSHES[0 if shares[0] <= 1 - SHUT else np.argmin(shares + np.linalg.norm(PUSHES, axis=1))]


def closure(deformer: Deformer, rest: np.ndarray, blink: np.ndarray) -> float | None:
    """Measure the share of one eye that (3, V) offsets cover.

    Return None if they move something, but neither cover an eyeball nor flatten a separate eye, as painted lids do.
    """
    travel = np.linalg.norm(blink, axis=0)
    if not travel.any():
        return 0
    moving, surface = travel > travel.max() / 5, surface_of(deformer)
    (left, bottom, _), (right, top, _) = rest[:, moving].min(axis=1), rest[:, moving].max(axis=1)
    heights = np.linspace(bottom - 2 * travel.max(), top, RAYS)
    # Lashes and the iris may go with the lids, so the eye is each part that is covered and does not descend.
    still = surface.means(blink[1]) > -travel.max() / 3
    eye = still & ~surface.connected_to(np.flatnonzero(blink[1] < blink[1].min() / 2))
    near = (rest[0] > 2 * left - right) & (rest[0] < 2 * right - left) & (np.abs(rest[1] - top) < 2 * np.ptp(heights))
    triangles = deformer.triangles[near[deformer.triangles].any(axis=1)]
    middle = np.average(rest[0], weights=travel**2)
    counts = np.zeros((2, surface.parts.max() + 1))
    for count, points in zip(counts, (rest, rest + blink), strict=True):
        for x in middle + (right - left) * np.array([-0.15, 0, 0.15]):
            seen = scan(points, triangles, x, heights)
            hit = seen.vertices[seen.hits, 0]
            np.add.at(count, surface.parts[hit[eye[hit]]], 1)
    before, after = counts[:, counts[1] < 0.85 * counts[0]].sum(axis=1)
    if before > RAYS / 10:
        return float(1 - after / before)
    flattened = 1 - np.ptp((rest + blink)[1, moving]) / max(top - bottom, 1e-9)
    return float(flattened) if flattened > SHUT else None
