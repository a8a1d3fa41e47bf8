"""The desktop app.

`document` holds all state and knows no Qt. Each controller (`takes`, `filer`, `stage` and the like) shows a part of it,
edits it, and does its slow work on `worker` threads. They put themselves in the `shell`, and `main` mounts them.
"""

import os
import signal
from pathlib import Path

from .main import MainWindow
from .startup import Application, application

GRACE = 1.0
"""Seconds that abandoned work gets to stop once the window has closed."""


def run(path: Path | None = None) -> int:
    """Open the window on a project, a recording, a character or a mapping, and return once it has been closed."""
    app = application()
    window = MainWindow()
    window.show()
    window.opener.start([path] if path else [])
    if isinstance(app, Application):
        app.file_opened.connect(lambda path: window.opener.open([path]))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler cannot run while Qt waits for events.
    status = app.exec()
    if not window.finish(GRACE):
        os._exit(status)  # Python would wait for ever on a stalled download. Files are written atomically.
    return status
