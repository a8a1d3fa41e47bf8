"""A field for a path, which can be typed, browsed for or dropped."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from .dialogs.files import documents
from .parts import button, row

Browse = Callable[[QWidget, Path], Path | None]


def dropped_paths(event: QDropEvent) -> list[Path]:
    """Return the files of a drag or a drop, and accept the event if there are any."""
    paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
    event.setDropAction(Qt.DropAction.CopyAction)  # After a move, a file manager deletes the original.
    event.setAccepted(bool(paths))
    return paths


class PathField(QWidget):
    """A path that can be typed, with a button for each way to browse for it."""

    changed = Signal()

    def __init__(self, browsers: dict[str, Browse], hint: str = "") -> None:
        super().__init__()
        self.folder = documents()
        """What a bare name is relative to."""
        self.edit = QLineEdit(placeholderText=hint)
        self.edit.setAcceptDrops(False)  # It would paste a dropped file's URL.
        self.setAcceptDrops(True)
        self.edit.textChanged.connect(self.changed)
        self.buttons = {title: button(title) for title in browsers}
        for title, browse in browsers.items():
            self.buttons[title].clicked.connect(lambda _=False, browse=browse: self._browse(browse))
        self.setLayout(row(self.edit, *self.buttons.values(), spacing=6))

    def path(self) -> Path | None:
        text = self.edit.text().strip().strip('"')  # Explorer's "Copy as path" adds quotes.
        return self.folder / os.path.expanduser(text) if text else None  # noqa: PTH111  # Path's raises on "~name".

    def set_path(self, path: Path) -> None:
        self.folder = path.parent
        self.edit.setText(str(path))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        dropped_paths(event)

    def dropEvent(self, event: QDropEvent) -> None:
        for path in dropped_paths(event)[:1]:
            self.set_path(path)

    def _browse(self, browse: Browse) -> None:
        if chosen := browse(self, self.path() or self.folder):
            self.set_path(chosen)
