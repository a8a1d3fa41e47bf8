"""A background thread for the window's slow work."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait


class WorkQueue:
    """One thread, which takes its calls in order."""

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)

    def submit(self, call: Callable[..., object], *arguments: object) -> None:
        self._thread.submit(call, *arguments).add_done_callback(_log_failure)

    def finished(self, timeout: float) -> bool:
        """Wait for the calls submitted so far. Return False if they take longer than `timeout` seconds."""
        return not wait([self._thread.submit(lambda: None)], timeout).not_done


def _log_failure(call: Future[object]) -> None:
    if error := call.exception():
        logging.getLogger("lipwright").error("Background work failed unexpectedly", exc_info=error)
