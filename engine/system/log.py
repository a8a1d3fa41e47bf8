"""Logging warnings about input, and hiding native libraries' output. With no handler, warnings go to standard error."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

LOG = logging.getLogger("lipwright")
STDERR = 2
_diverting, _filtering = threading.Lock(), threading.Lock()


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
    thread = threading.get_ident()

    def passes(record: logging.LogRecord) -> bool:
        if record.thread == thread and record.getMessage() not in warnings:
            warnings.append(record.getMessage())
        return record.thread != thread

    # Replaced, and not changed, since another thread may be going through the list.
    with _filtering:
        LOG.filters = [*LOG.filters, passes]
    try:
        yield warnings
    finally:
        with _filtering:
            LOG.filters = [other for other in LOG.filters if other is not passes]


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
