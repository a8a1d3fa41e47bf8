"""Sound from an input device."""

import json
import math
import subprocess
import threading
import time
from collections.abc import Callable
from typing import IO, Any

import numpy as np

from ..errors import LipwrightError, explain
from ..system import child_process
from . import microphone_process
from .recorder import Recorder

TIMEOUT = 20
"""The seconds that a sound system gets to list its devices."""
UNANSWERED = "The sound system did not answer."


def inputs() -> list[str]:
    """List the input devices' names, the default first."""
    with child_process.start(microphone_process) as process:
        try:
            return _answer(process.communicate(timeout=TIMEOUT)[0])["inputs"]
        except subprocess.TimeoutExpired:
            process.kill()
            raise LipwrightError(UNANSWERED) from None


class Microphone:
    """An input device that captures from when it is created until it is stopped or has a `problem`."""

    def __init__(self, name: str | None = None, channel: int | None = None) -> None:
        """Open an input device. `channel` counts from 1, and by default the first two are mixed."""
        self.listener: Callable[[np.ndarray, int], None] | None = None
        """A callback that gets each block and its sample rate, on the microphone's thread."""
        self.recorder: Recorder | None = None
        self.problem: str | None = None
        self.rate = 0
        """0 until the device is open."""
        self.peak = 0.0
        """The recent peak level, where 1 is full scale."""
        self._channel, self._stopped = channel, False
        self._answered, self._ended, self._ending = threading.Event(), threading.Event(), threading.Lock()
        self._process = child_process.start(microphone_process, json.dumps([name, channel]))
        threading.Thread(target=self._run, name="microphone", daemon=True).start()

    @property
    def ended(self) -> bool:
        """Whether it has stopped, with any recording closed and on the disk."""
        return self._ended.is_set()

    def record(self, recorder: Recorder) -> None:
        """Record from now until the microphone ends, which closes the recorder."""
        with self._ending:
            self.recorder = recorder
            if self.ended:
                recorder.close()

    def stop(self) -> None:
        """Stop without waiting. Audio that was already captured is still recorded."""
        self._stopped = True
        self._process.kill()

    def close(self) -> None:
        self.stop()
        self.wait()

    def wait(self, seconds: float = math.inf) -> None:
        """Wait for it to end. This polls, since on Windows Ctrl-C cannot interrupt a long wait."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not self._ended.wait(0.02):
            pass

    def wait_until_open(self) -> None:
        self._answered.wait(TIMEOUT)
        if not self.rate:
            raise LipwrightError(self.problem or UNANSWERED)

    def _run(self) -> None:
        with self._process:
            try:
                assert self._process.stdout
                self._read(self._process.stdout)
                problem = "The microphone was unplugged, or stopped working."
            except Exception as error:  # Threads that wait for the end must be woken, whatever the error.
                problem = explain(error)
            self.problem = None if self._stopped else problem
            self._answered.set()
            self._process.kill()
        with self._ending:
            if self.recorder:
                self.recorder.close()
            self._ended.set()

    def _read(self, pipe: IO[bytes]) -> None:
        stream = _answer(pipe.readline())
        self.rate, size = stream["rate"], 1 + 4 * stream["frames"] * stream["channels"]
        self._answered.set()
        while len(block := pipe.read(size)) == size:
            channels = np.frombuffer(block[1:], np.float32).reshape(stream["frames"], -1)
            samples = np.nan_to_num(channels[:, -1] if self._channel else channels.mean(axis=1))
            self.peak = max(float(np.abs(channels).max()), 0.95 * self.peak)
            if self.recorder:
                self.recorder.write(samples, self.rate, after_dropout=bool(block[0]))
            if self.listener:
                self.listener(samples, self.rate)


def _answer(line: bytes) -> dict[str, Any]:
    answer = json.loads(line) if line else {"problem": UNANSWERED}
    if "problem" in answer:
        raise LipwrightError(answer["problem"])
    return answer
