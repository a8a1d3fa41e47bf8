"""Animating a folder of recordings, or the lines of a sheet."""

from functools import partial

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QTreeWidget, QTreeWidgetItem, QWidget

from .export_form import ExportForm, add_row, form_layout
from .job_dialog import JobDialog
from .parts import Name, plain_tip
from .path_field import PathField, pick_file, pick_folder
from .theme import COLORS


class BatchDialog(JobDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Batch", "Animate all")
        self.source = PathField(
            {
                "Folder…": partial(pick_folder, title="Folder of recordings"),
                "Sheet…": partial(pick_file, title="Sheet of lines", kinds="Sheets (*.csv)"),
            },
            "A folder of recordings, or a CSV sheet",
        )
        self.output = PathField({"Browse…": partial(pick_folder, title="Export to")}, "A folder for the exports")
        self.cast = Name()
        self.cast.setToolTip("As chosen in the window. A sheet's own columns come first.")
        self.form = ExportForm(ranged=False)
        self.force = QCheckBox("Redo the lines that are up to date")
        self.results = QTreeWidget(rootIsDecorated=False, wordWrap=True)
        self.results.setHeaderLabels(["Line", "Result"])
        self.results.setColumnWidth(0, 180)
        self.results.setMinimumSize(620, 130)
        self.results.setAccessibleName("Results")
        self._failures = 0

        above, below = form_layout(), form_layout()
        for title, field in (("Lines", self.source), ("Export to", self.output), ("Performer", self.cast)):
            add_row(above, title, field)
        add_row(below, "", self.force)
        self.lay_out([above, self.form, below], self.results)

    def clear_results(self) -> None:
        self.results.clear()
        self._failures = 0

    def add_result(self, line: str, result: str, failed: bool) -> None:
        """Failures gather at the top."""
        item = QTreeWidgetItem([line, result])
        item.setToolTip(0, plain_tip(line))
        item.setToolTip(1, plain_tip(result))
        item.setForeground(1, QColor(COLORS.problem if failed else COLORS.muted))
        self.results.insertTopLevelItem(self._failures if failed else self.results.topLevelItemCount(), item)
        self._failures += failed
