"""Making a scene's animated lines. Each recording is read and encoded once, however many lines are cut from it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...alignment.steering import correct, corrected
from ...alignment.words import Alignment
from ...audio import SAMPLE_RATE
from ...audio.recording import Recording, load_recording
from ...direction import Direction
from ...errors import LipwrightError, explain
from ...layers.generation import generate
from ...layers.variant_curves import VariantCurves
from ...models.description import style_index
from ...models.draw import Draw
from ...models.phones import PHONES_TO_VISEMES
from ...models.styling.choice import names_in
from ...progress import Progress
from ...project import Audio, Line, Media, Speaker
from ...project.line import SHORTEST_TRIM, Imported
from ...project.rerecord import is_copy, rerecord, stored_visemes, warped
from ...project.transcript import align_in_trim, frames_of, timed_words
from ...project.variant import new_id
from ...system.log import LOG
from ..runner import with_voice_emotions
from .sources import Dialogue, SourceLine

if TYPE_CHECKING:
    from ...models.performer import Performer
    from ...models.speech import Speech

SAME_TRIM = 0.1
"""Seconds. A source's trim that keeps its length this closely has only moved with its sound."""


@dataclass(frozen=True)
class LineMaker:
    performer: Callable[[], Performer]
    progress: Progress

    def visemes(self, path: Path, channel: int | None) -> np.ndarray | None:
        try:
            recording = load_recording(path, channel, self.progress)
        except (LipwrightError, OSError):
            return None  # It is reported for its lines.
        return self.performer().listen(recording, self.progress).phones @ PHONES_TO_VISEMES

    def lines(
        self, dialogue: Dialogue, speakers: Mapping[SourceLine, Speaker], earlier: Mapping[SourceLine, Line]
    ) -> dict[SourceLine, Line]:
        """Make each line, or update its `earlier` one. For a line that fails, add a sentence to `dialogue.skipped`."""
        by_recording = defaultdict(list)
        for source in dialogue.lines:
            by_recording[source.audio, source.options.channel].append(source)
        made: dict[SourceLine, Line] = {}
        ids: set[str] = set()

        def progress(task: str, done: float) -> None:
            total = len(dialogue.lines)
            self.progress(f"Line {min(len(made) + 1, total)} of {total}: {task}", len(made) / total)

        for (path, channel), sources in by_recording.items():
            recording = _SharedRecording(path, channel, sources, self.performer, progress)
            for source in sources:
                progress(source.name, 0)
                if source not in earlier and path.is_file():
                    self.performer()  # A model that cannot load is not one line's fault.
                try:
                    line = recording.updated(earlier[source], source) if source in earlier else None
                    line = line or recording.new_line(source, speakers[source])
                    line = replace(line, speaker=speakers[source].id, imported=recording.given(source, line))
                except (LipwrightError, OSError) as error:
                    line = earlier.get(source)
                    line = line if line and line.imported and not line.is_dropped else None
                    dialogue.skipped.append(
                        f"'{source.name}' is left {'as it was' if line else 'out'}. {explain(error)}"
                    )
                    if not line:
                        continue
                made[source] = replace(line, id=new_id() if line.id in ids else line.id)
                ids.add(line.id)
        return {source: made[source] for source in dialogue.lines if source in made}


