"""The desktop app.

`document` holds all state and knows no Qt. Each controller (`takes`, `filer`, `stage` and the like) shows a part of it,
edits it, and does its slow work on `worker` threads. They put themselves in the `shell`, and `main` mounts them.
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
    """Open the window on a project, a recording, a character or a mapping, and return once it has been closed."""
    app = application()
    window = MainWindow()
    window.show()
    window.opener.start([path] if path else [])
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler cannot run while Qt waits for events.
    status = app.exec()
    if not window.finish(GRACE):
        os._exit(status)  # Python would wait for ever on a stalled download. Files are written atomically.
    return status
