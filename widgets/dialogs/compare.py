"""Choosing the takes and styles to see side by side."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from ...engine.models.styling.choice import AnyStyle, title
from ..parts import STRETCH, Text, button, check_box, column, plain_tip, row, scrolling


class CompareDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        takes: Mapping[str, str],
        styles: Mapping[AnyStyle, str],
        ticked: Collection[object],
        most: int,
    ) -> None:
        """Create the dialog. `takes` maps ids to titles, and `styles` maps styles to descriptions."""
        super().__init__(parent)
        self.setWindowTitle("Compare")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._most = most
        self.takes = {id: check_box(name.replace("&", "&&")) for id, name in takes.items()}
        self.styles = {
            style: check_box(title(style).replace("&", "&&"), plain_tip(tip)) for style, tip in styles.items()
        }
        self.hint = Text(f"Tick from 2 to {most}.", "muted")
        self.start, cancel = button("Compare", role="primary"), button("Cancel")
        self.start.setDefault(True)
        lists = (
            column(Text(heading, "heading"), scrolling(column(*boxes.values(), STRETCH, spacing=0)))
            for heading, boxes in (("Takes", self.takes), ("This take in other styles", self.styles))
        )
        self.setLayout(column(row(*lists), row(self.hint, STRETCH, cancel, self.start), margin=18, spacing=14))
        for key, box in (*self.takes.items(), *self.styles.items()):
            box.setChecked(key in ticked)
            box.toggled.connect(self._count)
        self.start.clicked.connect(self.accept)
        cancel.clicked.connect(self.reject)
        self._count()

    def ticked(self) -> tuple[list[str], list[AnyStyle]]:
        takes = [id for id, box in self.takes.items() if box.isChecked()]
        return takes, [style for style, box in self.styles.items() if box.isChecked()]

    def _count(self) -> None:
        takes, styles = self.ticked()
        self.start.setEnabled(2 <= len(takes) + len(styles) <= self._most)
