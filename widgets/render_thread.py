"""OpenGL on a thread of its own, so that neither a slow frame nor a large character holds up the window."""

from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QImage

from ..engine.errors import LipwrightError
from .lane import Lane

if TYPE_CHECKING:
    from ..engine.face.poses import Poses
    from ..engine.face.puppet import Puppet
    from ..engine.renderer.camera import Camera
    from ..engine.renderer.offscreen import Offscreen


class Shot(NamedTuple):
    puppet: Puppet
    pose: Poses
    camera: Camera
    width: int
    height: int


class RenderThread(QObject):
    """Always draws the newest shot, and skips those that it had no time for."""

    drawn = Signal(QImage, str)
    """The picture, or a null one and the reason."""
    _finished = Signal(object, QImage, str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lane = Lane("render")
        self._wanted: Shot | None = None
        self._shown: Shot | None = None
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

        # These belong to the thread.
        self._taken: Shot | None = None
        self._context = ExitStack()
        self._offscreen: Offscreen | None = None
        self._problem = ""

    @property
    def busy(self) -> bool:
        return self._wanted is not self._shown

    def request(self, shot: Shot) -> None:
        self._wanted = shot
        self.lane.submit(self._draw_newest)

    def close(self) -> None:
        self._wanted = self._shown = None
        self.lane.submit(self._release)

    def _deliver(self, shot: Shot, picture: QImage, problem: str) -> None:
        if self._wanted:
            self._shown = shot
            self.drawn.emit(picture, problem)

    def _draw_newest(self) -> None:
        shot, before = self._wanted, self._taken
        if shot is None or shot is before:
            return
        # Setting up is slow, and a mapping matters to it only in that the light is worked out with the mouth open.
        if before and (before.puppet.character, before.puppet.speaks) != (shot.puppet.character, shot.puppet.speaks):
            self._release()
        self._taken, picture = shot, QImage()
        try:
            if not self._problem:
                picture = self._draw(shot)
        except LipwrightError as error:
            self._problem = f"{error}\n\nAnimating, playing and exporting work without the picture."
        except Exception as error:  # Drivers fail in ways of their own.
            self._problem = f"OpenGL 3.3 could not draw this character ({type(error).__name__}: {error})."
        self._finished.emit(shot, picture, self._problem)

    def _draw(self, shot: Shot) -> QImage:
        if self._offscreen is None:
            from ..engine.renderer.offscreen import Offscreen

            self._offscreen = self._context.enter_context(Offscreen(shot.puppet, shot.width, shot.height))
        self._offscreen.resize(shot.width, shot.height)
        pixels = self._offscreen.render(shot.pose, 0, shot.camera)
        picture = QImage(pixels.data, shot.width, shot.height, pixels.strides[0], QImage.Format.Format_RGB888)
        return picture.convertToFormat(QImage.Format.Format_RGB32)

    def _release(self) -> None:
        self._taken, self._offscreen, self._problem = None, None, ""
        self._context.close()
