"""The window's one copy of the model, and what it has heard. Call it from worker threads only: it imports torch."""

from __future__ import annotations

import gc
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from ...engine.errors import LipwrightError
from ...engine.models.styles import DEFAULT_MODEL
from ...engine.progress import Progress
from ...engine.project import Audio
from .document import Devices

if TYPE_CHECKING:
    from ...engine.audio.recording import Recording
    from ...engine.models.performer import Performer, Speech
    from .sound import Sound

LOADING = "Loading the model"
REMEMBERED = 3 * 3600
"""The seconds of speech that are kept."""


@contextmanager
def _uncollected() -> Iterator[None]:
    """Hide what the block makes from the garbage collector. Each sweep of torch stops every thread for 0.1 s."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def _in_turn(lock: threading.Lock, task: str, progress: Progress) -> Iterator[None]:
    """Hold a lock. The wait for it can be cancelled."""
    while not lock.acquire(timeout=0.1):
        progress(task, 0)
    try:
        yield
    finally:
        lock.release()


class Model:
    def __init__(self, name: str = DEFAULT_MODEL) -> None:
        self._name = name
        self._loading = threading.Lock()
        self._loaded: tuple[str, Performer] | None = None
        self._available: tuple[str, ...] = ()
        self._listening: defaultdict[Audio, threading.Lock] = defaultdict(threading.Lock)
        self._heard: dict[Audio, Speech] = {}

    @property
    def devices(self) -> Devices:
        return Devices(self._available, self._loaded[1].device if self._loaded else None)

    def performer(self, device: str, progress: Progress) -> Performer:
        with _in_turn(self._loading, LOADING, progress):
            if self._loaded is None or self._loaded[0] != device:
                progress(LOADING, 0)
                with _uncollected() if self._loaded is None else nullcontext():
                    from ...engine.models.devices import available_devices
                    from ...engine.models.performer import Performer

                self._available = tuple(available_devices())
                self._loaded = (device, Performer(self._name, device, progress=progress))
            return self._loaded[1]

    def hear(self, audio: Audio, sound: Sound | None, device: str, progress: Progress) -> tuple[Performer, Speech]:
        """Listening is the slow part, so it is done once. With no `sound` at hand, the file is read."""
        performer = self.performer(device, progress)
        with _in_turn(self._listening[audio], "Listening", progress):
            speech = self._heard.get(audio) or performer.listen(
                sound.recording if sound else _recording(audio, progress), progress
            )
            heard = {other: kept for other, kept in self._heard.items() if other != audio}
            while heard and sum(other.duration for other in heard) + audio.duration > REMEMBERED:
                del heard[next(iter(heard))]
            self._heard = heard | {audio: speech}
        return performer, speech


def _recording(audio: Audio, progress: Progress) -> Recording:
    from ...engine.audio.recording import load_recording

    if (state := audio.file.state()) != "intact":
        raise LipwrightError(f"{audio.path.name} {'is missing' if state == 'missing' else 'has changed'}: relink it.")
    return load_recording(audio.path, audio.channel, progress)
