"""How slow work reports, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with what is being done and the share of it that is finished. It may raise `CancelledError`."""


class CancelledError(Exception):
    """Raised by a `Progress` callback to abandon the work that called it."""


def silently(task: str, done: float) -> None:
    """The `Progress` that shows nothing."""
