"""Drawing several characters at once. Each needs its own OpenGL context, and a thread has only one current."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

from ..face.puppet import Puppet
from .offscreen import Offscreen

Result = TypeVar("Result")

SOFTWARE_THREADS = 2
"""The most threads for one character. Software GL transforms a context's vertices on that context's thread alone."""


class OffscreenThread:
    """An `Offscreen` on a thread of its own, which begins to set it up at once."""

    def __init__(self, puppet: Puppet) -> None:
        self._jobs: list[Future[Any]] = []
        self._thread, self._context = ThreadPoolExecutor(1, "draw"), ExitStack()
        self._screen = self._thread.submit(lambda: self._context.enter_context(Offscreen(puppet, 1, 1)))

    @property
    def is_ready(self) -> bool:
        return self._screen.done() and not self._screen.exception()

    @property
    def is_software(self) -> bool:
        """Whether it is known to draw on the CPU."""
        return self.is_ready and not self._screen.result().fine

    @property
    def backlog(self) -> int:
        return sum(not job.done() for job in self._jobs)

    def submit(self, draw: Callable[[Offscreen], Result]) -> Future[Result]:
        job = self._thread.submit(lambda: draw(self._screen.result()))
        self._jobs = [*(earlier for earlier in self._jobs if not earlier.done()), job]
        return job

    def close(self) -> None:
        for job in self._jobs:
            job.cancel()
        self._thread.submit(self._context.close)
        self._thread.shutdown()


class OffscreenPool:
    """Keeps an `OffscreenThread` for each character, and on software GL another once several pictures wait for it."""

    def __init__(self) -> None:
        self._threads: dict[tuple[int, bool], list[OffscreenThread]] = {}

    def set_up(self, puppet: Puppet) -> list[OffscreenThread]:
        if _key(puppet) not in self._threads:
            self._threads[_key(puppet)] = [OffscreenThread(puppet)]
        return self._threads[_key(puppet)]

    def submit(self, puppet: Puppet, draw: Callable[[Offscreen], Result]) -> Future[Result]:
        first, *others = threads = self.set_up(puppet)
        if first.backlog > 1 and first.is_software and len(threads) < SOFTWARE_THREADS:
            threads.append(OffscreenThread(puppet))
        ready = (first, *(thread for thread in others if thread.is_ready))
        return min(ready, key=lambda thread: thread.backlog).submit(draw)

    def keep_only(self, puppets: Iterable[Puppet]) -> None:
        for key in self._threads.keys() - set(map(_key, puppets)):
            for thread in self._threads.pop(key):
                thread.close()

    def close(self) -> None:
        self.keep_only(())


def _key(puppet: Puppet) -> tuple[int, bool]:
    """Identify a puppet's renderer. It includes `speaks`, since lighting is baked with the mouth open."""
    return id(puppet.character), puppet.speaks
