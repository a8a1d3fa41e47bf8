"""Fitting our head to a face, and transferring its shapes to the skin."""

import numpy as np
from scipy import sparse
from scipy.interpolate import RBFInterpolator
from scipy.ndimage import gaussian_filter1d
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from ..face.channels import COLUMN, SHAPES, sides
from .anatomy import Anatomy
from .landmarks import our_landmarks
from .openings import Opening
from .raster import Grid, rasterize
from .surface import smoothstep
from .template import template

SIDE_DISTANCE = (12.0, 5.0)
"""The distance that is added between points on different sides of the mouth, and of an eye, per unit of side."""
SMOOTHING = 1.5
"""The distance along the skin over which offsets are averaged."""
FARTHEST = (25.0, 50.0)
"""The distances from our fitted head over which the skin stops moving."""
CLEARANCE = 0.6
"""The room that is left between the skin and the eyeballs or the teeth."""
LARGEST_PUSH = 5.0


def fitted_head(face: Anatomy, mouth: Opening) -> np.ndarray:
    """Warp our head's (P, 3) points, so that its landmarks, lips and lids lie on the face's."""
    ours, marks = template(), our_landmarks()
    pairs = [(ours.mouth.middle, mouth.middle)]
    for side, eye in face.eyes.items():
        pairs += [(ours.eyes[side].top, eye.top), (ours.eyes[side].bottom, eye.bottom)]
    source, target = (np.vstack([edge[::2] for edge in each]) for each in zip(*pairs, strict=True))
    found = np.c_[face.landmarks.points, face.front.depth_at(face.landmarks.points)]
    # Depth means little at the face's outline or inside an eye, and the edges are known better.
    slopes = np.ptp([ours.front.depth_at(marks + step).clip(-999) for step in np.r_[np.eye(3), -np.eye(3)] * 2], axis=0)
    usable = (slopes < 10) & (KDTree(source[:, :2]).query(marks[:, :2])[0] > 6) & np.isfinite(found[:, 2])
    misfit = np.abs(found[:, 2] - marks[:, 2])
    usable &= misfit < 12 + 3 * np.median(misfit[usable])
    # The back of the head stays where it is, so that the warp does not diverge behind the face.
    behind = np.array([(x, y, -170.0) for x in (-90, 90) for y in (-130, 150)])
    source, target = np.vstack([source, marks[usable], behind]), np.vstack([target, found[usable], behind])
    smoothing = np.r_[np.full(len(source) - usable.sum() - 4, 0.3), np.full(usable.sum() + 4, 8.0)]
    return ours.points + RBFInterpolator(source, target - source, smoothing=smoothing, kernel="linear")(ours.points)


def skin_offsets(face: Anatomy, mouth: Opening, fitted: np.ndarray) -> np.ndarray:
    """Compute the (P, 52, 3) offsets of the face's skin."""
    ours = template()
    tree = KDTree(np.c_[fitted, ours.sides * SIDE_DISTANCE][ours.skin])
    skin = np.flatnonzero(face.skin & (np.abs(face.points - (0, 0, -60)) < 200).all(axis=1))
    distances, nearest = tree.query(np.c_[face.points, face.sides * SIDE_DISTANCE][skin], k=6)
    weights = (distances - 0.8 * distances[:, :1] + 0.1) ** -2
    weights *= smoothstep(distances[:, :1], *FARTHEST[::-1]) / weights.sum(axis=1, keepdims=True)
    source = ours.offsets[ours.skin].reshape(tree.n, -1)
    moving = (weights * source.any(axis=1)[nearest]).any(axis=1)
    skin, weights, nearest = skin[moving], weights[moving], nearest[moving]
    blend = sparse.csr_array((weights.ravel(), nearest.ravel(), 6 * np.arange(len(skin) + 1)), (len(skin), tree.n))
    offsets = np.zeros((len(face.points), len(SHAPES), 3), np.float32)
    offsets[skin] = _smoothed(face, skin, blend.astype(np.float32) @ source).reshape(len(skin), -1, 3)

    _fit_lips(face, mouth, offsets)
    for side in face.eyes:
        _fit_lids(face, side, offsets)
    return offsets


