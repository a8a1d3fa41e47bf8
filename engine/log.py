"""Warnings about input that was read only in part. With no handler, Python prints them on standard error."""

import logging
from collections.abc import Callable

LOG = logging.getLogger("lipwright")


class CallbackHandler(logging.Handler):
    """Passes the text of each warning to a function, on the thread that logged it."""

    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        self._show(record.getMessage())
