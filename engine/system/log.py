"""Logging warnings about input, and hiding native libraries' output. With no handler, warnings go to standard error."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

LOG = logging.getLogger("lipwright")
STDERR = 2
_diverting = threading.Lock()
_captured: ContextVar[list[str] | None] = ContextVar("captured", default=None)


class CallbackHandler(logging.Handler):
    """Passes the text of each warning to a function, on the thread that logged it."""

    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        self._show(record.getMessage())


@contextmanager
def captured_warnings() -> Iterator[list[str]]:
    """Collect the distinct warnings that this thread logs during the block, in place of showing them."""
    warnings: list[str] = []
    token = _captured.set(warnings)
    try:
        yield warnings
    finally:
        _captured.reset(token)


def _unless_captured(record: logging.LogRecord) -> bool:
    if (warnings := _captured.get()) is not None and record.getMessage() not in warnings:
        warnings.append(record.getMessage())
    return warnings is None


LOG.addFilter(_unless_captured)


@contextmanager
def suppressed_stderr() -> Iterator[None]:
    """Discard standard error. This affects every thread of the process, so keep the block short."""
    if sys.__stderr__ is None:  # A windowed program on Windows has none.
        yield
        return
    with _diverting, Path(os.devnull).open("wb") as nowhere:
        earlier = os.dup(STDERR)
        try:
            os.dup2(nowhere.fileno(), STDERR)
            yield
        finally:
            os.dup2(earlier, STDERR)
            os.close(earlier)
