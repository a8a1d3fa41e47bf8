"""Autosaves the project, so that the next window can recover it after a crash."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer

from ....engine.project.store import ProjectStore
from ....widgets.work_queue import WorkQueue
from ..shell import Shell
from ..worker import Worker

DELAY_MS, RETRY_MS = 1000, 5000


class Autosaver(QObject):
    def __init__(self, shell: Shell, queue: WorkQueue) -> None:
        """Use the same `queue` as saving does, so that all access to the store stays in order."""
        super().__init__(shell)
        self.store = ProjectStore()
        self.writing = Worker(self, queue)
        self._document, self._notice = shell.document, shell.notice
        self._last_error = ""
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.write)
        self.writing.failed.connect(self._fail)
        for event in (self._document.events.project, self._document.events.saved):
            event.connect(self._write_soon, max_args=0)
        shell.closing.connect(lambda: self.change_store(ProjectStore()))

    def write(self) -> None:
        self._timer.stop()
        write = self._snapshot_writer()
        self.writing.start("", lambda _: write(), self._succeed)

    def change_store(self, store: ProjectStore) -> None:
        """Switch to another store. The old one's work was saved or discarded, so its autosave is removed."""
        self.writing.drop()
        self.writing.queue.submit(self.store.close)
        self.store = store

    def set_aside(self) -> None:
        """Write a last autosave, which closing the window will not remove."""
        self.writing.retire()
        self.writing.queue.submit(self._snapshot_writer())
        self.store = ProjectStore()

    def _snapshot_writer(self) -> Callable[[], None]:
        document = self._document
        return partial(self.store.autosave, document.project if document.modified else None, document.line_id)

    def _write_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start(DELAY_MS)

    def _succeed(self, _: None) -> None:
        self._last_error = ""
        self._notice.withdraw("autosave")

    def _fail(self, sentence: str) -> None:
        """Retry later, since disk space may be freed, and report each different error only once."""
        self._timer.start(RETRY_MS)
        if sentence != self._last_error:
            self._last_error = sentence
            self._notice.tell(sentence, role="problem", topic="autosave")
