"""Feeding a microphone to a follower on a thread, with the clock that its face is shown by."""

import logging
import math
import threading
import time
from collections import deque
from queue import Empty, SimpleQueue

import av
import numpy as np

from ..audio import SAMPLE_RATE
from ..errors import LipwrightError, explain
from .follower import Follower
from .microphone import Microphone
from .plan import Moment

HELD_BACK = 32
"""The samples that the resampler buffers. Without padding for them, each step would wait for one more block."""


class LiveSession:
    """A follower fed by a microphone. It ends with the microphone, whose recording continues if the model fails."""

    def __init__(self, microphone: Microphone, follower: Follower) -> None:
        self.follower = follower
        self.problem: str | None = None
        self._microphone, self._blocks = microphone, SimpleQueue[np.ndarray]()
        self._arrived = self._time = 0.0
        self._origin = math.inf
        """When, by `time.perf_counter`, the stream began."""
        self._origins: deque[float] = deque(maxlen=50)
        self._thread = threading.Thread(target=self._run, name="live", daemon=True)
        self._thread.start()
        microphone.listener = self._receive

    @property
    def time(self) -> float:
        """The seconds of audio that should have arrived. It advances evenly between blocks, and never goes back."""
        self._time = max(self._time, min(time.perf_counter() - self._origin, self._arrived + 0.05))
        return self._time

    def now(self) -> Moment:
        return self.follower.show(self.time)

    def wait(self) -> None:
        self._thread.join()

    def _receive(self, samples: np.ndarray, rate: int) -> None:
        self._blocks.put(samples)
        self._arrived += len(samples) / rate
        # A block can come late but never early, so the earliest recent estimate is the best.
        self._origins.append(time.perf_counter() - self._arrived)
        self._origin = min(self._origins)

    def _run(self) -> None:
        try:
            self._follow()
        except Exception as error:
            if not isinstance(error, LipwrightError | OSError):
                logging.getLogger("lipwright").exception("The live face failed unexpectedly")
            self._microphone.listener, self.problem = None, explain(error)

    def _follow(self) -> None:
        resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)  # soxr's stream would hold back tens of milliseconds.
        self.follower.hear(np.zeros(HELD_BACK, np.float32))
        while not self._microphone.ended:
            try:
                blocks = [self._blocks.get(timeout=0.05)]
            except Empty:
                continue
            blocks += [self._blocks.get() for _ in range(self._blocks.qsize())]
            frame = av.AudioFrame.from_ndarray(np.concatenate(blocks)[None], "flt", "mono")
            frame.rate = self._microphone.rate
            for resampled in resampler.resample(frame):
                self.follower.hear(resampled.to_ndarray()[0])
