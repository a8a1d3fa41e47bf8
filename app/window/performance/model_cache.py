"""The window's loaded model, and a cache of encoded audio. Call its methods from workers only: they import torch."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ....engine.errors import LipwrightError
from ....engine.models.description import DEFAULT_MODEL, DOWNLOADING_KINDS, describe, model_file
from ....engine.progress import Progress
from ....engine.project import Audio, Line
from ..document import Devices

if TYPE_CHECKING:
    from ....engine.models.performer import Performer
    from ....engine.models.speech import Speech
    from ..lines.sound import Sound

LOADING, ANALYSING = "Loading the model", "Analysing the audio"
CACHED_SECONDS = 3 * 3600
"""The seconds of encoded speech that are cached."""


@cache
def _load_torch_library() -> None:
    """Load it by ctypes, which releases the GIL. Importing torch would hold the GIL for those 0.2 s."""
    if sys.platform == "linux" and (spec := find_spec("torch")) and spec.origin:
        ctypes.CDLL(None).dlopen(bytes(Path(spec.origin).with_name("lib") / "libtorch_cpu.so"), os.RTLD_NOW)


@contextmanager
def _locked(lock: threading.Lock, task: str, progress: Progress) -> Iterator[None]:
    """Hold a lock. The wait for it can be cancelled."""
    while not lock.acquire(timeout=0.1):
        progress(task, 0)
    try:
        yield
    finally:
        lock.release()


class ModelCache:
    def __init__(self, name: str | Path = DEFAULT_MODEL) -> None:
        self.name = name
        """Any thread may change it, and the next job then loads that model."""
        self._loading = threading.Lock()
        self._loaded: tuple[tuple[str | Path, str], Performer] | None = None
        self._available: tuple[str, ...] = ()
        self._encoding: defaultdict[Audio, threading.Lock] = defaultdict(threading.Lock)
        self._speeches: dict[tuple[object, ...], Speech] = {}

    @property
    def devices(self) -> Devices:
        if self._loaded is None:
            return Devices()
        return Devices(self._available, self._loaded[1].device)

    @property
    def is_loaded(self) -> bool:
        return self._loaded is not None and self._loaded[0][0] == self.name

    @property
    def may_download(self) -> bool:
        """Whether the next job has yet to load a model that downloads its encoder."""
        try:
            return not self.is_loaded and describe(model_file(self.name)).kind in DOWNLOADING_KINDS
        except (LipwrightError, OSError):
            return False  # Loading it will say what is wrong.

    def performer(self, device: str, progress: Progress) -> Performer:
        with _locked(self._loading, LOADING, progress):
            wanted = (self.name, device)
            if self._loaded is None or self._loaded[0] != wanted or self._loaded[1].is_outdated:
                progress(LOADING, 0)
                _load_torch_library()
                from ....engine.models.devices import available_devices
                from ....engine.models.performer import Performer

                self._available = tuple(available_devices())
                self._loaded = (wanted, Performer(*wanted, progress=progress))
            return self._loaded[1]

    def encode(self, audio: Audio, sound: Sound | None, device: str, progress: Progress) -> tuple[Performer, Speech]:
        """Return the model and the encoded audio. That is slow, so it is cached."""
        performer = self.performer(device, progress)
        with _locked(self._encoding[audio], ANALYSING, progress):
            key = (performer.edition, audio)
            speech = self._speeches.get(key) or performer.listen(
                sound.recording if sound else audio.recording(progress), progress
            )
            self._remember(key, speech)
        return performer, speech

    def steered(
        self, line: Line, transcript: str, sound: Sound | None, device: str, progress: Progress
    ) -> tuple[Performer, Speech]:
        """Return the model, and a line's encoded audio as `transcript` steers it."""
        performer, speech = self.encode(line.audio, sound, device, progress)
        if transcript:
            from ....engine.alignment.steering import corrected
            from ....engine.project.transcript import align_line

            key = (performer.edition, line.audio, line.trim, transcript)
            speech = self._speeches.get(key) or corrected(speech, align_line(line, transcript, speech, progress))
            self._remember(key, speech)
        return performer, speech

    def _remember(self, key: tuple[object, ...], speech: Speech) -> None:
        """Cache encoded audio, evicting the least recently used. Replace the dict, as other threads may read it."""
        speeches = {other: kept for other, kept in self._speeches.items() if other != key}
        while speeches and sum(kept.duration for kept in speeches.values()) + speech.duration > CACHED_SECONDS:
            del speeches[next(iter(speeches))]
        self._speeches = speeches | {key: speech}
