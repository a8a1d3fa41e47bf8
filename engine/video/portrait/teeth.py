"""Drawing the inside of a mouth procedurally, sharp at any size and in the portrait's own light."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...capture.opencv import cv2
from ...direction.curve import smoothstep
from ...face.channels import COLUMN
from ..mesh import EYES, LIPS, OUTLINE
from ..rig import LandmarkRig, Placement, lip_gap
from ..warp import pixel_grid

UPPER_TEETH = (0, 8.4, 14.6, 19.8, 23.8, 27.2, 30, 60)
LOWER_TEETH = (0, 5.2, 10.6, 15.8, 20, 23.5, 27, 60)
"""Where each tooth ends, in millimetres from the midline as seen from the front."""
BEHIND_LIPS = np.array([0.0, 0.0, -6.0])
UPPER_EDGE, LOWER_EDGE, JAW_DROP = -1.0, -0.5, 20.0
"""Millimetres: the front teeth's edges, from where closed lips meet, and how far the lower fall at a jawOpen of 1."""
SHOWS_TEETH = 4.0
"""A portrait whose lips are this many millimetres apart may show its own teeth."""


def bite_of(row: np.ndarray) -> np.ndarray:
    """Return the heights of the upper and lower teeth's edges, in millimetres."""
    return np.array([UPPER_EDGE, LOWER_EDGE - JAW_DROP * row[COLUMN["jawOpen"]]])


class MouthRegion(NamedTuple):
    """The pixels round a mouth, each with its place on the plane of the teeth and the heights of the lips there."""

    box: tuple[slice, slice]
    x: np.ndarray
    y: np.ndarray
    upper: np.ndarray
    lower: np.ndarray
    aside: np.ndarray
    """From 0 in the middle of the mouth to 1 at its corners."""
    pixel: float
    """A pixel's width in millimetres, or that of a photograph's blur if greater."""

    def opening(self, margin: np.ndarray | float = 0) -> np.ndarray:
        """Return the fraction of each pixel that lies between the lips."""
        return _cover(self.upper + margin - self.y, self.pixel) - _cover(self.lower - margin - self.y, self.pixel)