def use_jaw_joint(face: Anatomy, mouth: Opening, offsets: np.ndarray, pivot: np.ndarray, share: np.ndarray) -> None:
    """Make jawOpen, in place, from a jaw joint's pivot and (P,) skin weights, if that joint parts the lips."""
    opening, closing = COLUMN["jawOpen"], COLUMN["mouthClose"]
    gap = (mouth.upper - mouth.lower)[[len(mouth.top) // 2]]
    if gap @ share > -0.7 or mouth.centre[2] - pivot[2] < mouth.width:
        return
    arc = share[:, None] * np.cross((1, 0, 0), face.points - pivot)
    change = arc * (gap @ offsets[:, opening, 1]) / (gap @ arc[:, 1]) - offsets[:, opening]
    if not share[face.in_mouth].any():
        change[face.in_mouth] = 0  # Such teeth have joints of their own.
    # The lips keep our outline, which is rounder than a rigid jaw's, and they meet where they did.
    points, weights = _around(face, mouth, 25)
    weights *= offsets[points, closing].any(axis=1)
    change[points, :2] *= 1 - weights[:, None]
    offsets[:, opening] += change
    offsets[points, closing] -= weights[:, None] * change[points]


def _smoothed(face: Anatomy, points: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Smooth some points' values along the skin, so that it cannot tear where only our head has an opening."""
    links = face.surface.lengths[points][:, points]
    links.data = (SMOOTHING / np.maximum(links.data, 0.1)) ** 2 / 2
    system = sparse.diags_array(1 + links.sum(axis=1)) - links
    return splu(system.tocsc().astype(np.float32), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}).solve(values)


def _edge_offsets(opening: Opening, offsets: np.ndarray) -> np.ndarray:
    """Return the (2, N, 52, 3) offsets of the upper edge and the lower."""
    flat = offsets.reshape(len(offsets), -1)
    return np.stack([edge.astype(np.float32) @ flat for edge in (opening.upper, opening.lower)]).reshape(
        2, -1, *offsets.shape[1:]
    )


def _around(face: Anatomy, opening: Opening, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Find the skin within `reach` of an opening. Return its points, and weights that fall from 1 to 0 over that."""
    points = np.flatnonzero(face.skin & (np.linalg.norm(face.points - opening.centre, axis=1) < opening.width + reach))
    x, y, z = face.points[points].T
    top, bottom = opening.at(opening.top, x), opening.at(opening.bottom, x)
    above = np.maximum(y - top[:, 1], bottom[:, 1] - y).clip(0)
    behind = (np.minimum(top[:, 2], bottom[:, 2]) - z - 5).clip(0)
    weights = smoothstep(np.sqrt(above**2 + (2 * (x - top[:, 0])) ** 2 + behind**2), reach, 0)
    return points[weights > 0], weights[weights > 0]


def _move_edges(
    face: Anatomy, opening: Opening, offsets: np.ndarray, wanted: np.ndarray, side: np.ndarray, reach: float
) -> None:
    """Give an opening's edges the `wanted` offsets, in place, and take the skin near them along."""
    points, weights = _around(face, opening, reach)
    x, upper = face.points[points, 0], (1 + side[points, None, None]) / 2
    for _ in range(3):
        errors = gaussian_filter1d(wanted - _edge_offsets(opening, offsets), 0.7, axis=1, mode="nearest")
        change = upper * opening.at(errors[0], x) + (1 - upper) * opening.at(errors[1], x)
        offsets[points] += weights[:, None, None] * change


def _fit_lips(face: Anatomy, mouth: Opening, offsets: np.ndarray) -> None:
    """Scale the shapes to the mouth's width, and make the lips part and meet as ours do."""
    ours = template()
    ratio = mouth.width / ours.mouth.width
    scale = np.array([ratio, min(ratio, 1) ** 0.5, min(ratio, 1) ** 0.5], np.float32)
    points, weights = _around(face, mouth, 70)
    offsets[points] *= 1 + weights[:, None, None] * (scale - 1)
    gaps = np.subtract(*_edge_offsets(ours.mouth, ours.offsets)) * scale
    # Lip contact guards only the middle, and opens the jaw to do so. No shape may press the sides more than it undoes.
    in_middle, by_jaw = gaps[len(gaps) // 2, :, 1], gaps[:, COLUMN["jawOpen"], 1]
    gaps[..., 1] = np.maximum(gaps[..., 1], np.outer(by_jaw / by_jaw.max(), in_middle.clip(max=0)))
    gaps[:, COLUMN["mouthClose"], 1] = -gaps[:, COLUMN["jawOpen"], 1]
    middle = _edge_offsets(mouth, offsets).mean(axis=0)
    _move_edges(face, mouth, offsets, np.stack([middle + gaps / 2, middle - gaps / 2]), face.mouth_sides, 12)
    drawn_back = [COLUMN[name] for stem in ("mouthSmile", "mouthDimple", "mouthStretch") for name in sides(stem)]
    _keep_in_front(face, mouth, face.in_mouth, offsets, drawn_back)


def _fit_lids(face: Anatomy, side: str, offsets: np.ndarray) -> None:
    """Scale the shapes to the eye's height, make the blink just close it, and keep the lids off the eyeball."""
    ours, eye, blink = template(), face.eyes[side], COLUMN[f"eyeBlink{side}"]
    own = [column for column, name in enumerate(SHAPES) if name.startswith("eye") and name.endswith(side)]
    ratio = eye.height / ours.eyes[side].height
    offsets[:, own] *= min(ratio, 1)
    wanted = _edge_offsets(ours.eyes[side], ours.offsets) * ratio
    kept = _edge_offsets(eye, offsets)
    others = np.setdiff1d(np.arange(len(SHAPES)), own)
    wanted[:, :, others] = kept[:, :, others]
    gap = eye.top - eye.bottom
    wanted[1, :, blink] = 0.15 * gap * (0, 1, 0)
    wanted[0, :, blink] = -0.85 * gap * (0, 1, 0) - (0, 0.3 * min(ratio, 1), 0)
    wanted[0, :, blink, 2] = (0.5 - gap[:, 2]).clip(-2, None) * min(ratio, 1)

    # A sculpted eye is part of the skin, and is squeezed between the lids.
    points, weights = _around(face, eye, 1)
    x, upper = face.points[points, 0], (1 + face.sides[points, 1, None, None]) / 2
    squeezed = upper * eye.at(wanted[0], x) + (1 - upper) * eye.at(wanted[1], x)
    offsets[points] += weights[:, None, None] * (squeezed - offsets[points])
    _move_edges(face, eye, offsets, wanted, face.sides[:, 1], 6 + 0.6 * eye.height)
    _keep_in_front(face, eye, face.eyeballs[side], offsets, own)


def _keep_in_front(face: Anatomy, opening: Opening, part: np.ndarray, offsets: np.ndarray, shapes: list[int]) -> None:
    """Push the skin around an opening forward, in place, where these shapes would take it into a part behind it."""
    x, y, _ = opening.centre
    behind = rasterize(face.points, face.surface.triangles_in(part), Grid(x, y, 2.5 * opening.width, 200))
    points, _ = _around(face, opening, 12 + opening.height)
    triangles = face.surface.triangles_in(np.isin(np.arange(len(part)), points))
    rest = face.points[triangles].mean(axis=1)
    room = rest[:, 2] - behind.depth_at(rest)
    outer = (room > 0) & (rest[:, 2] > face.front.depth_at(rest) - 3)
    triangles, rest, room = triangles[outer], rest[outer], np.minimum(room[outer], CLEARANCE)
    # A shape moves in a straight line, so it may cut through an eyeball halfway.
    for share in (1, 0.5, 1):
        moved = rest[:, None] + share * offsets[triangles[..., None], shapes].mean(axis=1)
        sunk = (behind.depth_at(moved) + room[:, None] - moved[..., 2]).clip(0, LARGEST_PUSH) / share
        push = np.zeros((len(part), len(shapes)), np.float32)
        np.maximum.at(push, triangles, sunk[:, None])
        offsets[:, shapes, 2] += push
