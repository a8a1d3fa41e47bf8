"""Moves the document's playhead: by playing, scrubbing or stepping."""

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from .document import Document, Recipe
from .player import Playback

TICK_MS = 5


class Transport(QObject):
    fell_silent = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self._playback: Playback | None = None
        self._silent = False
        self._resume = False
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        document.events.recipe.connect(self._follow_recipe)
        document.events.preview.connect(self._follow_preview)

    def play(self) -> None:
        document = self._document
        if document.line:
            self._release()
            if document.frame == document.last_frame:
                document.playhead = 0.0
            self._playback = Playback(document.line.sound, document.line.sound_rate, document.playhead)
            self._timer.start()
            document.preview = None
            document.playing = True

    def pause(self) -> None:
        self._release()
        self._document.playing = False

    def toggle(self) -> None:
        if self._document.playing:
            self.pause()
        else:
            self.play()

    def go_to(self, frame: int) -> None:
        """Playback goes on from there, unless it is the end."""
        document = self._document
        document.preview = None
        self._show(frame)
        if document.frame == document.last_frame:
            self.pause()
        elif document.playing:
            self.play()

    def step(self, frames: int) -> None:
        self.pause()
        self.go_to(self._document.frame + frames)

    def begin_scrub(self) -> None:
        self._resume = self._document.playing
        self.pause()

    def scrub(self, seconds: float) -> None:
        self.go_to(round(seconds * self._document.rate))

    def end_scrub(self) -> None:
        if self._resume and self._document.frame < self._document.last_frame:
            self.play()

    def _show(self, frame: int) -> None:
        document = self._document
        document.playhead = float(min(max(frame, 0), document.last_frame) / document.rate)

    def _release(self) -> None:
        self._timer.stop()
        if self._playback:
            self._playback.stop()
        self._playback = None

    def _tick(self) -> None:
        if not (playback := self._playback):
            return
        position = playback.position()
        # The nearest frame is half a frame early on average, which is about what drawing it takes.
        self._show(round(position * self._document.rate))
        if playback.silent and not self._silent:
            self._silent = True
            self.fell_silent.emit()
        if position >= self._document.duration:
            self.pause()

    def _follow_recipe(self, recipe: Recipe, before: Recipe | None) -> None:
        if before and before.line is not recipe.line:
            self.pause()
            same_file = before.line.recording.path == recipe.line.recording.path
            self._show(self._document.frame if same_file else 0)

    def _follow_preview(self) -> None:
        if self._document.preview:
            self.pause()
