"""The window's one copy of the model. Call it from worker threads only: it imports torch."""

from __future__ import annotations

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from ...engine.progress import Progress
from .document import Devices, Recipe

if TYPE_CHECKING:
    from ...engine.face.take import Take
    from ...engine.models.performer import Performer, Speech
    from .line import Line

LOADING = "Loading the model"


@contextmanager
def _uncollected() -> Iterator[None]:
    """Hide what the block makes from the garbage collector. Each sweep of torch stops every thread for 0.1 s."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


class Model:
    def __init__(self) -> None:
        self._loading = threading.Lock()
        self._loaded: tuple[str, Performer] | None = None
        self._heard: tuple[Line, Performer, Speech] | None = None
        self._available: tuple[str, ...] = ()

    @property
    def devices(self) -> Devices:
        return Devices(self._available, self._loaded[1].device if self._loaded else None)

    def performer(self, device: str, progress: Progress) -> Performer:
        while not self._loading.acquire(timeout=0.1):
            progress(LOADING, 0)
        try:
            if self._loaded is None or self._loaded[0] != device:
                progress(LOADING, 0)
                with _uncollected() if self._loaded is None else nullcontext():
                    from ...engine.models.devices import available_devices
                    from ...engine.models.performer import Performer

                self._available = tuple(available_devices())
                self._loaded = (device, Performer(device=device, progress=progress))
            return self._loaded[1]
        finally:
            self._loading.release()

    def perform(self, recipe: Recipe, device: str, progress: Progress) -> Take:
        """Listening is the slow part, so what was heard in the latest line is kept."""
        performer = self.performer(device, progress)
        if self._heard is None or self._heard[:2] != (recipe.line, performer):
            self._heard = None
            self._heard = (recipe.line, performer, performer.listen(recipe.line.recording, progress=progress))
        return performer.perform(self._heard[2], style=recipe.style, seed=recipe.seed, progress=progress)
