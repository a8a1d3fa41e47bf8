"""Choosing the takes and styles to see side by side."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from .parts import STRETCH, Text, button, check_box, column, plain_tip, row, scrolling


class CompareDialog(QDialog):
    def __init__(
        self, parent: QWidget, takes: Mapping[str, str], styles: Mapping[str, str], ticked: Collection[str], most: int
    ) -> None:
        """`takes` are titles by id, and `styles` descriptions by name."""
        super().__init__(parent)
        self.setWindowTitle("Compare")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._most = most
        self.takes = {id: check_box(title.replace("&", "&&")) for id, title in takes.items()}
        self.styles = {name: check_box(name.capitalize(), plain_tip(tip)) for name, tip in styles.items()}
        self.hint = Text(f"Tick from 2 to {most}.", "muted")
        self.start, cancel = button("Compare", role="primary"), button("Cancel")
        self.start.setDefault(True)
        lists = (
            column(Text(title, "heading"), scrolling(column(*boxes.values(), STRETCH, spacing=0)))
            for title, boxes in (("Takes", self.takes), ("This take in other styles", self.styles))
        )
        self.setLayout(column(row(*lists), row(self.hint, STRETCH, cancel, self.start), margin=18, spacing=14))
        for key, box in (self.takes | self.styles).items():
            box.setChecked(key in ticked)
            box.toggled.connect(self._count)
        self.start.clicked.connect(self.accept)
        cancel.clicked.connect(self.reject)
        self._count()

    def ticked(self) -> tuple[list[str], list[str]]:
        takes, styles = ([key for key, box in boxes.items() if box.isChecked()] for boxes in (self.takes, self.styles))
        return takes, styles

    def _count(self) -> None:
        self.start.setEnabled(2 <= sum(map(len, self.ticked())) <= self._most)
