"""Stores a line's transcript as soon as it is typed. Aligns its words, and generates the take that follows them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject

from ....engine.progress import Progress
from ....engine.project import Line, Project, Variant, Word
from ....widgets.panels.line import LinePanel
from ..performance.model_cache import ModelCache
from ..performance.take_generator import TakeGenerator, generate_take, present
from ..shell import Shell
from ..worker import Worker

if TYPE_CHECKING:
    from ....engine.models.performer import Performer
    from ....engine.models.speech import Speech
    from .sound import Sound


class Aligned(NamedTuple):
    words: tuple[Word, ...]
    take: Variant | None
    """The take that follows the words, if one was wanted."""
    warning: str


class Transcripts(QObject):
    def __init__(self, shell: Shell, panel: LinePanel, model: ModelCache, take_generator: TakeGenerator) -> None:
        super().__init__(shell)
        self.aligning, self.transcribing = shell.watch(Worker(self)), shell.watch(Worker(self))
        self._shell, self._document, self._model, self._take_generator = shell, shell.document, model, take_generator
        self._typed: set[tuple[str, str]] = set()
        """The line ids and texts that the user has entered. Only those get a take, or may start a download."""
        self._tried: set[tuple[str, str]] = set()
        """Those already tried, so that a text with no words to align is not retried for ever."""
        self._last_line: Line | None = None
        """The line whose words are being aligned, or were last."""
        self.transcribe = shell.action(
            "Line", "Transcribe with &Whisper", self._transcribe, enabled=lambda: shell.document.sound,
            tip="Write the transcript from the sound, on this computer. The first use downloads Whisper (290 MB).",
        )  # fmt: skip
        self._warned: tuple[str, str] | None = None
        panel.offer_transcription(self.transcribe)
        panel.transcript.typed.connect(self._enter)
        self._document.committing.connect(panel.transcript.submit)
        self._document.replaced.connect(self._forget)
        events = self._document.events
        events.line.connect(self._withdraw_warning, max_args=0)
        shell.follow(self._align_next, events.project, events.states, events.devices)

    def _forget(self) -> None:
        self.aligning.drop()
        self.transcribing.drop()
        self._typed.clear()
        self._tried.clear()

    def _withdraw_warning(self) -> None:
        if not (line := self._document.line) or (line.id, line.transcript) != self._warned:
            self._shell.notice.withdraw("transcript")

    def _transcribe(self) -> None:
        self._document.commit()
        if (line := self._document.line) and (sound := self._document.sound):
            work, done = partial(_recognise, sound), partial(self._enter_recognised, line)
            self.transcribing.enqueue(line.id, "Transcribing", work, done)

    def _enter_recognised(self, earlier: Line, text: str) -> None:
        self._document.commit()
        if not (line := present(self._document.project, earlier)) or line.transcript != earlier.transcript:
            return  # What the user has typed meanwhile is kept.
        if text:
            self._enter(line.id, text)
        else:
            self._shell.notice.tell(f"Whisper found no words in {line.name}.")

    def _enter(self, id: str, text: str) -> None:
        self._tried.discard((id, text))
        if (line := self._document.project.line(id)) and text != line.transcript:
            self._typed.add((id, text))
            self._document.edit_line("transcript", replace(line, transcript=text, words=()))

    def _align_next(self) -> None:
        """Align the next transcript. Skip lines with no take, so that only `FirstTakes` reports a failing model."""
        if self.aligning.busy and (last := self._last_line) and not present(self._document.project, last):
            self.aligning.drop()
            self._tried.discard((last.id, last.transcript))  # Undo may bring the line back.
        for line in () if self.aligning.busy else self._document.project.lines:
            key = (line.id, line.transcript)
            wanted = bool(line.variants and not line.words and (line.transcript or key in self._typed))
            wanted = wanted and (bool(self._typed) or not self._model.may_download)
            if wanted and key not in self._tried and self._is_intact(line):
                self._tried.add(key)
                self._last_line = line
                work, done = partial(_align, line, key in self._typed), partial(self._add_words, line)
                self._take_generator.start(self.aligning, "Aligning the words", line, work, done)
                return

    def _is_intact(self, line: Line) -> bool:
        return self._document.state(line.audio.file) == "intact"

    def _add_words(self, typed: Line, now: Line, aligned: Aligned) -> None:
        """Add the words and their take to the undo step in which the text was entered."""
        take, current = aligned.take, now.variant
        is_approved = bool(current and current.starred)

        def with_words(project: Project) -> Project:
            line = project.line(typed.id)
            if not line or (line.transcript, line.audio, line.words) != (typed.transcript, typed.audio, ()):
                return project
            line = replace(line, words=aligned.words)
            if take and line.chosen == typed.chosen:
                line = replace(line.adopting(take), chosen=line.chosen if is_approved else take.id)
            return project.with_line(line)

        self._document.amend(with_words)
        if now.transcript == typed.transcript and aligned.warning:
            self._warned = now.id, now.transcript
            self._shell.notice.tell(f"{now.name}: {aligned.warning}", role="problem", topic="transcript")
        elif now.transcript == typed.transcript and take and is_approved:
            self._shell.hint(f"{take.name} follows the transcript. The starred take stays chosen.")
        self._align_next()


def _align(line: Line, wants_take: bool, performer: Performer, speech: Speech, progress: Progress) -> Aligned:
    from ....engine.alignment.steering import corrected
    from ....engine.alignment.words import has_same_words
    from ....engine.project.transcript import align_line, timed_words

    alignment, take = align_line(line, line.transcript, speech, progress), None
    speech = corrected(speech, alignment)
    is_new = line.variant and not (alignment.is_mismatch or has_same_words(line.variant.transcript, speech.transcript))
    if wants_take and line.variant and is_new:
        draw = line.variant.draw.within(performer.styles)
        take = line.variant_of(draw, speech.transcript) or generate_take(draw, line, performer, speech, progress)
    return Aligned(timed_words(alignment, speech), take, alignment.warning if alignment.is_mismatch else "")


def _recognise(sound: Sound, progress: Progress) -> str:
    from ....engine.alignment.recognition import Recogniser

    return Recogniser(progress).transcribe(sound.recording.samples, progress)
