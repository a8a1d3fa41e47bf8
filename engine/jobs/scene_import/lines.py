"""Making a scene's animated lines. The lines that are cut from one recording share its encoding and its takes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...alignment.steering import correct
from ...alignment.words import Alignment, has_same_words
from ...audio import SAMPLE_RATE
from ...audio.recording import Recording, load_recording
from ...direction import Direction
from ...errors import LipwrightError, explain
from ...layers.generation import generate
from ...layers.variant_curves import VariantCurves
from ...models.description import style_index
from ...models.draw import Draw
from ...models.phones import PHONES_TO_VISEMES
from ...models.styling.choice import AnyStyle, names_in
from ...progress import Progress
from ...project import Audio, Line, Media, Speaker, Variant
from ...project.line import SHORTEST_TRIM, Imported
from ...project.rerecord import SAME_LENGTH, is_copy, rerecord, stored_visemes, warped
from ...project.transcript import align_in_trim, frames_of, timed_words
from ...project.variant import new_id
from ...system.log import LOG
from ...system.paths import folded
from ..runner import with_voice_emotions
from .matching import grouped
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

    def line(self, source: SourceLine, speaker: Speaker, earlier: Line | None) -> Line:
        """Make one line, or update its earlier one. Raises `LipwrightError` or `OSError` if that fails."""
        recording = _SharedRecording(source.audio, source.options.channel, [source], self.performer, self.progress)
        return recording.with_fresh_takes([recording.made(source, speaker, earlier)])[0]

    def with_pins_met(self, line: Line) -> Line:
        """Generate a line's chosen take again, through the line's pins."""
        if not (line.direction.pins and line.chosen):
            return line
        audio = line.audio
        recording = _SharedRecording(audio.path, audio.channel, [], self.performer, self.progress, _stale={line.chosen})
        return recording.with_fresh_takes([line])[0]

    def lines(
        self, dialogue: Dialogue, speakers: Mapping[SourceLine, Speaker], earlier: Mapping[SourceLine, Line]
    ) -> dict[SourceLine, Line]:
        """Make each line, or update its `earlier` one. For a line that fails, add a sentence to `dialogue.skipped`."""
        made: dict[SourceLine, Line] = {}
        originals = {line.id: source for source, line in reversed(list(earlier.items()))}

        def progress(task: str, done: float) -> None:
            total = len(dialogue.lines)
            self.progress(f"Line {min(len(made) + 1, total)} of {total}: {task}", len(made) / total)

        for (path, channel), sources in grouped(dialogue.lines, lambda it: (it.audio, it.options.channel)).items():
            recording = _SharedRecording(path, channel, sources, self.performer, progress)
            for source in sources:
                progress(source.name, 0)
                if (old := earlier.get(source)) and originals[old.id] is not source:
                    old = replace(old, id=new_id())
                if not old and path.is_file():
                    self.performer()  # A model that cannot load is not one line's fault.
                try:
                    made[source] = recording.made(source, speakers.get(source), old)
                except (LipwrightError, OSError) as error:
                    if old and not old.is_dropped:
                        made[source] = replace(old, imported=old.last_given)
                    elif not old:
                        dialogue.unread.add(folded(path.name))
                    outcome = "as it was" if source in made else "out"
                    dialogue.skipped.append(f"'{source.name}' is left {outcome}. {explain(error)}")
            done = [source for source in sources if source in made]
            made.update(zip(done, recording.with_fresh_takes([made[source] for source in done]), strict=True))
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
    _stale: set[str] = field(default_factory=set)
    """The ids of the variants that are of an earlier recording, or that have yet to meet their line's pins."""

    def made(self, source: SourceLine, speaker: Speaker | None, earlier: Line | None) -> Line:
        line = self._updated(earlier, source) if earlier else self._new_line(source, speaker.style if speaker else None)
        return replace(line, speaker=speaker.id if speaker else None, imported=self._given(source, line))

    def _new_line(self, source: SourceLine, style: AnyStyle | None) -> Line:
        options, performer = source.options, self.performer()
        for name in names_in(options.style):
            style_index(performer.styles, name)
        draw = replace(options.draw, style=options.style or style).within(performer.styles)
        line = self._animated(source.name, source, draw)
        direction = options.with_emotions(Direction())
        if options.auto_emotion:
            direction = self._with_voice_emotions(direction, line)
        return self._transcribed(replace(line, direction=options.with_controls(direction)), source.text)

    def _updated(self, line: Line, source: SourceLine) -> Line:
        """Apply what has changed in the source: a line's recording, its trim and its words."""
        last = line.imported
        is_unchanged = bool(last and last.audio.content == self._content)
        if line.audio.content == self._content:
            line = replace(line, audio=replace(line.audio, file=self._file))
            if not last or (is_unchanged and self._given(source, line).trim != last.trim):
                line = self._trimmed(line.with_trim() if last else line, source)
        elif not (last and line.audio.content != last.audio.content and (is_unchanged or self._is_as_long(last.audio))):
            line = self._rerecorded(line, source)  # Or else the animator's own pickup stays.
        if source.text in ("", line.transcript) or (last and source.text == last.text):
            return line
        if line.audio.content != self._content:
            return replace(line, transcript=source.text, words=())
        chosen = line.variant
        if chosen and not has_same_words(chosen.transcript, source.text) and self._aligned(line, source.text).fits:
            draw = chosen.draw.within(self.performer().styles)
            line = line.with_new_variant(draw, self._generate(draw, True), source.text)
            if line.direction.pins and line.chosen:
                self._stale.add(line.chosen)
            line = line.choosing(chosen.id) if chosen.starred else line
        return self._transcribed(line, source.text)

    def _is_as_long(self, audio: Audio) -> bool:
        return audio.channel == self.channel and abs(audio.duration - self._audio.duration) <= SAME_LENGTH

    def _given(self, source: SourceLine, line: Line) -> Imported:
        """Describe a line as its source has it. Its start is set when the lines are laid out."""
        known = (each.audio for each in (line, line.imported) if each and each.audio.content == self._content)
        audio = replace(next(known, None) or self._audio, file=self._file)
        trim = Line("", audio).with_trim(*source.trim).trim
        return Imported(source.name, audio, trim, source.speaker, source.text, Fraction(0))

    def _rerecorded(self, line: Line, source: SourceLine) -> Line:
        last, trim = line.imported, self._trimmed(Line("", self._audio), source).trim
        is_own = bool(last and line.audio.content != last.audio.content)
        given = last.trim if last and not is_own else line.trim
        # Matching all of a long recording again for each of its lines would take hours.
        if any(source.trim) and (len(self.sources) > 1 or trim[1] - trim[0] < self._audio.duration / 4):
            moved = self._moved(line, frames_of(given, self._speech.rate), frames_of(trim, self._speech.rate))
        else:
            moved = rerecord(line, self._audio, self._speech, self.performer(), self.progress)
        is_as_long = abs((trim[1] - trim[0]) - (given[1] - given[0])) < SAME_TRIM
        if not any(source.trim) and (is_own or not last or last.trim == (0, last.audio.duration)):
            return moved
        return moved if line.trim != given and is_as_long else moved.with_trim(*trim)

    def _moved(self, line: Line, old: slice, new: slice) -> Line:
        """Move a line from some frames of its recording to some of this one. Its takes are made again afterwards."""
        rate, speech = self._speech.rate, self._steered if line.variant and line.variant.transcript else self._speech
        both = slice(min(old.start, new.start), max(old.stop, new.stop))
        if is_copy(line, self._audio, stored_visemes(line, rate, both), speech.phones[both] @ PHONES_TO_VISEMES):
            return line.with_audio(self._audio)
        before, after = stored_visemes(line, rate, old), speech.phones[new] @ PHONES_TO_VISEMES
        self._stale |= {variant.id for variant in line.variants}
        moved = warped(line, self._audio, before, after, (old.start, new.start), rate, self.progress)
        return self._transcribed(moved, line.transcript)

    def with_fresh_takes(self, lines: list[Line]) -> list[Line]:
        """Generate the takes of the lines that have moved. A take is as long as the recording, so lines share them."""
        stale = ((line, variant) for line in lines for variant in line.variants if variant.id in self._stale)
        fresh: dict[str, Variant] = {}
        for (draw, is_steered), takes in grouped(stale, lambda it: (it[1].draw, bool(it[1].transcript))).items():
            speech = self._corrected([(line, it.transcript) for line, it in takes]) if is_steered else self._speech
            pins = Direction(pins=tuple(pin for line, _ in takes for pin in line.direction.pins))
            draw = draw.within(self.performer().styles)
            generated = generate(self.performer(), speech, draw, pins, self.progress)
            fresh |= {variant.id: replace(variant, draw=draw, generated=generated) for _, variant in takes}
        return [replace(line, variants=tuple(fresh.get(it.id, it) for it in line.variants)) for line in lines]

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

    @property
    def _content(self) -> tuple[str, int | None]:
        return self._file.digest, self.channel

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
        whole = Line("", self._audio)
        return self._corrected([(whole.with_trim(*source.trim), source.text) for source in self.sources if source.text])

    def _corrected(self, texts: list[tuple[Line, str]]) -> Speech:
        """Return the recording, with each line's part corrected by its text."""
        transcript = "\n".join(text for _, text in texts)
        speech = replace(self._speech, conditioning=self._speech.conditioning.clone(), transcript=transcript)
        for line, text in texts:
            with suppress(LipwrightError):  # It is raised again for that line alone.
                correct(speech.phones, self._aligned(line, text))
        return speech

    def _generate(self, draw: Draw, is_steered: bool) -> VariantCurves:
        if (key := (draw, is_steered)) not in self._takes:
            speech = self._steered if is_steered else self._speech
            self._takes[key] = generate(self.performer(), speech, draw, progress=self.progress)
        return self._takes[key]
