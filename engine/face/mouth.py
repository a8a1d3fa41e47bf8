"""Finding a character's mouth on its mesh: its lips, its corners, and which skin belongs to which lip."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from .deformer import Deformer
from .lips import Lips, find_lips, find_outline, jaw_opening
from .profile import scan
from .reference import width_terms
from .surface import surface_of

APART = 3
"""How many times the usual gap the lips of a mouth that was modelled open may have."""
MOST_BREAKS = 24


@dataclass(frozen=True, eq=False)
class Mouth:
    lips: Lips
    has_lips: bool
    """False for a solid or painted mouth, whose `lips` are its top and bottom."""
    is_slit: bool
    """Whether the skin is cut between the lips, from one corner to the other."""
    opening: np.ndarray
    """The (3, V) offsets that it was found by."""
    centre: np.ndarray
    corners: np.ndarray
    """The vertices of the left and the right corner."""
    width: float
    skin: np.ndarray
    """(V,) whether a vertex is connected to the lips."""
    side: np.ndarray
    """(V,) -1 on the upper lip and 1 on the lower, and between those beyond the corners."""
    partings: np.ndarray
    """(S,) how far each shape parts the lips, in millimetres."""

    @classmethod
    def opened_by(cls, deformer: Deformer, opening: np.ndarray) -> Self | None:
        """Find the mouth that (3, V) offsets open."""
        rest, triangles = deformer.rest, deformer.triangles
        found = touching_lips(rest, rest + opening, triangles)
        lips = found or find_outline(rest, rest + opening, triangles)
        if lips is None or lips.gap(opening[1]) <= 0:
            return None
        surface, centre = surface_of(deformer), lips.centre(rest)
        ends = lips.vertices.reshape(2, 2)[[0, 1], np.abs(lips.factors).reshape(2, 2).argmax(axis=1)]
        to_upper, to_lower = surface.distances(ends)
        front = _front_of_upper_lip(deformer, lips, opening) if found else None
        # A gum may have been taken for the upper lip, and the way between them leads around the inside of the mouth.
        if front is not None and to_lower[front] < to_upper[front] < np.inf:
            (to_upper,) = surface.distances(np.array([front]))
        skin, across = surface.connected_to(ends), rest[0] - centre[0]
        if not opening[:, skin].any():
            return None
        corners = _corners_of_slit(to_upper, to_lower, across) if found else None
        direct = np.linalg.norm(rest[:, ends[0]] - rest[:, ends[1]])
        is_slit = corners is not None and bool(np.ptp(across[corners]) > 1.5 * direct)
        if corners is None or not is_slit:
            corners = _corners_of_motion(rest, opening, centre, skin)
        # Some anime mouths shrink to a point at rest.
        if not (width := float(max(np.ptp(across[corners]), np.ptp((across + opening[0])[corners]) / 2))):
            return None
        far = 100 * width
        side = (4 * (to_upper.clip(max=far) - to_lower.clip(max=far)) / width).clip(-1, 1)
        return cls(lips, bool(found), is_slit, opening, centre, corners, width, skin, side, deformer.gap_slopes(lips))

    @property
    def scale(self) -> float:
        """Its size relative to the reference head's mouth."""
        by_width = 1000 * self.width / float(width_terms()[0])
        # A pointed beak has no corners to measure between.
        return by_width if self.is_slit else max(by_width, self.lips.gap(self.opening[1]) / jaw_opening())

    def parting(self, offsets: np.ndarray) -> float:
        """Measure how far (3, V) offsets part the lips, in millimetres on a mouth of the reference size."""
        return self.lips.gap(offsets[1]) / self.scale

    def rounding(self, offsets: np.ndarray) -> float:
        """Measure how far (3, V) offsets narrow the mouth and push it forward, as a fraction of its width."""
        left, right = offsets[0, self.corners]
        return float(right - left + self.lips.centre(offsets)[2]) / self.width

    def chin(self, rest: np.ndarray) -> np.ndarray:
        """Return a (V,) mask of the front of the chin."""
        x, y, z = self.local(rest)
        return self.skin & (np.abs(x) < 0.3) & (np.abs(y + 0.7) < 0.2) & (z > -0.6)

    def local(self, points: np.ndarray) -> np.ndarray:
        """Convert (3, N) positions to mouth widths from its centre."""
        return (points - self.centre[:, None]) / self.width


