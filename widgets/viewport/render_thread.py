"""OpenGL on a thread of its own, so that neither a slow frame nor a large character holds up the window."""

from __future__ import annotations

import time
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage

from ...engine.errors import LipwrightError
from ...engine.renderer.look import Look
from ..work_queue import WorkQueue

if TYPE_CHECKING:
    from ...engine.face.poses import Poses
    from ...engine.face.puppet import Puppet
    from ...engine.renderer.camera import Camera
    from ...engine.renderer.offscreen import Offscreen
    from ...engine.renderer.threaded import OffscreenPool

SETTLING = 150
"""The milliseconds without a change after which a draft is drawn again at full quality."""
BUDGET, TRIANGLE = 1_020_000, 8
"""The pixels that software OpenGL draws in real time on two cores, and how many of them a character's triangle costs.
That leaves 960x720 for one built-in head. A draft that is much over is drawn smaller, and so with a coarser mesh."""
FEWEST_PIXELS = 960 * 720 // 2
"""Fewer would blur the picture, and save little."""


class Tile(NamedTuple):
    puppet: Puppet
    pose: Poses
    camera: Camera
    look: Look


class RenderRequest(NamedTuple):
    tiles: tuple[Tile, ...]
    size: QSize
    """The size of each tile, in device pixels."""
    asked: float
    """The time of the request, by `time.perf_counter`."""
    cast: tuple[Puppet, ...] = ()
    """The puppets to keep set up, so that a cut to one of them is not slow."""
    draft: bool = True

    @property
    def draft_size(self) -> QSize:
        """The size at which software OpenGL draws each tile while the picture moves."""
        triangles = sum(len(mesh.triangles) for tile in self.tiles for mesh in tile.puppet.character.meshes)
        pixels = len(self.tiles) * self.size.width() * self.size.height()
        excess = pixels / max(BUDGET - TRIANGLE * triangles, FEWEST_PIXELS)
        return self.size / excess**0.5 if excess > 1.25 else self.size


class RenderThread(QObject):
    """Always draws the newest request, and skips those that it had no time for."""

    drawn = Signal(list, str)
    """A picture for each tile, or none and the reason."""
    _finished = Signal(object, object, str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.queue = WorkQueue("render")
        self.delay = 0.0
        """The seconds from asking for the last draft to having it."""
        self._wanted: RenderRequest | None = None
        self._settling = QTimer(self, singleShot=True, interval=SETTLING)
        self._settling.timeout.connect(self._refine)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

        # These belong to the thread.
        self._taken: RenderRequest | None = None
        self._pictures: dict[Tile, QImage] = {}
        self._pool: OffscreenPool | None = None
        self._problem = ""

    @property
    def busy(self) -> bool:
        """Whether the last request has yet to be shown at full quality."""
        return self._wanted is not None

    def request(self, request: RenderRequest) -> None:
        self._wanted = request
        self._settling.stop()
        self.queue.submit(self._draw_newest)

    def close(self) -> None:
        self._wanted = None
        self.queue.submit(self._release)

    def _refine(self) -> None:
        if self._wanted:
            self.request(self._wanted._replace(draft=False))

    def _deliver(self, request: RenderRequest, pictures: list[QImage], problem: str) -> None:
        if self._wanted is None:
            return
        if request.draft:
            self.delay = time.perf_counter() - request.asked
        if request is self._wanted and request.draft and pictures:
            self._settling.start()
        elif request is self._wanted:
            self._wanted = None
        self.drawn.emit(pictures, problem)

    def _draw_newest(self) -> None:
        request, before = self._wanted, self._taken
        if request is None or request is before:
            return
        if self._pool is None:
            from ...engine.renderer.threaded import OffscreenPool

            self._pool = OffscreenPool()
        self._pool.keep_only((*request.cast, *(tile.puppet for tile in request.tiles)))
        if before and before.tiles[0].puppet.character is not request.tiles[0].puppet.character:
            self._problem = ""
        kept = self._pictures if before and request.draft and before.size == request.size else {}
        self._taken, self._pictures = request, {}
        try:
            if not self._problem:
                new = (tile for tile in request.tiles if tile not in kept)
                drawn = {tile: self._pool.submit(tile.puppet, partial(self._draw, request, tile)) for tile in new}
                pictures = kept | {tile: picture.result() for tile, picture in drawn.items()}
                if any(picture.isNull() for picture in pictures.values()):
                    return
                self._pictures = {tile: pictures[tile] for tile in request.tiles}
                for puppet in request.cast:
                    self._pool.set_up(puppet)
        except LipwrightError as error:
            self._problem = f"{error}\n\nAnimating, playing and exporting work without the picture."
        except Exception as error:  # Drivers fail in ways of their own.
            self._problem = f"OpenGL 3.3 could not draw this character ({type(error).__name__}: {error})."
        self._finished.emit(
            request, [] if self._problem else [self._pictures[tile] for tile in request.tiles], self._problem
        )

    def _draw(self, request: RenderRequest, tile: Tile, offscreen: Offscreen) -> QImage:
        """Draw a tile on its character's thread. Return a null picture if a refinement is no longer wanted."""
        if not request.draft and request is not self._wanted:
            return QImage()
        size = request.draft_size if request.draft and not offscreen.fine else request.size
        offscreen.resize(size.width(), size.height())
        pixels = offscreen.raw(tile.pose, 0, tile.camera, replace(tile.look, draft=request.draft))
        upside_down = QImage(pixels.data, size.width(), size.height(), QImage.Format.Format_RGBX8888)
        picture = upside_down.convertToFormat(QImage.Format.Format_RGB32)
        picture.flip()
        return picture

    def _release(self) -> None:
        self._taken, self._pictures, self._problem = None, {}, ""
        if self._pool:
            self._pool.close()
