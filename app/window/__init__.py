"""The desktop app.

`document` holds all state and does not import Qt. The sub-packages hold controllers, each of which shows and edits one
part of it, with slow work on `worker` threads. They add their menus and docks to the `shell`, and `main` creates them.
"""

import os
from pathlib import Path

from .main import MainWindow
from .process import collect_garbage_on_this_thread, quit_on_signals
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
    collect_garbage_on_this_thread(app)
    quit_on_signals(app, window.abandon)
    status = app.exec()
    if not window.finish(GRACE):
        os._exit(status)  # Python would wait for ever on a stalled download. Files are written atomically.
    return status
