"""The curve editor's own controls: which curve it shows, and whether new keys add or override."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from ...engine.direction import CONTROLS, Direction, Layer, control
from ...engine.direction.controls import HAND_EDITS, Group
from ...engine.face.channels import GAZE, HEAD, MOUTH, SHAPES, UPPER_FACE, VISEMES
from ..parts import STRETCH, Choice, button, column
from .lane import offer

CHANNEL_GROUPS = {
    "Jaw and tongue": [name for name in MOUTH if not name.startswith("mouth")],
    "Lips": [name for name in MOUTH if name.startswith("mouth")],
    "Eyes": [name for name in SHAPES if name.startswith("eye")],
    "Brows, cheeks and nose": UPPER_FACE,
    "Head and eye angles": (*HEAD, *GAZE),
    "Visemes and voice": (*VISEMES, "loudness", "effort"),
}
CONTROL_GROUPS: dict[Group, str] = {
    "emotion": "Emotion",
    "head": "Head",
    "gaze": "Gaze",
    "eyelids": "Eyelid",
    "face": "Face",
}


class CurvePicker(QWidget):
    picked = Signal(str, str)
    """A name and a layer."""

    def __init__(self) -> None:
        super().__init__()
        self.direction = Direction()
        self._name = ""
        self.curve = button("")
        self.curve.setAccessibleName("Curve")
        self.curve.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(partial(self._fill, menu))
        tip = "Whether new keys add to the generated motion, or replace it"
        self.layer = Choice(tip, [("Add", "add"), ("Override", "override")])
        self.layer.activated.connect(lambda: self.picked.emit(self._name, self.layer.value()))
        for part in (self.curve, self.layer):
            part.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(column(self.curve, self.layer, STRETCH, spacing=4))

    def show_curve(self, name: str, layer: Layer) -> None:
        self._name, title = name, _title(name, layer)
        self.curve.setText(self.curve.fontMetrics().elidedText(title, Qt.TextElideMode.ElideLeft, self.width() - 24))
        self.curve.setToolTip(f"Showing {title}. Click for another curve.")
        self.layer.setVisible(layer in HAND_EDITS)
        if layer in HAND_EDITS:
            self.layer.set_value(layer)

    def _fill(self, menu: QMenu) -> None:
        """Fill the menu of curves, with those that have keys first."""

        def add(menu: QMenu, name: str, layer: Layer, note: str = "") -> None:
            offer(menu, _title(name, layer) + note, partial(self.picked.emit, name, layer))

        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        menu.clear()
        for layer, named in self.direction.curves.items():
            for name in (name for name, curve in named.items() if curve.keys):
                add(menu, name, layer, f"\t{layer}" if layer in HAND_EDITS else "")
        menu.addSeparator()
        for title, names in CHANNEL_GROUPS.items():
            submenu = menu.addMenu(title)
            for name in names:
                add(submenu, name, self.layer.value())
        menu.addSeparator()
        for group, title in CONTROL_GROUPS.items():
            submenu = menu.addMenu(f"{title} sliders")
            for name in (name for name, limits in CONTROLS.items() if limits.group == group and limits.keyable):
                add(submenu, name, "control")


def _title(name: str, layer: Layer) -> str:
    return control(name, layer).title if layer in ("control", *HAND_EDITS) else f"{name} {layer}"
