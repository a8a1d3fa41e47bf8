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

PATIENCE = 20
"""The seconds that a sound system gets to list its devices."""
UNANSWERED = "The sound system did not answer."


def inputs() -> list[str]:
    """The devices' names, the default first."""
    with child_process.start(microphone_process) as process:
        try:
            return _answer(process.communicate(timeout=PATIENCE)[0])["inputs"]
        except subprocess.TimeoutExpired:
            process.kill()
            raise LipwrightError(UNANSWERED) from None


class Microphone:
    """It listens from when it is made until it is stopped, or has a `problem`."""

    def __init__(self, name: str | None = None, channel: int | None = None) -> None:
        """`channel` counts from 1. By default the first two are mixed."""
        self.listener: Callable[[np.ndarray, int], None] | None = None
        """Is given each block and its rate, on the microphone's thread."""
        self.recorder: Recorder | None = None
        self.problem: str | None = None
        self.rate = 0
        """0 until the device is open."""
        self.peak = 0.0
        """Of the last moments, where 1 is the loudest that the device can give."""
        self._channel, self._stopped = channel, False
        self._answered, self._ended, self._ending = threading.Event(), threading.Event(), threading.Lock()
        self._process = child_process.start(microphone_process, json.dumps([name, channel]))
        threading.Thread(target=self._run, name="microphone", daemon=True).start()

    @property
    def ended(self) -> bool:
        """Whether it has stopped, with any recording closed and on the disk."""
        return self._ended.is_set()

    def record(self, recorder: Recorder) -> None:
        """From now until the microphone ends, which closes the recorder."""
        with self._ending:
            self.recorder = recorder
            if self.ended:
                recorder.close()

    def stop(self) -> None:
        """Returns at once. What has been heard is still recorded."""
        self._stopped = True
        self._process.kill()

    def close(self) -> None:
        self.stop()
        self.wait()

    def wait(self, seconds: float = math.inf) -> None:
        """Wait for it to end, in short spells, since on Windows Ctrl-C cannot break a long one."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not self._ended.wait(0.02):
            pass

    def wait_until_open(self) -> None:
        self._answered.wait(PATIENCE)
        if not self.rate:
            raise LipwrightError(self.problem or UNANSWERED)

    def _run(self) -> None:
        with self._process:
            try:
                assert self._process.stdout
                self._read(self._process.stdout)
                problem = "The microphone was unplugged, or stopped working."
            except Exception as error:  # Whatever it is, those who wait for the end must see one.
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
