"""Frames as arrays, with no window and no display."""

from contextlib import ExitStack
from typing import Self

import numpy as np
from PIL import Image

from ..face.poses import Poses
from ..face.puppet import Puppet
from .camera import Camera
from .context import current_context
from .look import PLAIN, Look


class Offscreen:
    """A context manager that owns an OpenGL context. Enter and use it on one thread, and not on a window's."""

    def __init__(self, puppet: Puppet, width: int, height: int, fine: bool | None = None) -> None:
        self._puppet, self._size, self._fine = puppet, (width, height), fine

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(current_context())
            # Only now, since PyOpenGL cannot even be imported on a system that has no OpenGL.
            from .gl import Framebuffer
            from .renderer import Renderer

            self._renderer, self._canvas = Renderer(self._puppet, self._fine), Framebuffer(*self._size)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def resize(self, width: int, height: int) -> None:
        self._canvas = self._canvas.resized((width, height))

    @property
    def fine(self) -> bool:
        """Whether pictures are multisampled and lit per pixel. If so, `Look.draft` makes no difference."""
        return self._renderer.fine

    def render(self, poses: Poses, index: int, camera: Camera | None = None, look: Look = PLAIN) -> np.ndarray:
        """Render one frame as (H, W, 3) RGB bytes, top row first. The default camera frames the face."""
        raw = self.raw(poses, index, camera or Camera.framing(self._puppet.face_bounds), look)
        return np.array(Image.frombytes("RGB", self._canvas.size, raw, "raw", "RGBX", 0, -1))

    def raw(self, poses: Poses, index: int, camera: Camera, look: Look) -> np.ndarray:
        """Render one frame in OpenGL's layout: (H, W, 4) RGBA bytes, bottom row first."""
        self._renderer.draw(poses, index, camera, self._canvas, look)
        return self._canvas.colors()
