"""MediaPipe's face landmarks for each frame of a video."""

import hashlib
import os
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from ..errors import LipwrightError, import_extra
from ..files import CACHE, replacing
from ..media import decode, open_media, picture_start
from ..progress import Progress, silently

LANDMARKER_URL = (
    "https://storage.googleapis.com/mediapipe-models/face_landmarker/face_landmarker/float16/1/face_landmarker.task"
)
LANDMARKER_SHA256 = "64184e229b263107bc2b804c6625db1341ff2bb731874b0bcc2fe6544e0bc9ff"
LARGEST_SIDE = 1280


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


def upright(frame: av.VideoFrame) -> np.ndarray:
    """A frame's pixels, turned as a player would show them and no larger than the tracker can use."""
    shrink = min(1.0, LARGEST_SIDE / max(frame.width, frame.height))
    pixels = frame.to_ndarray(format="rgb24", width=round(frame.width * shrink), height=round(frame.height * shrink))
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))


def find_face(video: Path, progress: Progress = silently) -> Sightings:
    mediapipe = import_extra("mediapipe", "capture")
    vision = mediapipe.tasks.vision
    times, landmarks, scores, rotations = [], [], [], []
    with open_media(video) as container:
        start = picture_start(container)
        if start is None:
            raise LipwrightError(f"{video} has no picture to track.")
        stream = container.streams.video[0]
        rate = float(stream.average_rate or stream.guessed_rate or 25)
        length = (container.duration or 0) / av.time_base
        options = vision.FaceLandmarkerOptions(
            base_options=mediapipe.tasks.BaseOptions(model_asset_buffer=landmarker_model()),
            running_mode=vision.RunningMode.VIDEO,
            output_face_blendshapes=True,
            output_facial_transformation_matrixes=True,
        )
        with vision.FaceLandmarker.create_from_options(options) as landmarker:
            for index, frame in enumerate(decode(container, stream)):
                time = index / rate if frame.time is None else frame.time - start
                progress(f"Tracking {video.name}", min(time / length, 1) if length else 0)
                pixels = upright(frame)
                # Timestamps a second apart switch off the tracker's smoothing, which would make the lips lag.
                found = landmarker.detect_for_video(mediapipe.Image(mediapipe.ImageFormat.SRGB, pixels), 1000 * index)
                if found.face_landmarks:
                    height, width = pixels.shape[:2]
                    points = np.array([(point.x, point.y, point.z) for point in found.face_landmarks[0]], np.float32)
                    times.append(time)
                    landmarks.append(points * np.array([width, -height, -width], np.float32))
                    scores.append([category.score for category in found.face_blendshapes[0]])
                    rotations.append(found.facial_transformation_matrixes[0][:3, :3])
    if not times:
        raise LipwrightError(f"No face was found in {video}.")
    return Sightings(np.array(times), np.array(landmarks), np.array(scores), np.array(rotations), time + 1 / rate, rate)
