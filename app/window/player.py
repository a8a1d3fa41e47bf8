"""Playing a line, and knowing which moment of it is being heard."""

import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np

from ...widgets.lane import Lane

LATENCY = 0.08
"""Seconds of sound kept ready, so that a busy interpreter does not make it stutter."""
PATIENCE = 0.5
"""Seconds that the picture waits for a device to start before it goes on alone."""

SPEAKER = Lane("speaker")
"""PortAudio can take long to start and stop, and must be called by one thread at a time."""


class Playback:
    """One run of a sound, from a moment until it is stopped.

    The position is read from the system's clock, which the sound device keeps setting right.
    So when there is no device, or it goes away, the position simply runs on.
    """

    def __init__(self, sound: np.ndarray, rate: int, start: float) -> None:
        self.silent = False
        self._sound, self._rate = sound, rate
        self._position = start
        self._origin = time.perf_counter() + PATIENCE - start
        """When time 0 of the sound is, or would have been, heard."""
        self._origins: deque[float] = deque(maxlen=16)
        self._cursor: int | None = None
        self._stopped = threading.Event()
        SPEAKER.submit(self._play)

    def position(self) -> float:
        """The seconds of the sound that are leaving the loudspeaker now. It never steps back."""
        self._position = max(self._position, time.perf_counter() - self._origin)
        return self._position

    def stop(self) -> None:
        self._stopped.set()

    def _play(self) -> None:
        if self._stopped.is_set():
            return
        try:
            import sounddevice
        except OSError:  # PortAudio is not installed.
            self._fall_silent()
            return
        with suppress(sounddevice.PortAudioError):
            self._stream(sounddevice)
        if not self._stopped.is_set():
            self._fall_silent()
            # PortAudio lists devices only as it starts, and the next playback should find one plugged in meanwhile.
            sounddevice._terminate()
            sounddevice._initialize()

    def _stream(self, sounddevice: Any) -> None:
        """Returns when stopped, or when the device has gone."""
        stream = sounddevice.OutputStream(self._rate, channels=1, latency=LATENCY, callback=self._fill)
        try:
            self._latency = stream.latency
            stream.start()
            while stream.active and not self._stopped.wait(0.1):
                pass
        finally:
            stream.close()

    def _fall_silent(self) -> None:
        self.silent = True
        self._origin = min(self._origin, time.perf_counter() - self._position)

    def _fill(self, block: np.ndarray, frames: int, clock: Any, status: Any) -> None:
        now = time.perf_counter()
        if self._cursor is None:
            self._cursor = round(self._position * self._rate)
        # Some drivers leave these times at zero.
        delay = clock.outputBufferDacTime - clock.currentTime
        self._origins.append(now + (delay if 0 < delay < 2 else self._latency) - self._cursor / self._rate)
        # A call can come late but never early, so the earliest recent estimate is the truest.
        self._origin = min(self._origins)

        piece = self._sound[self._cursor : self._cursor + frames]
        block[: len(piece), 0] = piece
        block[len(piece) :] = 0
        self._cursor += frames
