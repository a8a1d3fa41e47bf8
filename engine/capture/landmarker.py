"""MediaPipe's face landmarker, and its model file."""

import hashlib
import itertools
import os
import ssl
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import LipwrightError, import_extra
from ..system.files import CACHE, replacing
from ..system.log import suppressed_stderr

URL = "https://storage.googleapis.com/mediapipe-models/face_landmarker/face_landmarker/float16/1/face_landmarker.task"
SHA256 = "64184e229b263107bc2b804c6625db1341ff2bb731874b0bcc2fe6544e0bc9ff"


class Face(NamedTuple):
    """One face in one picture."""

    landmarks: np.ndarray
    """(478, 3), in pixels from the picture's top left corner: x to the right, y down, z towards the camera."""
    scores: np.ndarray
    rotation: np.ndarray


Look = Callable[[np.ndarray], list[Face]]
"""From a picture to its faces."""


@contextmanager
def landmarker(most: int = 1) -> Iterator[Look]:
    """Open a detector for up to `most` faces. For one face, it starts from that face's place in the last picture."""
    mediapipe, model = import_extra("mediapipe", "capture"), _model_file()
    vision = mediapipe.tasks.vision
    options = vision.FaceLandmarkerOptions(
        base_options=mediapipe.tasks.BaseOptions(model_asset_buffer=model.read_bytes()),
        running_mode=vision.RunningMode.VIDEO if most == 1 else vision.RunningMode.IMAGE,
        num_faces=most,
        output_face_blendshapes=True,
        output_facial_transformation_matrixes=True,
    )
    # Timestamps a second apart switch off its smoothing, which would make the lips lag.
    clock = itertools.count(0, 1000)

    def look(picture: np.ndarray) -> list[Face]:
        image = mediapipe.Image(mediapipe.ImageFormat.SRGB, np.ascontiguousarray(picture))
        found = task.detect_for_video(image, next(clock)) if most == 1 else task.detect(image)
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
        with suppressed_stderr():
            try:
                task = stack.enter_context(vision.FaceLandmarker.create_from_options(options))
            except (ValueError, RuntimeError):
                raise LipwrightError(f"{model} is damaged, or is not the face tracker from {URL}.") from None
            look(np.zeros((16, 16, 3), np.uint8))
        yield look


def _model_file() -> Path:
    if named := os.environ.get("LIPWRIGHT_FACE_LANDMARKER"):
        return Path(named)
    cached = CACHE / "face_landmarker.task"
    if not cached.exists():
        import truststore  # Some Pythons have no certificates of their own.

        try:
            with urllib.request.urlopen(
                URL, timeout=30, context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            ) as response:
                model = response.read()
        except (OSError, HTTPException) as error:
            raise LipwrightError(
                f"The face tracker could not be downloaded ({error}): "
                f"fetch {URL} and set LIPWRIGHT_FACE_LANDMARKER to its path."
            ) from error
        if hashlib.sha256(model).hexdigest() != SHA256:
            raise LipwrightError("The downloaded face tracker has the wrong checksum, so it was not used.")
        with replacing(cached) as draft:
            draft.write_bytes(model)
    return cached