def touching_lips(rest: np.ndarray, opened: np.ndarray, triangles: np.ndarray) -> Lips | None:
    """Find the lips, as `find_lips` does, even if they were modelled apart or lie behind a beard that stays still."""
    opening = opened - rest
    travel = float(np.abs(opening).max())

    def find(times: float = 1, apart: float = 1, among: np.ndarray = triangles) -> Lips | None:
        if not (lips := find_lips(rest, rest + times * opening, among, apart)):
            return None
        parting, gap, overbite = (lips.gap(row) / 1000 / travel for row in (opening[1], rest[1], rest[2]))
        return lips if parting > 0.1 and gap > -0.5 and abs(overbite) < 4 else None

    near, far = find(), find(apart=APART)
    # A gaping mouth shows its tongue and throat, which also part.
    if near and (outer := far or find(4)) and outer.centre(rest)[2] > near.centre(rest)[2] + 0.7 * travel:
        return outer
    moving = triangles[opening.any(axis=0)[triangles].any(axis=1)]
    # An opening that is deeper than the chin takes in the skin below it, and a short jaw moves less than a mouth gapes.
    return near or far or find(among=moving) or find(0.5) or find(0.25) or find(4)


def has_sealed_lips(deformer: Deformer, opening: np.ndarray) -> bool:
    """Tell whether the skin that (3, V) offsets move has a slit on its midline, and no slit there parts."""
    rest, travel = deformer.rest, np.linalg.norm(opening, axis=0)
    moving = rest[:, travel >= travel.max() / 10]
    heights = np.linspace(moving[1].min(), moving[1].max() + travel.max(), 400)
    seen = scan(rest, deformer.triangles, np.average(rest[0], weights=travel**2), heights)
    jumps = np.linalg.norm(np.diff(seen.of(rest)), axis=0) * seen.hits[1:] * seen.hits[:-1]
    is_apart = (seen.vertices[:-1, :, None] != seen.vertices[1:, None]).all(axis=(1, 2))
    rays = np.flatnonzero(is_apart & (jumps > 0))[:MOST_BREAKS]
    around = surface_of(deformer).distances(seen.vertices[rays, 0])[np.arange(len(rays)), seen.vertices[rays + 1, 0]]
    slits = rays[np.isfinite(around) & (around > np.maximum(4 * jumps[rays], np.ptp(moving[0]) / 5))]
    return bool(len(slits) and np.diff(seen.of(opening[1]))[slits].max() < travel.max() / 10)


def search_mouth(deformer: Deformer, motions: Iterable[np.ndarray], middle: float) -> Mouth | None:
    """Find a mouth by the first of some (3, V) motions that parts a slit in the skin, around the x of `middle`."""
    for motion in motions:
        mouth = Mouth.opened_by(deformer, motion)
        if mouth and mouth.is_slit and abs(mouth.centre[0] - middle) < mouth.width / 3:
            return mouth
    return None


def _front_of_upper_lip(deformer: Deformer, lips: Lips, opening: np.ndarray) -> int | None:
    """Find the foremost vertex just above the mouth, of those that stay up as it opens."""
    rest, parting = deformer.rest, lips.gap(opening[1]) / 1000
    x, y, _ = lips.centre(rest)
    seen = scan(rest, deformer.triangles, x, np.linspace(y, y + parting / 2, 20))
    vertices = seen.vertices[seen.hits, 0]
    vertices = vertices[opening[1, vertices] > -parting / 10]
    return int(vertices[rest[2, vertices].argmax()]) if len(vertices) else None


def _corners_of_slit(to_upper: np.ndarray, to_lower: np.ndarray, across: np.ndarray) -> np.ndarray | None:
    """Find the outermost vertices on the shortest ways around the mouth, from one lip to the other."""
    around = to_upper + to_lower
    if not np.isfinite(shortest := around.min()):
        return None
    corners = []
    for sign in (1, -1):
        # The shortest way may lead through the inside of the mouth, so only the sides count.
        aside = sign * across > shortest / 4
        if not aside.any():
            return None
        way = np.flatnonzero(aside & (around <= 1.08 * around[aside].min()))
        corners.append(way[(sign * across[way]).argmax()])
    return np.array(corners)


def _corners_of_motion(rest: np.ndarray, opening: np.ndarray, centre: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """Find the outermost vertices that move near the height of the lips."""
    travel = np.linalg.norm(opening, axis=0) * skin
    moving = travel > travel.max() / 10
    height = np.abs(rest[1] - centre[1])
    near = np.flatnonzero(moving & (height <= np.quantile(height[moving], 0.7)))
    return near[[rest[0, near].argmax(), rest[0, near].argmin()]]
