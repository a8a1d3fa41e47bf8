"""Progress and messages, on standard error."""

import sys
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import TracebackType
from typing import Self

from tqdm import tqdm

from ....engine.system.log import LOG, CallbackHandler

LOG_EVERY = 10
"""Seconds between lines of progress, when standard error is not a terminal."""


class Console:
    """A `Progress`: a bar on a terminal, and an occasional line anywhere else."""

    def __init__(self) -> None:
        layout = "{percentage:3.0f}% |{bar:20}| {desc}"
        self._bar = tqdm(total=1, bar_format=layout, leave=False, disable=None, dynamic_ncols=True, miniters=0)
        self._logged = time.monotonic()
        self._warnings = CallbackHandler(cache(self.say))  # Once each, however often a file is read.

    @property
    def has_bar(self) -> bool:
        return not self._bar.disable

    def __enter__(self) -> Self:
        LOG.addHandler(self._warnings)
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        LOG.removeHandler(self._warnings)
        self._bar.close()

    def __call__(self, task: str, done: float) -> None:
        if self.has_bar:
            self._bar.set_description_str(task, refresh=False)
            self._bar.n = min(done, 1)
            self._bar.update(0)
        elif time.monotonic() - self._logged > LOG_EVERY:
            self._logged = time.monotonic()
            self.say(f"{done:4.0%} {task}")

    def say(self, message: str) -> None:
        tqdm.write(message, sys.stderr)

    def wrote(self, files: Sequence[Path]) -> None:
        others = len(files) - 1
        self.say(f"Wrote {files[0]}" + (f" and {others:,} more file{'s' * (others > 1)}" if others else ""))
