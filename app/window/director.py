"""Opens lines, and sees to it that the document's recipe has its take."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ...engine.models.styles import styles
from .document import Document, Recipe
from .line import Line, open_line
from .model import Model
from .worker import Worker


class Director(QObject):
    stalled = Signal(str)
    """The recipe is left without a take, for this reason, until `animate` is called again."""
    failed = Signal(str)

    def __init__(self, document: Document, model: Model, parent: QObject) -> None:
        super().__init__(parent)
        self.styles = styles()
        self.reading, self.animating = Worker(self), Worker(self)
        self._document, self._model = document, model
        self.reading.failed.connect(self.failed)
        self.animating.failed.connect(self._fall_back)
        self.animating.cancelled.connect(self._fall_back)
        self.animating.idle.connect(self._note_devices)
        document.events.recipe.connect(self._follow_recipe)
        document.events.device.connect(self.animate)

    def open(self, path: Path, channel: int | None = None, label: str = "open audio") -> None:
        self.reading.start(f"Reading {path.name}", partial(open_line, path, channel), partial(self._opened, label))

    def choose_channel(self, channel: int | None) -> None:
        line = self._document.line
        if line and line.recording.channel != channel:
            self.open(line.recording.path, channel, "channel")
        else:
            self.reading.drop()

    def choose_style(self, name: str) -> None:
        self._document.revise("style", style=name)

    def step_style(self, step: int) -> None:
        if recipe := self._document.recipe:
            names = [style.name for style in self.styles]
            self.choose_style(names[(names.index(recipe.style) + step) % len(names)])

    def animate(self) -> None:
        if recipe := self._document.recipe:
            work = partial(self._model.perform, recipe, self._document.device)
            self.animating.start("Animating", work, partial(self._document.add_take, recipe))

    def _opened(self, label: str, line: Line) -> None:
        before = self._document.recipe
        self._document.history.do(label, "recipe", Recipe(line, before.style if before else self.styles[0].name))

    def _follow_recipe(self) -> None:
        if self._document.take is None:
            self.animate()
        else:
            self.animating.drop()

    def _fall_back(self, reason: str = "") -> None:
        """Go back to the take that the face is still playing, so that the panel never names another."""
        if shown := self._document.shown:
            self._document.history.do("return to the last take", "recipe", shown)
            if reason:
                self.failed.emit(reason)
        else:
            self.stalled.emit(reason)

    def _note_devices(self) -> None:
        self._document.devices = self._model.devices
