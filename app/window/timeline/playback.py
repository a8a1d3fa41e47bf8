"""One run through a sound: what to send to the loudspeaker, and which moment of it is being heard."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Source = Callable[[int, int], np.ndarray]
"""Gives a count of samples from a first one on, with silence wherever it has none."""

HOP = 0.02
"""Seconds between grains, each of which lasts twice as long."""
SEARCH = 0.007
"""Seconds each way within which a grain may be moved: together, the period of a deep voice."""
PATIENCE = 0.5
"""Seconds that the picture waits for a device to start before it goes on alone."""
NO_DEVICE = "No sound device is working, so this plays silently."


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
    """The sound is made of overlapping grains, so that a loop's join never clicks and any speed keeps its pitch.

    Time is read from the system's clock, which the sound device keeps setting right.
    So when there is no device, or it goes away, it simply runs on.
    """

    def __init__(self, source: Source, rate: int, path: PlaybackPath) -> None:
        self.source, self.rate, self.path = source, rate, path
        self.hop = round(HOP * rate)
        self.problem: str | None = None
        """Why it is silent, if it is."""
        self._elapsed = 0.0
        self._origin = time.perf_counter() + PATIENCE
        """When the path's start is, or would have been, heard."""
        self._origins: deque[float] = deque(maxlen=16)
        self._grains = 0
        self._sequel: np.ndarray | None = None
        """The second half of the last grain, which the next one must resemble."""

    def elapsed(self) -> float:
        """The seconds of the path that have left the loudspeaker. It never steps back."""
        self._elapsed = max(self._elapsed, time.perf_counter() - self._origin)
        return self._elapsed

    def lose_device(self) -> None:
        """If another takes over, it joins in wherever the picture has got to."""
        self._origins.clear()

    def fall_silent(self, problem: str = NO_DEVICE) -> None:
        """There is no device to wait for."""
        self._origin = min(self._origin, time.perf_counter() - self._elapsed)
        self.problem = problem

    def grain(self, heard_at: float) -> np.ndarray | None:
        """The next one, whose middle will be heard at that time by the system's clock. None once it is over."""
        if self._grains and not self._origins:
            self._grains = round((heard_at - self._origin) / HOP)
        elapsed, path = self._grains * self.hop / self.rate, self.path
        self._grains += 1
        self._origins.append(heard_at - elapsed)
        # A call can come late but never early, so the earliest recent estimate is the truest.
        self._origin = min(self._origins)
        if path.over(elapsed):
            return None
        slack = 0 if abs(path.speed) == 1 else round(SEARCH * self.rate)
        sound = self.source(round(path.at(elapsed) * self.rate) - self.hop - slack, 2 * (self.hop + slack))
        sound, shift = sound[:: 1 if path.speed > 0 else -1], slack
        if slack and self._sequel is not None:  # WSOLA (Verhelst and Roelands, 1993).
            shift = int(np.correlate(sound[: self.hop + 2 * slack], self._sequel).argmax())
        grain = sound[shift : shift + 2 * self.hop]
        self._sequel = grain[self.hop :]
        return grain
