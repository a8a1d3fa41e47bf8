"""A frame before the network refines it: the portrait warped to a pose, with drawn teeth, and the network's masks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...capture.crop import Crop
from ...capture.opencv import cv2
from ...direction.curve import smoothstep
from ...face.channels import CHANNELS, COLUMN, HEAD, columns
from ..mesh import EYES, LIPS
from ..rig import LandmarkRig, Placement
from ..warp import pixel_grid, pull
from .bust import Bust
from .cartoon import cartoon_eyes
from .teeth import Teeth, bite_of

VIEW = 134.0
VIEW_MIDDLE = np.array([0.0, -44.0, 10.0])
"""The side and the middle of the square that the network sees, from the brows to the chin, in a head's millimetres."""
FINEST = 0.6
"""Millimetres between the points at which a warp is worked out, in a picture that has more pixels than that."""
JUMP = 2.0
"""A warp that changes by more than this across three of those points has an edge there, and not a stretch."""
IS_EYE = np.char.startswith(CHANNELS, "eye")


class HeadPose(NamedTuple):
    """A head's pose and expression in one frame."""

    points: np.ndarray
    """The landmarks, in the head's millimetres."""
    placement: Placement
    row: np.ndarray
    bite: np.ndarray


def view_of(placement: Placement, size: int) -> Crop:
    across = placement.axes[0]
    middle = placement.to_picture(VIEW_MIDDLE)[:2]
    scale = size / VIEW / placement.scale
    return Crop.centred(middle, np.arctan2(across[1], across[0]), scale, (size, size), (size / 2, size / 2))


def placed_in(view: Crop, placement: Placement) -> Placement:
    origin, *ends = view.place(placement.to_picture(np.r_[np.zeros((1, 3)), np.eye(3)]))
    return Placement(np.array(ends) - origin, origin)


class Warper:
    def __init__(
        self, picture: np.ndarray, landmarks: np.ndarray, bystanders: Sequence[np.ndarray] = (), cartoon: bool = False
    ) -> None:
        self.picture, self.rig = picture, LandmarkRig.fitted(landmarks)
        self.bust, self.teeth = Bust(self.rig, bystanders), Teeth.fitted(picture, self.rig)
        self.cartoon_eyes = cartoon_eyes(picture, landmarks, cartoon)
        self._canvas = self.teeth.emptied(picture, self.rig)
        reach = self.bust.source[:, :2]
        self._corner, end = np.clip([reach.min(0), reach.max(0) + 1], 0, picture.shape[1::-1]).astype(int)
        self._grid = pixel_grid(tuple((end - self._corner)[::-1])) + self._corner.astype(np.float32)
        self._shrunk: dict[int, np.ndarray] = {}

    def pose(self, row: np.ndarray) -> HeadPose:
        """Return the pose for a row of `CHANNELS`. The mesh does not fit a cartoon's eyes, so it leaves them still."""
        points = self.rig.shaped(row * ~IS_EYE if self.cartoon_eyes else row)
        return HeadPose(points, self.rig.placement.turned(row[columns(HEAD)]), row, bite_of(row))

    def warped(self, pose: HeadPose) -> np.ndarray:
        """Warp the portrait, without drawing teeth."""
        return self._warp(self.picture, pose)

    def whole(self, pose: HeadPose) -> np.ndarray:
        canvas = self._canvas.copy() if self.cartoon_eyes else self._canvas
        for side, eye in self.cartoon_eyes.items():
            eye.draw(canvas, pose.row[COLUMN[f"eyeBlink{side}"]])
        picture = self._warp(canvas, pose)
        self.teeth.draw(picture, self.teeth.mouth(picture, pose.points, pose.placement), pose.bite)
        return picture

    def close_up(self, pose: HeadPose, view: Crop) -> np.ndarray:
        """Draw the frame in a view, as (H, W, 8) bytes: RGB, masks of the mouth and the teeth, and the `_hints`."""
        field = self._field(pose, view)
        canvas = self._canvas_for(view.size[0])
        origins = view.restore(pixel_grid(view.size) + 0.5 + field) * np.divide(canvas.shape, self._canvas.shape)[1::-1]
        picture = _remapped(canvas, origins.astype(np.float32) - 0.5, field)
        placement = placed_in(view, pose.placement)
        mouth, inside = self.teeth.mouth(picture, pose.points, placement), np.zeros((*picture.shape[:2], 2))
        inside[mouth.box] = self.teeth.draw(picture, mouth, pose.bite)
        hints = np.dstack([inside, *_hints(field, placement.to_picture(pose.points), placement.scale)])
        return np.dstack([picture, (255 * hints + 0.5).astype(np.uint8)])

    def _field(self, pose: HeadPose, view: Crop) -> np.ndarray:
        target = self.bust.vertices(pose.points, pose.placement)
        return pull(view.place(self.bust.source), view.place(target), self.bust.triangles(target), view.size[::-1])

    def _warp(self, picture: np.ndarray, pose: HeadPose) -> np.ndarray:
        (left, top), (width, height) = self._corner, self._grid.shape[1::-1]
        coarse = np.ceil(np.divide((width, height), max(self.rig.placement.scale * FINEST, 1))).astype(int)
        field = self._field(pose, Crop(np.c_[np.eye(2), -self._corner], (width, height)).resized(tuple(coarse)))
        origins = cv2.resize(field * np.divide((width, height), coarse, dtype=np.float32), (width, height))
        origins += self._grid
        warped = picture.copy()
        warped[top : top + height, left : left + width] = _remapped(picture, origins, field)
        return warped

    def _canvas_for(self, size: int) -> np.ndarray:
        """Return the picture with no more detail than a view of `size` pixels holds, so that it does not alias."""
        if size not in self._shrunk:
            shrink = min(1.3 * size / VIEW / self.rig.placement.scale, 1)
            self._shrunk[size] = cv2.resize(self._canvas, None, None, shrink, shrink, cv2.INTER_AREA)
        return self._shrunk[size]