@dataclass
class _SharedRecording:
    path: Path
    channel: int | None
    sources: list[SourceLine]
    performer: Callable[[], Performer]
    progress: Progress
    _takes: dict[tuple[Draw, bool], VariantCurves] = field(default_factory=dict)
    _alignments: dict[tuple[str, tuple[Fraction, Fraction]], Alignment] = field(default_factory=dict)

    def new_line(self, source: SourceLine, speaker: Speaker) -> Line:
        options, performer = source.options, self.performer()
        for name in names_in(options.style):
            style_index(performer.styles, name)
        draw = replace(options.draw, style=options.style or speaker.style).within(performer.styles)
        line = self._animated(source.name, source, draw)
        direction = options.with_emotions(Direction())
        if options.auto_emotion:
            direction = self._with_voice_emotions(direction, line)
        return self._transcribed(replace(line, direction=options.with_controls(direction)), source.text)

    def updated(self, line: Line, source: SourceLine) -> Line:
        """Apply what has changed in the source: a line's recording, its trim and its words."""
        last = line.imported
        is_unchanged = bool(last and last.audio.file.digest == self._file.digest)
        if self._file.digest == line.audio.file.digest:
            line = replace(line, audio=replace(line.audio, file=self._file))
            if not last or (is_unchanged and self.given(source, line).trim != last.trim):
                line = self._trimmed(line.with_trim() if last else line, source)
        elif not is_unchanged:  # Or else the animator has given it another recording.
            line = self._rerecorded(line, source)
        if source.text in ("", line.transcript) or (last and source.text == last.text):
            return line
        if line.audio.file != self._file:
            return replace(line, transcript=source.text, words=())
        if (chosen := line.variant) and self._aligned(line, source.text).fits:
            draw = chosen.draw.within(self.performer().styles)
            line = line.with_new_variant(draw, self._generate(draw, True), source.text)
            line = line.choosing(chosen.id) if chosen.starred else line
        return self._transcribed(line, source.text)

    def given(self, source: SourceLine, line: Line) -> Imported:
        """Describe a line as its source has it, but for its start."""
        known = (each.audio for each in (line, line.imported) if each and each.audio.file.digest == self._file.digest)
        audio = replace(next(known, None) or self._audio, file=self._file, channel=self.channel)
        trim = Line("", audio).with_trim(*source.trim).trim
        return Imported(source.name, audio, trim, source.speaker, source.text, None)

    def _rerecorded(self, line: Line, source: SourceLine) -> Line:
        last, trim = line.imported, self._trimmed(Line("", self._audio), source).trim
        is_own = bool(last and line.audio.file.digest != last.audio.file.digest)
        given = last.trim if last and not is_own else line.trim
        # Matching all of a long recording again for each of its lines would take hours.
        if any(source.trim) and (len(self.sources) > 1 or trim[1] - trim[0] < self._audio.duration / 4):
            moved = self._moved(line, frames_of(given, self._speech.rate), frames_of(trim, self._speech.rate), source)
        else:
            moved = rerecord(line, self._audio, self._speech, self.performer(), self.progress)
        is_as_long = abs((trim[1] - trim[0]) - (given[1] - given[0])) < SAME_TRIM
        if not any(source.trim) and (is_own or not last or last.trim == (0, last.audio.duration)):
            return moved
        return moved if line.trim != given and is_as_long else moved.with_trim(*trim)

    def _moved(self, line: Line, old: slice, new: slice, source: SourceLine) -> Line:
        """Move a line from some frames of its recording to some of this one."""
        rate, speech = self._speech.rate, self._steered if line.variant and line.variant.transcript else self._speech
        before, after = stored_visemes(line, rate)[old], speech.phones[new] @ PHONES_TO_VISEMES
        if is_copy(line, self._audio, before, speech.phones[old] @ PHONES_TO_VISEMES):
            return line.with_audio(self._audio)
        moved = warped(line, self._audio, before, after, (old.start, new.start), rate, self.progress)
        for variant in line.variants:
            draw, text = variant.draw.within(self.performer().styles), variant.transcript
            if moved.direction.pins or text not in ("", source.text):
                steered = corrected(self._speech, self._aligned(moved, text))
                generated = generate(self.performer(), steered, draw, moved.direction, self.progress)
            else:
                generated = self._generate(draw, bool(text))
            moved = moved.with_variant(replace(variant, draw=draw, generated=generated))
        return self._transcribed(moved, line.transcript)

    def _trimmed(self, line: Line, source: SourceLine) -> Line:
        if source.trim[0] > line.audio.duration - SHORTEST_TRIM:
            ends = f"{self.path.name} ends at {float(line.audio.duration):.1f} s"
            raise LipwrightError(f"It starts at {float(source.trim[0]):.1f} s, and {ends}.")
        # A source that gives no trim leaves the animator's.
        return line.with_trim(*source.trim) if any(source.trim) else line

    def _animated(self, name: str, source: SourceLine, draw: Draw) -> Line:
        line = self._trimmed(Line(name, self._audio), source)
        is_steered = bool(source.text) and self._aligned(line, source.text).fits
        return line.with_new_variant(draw, self._generate(draw, is_steered), source.text if is_steered else "")

    def _aligned(self, line: Line, text: str) -> Alignment:
        if (key := (text, line.trim)) not in self._alignments:
            self._alignments[key] = align_in_trim(line, text, self._speech, self.progress)
        return self._alignments[key]

    def _transcribed(self, line: Line, text: str) -> Line:
        if not text:
            return line
        if (alignment := self._aligned(line, text)).warning:
            LOG.warning(f"{line.name}: {alignment.warning}")
        return replace(line, transcript=text, words=timed_words(alignment, self._speech))

    def _with_voice_emotions(self, direction: Direction, line: Line) -> Direction:
        first, stop = (round(time * SAMPLE_RATE) for time in line.trim)
        part = replace(
            self._recording, samples=self._recording.samples[first:stop], duration=line.trim[1] - line.trim_start
        )
        return with_voice_emotions(direction, part, self.progress).retimed(lambda time: time + first / SAMPLE_RATE)

    @cached_property
    def _file(self) -> Media:
        return Media.of(self.path)

    @cached_property
    def _recording(self) -> Recording:
        return load_recording(self.path, self.channel, self.progress)

    @cached_property
    def _audio(self) -> Audio:
        return Audio.of(self._recording)

    @cached_property
    def _speech(self) -> Speech:
        return self.performer().listen(self._recording, self.progress)

    @cached_property
    def _steered(self) -> Speech:
        """The recording, with each line's part corrected by its text."""
        written = [source for source in self.sources if source.text]
        transcript = "\n".join(source.text for source in written)
        speech = replace(self._speech, conditioning=self._speech.conditioning.clone(), transcript=transcript)
        for source in written:
            with suppress(LipwrightError):  # It is raised again for that line alone.
                correct(speech.phones, self._aligned(self._trimmed(Line("", self._audio), source), source.text))
        return speech

    def _generate(self, draw: Draw, is_steered: bool) -> VariantCurves:
        if (key := (draw, is_steered)) not in self._takes:
            speech = self._steered if is_steered else self._speech
            self._takes[key] = generate(self.performer(), speech, draw, progress=self.progress)
        return self._takes[key]
