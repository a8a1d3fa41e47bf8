"""The one dialog for every format."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QWidget

from ...engine.formats.table import FORMATS
from ..parts import Choice
from ..path_field import PathField
from .export_form import ExportForm, add_row, form_layout
from .files import pick_destination, pick_folder
from .job import JobDialog

PATH_WIDTH = 480
EXTENSIONS = {form.extension: form for form in reversed(FORMATS.values())}
"""Where formats share an extension, it means the first of them."""


class ExportDialog(JobDialog):
    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Export", "Export")
        self.form = ExportForm(ranged=True)
        self.file = PathField({"Browse…": lambda parent, start: pick_destination(parent, start, "Export to", False)})
        self.file.setMinimumWidth(PATH_WIDTH)
        where = self._where = form_layout()
        self.lines = Choice(options=[("This line", False), ("All lines", True)])
        self.output = PathField(
            {"Browse…": partial(pick_folder, title="Export to")}, "Each file gets the name of its line"
        )
        self.output.setMinimumWidth(PATH_WIDTH)
        for title, field in (("Lines", self.lines), ("File", self.file), ("Folder", self.output)):
            add_row(where, title, field)
        where.setRowVisible(self.output, False)
        self.lay_out([where, self.form])
        if layout := self.layout():
            layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)

        self.form.format_changed.connect(self._follow_format)
        self.file.changed.connect(self._follow_file)
        self.form.changed.connect(self.changed)
        self.file.changed.connect(self.changed)
        self.output.changed.connect(self.changed)
        self.lines.currentIndexChanged.connect(self._follow_lines)

    @property
    def exports_all(self) -> bool:
        return self.lines.value()

    def set_line_count(self, count: int) -> None:
        self.lines.setItemText(1, f"All {count:,} lines")
        self._where.setRowVisible(self.lines, count > 1)
        if count < 2:
            self.lines.set_value(False)

    def folder(self) -> Path | None:
        return path.parent if (path := self.file.path()) else None

    def offer(self, folder: Path, name: str) -> None:
        self.file.set_path(folder / (name + self.form.format.value().extension))

    def destination(self) -> Path | None:
        """Return the output folder when exporting all lines, or else the output file."""
        return self.output.path() if self.exports_all else self._file()

    def _follow_lines(self) -> None:
        if not self.output.path() and (folder := self.folder()):
            self.output.set_path(folder)
        self._where.setRowVisible(self.file, not self.exports_all)
        self._where.setRowVisible(self.output, self.exports_all)
        self.form.set_ranged(not self.exports_all)
        self.changed.emit()

    def _file(self) -> Path | None:
        """Return the typed path, with the format's extension."""
        path, extension = self.file.path(), self.form.format.value().extension
        if path is None or not path.name or path.suffix.lower() == extension:
            return path
        return path.with_name((path.stem if path.suffix.lower() in EXTENSIONS else path.name) + extension)

    def _follow_format(self) -> None:
        if (path := self._file()) and path != self.file.path():
            self.file.set_path(path)

    def _follow_file(self) -> None:
        suffix = path.suffix.lower() if (path := self.file.path()) else ""
        if suffix in EXTENSIONS and suffix != self.form.format.value().extension:
            self.form.format.set_value(EXTENSIONS[suffix])