def _remapped(picture: np.ndarray, origins: np.ndarray, field: np.ndarray) -> np.ndarray:
    """Warp a picture, and antialias the edges where one surface slides over another."""
    moved = cv2.remap(picture, origins, None, cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT)
    jumps = cv2.morphologyEx(field, cv2.MORPH_GRADIENT, None)
    edges = (np.maximum(jumps[..., 0], jumps[..., 1]) - JUMP).clip(0, 1)
    left, top, width, height = cv2.boundingRect((edges > 0).view(np.uint8))
    if width:
        cell = np.divide(moved.shape, field.shape)[:2]
        low, high = np.round(cell * [(top, left), (top + height, left + width)]).astype(int)
        part = moved[low[0] : high[0], low[1] : high[1]]
        edges = cv2.resize(edges[top : top + height, left : left + width], part.shape[1::-1])
        part[:] = cv2.blendLinear(cv2.GaussianBlur(part, (0, 0), 0.7 * cell[0]), part, edges, 1 - edges)
    return moved


def _hints(field: np.ndarray, landmarks: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return maps of the open eyes, the stretch, and where the network may edit.

    That is around the mouth and on stretched skin, but never on an open eye.
    """

    def filled(*edges: np.ndarray) -> np.ndarray:
        corners = [np.round((landmarks[edge, :2] - 0.5) * 16).astype(np.int32) for edge in edges]
        return cv2.fillPoly(np.zeros(field.shape[:2], np.uint8), corners, 1, shift=4).astype(np.float32)

    def blurred(image: np.ndarray, millimetres: float) -> np.ndarray:
        return cv2.GaussianBlur(image, (0, 0), millimetres * scale)

    down, across = np.gradient(field, axis=(0, 1))
    area = (1 + across[..., 0]) * (1 + down[..., 1]) - across[..., 1] * down[..., 0]
    stretch = np.tanh(np.log(np.abs(area) + 0.02))
    eyes = np.zeros_like(stretch)
    for eye in EYES.values():
        eyes += filled(eye.edge) * smoothstep(np.linalg.norm(eye.gaps(landmarks), axis=1).max() / scale / 5)
    eyes = blurred(eyes.clip(0, 1), 1)
    mouth = 4 * blurred(filled(np.r_[LIPS.above[-1], LIPS.below[-1, ::-1]]), 7)
    editable = smoothstep(np.maximum(mouth, 5 * blurred(np.abs(stretch), 3) - 0.2)) * (1 - smoothstep(1.5 * eyes))
    fade = smoothstep((1 - np.abs(np.linspace(-1, 1, len(editable)))) / 0.14)
    return eyes, (1 - stretch) / 2, editable * fade * fade[:, None]
