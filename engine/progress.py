"""Reporting the progress of slow work, and cancelling it."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""A callback that receives a task's name and the fraction that is done. It may raise `CancelledError`."""


class CancelledError(Exception):
    """The exception that a `progress` callback raises to stop the work that called it.

    Slow calls run `progress(task, done)` with the task's name and the fraction that is done, from 0 to 1. If it raises
    this exception, the call stops, leaves no incomplete file, and passes the exception on.
    """


def silently(task: str, done: float) -> None:
    """Ignore progress. This is the default `Progress`."""
