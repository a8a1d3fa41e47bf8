"""Keeping a native library's chatter off standard error."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

STDERR = 2
_diverting = threading.Lock()


@contextmanager
def hushed() -> Iterator[None]:
    """It silences every thread of the process, so keep it short."""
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
