"""The parts that are not skin: teeth and the tongue follow the jaw, and lashes, brows and beards follow the skin."""

import numpy as np
from scipy import sparse
from scipy.ndimage import maximum_filter
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from ..face.channels import COLUMN
from .anatomy import TEETH_DEPTH, Anatomy
from .openings import Opening
from .surface import smoothstep
from .template import template

HAIRLINE = 105.0
"""A part that reaches above this height is hair or a hat."""
TOUCHING = 4.0
LASH_LENGTH = 10.0


def follow_jaw(face: Anatomy, mouth: Opening, offsets: np.ndarray) -> None:
    """Move the lower teeth and the tongue as ours move, in place."""
    ours, joined = template(), _joined_teeth(face, mouth)
    inside = np.flatnonzero(face.in_mouth | joined)
    lower = ours.part("teeth") & ours.offsets[:, COLUMN["jawOpen"]].any(axis=1)
    hinge = np.linalg.lstsq(
        np.c_[ours.points[lower], np.ones(lower.sum())], ours.offsets[lower].reshape(lower.sum(), -1)
    )[0]
    points = face.points - mouth.centre + ours.mouth.centre
    share, tongue = np.where(joined, face.mouth_sides < 0, _on_jaw(face, points)), np.zeros(len(points))
    for part in face.surface.components(face.in_mouth):
        x, _, z = points[part].T
        # A row of teeth has nothing in the middle of its arch.
        is_filled = ((np.abs(x) < 7) & (z < z.max() - 18) & (z > z.max() - 40)).any()
        if is_filled and share[part].mean() > 0.5 and np.ptp(x) < 1.1 * mouth.width:
            share[part], tongue[part] = 1, 1
    rigid = (np.c_[points[inside], np.ones(len(inside))] @ hinge).reshape(-1, *offsets.shape[1:])
    offsets[inside] = rigid * share[inside, None, None] * min(mouth.width / ours.mouth.width, 1) ** 0.5
    if len(own := np.flatnonzero(tongue)):
        source = ours.part("tongue")
        tip = ours.points[source, 2].max() - points[own, 2].max()
        _, nearest = KDTree(ours.points[source, 2:]).query(points[own, 2:] + tip)
        reach = ours.offsets[source, COLUMN["tongueOut"]][nearest]
        offsets[own, COLUMN["tongueOut"]] = reach * (1, 1, 1 + max(tip, 0) / reach[:, 2].max())


def follow_skin(face: Anatomy, offsets: np.ndarray) -> None:
    """Move each part that grows from the face with its nearest roots, in place."""
    skin = np.flatnonzero(face.skin)
    corners = face.surface.triangles_in(face.skin & offsets.any(axis=(1, 2)))
    # A coarse mesh's points are too far apart to tell what touches it.
    sources = np.vstack([np.repeat(skin[:, None], 3, axis=1), corners, corners[:, [0, 0, 1]], corners[:, [1, 1, 2]]])
    tree = KDTree(face.points[sources].mean(axis=1))
    edges = sparse.vstack([edge for eye in face.eyes.values() for edge in (eye.upper, eye.lower)], dtype=np.float32)
    lids, lid_offsets = KDTree(edges @ face.points), edges @ offsets.reshape(len(offsets), -1)
    for part in face.surface.components(face.others):
        points = face.points[part]
        if points[:, 1].max() > HAIRLINE or np.median(points[:, 2]) < -75 or np.ptp(points[:, 0]) > 170:
            continue
        distances, nearest = tree.query(points)
        is_beard = points[:, 1].max() < 45 and points[distances.argmin(), 1] > -65
        # Glasses touch the skin too, but mostly stand off it.
        lies_flat = np.quantile(distances, 0.75) < 8 and np.median(points[:, 2] - face.front.depth_at(points)) < 3
        from_lids, on_lid = lids.query(points)
        if np.quantile(from_lids, 0.75) < LASH_LENGTH and from_lids.min() < TOUCHING:
            offsets[part] = lid_offsets[on_lid].reshape(len(part), -1, 3)
        elif distances.min() < TOUCHING and (is_beard or lies_flat):
            roots = np.flatnonzero(distances < distances.min() + TOUCHING / 2)
            root = roots[KDTree(points[roots]).query(points)[1]]
            offsets[part] = offsets[sources[nearest[root]]].mean(axis=1)


def _joined_teeth(face: Anatomy, mouth: Opening) -> np.ndarray:
    """Find the points of teeth that are one surface with the skin, as a game character's may be."""
    x, y, z = (face.points - mouth.centre).T
    near = face.skin & (np.abs(x) < mouth.width / 2) & (np.abs(y) < 12) & (z > -60)
    teeth = maximum_filter(face.behind_lips.depth, 3)[face.behind_lips.grid.index(face.points)]
    return near & (face.points[:, 2] < teeth + 0.5) & (face.mouth_depth(mouth) < TEETH_DEPTH)


def _on_jaw(face: Anatomy, points: np.ndarray) -> np.ndarray:
    """Return each point's share in the jaw's motion. A part is split only if it holds both rows of teeth."""
    share = np.zeros(len(points))
    if not face.in_mouth.any():
        return share
    teeth = face.in_mouth & (points[:, 2] > points[face.in_mouth, 2].max() - 10)
    bite = np.clip(np.mean(np.quantile(points[teeth, 1], (0.02, 0.98))), -6, 2)
    height = points[:, 1] - bite - 0.08 * (points[teeth, 2].max() - points[:, 2])
    for part in face.surface.components(face.in_mouth):
        low, high = np.quantile(height[part], (0.1, 0.9))
        share[part] = low + high < 0
        if min(-low, high) > 6:
            # The rows overlap in an overbite, so the way along the surface tells them apart.
            to_upper, to_lower = (
                dijkstra(face.surface.lengths, indices=part[side * height[part] > 5], min_only=True)[part]
                for side in (1, -1)
            )
            share[part] = smoothstep(to_upper - to_lower, -2, 2)
    return share
