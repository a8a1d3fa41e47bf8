"""Typing a point on the stage."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QWidget

from ...engine.project.cast import Point
from ..parts import Text, column, row
from ..slider import Number

FARTHEST = 1000
AXES = ("x, to the right", "y, up", "z, towards the front")


class PointField(QWidget):
    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.numbers = [Number(-FARTHEST, FARTHEST, 2) for _ in AXES]
        for number, axis in zip(self.numbers, AXES, strict=True):
            number.setToolTip(f"Metres along {axis}")
            number.setAccessibleName(axis)
            number.setSingleStep(0.1)
            number.setMinimumWidth(40)
            number.setButtonSymbols(Number.ButtonSymbols.NoButtons)
            number.valueChanged.connect(lambda: self.changed.emit(self.point()))
        self.setLayout(row(*self.numbers, spacing=3))

    def point(self) -> Point:
        x, y, z = (number.value() for number in self.numbers)
        return x, y, z

    def show_point(self, point: Point) -> None:
        for number, value in zip(self.numbers, point, strict=True):
            number.show_value(value)


def ask_point(start: Point) -> Point | None:
    """Ask for a point. Return None if the user cancels."""
    dialog, field = QDialog(QApplication.activeWindow()), PointField()
    dialog.setWindowTitle("Look at a point")
    field.show_point(start)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(Text("x, y and z on the stage, in metres. y is up.", "muted"), field, buttons, margin=14))
    point = field.point() if dialog.exec() else None
    dialog.deleteLater()
    return point
