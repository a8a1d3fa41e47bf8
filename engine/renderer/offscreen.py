"""Frames as arrays, with no window and no display."""

import sys
from contextlib import ExitStack
from typing import Any, Self

import glcontext
import numpy as np
from PIL import Image

from ..errors import LipwrightError
from ..face.poses import Poses
from ..face.puppet import Puppet
from .camera import Camera
from .gl import Canvas
from .look import PLAIN, Look
from .renderer import Renderer


class Offscreen:
    """A context manager that owns an OpenGL context. Enter and use it on one thread, and not on a window's."""

    def __init__(self, puppet: Puppet, width: int, height: int, fine: bool | None = None) -> None:
        self._puppet, self._size, self._fine = puppet, (width, height), fine

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            context = _create_context()
            stack.callback(context.release)
            stack.enter_context(context)
            self._renderer = Renderer(self._puppet, self._fine)
            stack.callback(self._renderer.release)
            self._canvas = Canvas(*self._size)
            stack.callback(lambda: self._canvas.release())
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def resize(self, width: int, height: int) -> None:
        self._size = (width, height)
        self._canvas = self._canvas.resized(self._size)

    @property
    def fine(self) -> bool:
        """If so, a draft is as good as any other picture."""
        return self._renderer.fine

    def render(self, poses: Poses, index: int, camera: Camera | None = None, look: Look = PLAIN) -> np.ndarray:
        """Height by width by RGB bytes, top row first. The default camera frames the face."""
        raw = self.raw(poses, index, camera or Camera.framing(self._puppet.face_bounds), look)
        return np.array(Image.frombytes("RGB", self._size, raw, "raw", "RGBX", 0, -1))

    def raw(self, poses: Poses, index: int, camera: Camera, look: Look) -> np.ndarray:
        """The same as OpenGL holds it: RGBA bytes, bottom row first."""
        self._renderer.draw(poses, index, camera, self._canvas, look)
        return self._canvas.colors()


def _create_context() -> Any:
    try:
        backend = glcontext.get_backend_by_name("egl") if sys.platform == "linux" else glcontext.default_backend()
        return backend(mode="standalone", glversion=330)
    except Exception as error:  # glcontext raises nothing more specific.
        remedy = "install libegl1, libgl1 and libgl1-mesa-dri" if sys.platform == "linux" else "update the GPU's driver"
        raise LipwrightError(f"Drawing needs OpenGL 3.3, which did not start ({error}): {remedy}.") from error
