"""The sound device."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from ....engine.audio.portaudio import load_sounddevice
from ....engine.errors import LipwrightError
from ....widgets.work_queue import WorkQueue
from .playback import HOP, Playback

BUFFER = 0.08
"""Seconds of sound kept ready, so that a busy interpreter does not make it stutter."""
LINGER = 3.0
"""Seconds for which the device stays open in silence, so that scrubbing need not wait for it."""
STALL = 2.5
"""Seconds without a callback, after which a device counts as disconnected."""
POLL = 0.05
ATTEMPTS = 3
"""How many times one playback opens a device."""
RETRY = 1.0
"""Seconds after a failure in which no new playback tries, or scrubbing would try at every frame."""

PORTAUDIO = WorkQueue("speaker")
"""PortAudio can take long to start and stop, and must be called by one thread at a time."""


class AudioOutput:
    """Plays one playback at a time, and fades from each to the next."""

    def __init__(self) -> None:
        self._playback: Playback | None = None
        self._open_until = 0.0
        self._called = self._failed = -math.inf

    def play(self, playback: Playback) -> None:
        self._playback, self._open_until = playback, math.inf
        PORTAUDIO.submit(self._serve, playback)

    def stop(self) -> None:
        if self._playback:
            self._playback, self._open_until = None, time.perf_counter() + LINGER

    def close(self) -> None:
        self._playback, self._open_until = None, 0.0

    def _serve(self, playback: Playback) -> None:
        """Keep a device open, for this playback and those that follow it closely."""
        if playback is not self._playback:
            return
        try:
            sounddevice = load_sounddevice()
        except LipwrightError as error:
            playback.fall_silent(str(error))
            return
        for _ in range(ATTEMPTS if time.perf_counter() > self._failed + RETRY else 0):
            with suppress(sounddevice.PortAudioError), _running(sounddevice):
                if self._stream(sounddevice, playback.rate, playback.hop):
                    return
            if current := self._playback:
                current.lose_device()
            self._failed = time.perf_counter()
        if current := self._playback:
            current.fall_silent()

    def _wanted(self, rate: int) -> bool:
        playback = self._playback
        return time.perf_counter() < self._open_until and (playback is None or playback.rate == rate)

    def _stream(self, sounddevice: Any, rate: int, hop: int) -> bool:
        """Stream to the device. Return True when it is no longer needed, and False if it was disconnected."""
        rising = np.sin(np.linspace(0, np.pi / 2, hop, endpoint=False, dtype=np.float32)) ** 2
        silence = tail = np.zeros(hop, np.float32)

        def fill(block: np.ndarray, frames: int, clock: Any, status: Any) -> None:
            nonlocal tail
            now = self._called = time.perf_counter()
            delay = clock.outputBufferDacTime - clock.currentTime  # Some drivers leave these times at zero.
            playback, head, following = self._playback, silence, silence
            if playback and playback.rate == rate:
                grain = playback.grain(now + (delay if 0 < delay < 2 else latency) + HOP)
                if grain is not None:
                    head, following = grain[:hop], grain[hop:]
            block[:, 0], tail = tail + rising * (head - tail), following

        stream = sounddevice.OutputStream(rate, hop, channels=1, latency=BUFFER, callback=fill)
        try:
            latency, self._called = stream.latency, time.perf_counter()
            stream.start()
            while self._wanted(rate):
                if not stream.active or time.perf_counter() > self._called + STALL:
                    return False
                time.sleep(POLL)
            return True
        finally:
            stream.close()


@contextmanager
def _running(sounddevice: Any) -> Iterator[None]:
    """Start PortAudio for one stream and stop it afterwards, using private functions of `sounddevice`.

    It picks the default device only as it starts, so it would miss headphones that were plugged in later. And on
    Windows it must be stopped by the thread that started it.
    """
    if not sounddevice._initialized:
        sounddevice._initialize()
    try:
        yield
    finally:
        sounddevice._terminate()
