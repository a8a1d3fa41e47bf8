"""The panels of sliders that direct a line: emotion, head and eyes, and the face's parameters."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from ...engine.direction import CONTROLS, EMOTIONS, Layer, control
from ...engine.direction.controls import Group
from ...engine.direction.emotions import emotion, moves_face
from ...engine.face.channels import SHAPES
from ..parts import STRETCH, Choice, Part, Text, action_button, check_box, column, icon_button, row, scrolling
from ..slider import Slider

if TYPE_CHECKING:
    from ...engine.face.puppet import Puppet

Address = tuple[str, Layer]


class ControlPanel(QWidget):
    """A panel of sliders. It forwards their signals, each with the address of the slider's curve."""

    changed = Signal(object, float, bool)
    finished = Signal()
    key_toggled = Signal(object)
    reset = Signal(object)
    retracted = Signal(object)
    readdressed = Signal()
    """A slider now controls another curve, so the values must be shown again."""

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[QAction, QWidget] = {}
        self._addresses: dict[Slider, Address] = {}

    @property
    def sliders(self) -> dict[Address, Slider]:
        return {address: slider for slider, address in self._addresses.items()}

    def _slider(self, name: str, layer: Layer = "control", title: str = "", tip: str = "") -> Slider:
        limits = control(name, layer)
        slider = Slider(replace(limits, title=title or limits.title), tip)
        self._addresses[slider] = (name, layer)
        for signal, forward in (
            (slider.changed, self.changed),
            (slider.key_toggled, self.key_toggled),
            (slider.reset, self.reset),
            (slider.retracted, self.retracted),
        ):
            signal.connect(partial(self._forward, slider, forward.emit))
        slider.finished.connect(self.finished)
        return slider

    def _group(self, group: Group) -> Iterable[Slider]:
        return [self._slider(name) for name, limits in CONTROLS.items() if limits.group == group]

    def _button(self, action: QAction, labelled: bool = True) -> QWidget:
        self.buttons[action] = action_button(action) if labelled else icon_button(action)
        return self.buttons[action]

    def _lay_out(self, *parts: Part) -> None:
        content = column(*parts, STRETCH, margin=10, spacing=4)
        area = scrolling(content)
        # Wide enough for every slider's title, in any font and with the scroll bar showing.
        needed = content.minimumSize().width() + area.verticalScrollBar().sizeHint().width()
        area.setMinimumWidth(max(area.minimumWidth(), needed))
        self.setLayout(column(area))

    def _forward(self, slider: Slider, emit: Callable[..., None], *values: object) -> None:
        emit(self._addresses[slider], *values)


class EmotionPanel(ControlPanel):
    def __init__(
        self, *, save: QAction, delete: QAction, detect: QAction, key: QAction, borrow: QAction, unborrow: QAction
    ) -> None:
        super().__init__()
        self.presets = Choice("Your saved mixes of emotions")
        self.presets.setAccessibleName("Presets")
        self.presets.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.presets.setPlaceholderText("Unsaved mix")
        self.presets.setMinimumWidth(90)
        self.unmapped = Text("", "muted", wrap=True)
        self.unmapped.hide()
        self._lay_out(
            row(self.presets, self._button(save, False), self._button(delete, False), spacing=2), 4, self.unmapped,
            *(self._slider(name, tip=emotion(name).description) for name in EMOTIONS), 8,
            self._slider("emotion_strength"), 4, self._button(key), self._button(detect), 10,
            Text("Expression", "heading"), row(self._button(borrow), self._button(unborrow, False), spacing=2),
        )  # fmt: skip

    def show_unmapped(self, puppet: Puppet | None) -> None:
        """Say which emotions do not show on a character's face."""
        titles = _unmapped_emotions(frozenset(puppet.mapping.channels)) if puppet else []
        which = "any emotion" if len(titles) == len(EMOTIONS) else ", ".join(titles)
        self.unmapped.setText(f"Nothing on this face moves with {which}. Click Mapping to give each a pose.")
        self.unmapped.setVisible(bool(titles))


class HeadPanel(ControlPanel):
    def __init__(self, *, borrow: QAction, blink: QAction) -> None:
        super().__init__()
        self.still = check_box("Hold the head still", "Only keys and gestures move it. The eyes still blink.")
        self.still.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._lay_out(
            Text("Head", "heading"), *self._group("head"), self.still, self._button(borrow), 10,
            Text("Gaze", "heading"), *self._group("gaze"), 10,
            Text("Eyelids", "heading"), *self._group("eyelids"), 4, self._button(blink),
        )  # fmt: skip


class FacePanel(ControlPanel):
    def __init__(self) -> None:
        super().__init__()
        self.shape = Choice("A dot marks the shapes that you changed", ((name, name) for name in SHAPES))
        self.shape.setAccessibleName("Shape")
        self.shape.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.shape.set_value("jawOpen")
        self._changed: set[str] = set()
        self._lay_out(
            Text("Mouth", "heading"), *self._group("mouth"), 10,
            Text("Whole face", "heading"), *self._group("face"), 10,
            Text("One shape", "heading"), self.shape,
            self._slider("jawOpen", "gain", "Gain", "Scales this shape"),
            self._slider("jawOpen", "offset", "Offset", "Adds a constant to this shape"),
        )  # fmt: skip
        self.shape.currentIndexChanged.connect(self._follow_shape)

    def mark_shapes(self, changed: Collection[str]) -> None:
        for name in self._changed ^ set(changed):
            self.shape.setItemText(SHAPES.index(name), f"{name}  •" if name in changed else name)
        self._changed = set(changed)

    def _follow_shape(self) -> None:
        for slider, (_, layer) in self._addresses.items():
            if layer != "control":
                self._addresses[slider] = (self.shape.value(), layer)
        self.readdressed.emit()


@lru_cache(16)
def _unmapped_emotions(channels: frozenset[str]) -> list[str]:
    return [CONTROLS[name].title for name in EMOTIONS if not moves_face(name, channels)]
