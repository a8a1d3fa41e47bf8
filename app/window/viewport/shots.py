"""Poses whoever is on camera in the scene. That can take tens of milliseconds after an edit, so a worker does it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from ....widgets.viewport import Viewport
from ..shell import Shell
from ..worker import Worker

if TYPE_CHECKING:
    from ....engine.renderer.video import StagedFace
    from ....engine.scene.film import Film


class Shots(QObject):
    def __init__(self, shell: Shell, viewport: Viewport) -> None:
        super().__init__(shell)
        self.posing = Worker(self)
        self._document, self._viewport = shell.document, viewport
        self._inputs: object = None
        self._film: Film | None = None
        self._behind = False
        self.posing.failed.connect(shell.notice.warn)

    def show(self) -> None:
        """Pose the current frame, or the one that is current when the last one is done."""
        from ....engine.scene.film import Film

        self._behind = self.posing.busy
        if self._behind:
            return
        document = self._document
        inputs = (document.scene, document.shown_view, document.puppets)
        is_edited = inputs != self._inputs
        if not self._film or is_edited:
            self._film, self._inputs = Film(document.scene, document.shown_view, document.puppets.get), inputs
        film, frame, rate = self._film, document.frame, document.rate
        self.posing.start("", lambda _: film.faces(frame, rate), self._posed, deferred=is_edited)

    def stop(self) -> None:
        self.posing.drop()
        self._film = self._inputs = None

    def _posed(self, faces: list[StagedFace]) -> None:
        if faces:
            self._viewport.show_shot(faces)
        if self._behind:
            self.show()
