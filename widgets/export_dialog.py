"""The one dialog for every format."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QWidget

from ..engine.formats.table import FORMATS
from .export_form import ExportForm, add_row, form_layout
from .job_dialog import JobDialog
from .path_field import PathField, pick_destination

EXTENSIONS = {form.extension: form for form in reversed(FORMATS.values())}
"""Where formats share an extension, it means the first of them."""


class ExportDialog(JobDialog):
    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Export", "Export")
        self.form = ExportForm(ranged=True)
        self.file = PathField({"Browse…": lambda parent, start: pick_destination(parent, start, "Export to", False)})
        self.file.setMinimumWidth(420)
        where = form_layout()
        add_row(where, "File", self.file)
        self.lay_out([where, self.form])
        if layout := self.layout():
            layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)

        self.form.format_changed.connect(self._follow_format)
        self.file.changed.connect(self._follow_file)
        self.form.changed.connect(self.changed)
        self.file.changed.connect(self.changed)

    def destination(self) -> Path | None:
        """The file's path, ending in the format's extension."""
        path, extension = self.file.path(), self.form.format.value().extension
        if path is None or not path.name or path.suffix.lower() == extension:
            return path
        return path.with_name((path.stem if path.suffix.lower() in EXTENSIONS else path.name) + extension)

    def _follow_format(self) -> None:
        if (path := self.destination()) and path != self.file.path():
            self.file.set_path(path)

    def _follow_file(self) -> None:
        suffix = path.suffix.lower() if (path := self.file.path()) else ""
        if suffix in EXTENSIONS and suffix != self.form.format.value().extension:
            self.form.format.set_value(EXTENSIONS[suffix])
