"""A face's position in each frame of footage. It is kept on disk, so that memory does not grow with length."""

import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...capture.crop import Crop
from ...capture.landmarker import Face
from ..rig import Placement
from .mesh import INNER_LIPS, LIPS, LOWER_EDGE, POINTS, UPPER_EDGE
from .mouth import MouthModel

RECORD = np.dtype([("seen", bool), ("shape", np.float32, (len(POINTS), 3)), ("pose", np.float32, (4, 3))])
BLOCK = 128
MOST_SAMPLED = 1500
"""The most frames from which a mouth is fitted and its references are chosen."""
HEAD_STEADYING, LIPS_STEADYING = 0.03, 0.3
"""Seconds of smoothing. The lips' is long enough to remove the filmed speech and keep the expression."""
CUT = 25
"""A head that moves more millimetres than this in one frame marks a cut."""
CENTRE_DROP = 10
"""Millimetres from the closed lips down to the middle of a crop."""
LEAST_GAP = 0.2


@dataclass(frozen=True, eq=False)
class TrackedFace:
    """The face in one frame. Positions are in the picture's pixels."""

    points: np.ndarray
    measures: np.ndarray
    mouth: MouthModel
    silent: np.ndarray
    """The points with the mouth at rest."""
    pose: np.ndarray
    """(4, 3): a millimetre along each of the head's axes, then its origin."""

    @property
    def scale(self) -> float:
        """Pixels to a millimetre."""
        return float(np.linalg.norm(self.pose[0]))

    @property
    def turn(self) -> np.ndarray:
        """The degrees by which the face looks to the side of the camera, and above or below it."""
        return np.degrees(np.arcsin(np.clip(self.pose[:2, 2] / self.scale, -1, 1)))

    def crop(self, millimetres: tuple[int, int]) -> Crop:
        """Make a crop around the mouth, at a pixel to a millimetre. It follows the head, and not the lips."""
        middle = self.mouth.rest[INNER_LIPS].mean(0) - (0, CENTRE_DROP, 0)
        centre, angle = np.r_[middle, 1] @ self.pose[:, :2], np.arctan2(self.pose[1, 0], -self.pose[1, 1])
        return Crop.centred(centre, angle, 1 / self.scale, millimetres, (millimetres[0] / 2, millimetres[1] / 2))

    def speaking(self, measures: np.ndarray) -> np.ndarray:
        """Return the points with the mouth moved to `measures`. The lips never cross."""
        points = self.silent + self.mouth.moved(measures) @ self.pose[:3, :2]
        up = self.pose[1, :2] / np.linalg.norm(self.pose[1, :2])
        lacking = (LEAST_GAP * self.scale - (points[UPPER_EDGE] - points[LOWER_EDGE]) @ up).clip(0)[:, None]
        points[UPPER_EDGE] += up * lacking / 2
        points[LOWER_EDGE] -= up * lacking / 2
        return points


class FaceTrack:
    def __init__(self, faces: Iterable[Face | None], rate: float) -> None:
        self.rate = rate
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._reading = threading.Lock()
        weakref.finalize(self, self._file.close)
        self.sampled: list[int] = []
        """Frames with a face, evenly spread."""
        seen, stride = 0, 1
        for number, face in enumerate(faces):
            self._file.write(_record(face).tobytes())
            if face and seen % stride == 0:
                self.sampled.append(number)
            if len(self.sampled) > MOST_SAMPLED:
                self.sampled, stride = self.sampled[::2], 2 * stride
            seen += face is not None
        self._count = self._file.tell() // RECORD.itemsize

    def __len__(self) -> int:
        return self._count

    def shapes(self) -> np.ndarray:
        """Return the (N, POINTS, 3) landmarks of the `sampled` frames."""
        return np.concatenate([self._read(number, number + 1)["shape"] for number in self.sampled])

    def tracked_faces(self, mouth: MouthModel, numbers: Iterable[int]) -> Iterator[TrackedFace | None]:
        margin = round(4 * LIPS_STEADYING * self.rate) + 1
        block, first, tracked_faces = None, 0, list[TrackedFace | None]()
        for number in numbers:
            if number // BLOCK != block:
                block = number // BLOCK
                first = max(block * BLOCK - margin, 0)
                tracked_faces = self._steadied(mouth, self._read(first, (block + 1) * BLOCK + margin))
            yield tracked_faces[number - first]

    def _read(self, start: int, stop: int) -> np.ndarray:
        with self._reading:
            self._file.seek(start * RECORD.itemsize)
            return np.frombuffer(self._file.read((stop - start) * RECORD.itemsize), RECORD)

    def _steadied(self, mouth: MouthModel, records: np.ndarray) -> list[TrackedFace | None]:
        tracked_faces: list[TrackedFace | None] = [None] * len(records)
        seen = np.flatnonzero(records["seen"])
        if not len(seen):
            return tracked_faces
        shapes, poses = records["shape"][seen], records["pose"][seen]
        measures = mouth.measures(shapes)
        at_rest = shapes - mouth.moved(measures)
        points, silent = (each @ poses[:, :3] + poses[:, 3:] for each in (shapes, at_rest))
        steps = np.linalg.norm(np.diff(poses[:, 3], axis=0), axis=1) / np.linalg.norm(poses[1:, 0], axis=1)
        for shot in np.split(np.arange(len(seen)), np.flatnonzero((np.diff(seen) > 1) | (steps > CUT)) + 1):
            poses[shot] = gaussian_filter1d(poses[shot], HEAD_STEADYING * self.rate, axis=0, mode="nearest")
            lips = gaussian_filter1d(at_rest[shot][:, LIPS], LIPS_STEADYING * self.rate, axis=0)
            silent[np.ix_(shot, LIPS)] = lips @ poses[shot, :3] + poses[shot, 3:]
        for index, number in enumerate(seen):
            tracked_faces[number] = TrackedFace(
                points[index, :, :2], measures[index], mouth, silent[index, :, :2], poses[index]
            )
        return tracked_faces


def _record(face: Face | None) -> np.ndarray:
    if face is None:
        return np.zeros((), RECORD)
    head = Placement.fitted(face.landmarks)
    return np.array((True, head.to_head(face.landmarks[POINTS]), np.vstack([head.axes, head.origin])), RECORD)
