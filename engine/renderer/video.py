"""Drawing the frames of a video."""

from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np

from ..face.poses import Poses
from ..face.puppet import Puppet
from .camera import Camera
from .look import Look
from .offscreen import Offscreen
from .threaded import OffscreenPool

AHEAD = 3
"""The frames that are being drawn while an earlier one is encoded."""


class StagedFace(NamedTuple):
    puppet: Puppet
    pose: Poses
    angles: tuple[float, float] = (0, 0)
    """The yaw and the pitch at which the speaker sees the camera."""


def draw_frames(frames: Iterable[Sequence[StagedFace]], width: int, height: int) -> Generator[np.ndarray, None, None]:
    """Draw each frame's faces side by side, and yield (H, W, 4) RGBA bytes."""
    drawing = deque[list[Future[np.ndarray]]]()

    def oldest() -> np.ndarray:
        return np.hstack([picture.result() for picture in drawing.popleft()])

    with closing(OffscreenPool()) as pool:
        for faces in frames:
            drawing.append([pool.submit(it.puppet, partial(_draw, it, width // len(faces), height)) for it in faces])
            if len(drawing) > AHEAD:
                yield oldest()
        while drawing:
            yield oldest()


def _draw(face: StagedFace, width: int, height: int, screen: Offscreen) -> np.ndarray:
    screen.resize(width, height)
    camera = Camera.framing(face.puppet.face_bounds).orbited(*face.angles)
    return screen.raw(face.pose, 0, camera, Look(coarse=True))[::-1]
