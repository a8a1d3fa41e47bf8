"""Starting Qt."""

import ctypes
import os
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QLibraryInfo, QMessageLogContext, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from ...engine.errors import explain
from ...widgets.theme import apply_theme

WITHOUT_A_WINDOW = "'lipwright --help' lists what works without the window."


class Application(QApplication):
    file_opened = Signal(Path)
    """macOS names no file on the command line: it asks the running app to open it."""

    def __init__(self) -> None:
        warnings: list[str] = []

        def handle_message(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
            """Exit with a clear message if Qt cannot open the display. Qt would abort, often with wrong advice."""
            if kind == QtMsgType.QtFatalMsg:
                print(
                    f"lipwright: {_why_no_screen(warnings or [message])} {WITHOUT_A_WINDOW}",
                    file=sys.stderr,
                    flush=True,
                )
                os._exit(1)
            warnings.append(message)

        earlier = qInstallMessageHandler(handle_message)
        super().__init__(["lipwright"])
        qInstallMessageHandler(earlier)
        for warning in warnings:
            print(warning, file=sys.stderr)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def application() -> QApplication:
    """Return the running application, or else a new one, set up for Lipwright's window."""
    app = QApplication.instance() or Application()
    assert isinstance(app, QApplication)
    app.setApplicationDisplayName("Lipwright")
    app.setDesktopFileName("lipwright")  # By which Wayland finds the icon.
    apply_theme(app)
    # Each call into Qt or OpenGL releases the GIL, and by default waits 5 ms to get it back from a worker.
    sys.setswitchinterval(0.0002)
    return app


def _why_no_screen(warnings: list[str]) -> str:
    if sys.platform == "linux" and os.environ.get("QT_QPA_PLATFORM", "xcb") == "xcb":
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            return "There is no display."
        try:
            ctypes.CDLL(f"{QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)}/platforms/libqxcb.so")
        except OSError as error:
            return explain(error)
    return f"Qt cannot open the display ({warnings[0].strip()})."
