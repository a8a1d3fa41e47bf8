"""Slow work, off the UI thread."""

import logging
import threading
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ...engine.errors import LipwrightError, explain
from ...engine.progress import CancelledError, Progress
from ...widgets.status import Activity
from ...widgets.work_queue import WorkQueue

Result = TypeVar("Result")

PAINTING_MS = 6
"""The time that a deferred job leaves for Qt to begin painting."""


class Worker(QObject):
    """A thread that runs one job at a time. A new job cancels the old one, whose progress and result are dropped.

    Signals and results arrive on the UI thread.
    """

    progressed = Signal(str, float)
    idle = Signal()
    failed = Signal(str)
    cancelled = Signal()
    _posted = Signal(object, object)

    def __init__(self, parent: QObject, queue: WorkQueue | None = None) -> None:
        """Create a worker. Those that share a `queue` run in turn, and cancel only their own jobs."""
        super().__init__(parent)
        self.queue = queue or WorkQueue("worker")
        """The thread. A cancelled job runs until it next reports progress."""
        self._job: threading.Event | None = None
        """The current job, as the flag that stops it."""
        self._key: Hashable = None
        self._waiting: dict[Hashable, Callable[[], None]] = {}
        self._retired = False
        self._posted.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def report_to(self, activity: Activity) -> None:
        self.progressed.connect(activity.show_progress)
        self.idle.connect(activity.finish)
        activity.cancelled.connect(self.cancel)

    def start(
        self, task: str, work: Callable[[Progress], Result], done: Callable[[Result], Any], deferred: bool = False
    ) -> None:
        """Start a job. A `deferred` one waits until the window has painted the edit that caused it.

        Python runs one thread at a time, so until then the job would only hold the window up.
        """
        if self._retired:
            return
        if self._job:
            self._job.set()
        self._job = threading.Event()
        self.progressed.emit(task, 0.0)
        submit = partial(self.queue.submit, self._run, self._job, work, done)
        if deferred:
            # A timer fires at the end of this turn of the event loop, and painting may come in the next one.
            QTimer.singleShot(1, self, lambda: QTimer.singleShot(PAINTING_MS, self, submit))
        else:
            submit()

    def enqueue(
        self, key: Hashable, task: str, work: Callable[[Progress], Result], done: Callable[[Result], Any]
    ) -> None:
        """Start a job once the others have ended. It cancels only one with the same `key`, such as a line's id."""
        if self.busy and key != self._key:
            self._waiting[key] = partial(self.enqueue, key, task, work, done)
        else:
            self._key = key
            self.start(task, work, done)

    def has(self, key: Hashable) -> bool:
        """Return whether a job that was enqueued with this key is running or waiting."""
        return self.busy and (key == self._key or key in self._waiting)

    def drop(self) -> None:
        """Abandon the job and those that wait, which are no longer needed."""
        self._waiting = {}
        if self._job:
            self._job.set()
            self._job = None
            self.idle.emit()

    def retire(self) -> None:
        """Abandon the job, and refuse new ones."""
        self._retired = True
        self.drop()

    def cancel(self) -> None:
        """Abandon the job at the user's request, and emit `cancelled`."""
        if self.busy:
            self.drop()
            self.cancelled.emit()

    def _run(self, job: threading.Event, work: Callable[[Progress], Result], done: Callable[[Result], Any]) -> None:
        shown = None

        def progress(task: str, share: float) -> None:
            nonlocal shown
            if job.is_set():
                raise CancelledError
            if (report := (task, round(share, 2))) != shown:
                shown = report
                self._posted.emit(job, partial(self.progressed.emit, task, float(share)))

        if job.is_set():
            return
        try:
            outcome = partial(done, work(progress))
        except CancelledError:
            return
        except Exception as error:
            if not isinstance(error, LipwrightError | OSError):
                logging.getLogger("lipwright").exception("A job failed unexpectedly")
            outcome = partial(self.failed.emit, explain(error))
        self._posted.emit(job, partial(self._finish, outcome))

    def _receive(self, job: threading.Event, call: Callable[[], Any]) -> None:
        if job is self._job:
            call()

    def _finish(self, outcome: Callable[[], Any]) -> None:
        waiting = self._waiting
        self.drop()
        outcome()
        for enqueue in waiting.values():
            enqueue()
