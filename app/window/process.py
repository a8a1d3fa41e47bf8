"""Running Python's garbage collection and signal handling in Qt's event loop."""

import gc
import signal
import socket
import sys
from collections.abc import Callable

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QCoreApplication, QSocketNotifier

from ..signals import heeded

COLLECTING_EVERY = 0.5
"""Seconds."""
LARGE_IMPORT = 20
"""Modules."""


class _Collector(GarbageCollector):
    """Leaves out what large imports create. It is never freed, and a sweep of torch's stops every thread for 0.1 s."""

    _modules = 0

    def check(self) -> None:
        if len(sys.modules) - self._modules >= LARGE_IMPORT:
            gc.freeze()
        self._modules = len(sys.modules)
        super().check()


def collect_garbage_on_this_thread(app: QCoreApplication) -> None:
    """Collect garbage only on this thread, since a Qt object may be destroyed only on its own thread."""
    collector = _Collector(COLLECTING_EVERY)
    app.aboutToQuit.connect(lambda: collector.timer.stop())  # Which also keeps the collector alive.


def quit_on_signals(app: QCoreApplication, clean_up: Callable[[], object]) -> None:
    """Call `clean_up` and end the event loop on Ctrl+C, `kill` or a closed terminal. A second signal kills at once.

    A Python handler cannot run while Qt waits for events, so the signal's number comes through a socket.
    """
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.fileno())
    handled = heeded()
    for number in handled:
        signal.signal(number, lambda *_: None)

    def restore() -> None:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
        signal.set_wakeup_fd(-1)
        notifier.setEnabled(False)
        reader.close()
        writer.close()

    def receive() -> None:
        if (number := reader.recv(1)[0]) in handled:
            restore()
            clean_up()
            app.exit(128 + number)

    notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read, app)
    notifier.activated.connect(receive)
    app.aboutToQuit.connect(restore)
