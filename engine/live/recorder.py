"""A WAV file that is valid after every block, so that it survives a crash."""

import os
import wave
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..errors import LipwrightError

BYTES = 3
LONGEST, FULL_RATE = 6 * 3600, 48_000
"""The longest recording in seconds. Above this rate the limit is shorter, since WAV's sizes would overflow."""


class Recorder:
    """A mono 24-bit WAV writer. It never overwrites a file, and leaves none if it got no audio."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".wav":
            raise LipwrightError(f"A recording is a WAV file, so {path} must end in .wav.")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._file = path.open("xb")
        except FileExistsError:
            raise LipwrightError(f"{path} exists, and a recording is never written over: name a new file.") from None
        self.path, self.seconds, self.dropouts = path, 0.0, 0
        self._wave: wave.Wave_write | None = None

    @property
    def flaw(self) -> str:
        """A warning if the device dropped audio, or else an empty string."""
        times = "once" if self.dropouts == 1 else f"{self.dropouts} times"
        return f"The input device dropped sound {times}: listen to {self.path.name}." if self.dropouts else ""

    def write(self, samples: np.ndarray, rate: int, after_dropout: bool = False) -> None:
        if not self._wave:
            self._wave = wave.Wave_write(self._file)
            self._wave.setparams((1, BYTES, rate, 0, "NONE", ""))
        if self._wave.tell() + len(samples) > LONGEST * min(rate, FULL_RATE):
            raise LipwrightError("The recording has reached the maximum length.")
        whole = np.clip(np.rint(samples * 2**23), -(2**23), 2**23 - 1).astype("<i4")
        try:
            self._wave.writeframes(whole.view(np.uint8).reshape(-1, 4)[:, :BYTES].tobytes())  # Also updates the header.
            self._file.flush()
        except OSError as error:
            raise LipwrightError(f"The recording had to stop: {error.strerror}.") from error
        self.dropouts += after_dropout and self.seconds > 0
        self.seconds = self._wave.tell() / rate

    def close(self) -> None:
        # A full disk has been reported by `write` already.
        with suppress(OSError), self._file:
            if self._wave:
                self._wave.close()
                os.fsync(self._file.fileno())
        if not self.seconds:
            self.path.unlink(missing_ok=True)