@dataclass(frozen=True, eq=False)
class Teeth:
    origin: np.ndarray
    """In the head's millimetres."""
    enamel: np.ndarray
    flesh: np.ndarray

    @classmethod
    def fitted(cls, picture: np.ndarray, rig: LandmarkRig) -> Self:
        def colours(outline: np.ndarray | list[int]) -> np.ndarray:
            corners = rig.placement.to_picture(rig.seen[outline])[:, :2]
            mask = cv2.fillPoly(np.zeros(picture.shape[:2], np.uint8), [corners.astype(np.int32)], 1)
            found = picture[mask > 0] if mask.any() else picture[:1, 0]
            return found[:: len(found) // 2000 + 1].astype(np.float32)

        face = colours(OUTLINE)
        skin, level = np.median(face, axis=0) + 1, np.percentile(face.max(1), 92)
        eyes = np.vstack([colours(eye.edge) for eye in EYES.values()])
        white = eyes[eyes[:, 2] >= np.percentile(eyes[:, 2], 85)].mean(0) + 1
        # Teeth are far less dark in a dark face than the skin is. The whites of the eyes tell the colour of the light.
        enamel = 0.82 * np.sqrt(level * max(level, 190)) * (skin / skin.max()) ** 0.35 * (white / white.max()) ** 0.5
        middle = LIPS.above[0, len(LIPS.above[0]) // 2]
        origin, gap = rig.rest[middle] + BEHIND_LIPS, lip_gap(rig.seen)
        if gap > SHOWS_TEETH:
            drops = np.linspace(1, gap - 1, 16)
            probes = rig.placement.to_picture(rig.seen[middle] + (3, 0, 0) - np.outer(drops, (0, 1, 0)))
            found = cv2.remap(picture, probes[None, :, :2].astype(np.float32) - 0.5, None, cv2.INTER_LINEAR)[0]
            bright = found[:, 1] > 0.8 * max(enamel[1], found[:, 1].max())
            if bright[:4].any():  # Those are the upper teeth: keep their colour, and where they end.
                last = np.argmax(bright & ~np.r_[bright[1:], False])
                enamel = found[bright].mean(0)
                origin[1] = min(origin[1], rig.seen[middle, 1] - drops[last] - UPPER_EDGE)
        flesh = np.median(colours(np.r_[LIPS.below[1], LIPS.below[3, ::-1]]), axis=0)
        flesh *= ((flesh + 1) / (flesh.max() + 1)) ** 0.5
        flesh *= min(0.55 * skin[1] / (flesh[1] + 1), 1)  # Pale lips, or a picture without colour.
        return cls(origin, enamel, flesh)

    def mouth(self, picture: np.ndarray, points: np.ndarray, placement: Placement) -> MouthRegion:
        edge, margin = placement.to_picture(points[LIPS.edge])[:, :2], 2 + 2 * placement.scale
        low, high = np.clip([edge.min(0) - margin, edge.max(0) + margin], 0, picture.shape[1::-1]).astype(int)
        centre, flatten = placement.to_picture(self.origin)[:2], np.linalg.inv(placement.axes[:2, :2])
        x, y = np.moveaxis((pixel_grid(tuple((high - low)[::-1])) + (low + 0.5 - centre)) @ flatten, 2, 0)
        edge, half = (edge - centre) @ flatten, len(edge) // 2
        upper, lower = (_height(lip, x) for lip in (edge[: half + 1], np.r_[edge[half:], edge[:1]]))
        box = np.s_[low[1] : high[1], low[0] : high[0]]
        aside = np.abs(2 * x - edge[0, 0] - edge[half, 0]) / max(np.ptp(edge[:, 0]), 1)
        return MouthRegion(box, x, y, np.maximum(upper, lower), lower, aside, max(1 / placement.scale, 0.6))

    def inside(self, mouth: MouthRegion, bites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the colours behind the lips and each pixel's coverage by teeth, for one bite or several."""
        x, y = mouth.x, mouth.y - 0.004 * mouth.x**2
        above, below = y - bites[..., 0, None, None], bites[..., 1, None, None] - y
        top, top_shade = _row(x, above, UPPER_TEETH, mouth.pixel)
        bottom, bottom_shade = _row(x, below, LOWER_TEETH, mouth.pixel)
        tongue = np.exp(-np.square(x / 17)) * smoothstep(1 + below / 9)
        colour = self.flesh * (0.36 + 0.36 * tongue)[..., None]
        for cover, shade, depth in ((bottom, 0.8 * bottom_shade, below), (top, top_shade, above)):
            gum = smoothstep((depth - 9.5) / 2)[..., None]
            row = (self.enamel * (1 - gum) + 0.85 * self.flesh * gum) * shade[..., None]
            colour += cover[..., None] * (row - colour)
        # Little light comes between lips that are nearly closed or into the corners, and the upper lip casts a shadow.
        lit = smoothstep((mouth.upper - mouth.lower + 0.5) / 5) * np.interp(mouth.upper - mouth.y, (0, 2.2), (0.6, 1))
        lit *= 1 - 0.8 * smoothstep((mouth.aside - 0.3) / 0.6)
        return colour + (1 - lit)[..., None] * (0.45 * self.flesh - colour), np.maximum(top, bottom)

    def draw(self, picture: np.ndarray, mouth: MouthRegion, bite: np.ndarray) -> np.ndarray:
        """Draw the mouth in place. Return each pixel's coverage by the opening and by teeth, within the mouth's box."""
        opening, (colour, tooth) = mouth.opening(), self.inside(mouth, bite)
        picture[mouth.box] = picture[mouth.box] + opening[..., None] * (colour - picture[mouth.box]) + 0.5
        return np.dstack([opening, opening * tooth])

    def emptied(self, picture: np.ndarray, rig: LandmarkRig) -> np.ndarray:
        """Return a copy with an open mouth darkened to just past its edge, so that no teeth show on closed lips."""
        picture, mouth = picture.copy(), self.mouth(picture, rig.seen, rig.placement)
        margin, own = np.minimum((mouth.upper - mouth.lower) / 2, 0.7), picture[mouth.box]
        darkened = np.interp(lip_gap(rig.seen), (1, 4), (0, 1)) * mouth.opening(margin)
        own[:] = own + darkened[..., None] * (np.minimum(own, 0.7 * self.flesh) - own)
        return picture


def _height(lip: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Return a lip's height at `x`, averaged over a few millimetres so that its landmarks leave no corners."""
    across, heights = lip[np.argsort(lip[:, 0])].T
    return np.interp(x[..., None] + np.linspace(-1.5, 1.5, 4), across, heights).mean(-1)


def _cover(inside: np.ndarray, pixel: float) -> np.ndarray:
    return np.clip(inside / (1.5 * pixel) + 0.5, 0, 1)


def _row(x: np.ndarray, depth: np.ndarray, ends: tuple[float, ...], pixel: float) -> tuple[np.ndarray, np.ndarray]:
    """Return a row of teeth's coverage and brightness at each pixel. `depth` runs from their edge to the gum."""
    from_middle = np.square(2 * (np.interp(np.abs(x), ends, range(len(ends))) % 1) - 1)
    seam = from_middle**4 * min(0.6 / pixel, 1)
    shade = (0.3 + 0.7 * np.exp(-np.square(np.square(x / 23)))) * (1 - 0.06 * from_middle - 0.14 * seam)
    return _cover(depth - 0.7 * seam, pixel), shade
