"""One playback of a sound: the samples to send to the device, and the position that is audible now."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Source = Callable[[int, int], np.ndarray]
"""A function of (first, count) that returns those samples, padded with silence."""

HOP = 0.02
"""Seconds between grains, each of which lasts twice as long."""
SEARCH = 0.007
"""Seconds each way within which a grain may be moved: together, the period of a deep voice."""
DEVICE_TIMEOUT = 0.5
"""Seconds to wait for a device to start, before the playhead moves without sound."""
NO_DEVICE = "No sound device is working, so playback has no sound."


@dataclass(frozen=True)
class PlaybackPath:
    """Where a playback is at each moment after it begins."""

    start: float
    low: float
    high: float
    speed: float = 1.0
    """Below 0 it goes backwards."""
    loop: bool = False

    def at(self, elapsed: float) -> float:
        position = self.start + self.speed * elapsed
        return self.low + (position - self.low) % (self.high - self.low) if self.loop else position

    def over(self, elapsed: float) -> bool:
        return self.at(elapsed) > self.high if self.speed > 0 else self.at(elapsed) < self.low


class Playback:
    """Plays overlapping grains, so that a loop never clicks and any speed keeps its pitch.

    Time comes from the system's clock, corrected by the sound device's timestamps. So playback continues when there is
    no device, or it is disconnected.
    """

    def __init__(self, source: Source, rate: int, path: PlaybackPath) -> None:
        self.source, self.rate, self.path = source, rate, path
        self.hop = round(HOP * rate)
        self.problem: str | None = None
        """Why it is silent, if it is."""
        self._elapsed = 0.0
        self._origin = time.perf_counter() + DEVICE_TIMEOUT
        """When the path's start is, or would have been, heard."""
        self._origins: deque[float] = deque(maxlen=16)
        self._grains = 0
        self._tail: np.ndarray | None = None
        """The second half of the last grain, which the next one must resemble."""

    def elapsed(self) -> float:
        """Return the seconds that have been played. The value never decreases."""
        self._elapsed = max(self._elapsed, time.perf_counter() - self._origin)
        return self._elapsed

    def lose_device(self) -> None:
        """Forget the device's timing, so that the next device starts at the current position."""
        self._origins.clear()

    def fall_silent(self, problem: str = NO_DEVICE) -> None:
        """Continue without sound, and stop waiting for a device."""
        self._origin = min(self._origin, time.perf_counter() - self._elapsed)
        self.problem = problem

    def grain(self, heard_at: float) -> np.ndarray | None:
        """Return the next grain, whose middle plays at `heard_at` by the system's clock, or None after the end."""
        if self._grains and not self._origins:
            self._grains = round((heard_at - self._origin) / HOP)
        elapsed, path = self._grains * self.hop / self.rate, self.path
        self._grains += 1
        self._origins.append(heard_at - elapsed)
        # A callback can come late but never early, so the earliest recent estimate is the best.
        self._origin = min(self._origins)
        if path.over(elapsed):
            return None
        slack = 0 if abs(path.speed) == 1 else round(SEARCH * self.rate)
        sound = self.source(round(path.at(elapsed) * self.rate) - self.hop - slack, 2 * (self.hop + slack))
        sound, shift = sound[:: 1 if path.speed > 0 else -1], slack
        if slack and self._tail is not None:  # WSOLA (Verhelst and Roelands, 1993).
            shift = int(np.correlate(sound[: self.hop + 2 * slack], self._tail).argmax())
        grain = sound[shift : shift + 2 * self.hop]
        self._tail = grain[self.hop :]
        return grain
