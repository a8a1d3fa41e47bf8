"""Running jobs, with models and characters cached between them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, TypeVar

from ...assets import HEADS
from ..audio.mix import Sound
from ..audio.soundtrack import Soundtrack
from ..characters import load_puppet
from ..direction import Direction
from ..direction.borrow import rig_keys
from ..errors import LipwrightError
from ..face.puppet import Puppet
from ..face.take import Animation, Take
from ..formats import check_unforced, estimate_size, export, format_of, read_take
from ..formats.common.staging import Staging
from ..layers.generation import generate
from ..layers.performance import Performance
from ..layers.variant_curves import VariantCurves
from ..models.description import DEFAULT_MODEL, style_index, styles
from ..models.styling.choice import names_in
from ..progress import Progress, silently
from ..project import Line
from ..project.cut import Cut
from ..project.media import FAULTS
from ..scene import CUTS, Scene
from ..scene.film import Film
from ..system.files import check_exist, check_folder
from ..system.log import LOG
from ..timing.rates import FASTEST_RATE
from .job import Job
from .options import HandleOption, Options
from .speakers import with_character
from .transcript import read_transcript

if TYPE_CHECKING:
    from ..audio.recording import Recording
    from ..models.performer import Performer

Key = tuple[object, ...]
Loaded = TypeVar("Loaded")

KEPT_CHARACTERS = 8
SHORT_RECORDING = 2_000_000
"""Bytes."""


def load_performer(options: Options, progress: Progress) -> Performer:
    from ..models.performer import Performer  # Imports torch, which a take or a finished batch does not need.

    return Performer(options.model, options.device, options.encoder, progress)


def _model_of(options: Options) -> Key:
    return options.model, options.encoder, options.device


def _loaded(kept: dict[Key, Loaded | LipwrightError], key: Key, load: Callable[[], Loaded]) -> Loaded:
    """Load a value once. An error is cached too, so that a download does not time out again for every line."""
    if key not in kept:
        try:
            kept[key] = load()
        except LipwrightError as error:
            kept[key] = error
    if isinstance(result := kept[key], LipwrightError):
        raise LipwrightError(str(result))
    return result


def _directed(take: Take, options: Options) -> Animation:
    if not (options.emotion or options.controls or any(options.handles)):
        return take
    return _with_handles(Performance(VariantCurves.finished(take), options.directed(rig_keys(take))), options)


def _handles(options: Options) -> tuple[HandleOption, HandleOption]:
    head, tail = (handle or HandleOption(Fraction(0)) for handle in options.handles)
    return head, tail


def _with_handles(performance: Performance, options: Options) -> Animation:
    (head, tail), length = _handles(options), performance.duration
    if not (head.seconds or tail.seconds):
        return performance
    duration = head.seconds + length + tail.seconds
    return Cut(performance, Fraction(0), length, head.seconds, duration, (head.mode, tail.mode))


def with_voice_emotions(direction: Direction, recording: Recording, progress: Progress) -> Direction:
    from ..emotion.proposal import hear_emotions, with_heard

    return with_heard(direction, hear_emotions(recording, progress))


class JobRunner:
    """Runs jobs. It loads each model and character once, so make a new runner to see changes to their files."""

    def __init__(
        self,
        load_performer: Callable[[Options, Progress], Performer] = load_performer,
        announce: Callable[[str], None] = lambda sentence: None,
    ) -> None:
        self._load_performer = load_performer
        self._announce = announce
        self._performers: dict[Key, Performer | LipwrightError] = {}
        self._puppets: dict[Key, Puppet | LipwrightError] = {}
        self._opening = Lock()

    def run(self, job: Job, progress: Progress = silently) -> list[Path]:
        """Animate a recording, or export a take or a project's line, and return the files that were written."""
        self.check(job)
        return self.write(job, *self.perform(job, progress), progress)

    def perform(self, job: Job, progress: Progress = silently) -> tuple[Animation, Sound | None]:
        """Return the directed animation of a job's source, and its sound."""
        if job.track:
            for sentence in job.track.problems:
                LOG.warning(sentence)
            return job.track.animation, job.track.sound
        if job.options.by == "speaker" or job.options.view:
            raise LipwrightError(f"{job.source} is not a project, so it has no speakers: see 'lipwright scene'.")
        if job.line:
            self._check_audio(job, job.line)
            line = self._with_detected_emotions(job, job.line, progress)
            return replace(line, direction=job.options.with_controls(line.direction)).animation(), line.soundtrack
        if job.is_from_take:
            if job.options.auto_emotion:
                raise LipwrightError(
                    f"{job.source} is a take, and has no voice to detect emotions in: name them instead."
                )
            return _directed(read_take(job.source), job.options), None

        from ..audio.recording import load_recording

        options, text = job.options, read_transcript(job.options.text)
        recording = load_recording(job.source, options.channel, progress)
        head, tail = (handle.seconds for handle in _handles(options))
        options.export.frames(head + recording.duration + tail, Fraction(FASTEST_RATE))  # Refuses a range past the end.
        performer = self.performer(options, progress)
        speech = performer.listen(recording, progress=progress)
        if text:
            from ..alignment.steering import steered

            speech = steered(speech, text, progress)
        direction = options.with_emotions(Direction())
        if options.auto_emotion:
            direction = with_voice_emotions(direction, recording, progress)
        del recording  # An hour of it is 230 MB.
        generated = generate(performer, speech, options.draw, progress=progress)
        performance = Performance(generated, options.with_controls(direction))
        return _with_handles(performance, options), Soundtrack(job.source, options.channel, head)

    def is_quick(self, job: Job) -> bool:
        """Tell whether a job is short and loads no model, so that it may run on another thread."""
        options, performer = job.options, self._performers.get(_model_of(job.options))
        if not job.needs_model or options.auto_emotion or isinstance(performer, LipwrightError | None):
            return False
        try:
            is_short = job.source.stat().st_size <= SHORT_RECORDING
            return is_short and performer.is_light and not format_of(job.output, options.export.format).slow
        except (OSError, LipwrightError):
            return False

    def track(self, job: Job, progress: Progress = silently, face: int | None = None) -> list[Path]:
        """Capture the performance in a video, and return the files that were written."""
        from ..audio.recording import load_recording
        from ..capture.solver import track

        self.check(job)
        try:
            recording = load_recording(job.source, progress=progress)
        except LipwrightError:
            if job.options.export.audio:
                raise
            recording = None  # A silent video can still be tracked.
        return self.write(job, track(job.source, progress, face), recording, progress)

    def check(self, job: Job) -> None:
        """Refuse a job that would certainly fail, before any slow work."""
        format_of(job.output, job.options.export.format).load()
        Staging(job.output, job.inputs).check(job.output)
        if not job.force:
            check_unforced(job.output, job.options.export)
        check_folder(job.output.parent)
        self.check_options(job.options)

    def check_options(self, options: Options) -> None:
        self.check_model(options)
        self.puppet(options)

    def check_model(self, options: Options) -> None:
        if (rig := options.character) and not rig.exists():  # In a sheet, it is often the speaker's name.
            raise LipwrightError(f"{rig} does not exist: a character is a rig's file, or one of {', '.join(HEADS)}.")
        check_exist(*options.files)
        if options.style or options.model != DEFAULT_MODEL:
            known = styles(options.model)
            for name in names_in(options.style):
                style_index(known, name)

    def _with_detected_emotions(self, job: Job, line: Line, progress: Progress) -> Line:
        """Add emotions from the voice if the job asks for them, unless the animator gave the line emotions."""
        if not job.options.auto_emotion:
            return line
        if line.direction.has_emotions and job.options.emotion is None:
            self._announce(f"The line '{line.name}' keeps the emotions that it has.")
            return line
        return replace(line, direction=with_voice_emotions(line.direction, line.audio.recording(progress), progress))

    def _check_audio(self, job: Job, line: Line) -> None:
        """Refuse an export with sound if the recording is missing or changed. Curves alone need no audio."""
        if not (fault := FAULTS.get(line.audio.file.state())):
            return
        problem = f"{line.audio.path} {fault}"
        if job.options.export.audio or format_of(job.output, job.options.export.format).name == "mp4":
            raise LipwrightError(f"{problem}, and this export has sound: open {job.source} in the window to relink it.")
        self._announce(f"{problem}: exporting the curves that the project holds.")

    def write(
        self,
        job: Job,
        take: Animation,
        recording: Recording | Sound | None,
        progress: Progress,
        before_commit: Callable[[Path], None] = lambda draft: None,
    ) -> list[Path]:
        puppet, options = self.puppet(job.options), job.options.export
        if format_of(job.output, options.format).sequence:
            size = estimate_size(take, puppet, options, job.output) or 0
            self._announce(f"The frames of {job.output} will take about {size / 1e6:,.0f} MB.")
        return export(
            take, job.output, puppet, options, recording,
            progress=progress, inputs=job.inputs, force=job.force, before_commit=before_commit,
            pictures=self._film(job.scene, job.options).pictures if job.scene else None,
        )  # fmt: skip

    def _film(self, scene: Scene, options: Options) -> Film:
        return Film(scene, options.view or CUTS, lambda id: self.puppet(with_character(options, scene.project, id)))

    def performer(self, options: Options, progress: Progress = silently) -> Performer:
        return _loaded(self._performers, _model_of(options), lambda: self._load_performer(options, progress))

    def puppet(self, options: Options) -> Puppet:
        key = (options.character, repr(options.mapping))
        with self._opening:
            if key in self._puppets:
                self._puppets[key] = self._puppets.pop(key)  # The least recently used is dropped first.
            elif len(self._puppets) == KEPT_CHARACTERS:
                del self._puppets[next(iter(self._puppets))]
            return _loaded(self._puppets, key, lambda: load_puppet(options.character, options.mapping))
