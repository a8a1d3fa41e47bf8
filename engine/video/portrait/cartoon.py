"""Blinking a cartoon's eyes. They are larger than the tracker's outline, so their lids are drawn and not warped."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...capture.crop import Crop
from ...capture.opencv import cv2
from ...direction.curve import smoothstep
from ..mesh import EYES, IRISES
from ..rig import Placement

LOWER_FACE = [117, 6, 346, 361, 152, 132]
FLAT, WIDE_IRIS = 1 / 3, 13.5
"""A cartoon has this share of its face in one colour, or irises this many millimetres wide. A person's are about 12."""
TALL_IF_DRAWN, TALL, WIDEST = 12.0, 16.0, 44.0
"""Millimetres. A smaller eye fits the tracker's outline well enough, and a wider one is a lens of glasses."""
DENSITY, SIZE = 1.5, (96, 84)
"""The crop in which an eye is segmented: its pixels to a millimetre, and its size."""
OUTLINE, LASHES = 2.0, 2.4
"""Millimetres: the margin that covers an eye's own outline, and the thickness of the drawn lashes."""
MEETING = 0.7
"""How far down the eye its lids meet."""


@dataclass(frozen=True, eq=False)
class CartoonEye:
    crop: Crop
    """Upright, at the picture's resolution."""
    covered: np.ndarray
    """The mask of the eye and its outline."""
    skin: np.ndarray
    """The crop, with skin in place of the eye."""
    ink: np.ndarray

    @classmethod
    def fitted(cls, picture: np.ndarray, crop: Crop, mask: np.ndarray, colour: np.ndarray) -> Self:
        """Prepare an eye for drawing. `mask` is the eye in `crop`, and `colour` is the skin's."""
        crop = crop.resized((round(SIZE[0] / crop.scale), round(SIZE[1] / crop.scale)))
        own, scale = crop.cut(picture).astype(np.float32), crop.size[0] / SIZE[0] * DENSITY
        away = cv2.resize(cv2.distanceTransform(1 - mask, cv2.DIST_L2, 5), crop.size) / DENSITY
        covered = smoothstep(OUTLINE + 0.5 - away)
        # Only skin is spread over the eye, and not the hair or the lines beside it.
        is_skin = (_difference(own, colour) < 0.15) & (covered == 0)
        spread = cv2.GaussianBlur(np.dstack([own, np.ones_like(away)]) * is_skin[..., None], (0, 0), 5 * scale)
        skin = (spread[..., :3] + 1e-3 * colour) / (spread[..., 3:] + 1e-3)
        return cls(crop, covered, skin, np.percentile(own[covered > 0.5], 3, axis=0))

    def draw(self, picture: np.ndarray, blink: float) -> None:
        """Draw the lids in place."""
        scale, inside = self.crop.size[0] / SIZE[0] * DENSITY, self.covered > 0.5
        columns, across = np.flatnonzero(inside.any(0)), np.arange(inside.shape[1])
        top, height = (
            gaussian_filter1d(np.interp(across, columns, each[columns]), 3 * scale)
            for each in (inside.argmax(0), inside.sum(0))
        )
        down = np.arange(len(inside))[:, None] - top
        above, below = blink * MEETING * height - down, down - (1 - blink * (1 - MEETING)) * height
        lids = (np.maximum(above, below) + 1).clip(0, 1)
        taper = np.sqrt(np.interp(across, np.percentile(columns, (5, 50, 95)), (0, 1, 0)))
        lashes = (LASHES * scale * taper / 2 - np.abs(above) + 0.5).clip(0, 1) * (taper > 0)
        patch = self.skin + lashes[..., None] * (self.ink - self.skin)
        opacity = np.interp(blink, (0.1, 0.25), (0, 1))  # A slight droop keeps the artist's own lashes.
        self.crop.paste(picture, cv2.convertScaleAbs(patch), opacity * self.covered * np.maximum(lids, lashes))


def cartoon_eyes(picture: np.ndarray, landmarks: np.ndarray, known: bool = False) -> dict[str, CartoonEye]:
    """Return the eyes by their sides, or none if the face does not look like a cartoon and is not `known` as one."""
    face = picture[_filled(landmarks[LOWER_FACE], picture.shape[:2]) > 0]
    if not len(face):
        return {}
    placement, colour, eyes = Placement.fitted(landmarks), np.median(face, axis=0), {}
    is_drawn = known or (_difference(face, colour) < 0.03).mean() >= FLAT
    iris_width = np.mean([np.ptp(placement.to_head(landmarks[iris])[:, 0]) for iris in IRISES.values()])
    if not is_drawn and iris_width < WIDE_IRIS:
        return {}
    angle, middle = np.arctan2(placement.axes[0, 1], placement.axes[0, 0]), (SIZE[0] / 2, SIZE[1] / 2)
    for side, eye in EYES.items():
        crop = Crop.centred(landmarks[eye.edge, :2].mean(0), angle, DENSITY / placement.scale, SIZE, middle)
        mask = _segmented(crop.cut(picture), crop.place(landmarks[eye.edge]), colour)
        height, width = (mask.sum(axis).max() / DENSITY for axis in (0, 1))
        if height < (TALL_IF_DRAWN if is_drawn else TALL) or (width > WIDEST and not known):
            return {}
        eyes[side] = CartoonEye.fitted(picture, crop, mask, colour)
    return eyes


def _segmented(patch: np.ndarray, tracked: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """Return the convex mask of an eye, by GrabCut from the tracked outline."""
    radius = np.hypot(*np.meshgrid(*(np.linspace(-1, 1, side) for side in SIZE)))
    differs = _difference(patch, colour) > 0.08
    if not (seeds := differs & (_filled(tracked, radius.shape) > 0)).any():
        return np.zeros(radius.shape, np.uint8)
    rules = [seeds, differs & (radius < 0.62), radius < 0.92]
    labels = np.select(rules, [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD], cv2.GC_BGD).astype(np.uint8)
    cv2.setRNGSeed(0)
    cv2.grabCut(patch, labels, None, None, None, 3, cv2.GC_INIT_WITH_MASK)
    parts = cv2.connectedComponents(cv2.morphologyEx(labels & 1, cv2.MORPH_OPEN, None))[1]
    eye = seeds | (np.isin(parts, parts[seeds]) & (parts > 0))
    return _filled(cv2.convexHull(cv2.findNonZero(eye.view(np.uint8))).reshape(-1, 2), radius.shape)


def _difference(pixels: np.ndarray, colour: np.ndarray) -> np.ndarray:
    return np.abs(pixels - colour).max(-1) / (colour.max() + 1)


def _filled(corners: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return cv2.fillPoly(np.zeros(shape, np.uint8), [corners[:, :2].astype(np.int32)], 1)
