"""Finding where a character's lips touch, from its geometry alone.

The face is sliced along its midline. The mouth lies between the two neighbouring points of that profile, visible from
the front, that separate most as it opens.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .channels import COLUMN
from .profile import cut, front_hits
from .reference import gap_terms
from .weld import weld

RAYS = 1500
LONGEST_PROFILE = 20_000
"""The most points in a profile. A face has a few hundred, and each costs memory for every ray."""
LIP_SIZE = 0.45
"""How far the lips extend from the seam, as a fraction of the full opening."""
FOLD = 0.25
"""The least depth of the fold between a lip and the teeth, as a fraction of the lips' extent."""


@dataclass(frozen=True, eq=False)
class Lips:
    """A point on a mesh edge of each lip. The gap is a weighted sum of the heights of those edges' four vertices."""

    vertices: np.ndarray
    factors: np.ndarray

    def gap(self, heights: np.ndarray) -> float:
        """Compute the gap in millimetres from (V,) vertex heights in metres."""
        return float(1000 * self.factors @ heights[self.vertices])

    def centre(self, points: np.ndarray) -> np.ndarray:
        """Compute the point between the lips from (3, V) vertices."""
        return points[:, self.vertices] @ np.abs(self.factors) / 2


class Seam(NamedTuple):
    """The place where the visible profile separates as the mouth opens."""

    height: float
    parting: float
    """The range of vertical displacement over the whole profile."""
    middle: float
    """The vertical displacement halfway between those of the two lips."""


def jaw_opening() -> float:
    """Return the millimetres by which jawOpen parts the reference head's lips."""
    return float(gap_terms()[1 + COLUMN["jawOpen"]])


def find_lips(rest: np.ndarray, opened: np.ndarray, triangles: np.ndarray, apart: float = 1) -> Lips | None:
    """Find the lips, given (3, V) vertices at rest and with the mouth open. Return None if no lips part.

    `apart` multiplies the largest gap that the lips may have at rest.
    """
    if (profile := _profile(rest, opened, triangles)) is None:
        return None
    edges, along, y, z, lift = profile
    if not (seam := _seam(y, z, lift)):
        return None
    points = _touching_points(y, z, lift, seam._replace(parting=apart * seam.parting))
    return _lips(edges[points], along[points]) if points else None


def find_outline(rest: np.ndarray, opened: np.ndarray, triangles: np.ndarray) -> Lips | None:
    """Find the top and bottom of a mouth that has no lips but stretches, such as a solid or a painted one."""
    if (profile := _profile(rest, opened, triangles)) is None:
        return None
    edges, along, y, _, lift = profile
    bottom = lift.argmin()
    if not len(above := np.flatnonzero(y > y[bottom])):
        return None
    # Of the points that rise most or stay still, the nearest.
    highest = above[lift[above] >= lift[above].max() - np.abs(lift).max() / 20]
    points = [highest[y[highest].argmin()], bottom]
    return _lips(edges[points], along[points])


def _profile(rest: np.ndarray, opened: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, ...] | None:
    """Slice through the middle of the motion. Return the edges, the fractions along them, and their y, z and lift."""
    rise = (opened[1] - rest[1]).astype(np.float64)
    if not rise.any():
        return None
    edges, along = cut(rest[0] - np.average(rest[0], weights=rise**2), triangles)
    y, z, lift = (row[edges[:, 0]] * (1 - along) + row[edges[:, 1]] * along for row in (rest[1], rest[2], rise))
    if np.abs(lift).max(initial=0) < np.abs(rise).max() / 100 or len(y) > LONGEST_PROFILE:
        return None
    return edges, along, y, z, lift


def _lips(edges: np.ndarray, along: np.ndarray) -> Lips:
    return Lips(edges.ravel(), (np.stack([1 - along, along], axis=1) * [[1], [-1]]).ravel())


def _touching_points(y: np.ndarray, z: np.ndarray, lift: np.ndarray, seam: Seam) -> list[int] | None:
    """Find the lowest point of the upper lip and the highest of the lower. Return None unless they nearly meet."""
    reach = LIP_SIZE * seam.parting
    _, welded = weld(np.round(np.c_[y, z] / (seam.parting / 1000)))
    outline = _outlines(welded, np.ones(len(y), bool))
    points = []
    for side in (1, -1):
        distance = np.abs(y - seam.height)
        near = (distance < 2 * reach) & (side * (lift - seam.middle) > 0)
        if not near.any():
            return None
        # Teeth and tongue lie behind the lips, and on outlines of their own.
        front = np.flatnonzero(near)[z[near].argmax()]
        lip = near & (outline == outline[front])
        lip &= z > z[lip & (distance <= distance[lip].min() + reach / 2)].max() - reach
        # Teeth that are joined to the skin make a second tip behind the lip's, beyond a fold.
        height = side * y - (side * y[lip]).min()
        tips, lowest = _outlines(welded, height < FOLD * reach), np.flatnonzero(lip & (height < FOLD * reach / 2))
        lip &= tips == tips[lowest[z[lowest].argmax()]]
        points.append(np.flatnonzero(lip)[height[lip].argmin()])
    return points if abs(y[points[0]] - y[points[1]]) <= reach else None


def _seam(y: np.ndarray, z: np.ndarray, lift: np.ndarray) -> Seam | None:
    moving = y[np.abs(lift) > np.abs(lift).max() / 10].astype(np.float64)
    margin = np.abs(lift).max() / 2
    heights, step = np.linspace(moving.min() - margin, moving.max() + margin, RAYS, retstep=True)
    hit, along, depth = front_hits(y, z, heights)
    # The throat shows between lips that rest apart. It moves half as far as they do, and would hide the seam.
    steps = round(margin / step)
    front = sliding_window_view(np.pad(depth, steps, "edge"), 2 * steps + 1).max(axis=1)
    rays = np.flatnonzero(depth > front - 2 * margin)
    if len(rays) < 2:
        return None
    start, end = lift.reshape(-1, 2)[hit[rays]].T
    seen = start + along[rays] * (end - start)
    jumps = np.diff(seen)
    worst = jumps.argmax()
    if jumps[worst] <= np.ptp(seen) / 3:
        return None
    return Seam(heights[rays[worst : worst + 2]].mean(), np.ptp(seen), seen[worst] + jumps[worst] / 2)


def _outlines(welded: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Label the connected components of some of the profile's points. `welded` joins them across UV seams."""
    start, end = welded.reshape(-1, 2)[among.reshape(-1, 2).all(axis=1)].T
    links = sparse.coo_array((np.ones(len(start)), (start, end)), shape=(len(welded), len(welded)))
    return connected_components(links, directed=False)[1][welded]
