"""The desktop app.

`document` holds all state and knows no Qt. Controllers (`director`, `rigger`, `transport` and the like) change it,
and do the slow work on `worker` threads. `view` shows it in the widgets, and `main` joins them all.
"""

import os
import signal
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from ...widgets.theme import apply_theme
from .main import MainWindow

GRACE = 1.0
"""Seconds that abandoned work gets to stop once the window has closed."""


def application() -> QApplication:
    app = QApplication.instance() or QApplication(["lipwright"])
    assert isinstance(app, QApplication)
    app.setApplicationDisplayName("Lipwright")
    apply_theme(app)
    # Each call into Qt or OpenGL lets go of the interpreter, and by default waits 5 ms to get it back from a worker.
    sys.setswitchinterval(0.0002)
    return app


def run(path: Path | None = None) -> int:
    """Open the window on a recording, a character or a mapping, and return once it has been closed."""
    app = application()
    window = MainWindow()
    window.show()
    window.opener.open([path] if path else [], or_sample=True)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler cannot run while Qt waits for events.
    status = app.exec()
    if not window.finish(GRACE):
        os._exit(status)  # Python would wait for ever on a stalled download. Files are written atomically.
    return status
