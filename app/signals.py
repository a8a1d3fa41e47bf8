"""Stopping on Ctrl-C, or on a farm's or a dropped connection's signal, with one line and no traceback."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Timer
from types import FrameType

STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
INTERRUPTED = 130
RETRY = 0.05
"""Seconds after which a signal that came during an import is raised again."""


def heeded() -> list[int]:
    """List the stopping signals, less those that the process was told to ignore, as under nohup."""
    return [number for number in STOPPING if signal.getsignal(number) != signal.SIG_IGN]


@contextmanager
def handled_by(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    with ExitStack() as stack:
        for number in heeded():
            stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


def report_stop() -> int:
    """Say that the program was stopped, and return its exit status."""
    print("lipwright: Stopped.", file=sys.stderr, flush=True)
    return INTERRUPTED


def exit_at_once(number: int, frame: FrameType | None) -> None:
    """End the process during start-up, when there is nothing to tidy, and an exception can crash Qt."""
    try:
        report_stop()
    finally:
        os._exit(INTERRUPTED)


def interrupt(number: int, frame: FrameType | None) -> None:
    """Raise `KeyboardInterrupt`, but not inside an import: libraries swallow it there, rename it, or abort."""
    while frame and frame.f_globals.get("__package__") != __package__:  # As far out as the command's start.
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            Timer(RETRY, signal.raise_signal, [number]).start()
            return
        frame = frame.f_back
    raise KeyboardInterrupt
