"""The one dialog for every format."""

from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from ...engine.formats.table import FORMATS
from ..parts import Choice
from ..path_field import PathField
from .export_form import ExportForm, add_row, form_layout
from .files import pick_destination, pick_folder
from .job import JobDialog

Scope = Literal["line", "lines", "speakers", "scene"]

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
        self.lines = Choice(options=[("This line", "line")])
        self._scopes: dict[str, Scope] = {}
        self.own_sound = QCheckBox("Only the speaker's own voice, and not the mix")
        self.output = PathField(
            {"Browse…": partial(pick_folder, title="Export to")}, "Each file gets the name of its line or speaker"
        )
        self.output.setMinimumWidth(PATH_WIDTH)
        for title, field in (("Lines", self.lines), ("File", self.file), ("Folder", self.output), ("", self.own_sound)):
            add_row(where, title, field)
        where.setRowVisible(self.output, False)
        where.setRowVisible(self.own_sound, False)
        self.lay_out([where, self.form])
        if layout := self.layout():
            layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)

        self.form.format_changed.connect(self._follow_format)
        self.file.changed.connect(self._follow_file)
        self.form.changed.connect(self.changed)
        self.file.changed.connect(self.changed)
        self.output.changed.connect(self.changed)
        self.lines.currentIndexChanged.connect(self._follow_lines)
        self.own_sound.toggled.connect(lambda ticked: self.form.audio.setChecked(True) if ticked else None)

    @property
    def exports_all(self) -> bool:
        """Whether the export is a folder of files."""
        return self.lines.value() in ("lines", "speakers")

    def offer_scopes(self, count: int, has_line: bool, has_cast: bool) -> None:
        """Offer what a project of `count` lines can export. The choice stays while it is possible."""
        scopes: dict[str, Scope] = {"This line": "line"} if has_line else {}
        if has_cast:
            scopes |= {"Each speaker, for the whole scene": "speakers", "The scene as the viewport shows it": "scene"}
        if count > 1 or not has_line:
            scopes[f"All {count:,} lines"] = "lines"
        if scopes != self._scopes:
            chosen, self._scopes = self.lines.value(), scopes
            with QSignalBlocker(self.lines):
                self.lines.set_options(scopes.items())
                self.lines.set_value(chosen)
            self._where.setRowVisible(self.lines, len(scopes) > 1)
            self._follow_lines()

    def folder(self) -> Path | None:
        return path.parent if (path := self.file.path()) else None

    def offer(self, folder: Path, name: str) -> None:
        self.file.set_path(folder / (name + self.form.format.value().extension))
        if self.exports_all and not self.output.path():
            self.output.set_path(folder)

    def destination(self) -> Path | None:
        """Return the output folder when exporting all lines, or else the output file."""
        return self.output.path() if self.exports_all else self._file()

    def _follow_lines(self) -> None:
        if self.exports_all and not self.output.path() and (folder := self.folder()):
            self.output.set_path(folder)
        self._where.setRowVisible(self.file, not self.exports_all)
        self._where.setRowVisible(self.output, self.exports_all)
        self._where.setRowVisible(self.own_sound, self.lines.value() == "speakers")
        self.form.set_ranged(self.lines.value() != "lines")
        if self.lines.value() == "scene":
            self.form.format.set_value(FORMATS["mp4"])
        self.form.format.setEnabled(self.lines.value() != "scene")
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
