"""Keeps unsaved work where the next window will find it, should this one be killed."""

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
        """`queue` is the one that saves go through, so that all that touches the store stays in order."""
        super().__init__(shell)
        self.store = ProjectStore()
        self.writing = Worker(self, queue)
        self._document, self._notice = shell.document, shell.notice
        self._complaint = ""
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.write)
        self.writing.failed.connect(self._fail)
        for event in (self._document.events.project, self._document.events.saved):
            event.connect(self._write_soon, max_args=0)
        shell.closing.connect(lambda: self.change_store(ProjectStore()))

    def write(self) -> None:
        self._timer.stop()
        write = self._of_this_moment()
        self.writing.start("", lambda _: write(), self._succeed)

    def change_store(self, store: ProjectStore) -> None:
        """The last one's work has been saved or given up, so its autosave goes."""
        self.writing.drop()
        self.writing.queue.submit(self.store.close)
        self.store = store

    def set_aside(self) -> None:
        """Write a last autosave, which closing the window will not remove."""
        self.writing.retire()
        self.writing.queue.submit(self._of_this_moment())
        self.store = ProjectStore()

    def _of_this_moment(self) -> Callable[[], None]:
        document = self._document
        return partial(self.store.autosave, document.project if document.modified else None, document.line_id)

    def _write_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start(DELAY_MS)

    def _succeed(self, _: None) -> None:
        self._complaint = ""
        self._notice.withdraw("autosave")

    def _fail(self, sentence: str) -> None:
        """It keeps trying, since room may be made, but says so only once."""
        self._timer.start(RETRY_MS)
        if sentence != self._complaint:
            self._complaint = sentence
            self._notice.tell(sentence, role="problem", topic="autosave")
