"""Drawing several characters at once. Each needs its own OpenGL context, and a thread has only one current."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

from ..face.puppet import Puppet
from .offscreen import Offscreen

Result = TypeVar("Result")


class OffscreenThread:
    """An `Offscreen` on a thread of its own, which begins to set it up at once."""

    def __init__(self, puppet: Puppet) -> None:
        self.puppet = puppet
        self._thread, self._context = ThreadPoolExecutor(1, "draw"), ExitStack()
        self._screen = self._thread.submit(lambda: self._context.enter_context(Offscreen(puppet, 1, 1)))

    def submit(self, draw: Callable[[Offscreen], Result]) -> Future[Result]:
        return self._thread.submit(lambda: draw(self._screen.result()))

    def close(self) -> None:
        self._thread.submit(self._context.close)
        self._thread.shutdown()


class OffscreenPool:
    """Keeps an `OffscreenThread` for each character."""

    def __init__(self) -> None:
        self._threads: dict[tuple[int, bool], OffscreenThread] = {}

    def of(self, puppet: Puppet) -> OffscreenThread:
        if _key(puppet) not in self._threads:
            self._threads[_key(puppet)] = OffscreenThread(puppet)
        return self._threads[_key(puppet)]

    def keep_only(self, puppets: Iterable[Puppet]) -> None:
        for key in self._threads.keys() - set(map(_key, puppets)):
            self._threads.pop(key).close()

    def close(self) -> None:
        self.keep_only(())


def _key(puppet: Puppet) -> tuple[int, bool]:
    """Identify a puppet's renderer. It includes `speaks`, since lighting is baked with the mouth open."""
    return id(puppet.character), puppet.speaks
