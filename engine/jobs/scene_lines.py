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

from ..alignment.steering import corrected
from ..alignment.words import Alignment, align
from ..audio import SAMPLE_RATE
from ..audio.recording import Recording, load_recording
from ..direction import Direction
from ..errors import LipwrightError, explain
from ..layers.generation import generate
from ..layers.variant_curves import VariantCurves
from ..models.description import style_index
from ..models.draw import Draw
from ..models.styling.choice import names_in
from ..progress import Progress
from ..project import Audio, Line, Media, Speaker
from ..project.line import SHORTEST_TRIM
from ..project.rerecord import rerecord
from ..project.transcript import timed_words
from ..project.variant import new_id
from ..scene.translation import translated
from ..timing.rates import frame_count
from .runner import with_voice_emotions
from .scene_sources import Dialogue, SourceLine

if TYPE_CHECKING:
    from ..models.performer import Performer
    from ..models.speech import Speech


@dataclass(frozen=True)
class LineMaker:
    performer: Callable[[], Performer]
    progress: Progress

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
                except (LipwrightError, OSError) as error:
                    dialogue.skipped.append(f"'{source.name}' is left out. {explain(error)}")
                    continue
                made[source] = replace(line, speaker=speakers[source].id, id=new_id() if line.id in ids else line.id)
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
    _alignments: dict[tuple[str, int, int], Alignment] = field(default_factory=dict)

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
        """Move a line to its new trim, and to its new recording if the file has changed."""
        if self._file.digest == line.audio.file.digest:
            line = replace(line, audio=replace(line.audio, file=self._file))
        elif line.variant and any(source.trim) and line.span[1] - line.span[0] < line.audio.duration / 4:
            # Matching all of a long recording again for each of its lines would take hours.
            draw = line.variant.draw.within(self.performer().styles)
            line = translated(line, self._animated(line.name, source, draw))
        else:
            line = rerecord(line, self._audio, self._speech, self.performer(), self.progress)
        line = self._trimmed(line, source)
        return self._transcribed(line, source.text) if source.text != line.transcript else line

    def _trimmed(self, line: Line, source: SourceLine) -> Line:
        if source.trim[0] > line.audio.duration - SHORTEST_TRIM:
            ends = f"{self.path.name} ends at {float(line.audio.duration):.1f} s"
            raise LipwrightError(f"It starts at {float(source.trim[0]):.1f} s, and {ends}.")
        # A source that gives no trim leaves the animator's.
        return line.with_trim(*source.trim) if any(source.trim) else line

    def _animated(self, name: str, source: SourceLine, draw: Draw) -> Line:
        line = self._trimmed(Line(name, self._audio), source)
        is_steered = bool(source.text) and self._aligned(line, source.text)[1].fits
        return line.with_new_variant(draw, self._generate(draw, is_steered), source.text if is_steered else "")

    def _aligned(self, line: Line, text: str) -> tuple[slice, Alignment]:
        """Align a text with the trimmed part alone, and return that part's frames too."""
        rate = Fraction(self._speech.rate)
        first, stop = round(line.trim_start * rate), frame_count(line.trim[1], rate)
        frames = slice(first, max(stop, first + 1))
        if (key := (text, first, stop)) not in self._alignments:
            self._alignments[key] = align(text, self._speech.during(frames).phones, self.progress)
        return frames, self._alignments[key]

    def _transcribed(self, line: Line, text: str) -> Line:
        if not text:
            return line
        frames, alignment = self._aligned(line, text)
        delay, words = frames.start / self._speech.rate, timed_words(alignment, self._speech.during(frames))
        delayed = (replace(word, start=word.start + delay, end=word.end + delay) for word in words)
        return replace(line, transcript=text, words=tuple(delayed))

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
                frames, alignment = self._aligned(self._trimmed(Line("", self._audio), source), source.text)
                part = corrected(self._speech.during(frames), alignment)
                speech.during(frames).phones[alignment.frames] = part.phones[alignment.frames]
        return speech

    def _generate(self, draw: Draw, is_steered: bool) -> VariantCurves:
        if (key := (draw, is_steered)) not in self._takes:
            speech = self._steered if is_steered else self._speech
            self._takes[key] = generate(self.performer(), speech, draw, progress=self.progress)
        return self._takes[key]
