"""Cutting a face out of a picture, and pasting one back."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .geometry import OUTER_EYE_CORNERS, eye_span
from .opencv import cv2


@dataclass(frozen=True, eq=False)
class Crop:
    """A rectangle of a picture, at any angle and scale."""

    matrix: np.ndarray
    """(2, 3): from the picture's coordinates to the crop's."""
    size: tuple[int, int]
    """Width and height."""

    @classmethod
    def around(cls, landmarks: np.ndarray, size: tuple[int, int], span: float, eyes: tuple[float, float]) -> Self:
        """Make the upright crop in which a face's eyes are `span` pixels across, with their midpoint at `eyes`."""
        right, left = landmarks[list(OUTER_EYE_CORNERS), :2]
        return cls.centred((left + right) / 2, 0, span / eye_span(landmarks), size, eyes)

    @classmethod
    def centred(
        cls, point: np.ndarray, angle: float, scale: float, size: tuple[int, int], at: tuple[float, float]
    ) -> Self:
        """Make the crop that puts the picture's `point` at `at`, rotated by `angle` radians."""
        turn = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        return cls(np.c_[turn, at - turn @ point], size)

    @property
    def scale(self) -> float:
        """The crop's pixels for each of the picture's."""
        return float(np.hypot(*self.matrix[0, :2]))

    def resized(self, size: tuple[int, int]) -> Self:
        """Return the same rectangle at another resolution."""
        return type(self)(self.matrix * np.divide(size, self.size)[:, None], size)

    def part(self, rows: slice, columns: slice) -> Self:
        shift = np.array([[0, 0, columns.start], [0, 0, rows.start]])
        return type(self)(self.matrix - shift, (columns.stop - columns.start, rows.stop - rows.start))

    def place(self, landmarks: np.ndarray) -> np.ndarray:
        """Map landmarks from the picture to the crop."""
        return _moved(landmarks, self.matrix)

    def restore(self, landmarks: np.ndarray) -> np.ndarray:
        """Map landmarks from the crop to the picture."""
        return _moved(landmarks, cv2.invertAffineTransform(self.matrix))

    def cut(self, picture: np.ndarray) -> np.ndarray:
        """Cut the crop out of a picture, repeating the picture's edge where the crop passes it."""
        rows, columns = self._reach(picture)
        part, matrix = picture[rows, columns], self._from(rows, columns)
        if self.scale < 0.7:  # Or else it would alias.
            size = np.maximum(np.round(np.multiply(part.shape[1::-1], self.scale)), 1).astype(int)
            matrix = matrix * np.r_[part.shape[1::-1] / size, 1]
            part = cv2.resize(part, tuple(size), interpolation=cv2.INTER_AREA)
        return cv2.warpAffine(part, _by_centres(matrix), self.size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)

    def paste(self, picture: np.ndarray, patch: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """Blend a patch into the picture itself. Where the mask, in 0..1, is 0, every byte is as it was."""
        rows, columns = self._reach(picture)
        part, matrix = picture[rows, columns], _by_centres(self._from(rows, columns))
        size, back = part.shape[1::-1], cv2.WARP_INVERSE_MAP
        patch = cv2.warpAffine(patch, matrix, size, None, cv2.INTER_CUBIC | back, cv2.BORDER_REPLICATE)
        mask = cv2.warpAffine(mask.astype(np.float32), matrix, size, None, cv2.INTER_LINEAR | back)
        part[:] = cv2.blendLinear(patch, part, mask, 1 - mask)
        return picture

    def _reach(self, picture: np.ndarray) -> tuple[slice, slice]:
        """Return the picture's rows and columns that the crop touches: at least one of each."""
        corners = self.restore(np.array([[0, 0], [1, 0], [0, 1], [1, 1.0]]) * self.size)[:, ::-1]
        low = np.clip(corners.min(0) - 3, 0, np.subtract(picture.shape[:2], 1)).astype(int)
        high = np.clip(corners.max(0) + 4, low + 1, picture.shape[:2]).astype(int)
        return slice(low[0], high[0]), slice(low[1], high[1])

    def _from(self, rows: slice, columns: slice) -> np.ndarray:
        """Return the matrix for a part of the picture."""
        return np.c_[self.matrix[:, :2], self.matrix @ (columns.start, rows.start, 1)]


def _moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    depths = points[..., 2:] * np.hypot(*matrix[0, :2])
    return np.concatenate([points[..., :2] @ matrix[:, :2].T + matrix[:, 2], depths], axis=-1).astype(np.float32)


def _by_centres(matrix: np.ndarray) -> np.ndarray:
    """Convert a matrix from the tracker's origin, the first pixel's corner, to OpenCV's, its centre."""
    return np.c_[matrix[:, :2], matrix @ (0.5, 0.5, 1) - 0.5]
