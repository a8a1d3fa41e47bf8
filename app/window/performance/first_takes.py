"""Generates each new line's first take, and when idle encodes the current line's audio in advance."""

from functools import partial

from PySide6.QtCore import QObject

from ....engine.project import Audio, Line, Project, Variant
from ..shell import Shell
from ..worker import Worker
from .model_cache import ANALYSING, ModelCache
from .take_generator import TakeGenerator, generate_take, present


class FirstTakes(QObject):
    def __init__(self, shell: Shell, model: ModelCache, take_generator: TakeGenerator) -> None:
        super().__init__(shell)
        self.animating = shell.watch(Worker(self), warn=False)
        self._document, self._notice, self._take_generator = shell.document, shell.notice, take_generator
        self._model = model
        self._last_line: Line | None = None
        """The line that was last animated or encoded."""
        self._skipped: set[tuple[str, Audio]] = set()

        self.animating.failed.connect(self._stop_all)
        self.animating.cancelled.connect(self._stop_all)
        self.animating.idle.connect(lambda: setattr(self._document, "devices", model.devices))
        events = self._document.events
        shell.follow(self._animate_next, events.project, events.sound, events.states)
        events.model.connect(self._start_again, max_args=0)
        events.device.connect(self._start_again, max_args=0)
        self._document.opening.connect(self._wait_if_downloading)

    def _wait_if_downloading(self, project: Project) -> None:
        """Leave a project's lines that have no take until the user asks, if animating them might start a download."""
        self._skipped.clear()
        if self._model.may_download:
            self._skip_until_asked(project)

    def _start_again(self) -> None:
        self._skipped.clear()
        self._last_line = None
        self._animate_next()

    def _animate_next(self) -> None:
        document, busy = self._document, self._last_line if self.animating.busy else None
        if busy and (now := document.project.line(busy.id)) and now.audio == busy.audio and not now.variants:
            return
        lines = [line for line in (document.line, *document.project.lines) if line and not line.variants]
        for line in lines:
            if (line.id, line.audio) not in self._skipped and document.state(line.audio.file) == "intact":
                self._notice.withdraw("take")
                self._last_line, task = line, f"Animating {line.name}"
                work = partial(generate_take, self._take_generator.first_draw(line), line)
                self._take_generator.start(self.animating, task, line, work, self._add_first_take, line.transcript)
                return
        self._encode_ahead(document.line if document.sound and self._model.is_loaded else None)

    def _encode_ahead(self, line: Line | None) -> None:
        """Encode a line's audio in advance, so that its first resample is as fast as later ones."""
        if line and self._last_line and self._last_line.audio == line.audio:
            return
        self.animating.drop()
        self._last_line = line if line and line.variants else None
        if line := self._last_line:
            self._take_generator.start(
                self.animating, ANALYSING, line, lambda *_: None, lambda *_: None, line.transcript, deferred=True
            )

    def _add_first_take(self, line: Line, first: Variant) -> None:
        def animated(project: Project) -> Project:
            bare = present(project, line)
            return project.with_line(bare.with_variant(first)) if bare and not bare.variants else project

        self._document.amend(animated)
        self._animate_next()

    def _stop_all(self, reason: str = "") -> None:
        """Stop animating all lines, since a failure is nearly always the model's and would repeat."""
        self._skip_until_asked(self._document.project, reason)

    def _skip_until_asked(self, project: Project, reason: str = "") -> None:
        """Skip the lines that have no take, and show a notice whose button animates them."""
        bare = {(line.id, line.audio) for line in project.lines if not line.variants}
        self._skipped |= bare
        if bare and reason:
            self._notice.tell(reason, "Try again", self._start_again, "problem", topic="take")
        elif bare:
            self._notice.tell("Not every line is animated yet.", "Animate", self._start_again, topic="take")
