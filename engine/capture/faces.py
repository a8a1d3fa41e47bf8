"""Finding the faces in a picture, and following one of them through a video."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from ..errors import LipwrightError
from .crop import Crop
from .geometry import eye_span
from .landmarker import Face, Look, landmarker

MOST_FACES = 12
SMALLEST_TILE = 320
"""Pixels. The detector misses faces that are small in its input, so it is run on tiles as well as on the whole."""
WINDOW, WINDOW_SPAN = 384, 96
"""The side of the crop in which a face is tracked, and the eye span in it, in pixels."""
SHOWN_WHOLE = 480
"""A picture of one face with no side longer than this, in pixels, is tracked without a crop."""
SURVEY_EVERY, SEARCH_EVERY = 30, 3
"""Frames between searches of the whole picture: while the face is tracked, and while it is lost."""

Choice = int | Literal["largest"] | None
"""Which of several faces. A number counts from 1 at the left, and None is for a picture that has only one."""


class SeveralFacesError(LipwrightError):
    def __init__(self, path: Path, count: int) -> None:
        super().__init__(f"{path} shows {count} faces: choose one with --face, counting from 1 at the left.")
        self.count = count


def find_faces(picture: np.ndarray) -> list[Face]:
    """Find all the faces, from left to right."""
    with landmarker(MOST_FACES) as look:
        return _survey(look, picture)


def chosen_face(faces: Sequence[Face], choice: Choice, path: Path) -> Face:
    if not faces:
        raise LipwrightError(f"No face was found in {path}.")
    if choice == "largest":
        return max(faces, key=lambda face: eye_span(face.landmarks))
    if choice is None and len(faces) > 1:
        raise SeveralFacesError(path, len(faces))
    if choice is not None and not 1 <= choice <= len(faces):
        raise LipwrightError(f"{path} shows {len(faces)} face{'s' * (len(faces) > 1)}, so there is no face {choice}.")
    return faces[(choice or 1) - 1]


def follow(pictures: Iterable[np.ndarray], choice: Choice, path: Path) -> Iterator[Face | None]:
    """Yield one face for each picture, or None.

    It is chosen in the first picture with a face, and followed by position.
    """
    last: Face | None = None
    others: list[Face] = []
    unseen = 0

    def near(picture: np.ndarray, face: Face) -> Face | None:
        is_small = max(picture.shape) <= SHOWN_WHOLE and not others
        return _same(face, look(picture) if is_small else _around(look, picture, face), others)

    with landmarker() as look, landmarker(MOST_FACES) as look_for_all:
        for index, picture in enumerate(pictures):
            face = last and near(picture, last)
            is_due = index % SURVEY_EVERY == 0 if face else unseen % SEARCH_EVERY == 0
            if is_due and (found := _survey(look_for_all, picture)):
                ours = face or (_same(last, found, others) if last else chosen_face(found, choice, path))
                if ours:
                    others = [each for each in found if _apart(each, ours) > 1]
                    face = face or near(picture, ours) or ours
            last, unseen = (face, 0) if face else (last, unseen + 1)
            yield face


def _same(face: Face, found: list[Face], others: list[Face]) -> Face | None:
    """Return the found face that is nearest to `face`, ignoring any that is nearer to one of `others`."""
    likely = [each for each in found if all(_apart(each, face) <= _apart(each, other) for other in others)]
    return min(likely, key=lambda each: _apart(each, face), default=None)


def _apart(one: Face, other: Face) -> float:
    """Return the distance between two faces, in eye spans."""
    return math.dist(one.landmarks[:, :2].mean(0), other.landmarks[:, :2].mean(0)) / eye_span(other.landmarks)


def _around(look: Look, picture: np.ndarray, face: Face) -> list[Face]:
    window = Crop.around(face.landmarks, (WINDOW, WINDOW), WINDOW_SPAN, (WINDOW / 2, 0.42 * WINDOW))
    return [each._replace(landmarks=window.restore(each.landmarks)) for each in look(window.cut(picture))]


def _survey(look: Look, picture: np.ndarray) -> list[Face]:
    faces = look(picture)
    for left, top, side in _tiles(*picture.shape[1::-1]):
        for face in look(picture[top : top + side, left : left + side]):
            is_whole = face.landmarks[:, :2].min() >= 0 and face.landmarks[:, :2].max() <= side
            face = face._replace(landmarks=face.landmarks + np.array([left, top, 0], np.float32))
            if is_whole and all(_apart(face, other) > 1 for other in faces):
                faces.append(face)
    return sorted(faces, key=lambda face: face.landmarks[:, 0].mean())


def _tiles(width: int, height: int) -> Iterator[tuple[int, int, int]]:
    """Yield the left, top and side of squares that overlap by half or more."""
    for side in (min(width, height), min(width, height) // 2):
        if side >= SMALLEST_TILE:
            lefts, tops = (np.linspace(0, n - side, math.ceil(2 * n / side) - 1, dtype=int) for n in (width, height))
            yield from ((left, top, side) for left in lefts for top in tops)
