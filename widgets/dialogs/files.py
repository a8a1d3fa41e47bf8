"""Choosing files and folders."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from ...engine.audio import RECORDING_EXTENSIONS

AUDIO = f"Sound and video (*{' *'.join(sorted(RECORDING_EXTENSIONS))})"


def documents() -> Path:
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
    return folder if folder.is_dir() else Path.home()


def pick_file(parent: QWidget, start: Path, title: str, kinds: str) -> Path | None:
    brief = QFileDialog.Option.HideNameFilterDetails
    return _path(QFileDialog.getOpenFileName(parent, title, str(start), f"{kinds};;All files (*)", options=brief)[0])


def pick_files(parent: QWidget, start: Path, title: str, kinds: str) -> list[Path]:
    brief = QFileDialog.Option.HideNameFilterDetails
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(start), f"{kinds};;All files (*)", options=brief)
    return [Path(name) for name in names]


def pick_folder(parent: QWidget, start: Path, title: str) -> Path | None:
    return _path(QFileDialog.getExistingDirectory(parent, title, str(start)))


def pick_destination(parent: QWidget, start: Path, title: str, confirm: bool = True) -> Path | None:
    """Ask for a file to write. A name typed with no extension gets that of `start`."""
    dialog = QFileDialog(parent, title, str(start), f"*{start.suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(start.suffix)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not confirm)
    chosen = dialog.selectedFiles()[0] if dialog.exec() else ""
    dialog.deleteLater()
    return _path(chosen)


def _path(text: str) -> Path | None:
    return Path(text) if text else None
