"""The curve editor's own controls: which curves it shows, and whether new keys add or override."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from ...engine.direction import CONTROLS, Direction, Layer
from ...engine.direction.controls import HAND_EDITS, Group
from ...engine.face.channels import GAZE, HEAD, MOUTH, SHAPES, UPPER_FACE, VISEMES
from ..parts import STRETCH, Choice, button, column
from .curves import CurveLane
from .lane import offer
from .trace import curve_title

if TYPE_CHECKING:
    from ...engine.face.puppet import Puppet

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
    "mouth": "Mouth",
    "face": "Face",
}


class CurvePicker(QWidget):
    picked = Signal(str, str)
    """A name and a layer."""
    toggled = Signal(str, str)
    """The same, for a curve to show with the others, or to hide."""

    def __init__(self, lane: CurveLane) -> None:
        super().__init__()
        self.direction, self._lane = Direction(), lane
        self._shapes: list[str] = []
        self.curve, self.more = button(""), button("Also show", "Show or hide other curves")
        self.curve.setAccessibleName("Curve")
        for opener, signal in ((self.curve, self.picked), (self.more, self.toggled)):
            opener.setMenu(menu := QMenu(self))
            menu.aboutToShow.connect(partial(self._fill, menu, signal.emit))
        tip = "Whether new keys add to the generated motion, or replace it"
        self.layer = Choice(tip, [("Add", "add"), ("Override", "override")])
        self.layer.activated.connect(lambda: self.picked.emit(lane.active.name, self.layer.value()))
        for part in (self.curve, self.layer, self.more):
            part.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(column(self.curve, self.layer, self.more, STRETCH, spacing=4))

    def offer_shapes(self, puppet: Puppet | None) -> None:
        """Offer a character's own shapes as curves. In-betweens follow their shapes, and cannot be keyed."""
        corrective = {shape.name for shape in puppet.character.inbetweens} if puppet else set()
        self._shapes = [name for name in puppet.character.shape_names if name not in corrective] if puppet else []

    def show_active(self) -> None:
        title, layer = curve_title(self._lane.active.name, self._lane.active.layer), self._lane.active.layer
        self.curve.setText(self.curve.fontMetrics().elidedText(title, Qt.TextElideMode.ElideLeft, self.width() - 24))
        self.curve.setToolTip(f"Showing {title}. Click for another curve.")
        self.layer.setVisible(layer in HAND_EDITS)
        if layer in HAND_EDITS:
            self.layer.set_value(layer)

    def _fill(self, menu: QMenu, choose: Callable[[str, str], object]) -> None:
        """Fill the menu of curves, with those that have keys first."""

        def add(menu: QMenu, name: str, layer: Layer, note: str = "") -> None:
            is_shown = self._lane.trace(name, layer) is not None
            offer(menu, curve_title(name, layer) + note, partial(choose, name, layer), is_shown)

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
        submenu = menu.addMenu("The rig's own shapes")
        submenu.setEnabled(bool(self._shapes))
        for name in self._shapes:
            add(submenu, name, "rig")
        menu.addSeparator()
        for group, title in CONTROL_GROUPS.items():
            submenu = menu.addMenu(f"{title} sliders")
            for name in (name for name, limits in CONTROLS.items() if limits.group == group and limits.keyable):
                add(submenu, name, "control")
