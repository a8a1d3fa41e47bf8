"""MediaPipe's face landmarks for each frame of a video."""

import hashlib
import itertools
import os
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import av
import numpy as np

from ..errors import LipwrightError, import_extra
from ..files import CACHE, replacing
from ..media import decode, open_media, picture_start, upright
from ..progress import Progress, silently
from .quiet import hushed

LANDMARKER_URL = (
    "https://storage.googleapis.com/mediapipe-models/face_landmarker/face_landmarker/float16/1/face_landmarker.task"
)
LANDMARKER_SHA256 = "64184e229b263107bc2b804c6625db1341ff2bb731874b0bcc2fe6544e0bc9ff"
LARGEST_SIDE = 1280
Y_UP = np.array([1, -1, 1], np.float32)
"""Turns a face's landmarks into those of `Sightings`, and back."""


class Face(NamedTuple):
    """One face in one picture."""

    landmarks: np.ndarray
    """478 by 3, in pixels from the picture's top left corner: x to the right, y down, z towards the camera."""
    scores: np.ndarray
    rotation: np.ndarray


@dataclass(frozen=True, eq=False)
class Sightings:
    """The frames of a video in which a face was found."""

    times: np.ndarray
    landmarks: np.ndarray
    """Frames by 478 by 3, in pixels: x to the picture's right, y up, z towards the camera."""
    scores: np.ndarray
    """Frames by MediaPipe's own 52 blend shape scores, in its alphabetical order."""
    rotations: np.ndarray
    """Frames by 3 by 3: the head's, in the camera's frame."""
    duration: float
    rate: float

    @classmethod
    def of(cls, faces: Mapping[float, Face], duration: float, rate: float) -> Self:
        """From the face at each time."""
        landmarks, scores, rotations = map(np.array, zip(*faces.values(), strict=True))
        return cls(np.array(list(faces)), landmarks * Y_UP, scores, rotations, duration, rate)


def landmarker_model() -> bytes:
    if named := os.environ.get("LIPWRIGHT_FACE_LANDMARKER"):
        return Path(named).read_bytes()
    cached = CACHE / "face_landmarker.task"
    if not cached.exists():
        try:
            with urllib.request.urlopen(LANDMARKER_URL, timeout=30) as response:
                model = response.read()
        except OSError as error:
            raise LipwrightError(
                f"The face tracker could not be downloaded ({error}): "
                f"fetch {LANDMARKER_URL} and set LIPWRIGHT_FACE_LANDMARKER to its path."
            ) from error
        if hashlib.sha256(model).hexdigest() != LANDMARKER_SHA256:
            raise LipwrightError("The downloaded face tracker has the wrong checksum, so it was not used.")
        with replacing(cached) as draft:
            draft.write_bytes(model)
    return cached.read_bytes()


@contextmanager
def tracker(most: int = 1) -> Iterator[Callable[[np.ndarray], list[Face]]]:
    """Gives a function from a picture to its faces. Set for one face, it looks where that was in the last picture."""
    mediapipe = import_extra("mediapipe", "capture")
    vision = mediapipe.tasks.vision
    options = vision.FaceLandmarkerOptions(
        base_options=mediapipe.tasks.BaseOptions(model_asset_buffer=landmarker_model()),
        running_mode=vision.RunningMode.VIDEO if most == 1 else vision.RunningMode.IMAGE,
        num_faces=most,
        output_face_blendshapes=True,
        output_facial_transformation_matrixes=True,
    )
    # Timestamps a second apart switch off the tracker's smoothing, which would make the lips lag.
    clock = itertools.count(0, 1000)

    def look(pixels: np.ndarray) -> list[Face]:
        image = mediapipe.Image(mediapipe.ImageFormat.SRGB, np.ascontiguousarray(pixels))
        found = landmarker.detect_for_video(image, next(clock)) if most == 1 else landmarker.detect(image)
        size = np.array([image.width, image.height, -image.width], np.float32)
        return [
            Face(
                np.array([(point.x, point.y, point.z) for point in points], np.float32) * size,
                np.array([category.score for category in categories]),
                matrix[:3, :3],
            )
            for points, categories, matrix in zip(
                found.face_landmarks, found.face_blendshapes, found.facial_transformation_matrixes, strict=True
            )
        ]

    with ExitStack() as stack:
        # MediaPipe logs until it has seen its first picture, and has no setting against it.
        with hushed():
            landmarker = stack.enter_context(vision.FaceLandmarker.create_from_options(options))
            look(np.zeros((16, 16, 3), np.uint8))
        yield look


def find_face(video: Path, progress: Progress = silently) -> Sightings:
    faces: dict[float, Face] = {}
    with open_media(video) as container:
        start = picture_start(container)
        if start is None:
            raise LipwrightError(f"{video} has no picture to track.")
        stream = container.streams.video[0]
        rate = float(stream.average_rate or stream.guessed_rate or 25)
        length = (container.duration or 0) / av.time_base
        with tracker() as look:
            for index, frame in enumerate(decode(container, stream)):
                time = index / rate if frame.time is None else frame.time - start
                progress(f"Tracking {video.name}", min(time / length, 1) if length else 0)
                shrink = min(1.0, LARGEST_SIDE / max(frame.width, frame.height))
                if found := look(upright(frame, round(frame.width * shrink), round(frame.height * shrink))):
                    faces[time] = found[0]
    if not faces:
        raise LipwrightError(f"No face was found in {video}.")
    return Sightings.of(faces, time + 1 / rate, rate)
