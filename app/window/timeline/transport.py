"""Moves the document's playhead: by playing, shuttling, scrubbing or stepping."""

import math
import statistics
from collections import deque
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ..document import Document
from ..lines.sound import FULL_RATE
from .audio_output import AudioOutput
from .playback import Playback, PlaybackPath, Source

TICK_MS = 5
FASTEST = 8
SCRUB = 0.07
"""The seconds that are heard of each frame that is scrubbed or stepped to."""
LONGEST_LEAD = 0.25
SILENT_RATE = 16_000


class Transport(QObject):
    fell_silent = Signal(str)
    """Playback has no sound, for this reason. It is emitted only once."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.latency = 0.0
        """The seconds by which the sound is heard later than its device says."""
        self.audible_scrubbing = True
        self.speed = 0.0
        self._document = document
        self._output = AudioOutput()
        self._playback: Playback | None = None
        self._planned = range(0)
        self._delays = deque([0.0], maxlen=15)
        self._usual_speed = 1.0
        self._looping = self._silent = self._resume = self._scrubbing = False
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._stop_timer = QTimer(self, interval=1000, singleShot=True)
        self._stop_timer.timeout.connect(self._output.stop)
        events = document.events
        for event in (events.line, events.sound, events.voices, events.selection, events.timebase):
            event.connect(self._follow_line, max_args=0)
        events.picture_delay.connect(lambda delay: self._delays.append(delay))
        events.playing.connect(self._follow_playing, max_args=0)
        events.preview.connect(self._follow_preview, max_args=0)

    @property
    def marked(self) -> range:
        """The frames from the in point to the out point."""
        document = self._document
        first, stop = (round(time * document.rate) for time in document.selection or (0, document.duration + 1))
        first = min(max(first, 0), document.last_frame)
        return range(first, min(max(stop, first + 1), document.last_frame + 1))

    def play(self, speed: float | None = None, marked: bool = False) -> None:
        """Play from the playhead, or from the start if that is at the end. A loop or `marked` plays the selection."""
        document = self._document
        if not document.duration:
            return
        self.speed = speed or self._usual_speed
        frames = self._frames(marked or self._looping)
        ahead = frames[:: 1 if self.speed > 0 else -1]
        start = document.frame if document.frame in ahead[:-1] and not marked else ahead[0]
        low, high = self._seconds(frames.start), self._seconds(frames.stop)
        path = PlaybackPath(self._seconds(start), low, high, self.speed, self._looping)
        self._playback, self._planned = self._sound(path), self._frames(self._looping)
        self._timer.start()
        document.preview, document.playing = None, True
        self._show(start)

    def pause(self) -> None:
        self._document.playing = False

    def close(self) -> None:
        self.pause()
        self._output.close()

    def toggle(self) -> None:
        if self._document.playing:
            self.pause()
        else:
            self.play()

    def shuttle(self, way: int) -> None:
        """Play forwards (1) or backwards (-1), and twice as fast if it is already going that way."""
        self.play(way * (min(2 * abs(self.speed), FASTEST) if way * self.speed > 0 else self._usual_speed))

    def set_looping(self, looping: bool) -> None:
        self._looping = looping
        if self.speed:
            self.play(self.speed)

    def set_slow(self, slow: bool) -> None:
        self._usual_speed = 0.5 if slow else 1
        if self.speed:
            self.play(math.copysign(self._usual_speed, self.speed))

    def go_to(self, frame: int) -> None:
        """Move the playhead. Any playback continues from there, unless it is the last frame."""
        document = self._document
        document.preview = None
        self._show(frame)
        if document.frame == document.last_frame and not self._looping:
            self.pause()
        elif document.playing:
            self.play(self.speed)

    def step(self, frames: int) -> None:
        self.pause()
        self._audition(self._document.frame + frames)

    def scrub(self, frame: int) -> None:
        first, self._scrubbing = not self._scrubbing, True
        if first:
            self._resume = self._document.playing
            self.pause()
        if first or min(max(frame, 0), self._document.last_frame) != self._document.frame:
            self._audition(frame)

    def end_scrub(self) -> None:
        self._scrubbing = False
        if self._resume and self._document.frame < self._document.last_frame:
            self.play()

    def _audition(self, frame: int) -> None:
        self.go_to(frame)
        if self.audible_scrubbing and (self._document.sound or self._document.voices):
            start = self._document.playhead
            self._sound(PlaybackPath(start, start, start + SCRUB))
            self._stop_timer.start()

    def _sound(self, path: PlaybackPath) -> Playback:
        self._stop_timer.stop()
        playback = Playback(*self._source(), path)
        self._output.play(playback)
        return playback

    def _source(self) -> tuple[Source, int]:
        document = self._document
        line, sound, voices = document.line, document.sound, document.voices
        if voices and (start := document.scene_time(0)) is not None:
            delay = round(start * FULL_RATE)
            return lambda first, count: voices(first + delay, count), FULL_RATE
        if line and sound:
            return partial(line.soundtrack.window, sound.samples, sound.rate), sound.rate
        return lambda first, count: np.zeros(count, np.float32), SILENT_RATE

    def _frames(self, marked: bool) -> range:
        return self.marked if marked else range(self._document.last_frame + 1)

    def _seconds(self, frame: int) -> float:
        return float(frame / self._document.rate)

    def _show(self, frame: int) -> None:
        self._document.playhead = self._seconds(min(max(frame, 0), self._document.last_frame))

    def _tick(self) -> None:
        if not (playback := self._playback):
            return
        path, rate = playback.path, float(self._document.rate)
        heard = playback.elapsed() - self.latency
        # A frame is asked for early by the time that it takes to draw. If that is too long for every frame to be
        # drawn, each is also shown for longer, and is chosen for the middle of that time.
        delay = statistics.median(self._delays)
        ahead = heard + min(delay + max(delay - 1 / rate, 0) / 2, LONGEST_LEAD, playback.elapsed())
        frame = math.floor(path.at(max(ahead, 0)) * rate + 1e-6)
        self._show(min(max(frame, round(path.low * rate)), round(path.high * rate) - 1))
        if playback.problem and not self._silent:
            self._silent = True
            self.fell_silent.emit(playback.problem)
        if path.over(heard):
            self.pause()

    def _follow_line(self) -> None:
        """Apply an edit to the running playback. Restart it only if its range or sample rate changed."""
        if not (playback := self._playback):
            return
        source, rate = self._source()
        if rate == playback.rate and self._frames(self._looping) == self._planned:
            playback.source = source
        else:
            self.play(self.speed)

    def _follow_playing(self) -> None:
        if not self._document.playing:
            self._timer.stop()
            self._output.stop()
            self._playback, self.speed = None, 0

    def _follow_preview(self) -> None:
        if self._document.preview:
            self.pause()
