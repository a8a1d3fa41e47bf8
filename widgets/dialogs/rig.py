"""The dialog for giving a head shapes."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from ..parts import STRETCH, Text, boxed, button, check_box, column, row
from ..path_field import PathField
from ..picture import PictureView
from .export_form import add_row, form_layout
from .files import pick_destination, pick_file
from .job import JobDialog

KINDS = "Meshes (*.glb *.gltf *.vrm *.fbx *.obj *.ply *.stl)"
TURNS = {"Turn": (15, 0, 0), "Turn back": (-15, 0, 0), "Tip": (0, 15, 0), "Tip back": (0, -15, 0), "Roll": (0, 0, 90)}
"""The yaw, pitch and roll in degrees of each button that turns the mesh."""


class PointPicker(PictureView):
    """A picture that shows points, and reports clicks and the wheel. Positions are fractions of its size."""

    clicked = Signal(float, float)
    zoomed = Signal(float, float, float)
    """The place under the pointer, and the factor."""

    def __init__(self) -> None:
        super().__init__(name="The mesh, for placing points")
        self.points: list[tuple[float, float]] = []
        self.setMinimumSize(320, 180)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def sizeHint(self) -> QSize:
        return QSize(640, 560)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (place := self._place(event.position())):
            self.clicked.emit(*place)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if place := self._place(event.position()):
            self.zoomed.emit(*place, 1.3 ** (event.angleDelta().y() / 120))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        frame = self.picture_rect()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(QColor("lime"))
            for x, y in self.points:
                painter.drawEllipse(frame.topLeft() + QPointF(x * frame.width(), y * frame.height()), 3.5, 3.5)

    def _place(self, position: QPointF) -> tuple[float, float] | None:
        frame = self.picture_rect()
        if not frame.contains(position):
            return None
        return (position.x() - frame.left()) / frame.width(), (position.y() - frame.top()) / frame.height()


class RigDialog(JobDialog):
    turned = Signal(float, float, float)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Rig a head", "Save and open")
        self.source = PathField({"Browse…": partial(pick_file, title="Mesh", kinds=KINDS)}, "A head or a whole body")
        self.file = PathField({"Browse…": lambda parent, start: pick_destination(parent, start, "Save as", False)})
        self.all_shapes = check_box("Make all 52 shapes", "Replace the head's own ARKit shapes too")
        self.by_hand = check_box("Place the points by hand", "For a creature, or a face that was found wrongly")
        form = form_layout()
        add_row(form, "Mesh", self.source)
        add_row(form, "Save as", self.file)
        add_row(form, "", boxed(row(self.all_shapes, self.by_hand, STRETCH, spacing=18)))

        self.preview = PictureView("The new shapes will show here.")
        self.preview.setFixedSize(1100, 220)
        self._captions = row()
        self._result = boxed(row(STRETCH, column(STRETCH, self.preview, self._captions, STRETCH), STRETCH))
        self.picker, self.undo = PointPicker(), button("Undo point")
        turns = [button(title) for title in TURNS]
        for each, degrees in zip(turns, TURNS.values(), strict=True):
            each.clicked.connect(partial(self.turned.emit, *degrees))
        self._placing = boxed(column(self.picker, row(*turns, STRETCH, self.undo)))
        self.lay_out([form], self._placing, self._result)
        self.show_picker(False)

    def show_picker(self, shown: bool) -> None:
        self._placing.setVisible(shown)
        self._result.setVisible(not shown)
        if shown:
            self.resize(self.size().expandedTo(self.sizeHint()))

    def show_poses(self, picture: np.ndarray | None, titles: Iterable[str] = ()) -> None:
        """Show a strip of poses. Their titles are the same for every head."""
        self.preview.show_picture(picture)
        for title in titles if not self._captions.count() else ():
            self._captions.addWidget(caption := Text(title, "muted"), 1)
            caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
