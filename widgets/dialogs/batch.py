"""Animating a folder of recordings, or the lines of a sheet."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QTableWidget, QTableWidgetItem, QWidget

from ...engine.formats.common.spreadsheet import EXTENSIONS
from ..parts import ElidedText, plain_tip
from ..path_field import PathField
from ..theme import COLORS
from .export_form import ExportForm, add_row, form_layout
from .files import pick_file, pick_folder
from .job import JobDialog


class BatchDialog(JobDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Batch", "Animate all")
        self.source = PathField(
            {
                "Folder…": partial(pick_folder, title="Folder of recordings"),
                "Sheet…": partial(pick_file, title="Sheet of lines", kinds=f"Sheets (*{' *'.join(EXTENSIONS)})"),
            },
            "A folder of recordings, a sheet or a take",
        )
        self.output = PathField({"Browse…": partial(pick_folder, title="Export to")}, "A folder for the exports")
        self.cast = ElidedText()
        self.cast.setToolTip("As chosen in the window. A sheet's columns override these.")
        self.form = ExportForm(ranged=False)
        self.force = QCheckBox("Force: redo every line, and replace existing files")
        self.results = QTableWidget(0, 2)
        self.results.setHorizontalHeaderLabels(["Line", "Result"])
        self.results.horizontalHeader().setStretchLastSection(True)
        self.results.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.results.verticalHeader().hide()
        self.results.setShowGrid(False)
        self.results.setTabKeyNavigation(False)
        self.results.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.results.setColumnWidth(0, 180)
        self.results.setMinimumSize(620, 80)
        self.results.setAccessibleName("Results")
        self._failures = 0

        above, below = form_layout(), form_layout()
        for title, field in (("Lines", self.source), ("Export to", self.output), ("Using", self.cast)):
            add_row(above, title, field)
        add_row(below, "", self.force)
        self.lay_out([above, self.form, below], self.results)

    def clear_results(self) -> None:
        self.results.setRowCount(0)
        self._failures = 0

    def add_result(self, line: str, result: str, failed: bool) -> None:
        """Add a row to the results, with failures at the top."""
        place = self._failures if failed else self.results.rowCount()
        self.results.insertRow(place)
        for column, (text, color) in enumerate(
            [(line, COLORS.text), (result, COLORS.problem if failed else COLORS.muted)]
        ):
            item = QTableWidgetItem(text)
            item.setToolTip(plain_tip(text))
            item.setForeground(QColor(color))
            self.results.setItem(place, column, item)
        self.results.resizeRowToContents(place)
        self._failures += failed
