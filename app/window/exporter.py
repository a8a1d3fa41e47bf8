"""Runs the export dialog: says what an export will be, asks before replacing, and writes it."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QLocale, QObject, Signal
from PySide6.QtWidgets import QWidget

from ...engine.errors import LipwrightError
from ...engine.formats import ExportOptions, estimate_size, export, would_replace
from ...widgets.export_dialog import ExportDialog
from ...widgets.parts import ask, counted
from .document import Document
from .line import Line
from .worker import Worker

if TYPE_CHECKING:
    from ...engine.audio.recording import Recording
    from ...engine.face.puppet import Puppet
    from ...engine.face.take import Take


class Order(NamedTuple):
    """An export as it was asked for. What happens in the window afterwards does not change it."""

    take: Take
    path: Path
    puppet: Puppet
    options: ExportOptions
    recording: Recording


class Exporter(QObject):
    exported = Signal(str, Path)
    """A sentence, and the folder."""
    failed = Signal(str)

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self.dialog = ExportDialog(window)
        self.writing, self.measuring = Worker(self), Worker(self)
        self._document = document
        self._line: Line | None = None
        self._offered_folder: Path | None = None

        self.dialog.start.clicked.connect(self._check)
        self.dialog.changed.connect(self._describe)
        self.writing.report_to(self.dialog.activity)
        self.writing.progressed.connect(lambda: self.dialog.set_running(True))
        self.writing.idle.connect(lambda: self.dialog.set_running(False))
        self.writing.cancelled.connect(lambda: self.dialog.say("Cancelled."))
        self.writing.failed.connect(self._fail)
        self.measuring.failed.connect(self.dialog.complain)
        for event in (document.history.changed, document.events.takes, document.events.puppet):
            event.connect(self._follow_document)

    def show(self) -> None:
        self.dialog.show()
        self.dialog.activateWindow()
        self._follow_document()

    def _follow_document(self) -> None:
        document, dialog = self._document, self.dialog
        if not (dialog.isVisible() and document.line):
            return
        if document.line is not self._line:
            self._line, source = document.line, document.line.recording.path
            # Exports go beside their recordings until the user picks a folder.
            folder = path.parent if (path := dialog.file.path()) else None
            if folder == self._offered_folder:
                folder = self._offered_folder = document.folder or dialog.file.folder
            dialog.file.set_path(Path(folder or "", source.stem + dialog.form.format.value().extension))
            dialog.form.set_duration(document.duration)
        dialog.form.set_window_rate(document.rate)
        self._describe()

    def _order(self) -> Order:
        document, path = self._document, self.dialog.destination()
        if not (document.line and document.take and document.puppet and document.puppet_ready):
            raise LipwrightError("The take is not ready yet.")
        if path is None:
            raise LipwrightError("Give the export a file name.")
        return Order(document.take, path, document.puppet, self.dialog.form.options(), document.line.recording)

    def _describe(self) -> None:
        self.measuring.drop()
        try:
            order, form = self._order(), self.dialog.form.format.value()
            rate = order.options.settled(form).fps if "fps" in form.options else None
            frames = order.options.frames(order.take.duration, rate or order.take.rate)
        except LipwrightError as error:
            self.dialog.say(str(error), problem=True, ready=False)
            return
        extent = counted(len(frames), "frame") + (", a file for each" if form.sequence else "")
        warning = "" if order.puppet.speaks else " This character's mouth is not mapped, and will not move."

        def show_size(size: int | None) -> None:
            sized = f"{extent}, about {_size_text(size)}" if size else extent
            self.dialog.say(f"{sized}.{warning}", problem=bool(warning))

        self.dialog.say(f"{extent}…", ready=not form.sequence)
        self.measuring.start(
            "", lambda _: estimate_size(order.take, order.puppet, order.options, order.path), show_size
        )

    def _check(self) -> None:
        order = self._order()
        self.measuring.drop()
        self.writing.start("Exporting", lambda _: would_replace(order.path, order.options), partial(self._write, order))

    def _write(self, order: Order, replaced: list[Path]) -> None:
        if replaced:
            what = (
                replaced[0].name if len(replaced) == 1 else f"the {len(replaced):,} earlier frames of {order.path.stem}"
            )
            if not ask(self.dialog, f"Replace {what} in {order.path.parent}?", "Replace"):
                self._describe()
                return
        inputs = self._document.sources + self._document.mapping_files
        work = partial(export, *order, inputs=inputs)
        self.writing.start(f"Writing {order.path.name}", work, self._written)

    def _written(self, files: list[Path]) -> None:
        self.dialog.accept()
        others = f" and {counted(len(files) - 1, 'more file')}" if files[1:] else ""
        self.exported.emit(f"Exported {files[0].name}{others}.", files[0].parent)

    def _fail(self, sentence: str) -> None:
        self.dialog.complain(sentence)
        if not self.dialog.isVisible():
            self.failed.emit(sentence)


def _size_text(size: int) -> str:
    return QLocale.c().formattedDataSize(size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
