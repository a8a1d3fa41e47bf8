"""Finding the faces in a picture, and following one of them through a video."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from ..capture.tracker import Face, tracker
from ..errors import LipwrightError
from .crop import Crop, eye_span

MOST_FACES = 12
SMALLEST_TILE = 320
"""Pixels. The detector misses a face that is small in what it is shown, so it is shown tiles as well as the whole."""
WINDOW, WINDOW_SPAN = 384, 96
"""The pixels in which the tracker is shown the face that it follows, and the eye span there."""
SURVEY_EVERY, SEARCH_EVERY = 30, 3
"""Frames between looks at the whole picture: while the face is in sight, and while it is lost."""

Look = Callable[[np.ndarray], list[Face]]


class SeveralFacesError(LipwrightError):
    def __init__(self, path: Path, count: int) -> None:
        super().__init__(f"{path} shows {count} faces: choose one with --face, counting from 1 at the left.")
        self.count = count


def find_faces(picture: np.ndarray) -> list[Face]:
    """From left to right."""
    with tracker(MOST_FACES) as look:
        return _survey(look, picture)


def chosen_face(faces: Sequence[Face], number: int | None, path: Path) -> Face:
    """`number` counts from 1, and may be left out where there is no choice."""
    if not faces:
        raise LipwrightError(f"No face was found in {path}.")
    if number is None and len(faces) > 1:
        raise SeveralFacesError(path, len(faces))
    if number is not None and not 1 <= number <= len(faces):
        raise LipwrightError(f"{path} shows {len(faces)} face{'s' * (len(faces) > 1)}, so there is no face {number}.")
    return faces[(number or 1) - 1]


def follow(pictures: Iterable[np.ndarray], number: int | None, path: Path) -> Iterator[Face | None]:
    """One face in each picture, or None. It is chosen in the first that shows any, and known thereafter by place."""
    last: Face | None = None
    others: list[Face] = []
    face, unseen = None, 0

    def ours(found: list[Face]) -> Face | None:
        assert last
        known = [last, *others]
        near = [each for each in found if min(known, key=lambda other: _apart(each, other)) is last]
        return min(near, key=lambda each: _apart(each, known[0]), default=None)

    with tracker() as look, tracker(MOST_FACES) as look_for_all:
        for index, picture in enumerate(pictures):
            face = ours(_around(look, picture, last)) if last else None
            if not (index % SURVEY_EVERY if face else unseen % SEARCH_EVERY):
                found = _survey(look_for_all, picture)
                if face is None and found:
                    face = ours(found) if last else chosen_face(found, number, path)
                    face = face and next(iter(_around(look, picture, face)), face)
                if face:
                    others = [each for each in found if _apart(each, face) > 1]
            last, unseen = (face, 0) if face else (last, unseen + 1)
            yield face


def _apart(one: Face, other: Face) -> float:
    """In eye spans."""
    return math.dist(one.landmarks[:, :2].mean(0), other.landmarks[:, :2].mean(0)) / eye_span(other.landmarks)


def _around(look: Look, picture: np.ndarray, face: Face) -> list[Face]:
    window = Crop.around(face.landmarks, (WINDOW, WINDOW), WINDOW_SPAN, (WINDOW / 2, 0.42 * WINDOW), level=False)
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
    """Squares that overlap by half or more."""
    for side in (min(width, height), min(width, height) // 2):
        if side >= SMALLEST_TILE:
            lefts, tops = (np.linspace(0, n - side, math.ceil(2 * n / side) - 1, dtype=int) for n in (width, height))
            yield from ((left, top, side) for left in lefts for top in tops)
