"""Stores a line's transcript as soon as it is typed, and aligns its words to the audio in the background."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from ....engine.progress import Progress
from ....engine.project import Line, Project, Word
from ....widgets.panels.line import TranscriptField
from ..performance.model_cache import ModelCache
from ..performance.take_generator import TakeGenerator
from ..shell import Shell
from ..worker import Worker

if TYPE_CHECKING:
    from ....engine.models.performer import Performer
    from ....engine.models.speech import Speech


class Transcripts(QObject):
    def __init__(self, shell: Shell, field: TranscriptField, model: ModelCache, take_generator: TakeGenerator) -> None:
        super().__init__(shell)
        self.aligning = shell.watch(Worker(self))
        self._document, self._model, self._take_generator = shell.document, model, take_generator
        self._has_typed = False
        """Whether the user has typed a transcript. Until then, alignment never starts a download."""
        self._tried: set[tuple[str, str]] = set()
        """The line ids and texts already tried, so that a text with no words to align is not retried for ever."""
        field.typed.connect(self._transcribe)
        self._document.committing.connect(field.submit)
        self._document.replaced.connect(self._forget)
        events = self._document.events
        shell.follow(self._align_next, events.project, events.states, events.devices)

    def _forget(self) -> None:
        self.aligning.drop()
        self._tried.clear()
        self._has_typed = False

    def _transcribe(self, id: str, text: str) -> None:
        self._tried.discard((id, text))
        if (line := self._document.project.line(id)) and text != line.transcript:
            self._has_typed = True
            self._document.edit_line("transcript", replace(line, transcript=text, words=()))

    def _align_next(self) -> None:
        """Align the next transcript. Skip lines with no take, so that only `FirstTakes` reports a failing model."""
        for line in () if self.aligning.busy else self._document.project.lines:
            wanted = line.transcript and line.variants and not line.words
            wanted = wanted and (self._has_typed or not self._model.may_download)
            if wanted and (line.id, line.transcript) not in self._tried and self._is_intact(line):
                self._tried.add((line.id, line.transcript))
                work, done = partial(_find_words, line), partial(self._settle_words, line)
                self._take_generator.start(self.aligning, "Aligning the words", line, work, done)
                return

    def _is_intact(self, line: Line) -> bool:
        return self._document.state(line.audio.file) == "intact"

    def _settle_words(self, typed: Line, _: Line, words: tuple[Word, ...]) -> None:
        def worded(project: Project) -> Project:
            line = project.line(typed.id)
            fits = line and (line.transcript, line.audio, line.words) == (typed.transcript, typed.audio, ())
            return project.with_line(replace(line, words=words)) if line and fits else project

        self._document.settle(worded)
        self._align_next()


def _find_words(line: Line, performer: Performer, speech: Speech, progress: Progress) -> tuple[Word, ...]:
    from ....engine.project.transcript import transcribed

    return transcribed(line, line.transcript, speech, progress).words
