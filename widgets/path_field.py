"""Choosing files and folders."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from ..engine.jobs.folder import RECORDING_EXTENSIONS
from .parts import button, row

Browse = Callable[[QWidget, Path], Path | None]


def documents() -> Path:
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
    return folder if folder.is_dir() else Path.home()


def pick_file(parent: QWidget, start: Path, title: str, kinds: str) -> Path | None:
    brief = QFileDialog.Option.HideNameFilterDetails
    return _path(QFileDialog.getOpenFileName(parent, title, str(start), f"{kinds};;All files (*)", options=brief)[0])


def pick_audio(parent: QWidget, start: Path, title: str, several: bool) -> list[Path]:
    kinds = f"Sound and video ({' '.join(f'*{extension}' for extension in sorted(RECORDING_EXTENSIONS))})"
    if not several:
        return [path] if (path := pick_file(parent, start, title, kinds)) else []
    return pick_files(parent, start, title, kinds)


def pick_files(parent: QWidget, start: Path, title: str, kinds: str) -> list[Path]:
    brief = QFileDialog.Option.HideNameFilterDetails
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(start), f"{kinds};;All files (*)", options=brief)
    return [Path(name) for name in names]


def pick_folder(parent: QWidget, start: Path, title: str) -> Path | None:
    return _path(QFileDialog.getExistingDirectory(parent, title, str(start)))


def pick_destination(parent: QWidget, start: Path, title: str, confirm: bool = True) -> Path | None:
    """A file to write, which is given the extension of `start` if it is typed with none."""
    dialog = QFileDialog(parent, title, str(start), f"*{start.suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(start.suffix)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not confirm)
    chosen = dialog.selectedFiles()[0] if dialog.exec() else ""
    dialog.deleteLater()
    return _path(chosen)


def dropped_paths(event: QDropEvent) -> list[Path]:
    """The files of a drag or a drop, which is accepted if there are any."""
    paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
    event.setDropAction(Qt.DropAction.CopyAction)  # After a move, a file manager deletes the original.
    event.setAccepted(bool(paths))
    return paths


def _path(text: str) -> Path | None:
    return Path(text) if text else None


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
