"""The ring round the head, inside which a drag directs the character and does not move the camera."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QLineF, QPointF, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...engine.direction import CONTROLS
from ...engine.renderer.camera import Camera
from ..theme import COLORS

Tool = Literal["orbit", "head", "gaze"]

ANGLES: dict[Tool, tuple[str, ...]] = {
    "orbit": (),
    "head": ("head_yaw", "head_pitch", "head_roll"),
    "gaze": ("gaze_yaw", "gaze_pitch"),
}
NEEDED = (*ANGLES["head"], *ANGLES["gaze"], "eye_contact")
"""The controls whose values a handle is drawn from."""
REACH: dict[Tool, float] = {"head": 65, "gaze": 40}
"""The degrees from the middle of the ring to its rim."""
HINTS: dict[Tool, str] = {
    "head": "Drag the face to turn it, the ring to tilt it, or outside to orbit",
    "gaze": "Drag inside the ring to aim the eyes, or outside to orbit",
}
RIM = 10
"""Pixels to each side of the ring that count as on it."""


@dataclass(frozen=True)
class Handle:
    tool: Tool
    angles: Mapping[str, float]
    centre: QPointF
    radius: float
    camera: Camera

    @property
    def facing(self) -> int:
        """-1 when seen from behind, where some directions are reversed."""
        return 1 if self.camera.axes[2, 2] >= 0 else -1

    @property
    def ahead(self) -> QPointF:
        """The yaw and pitch of the eyes with no gaze offset, in degrees from the camera, within the gaze's limits."""
        carried = 1 - self.angles["eye_contact"]
        right = math.remainder(carried * self.angles["head_yaw"] - self.camera.yaw, 360)
        up = carried * self.angles["head_pitch"] - self.camera.pitch
        return QPointF(CONTROLS["gaze_yaw"].limited(right), CONTROLS["gaze_pitch"].limited(up))

    def covers(self, point: QPointF) -> bool:
        return QLineF(self.centre, point).length() <= self.radius + RIM

    def dragged(self, start: QPointF, end: QPointF) -> dict[str, float]:
        """Return the control values that a drag sets. The gaze aims at the pointer, and the head turns with it."""
        degrees = REACH[self.tool] / self.radius
        if self.tool == "gaze":
            aim = (end - self.centre) * degrees
            angles = {"gaze_yaw": aim.x() - self.ahead.x(), "gaze_pitch": -aim.y() - self.ahead.y()}
        elif QLineF(self.centre, start).length() > self.radius - RIM:
            turn = math.remainder(QLineF(self.centre, start).angleTo(QLineF(self.centre, end)), 360)
            angles = {"head_roll": self.angles["head_roll"] + self.facing * turn}
        else:
            move = (end - start) * degrees
            angles = {
                "head_yaw": self.angles["head_yaw"] + move.x(),
                "head_pitch": self.angles["head_pitch"] - self.facing * move.y(),
            }
        return {name: CONTROLS[name].limited(round(angle, 1)) for name, angle in angles.items()}

    def paint(self, painter: QPainter, room: QRect) -> None:
        accent = QColor(COLORS.accent)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(accent, 1.5, Qt.PenStyle.SolidLine if self.tool == "head" else Qt.PenStyle.DashLine))
        painter.drawEllipse(self.centre, self.radius, self.radius)
        if self.tool == "head":
            painter.setBrush(accent)
            knob = QLineF.fromPolar(self.radius, 90 + self.facing * self.angles["head_roll"]).p2()
            painter.drawEllipse(self.centre + knob, 5, 5)
        else:
            aim = QPointF(self.ahead.x() + self.angles["gaze_yaw"], -self.ahead.y() - self.angles["gaze_pitch"])
            painter.setPen(QPen(accent, 2))
            painter.drawEllipse(self.centre + aim * self.radius / REACH["gaze"], 6, 6)

        readings = "\n".join(f"{CONTROLS[name].title} {round(self.angles[name])}°" for name in ANGLES[self.tool])
        margins = room.adjusted(12, 10, -12, -10)
        painter.setPen(QColor(COLORS.text))
        painter.drawText(margins, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom, readings)
        painter.setPen(QColor(COLORS.muted))
        margins.setWidth(max(int(self.centre.x() - self.radius) - 12, 150))
        painter.drawText(margins, Qt.TextFlag.TextWordWrap, HINTS[self.tool])
