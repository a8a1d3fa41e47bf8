"""Seeing and correcting which of a character's shapes and joints each channel drives."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ...engine.face.channels import MOUTH, SHAPES, VISEMES
from ...engine.face.character import Character
from ...engine.face.emotions import EMOTIONS
from ...engine.face.mapping import LARGEST_GAIN, ROLES, TARGETS, Mapping, Transform
from ...engine.face.naming_schemes import common_ending
from ..parts import STRETCH, ElidedText, Text, action_button, boxed, column, counted, plain_tip, row
from ..theme import COLORS

GROUPS = {
    "Mouth": MOUTH,
    "Visemes": VISEMES[1:],
    "Upper face": tuple(name for name in SHAPES if name not in MOUTH),
    "Emotions": EMOTIONS,
    "Joints": ROLES,
}
JOINT = Qt.ItemDataRole.UserRole
"""The data that says whether a row of the rig is a joint, since a shape may have the same name."""
AXES = {"x": "to the character's left", "y": "up", "z": "forward"}
UNMAPPED = "unmapped"
CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class MappingEditor(QWidget):
    """Channels on the left. On the right the rig's own shapes or joints, ticked where the channel drives them."""

    edited = Signal(str, object)
    """What was done, and the new mapping."""
    previewed = Signal(str, float, bool)
    """A name, an amount, and whether the name is a shape of the rig's rather than a channel."""

    def __init__(self, files: Sequence[QAction], done: QAction) -> None:
        super().__init__()
        self._character: Character | None = None
        self._mapping = Mapping()
        self._channel = "jawOpen"
        self._subject = (self._channel, False)

        self.name = ElidedText(role="title")
        # Of a fixed height, so that the lists do not move under the pointer as it changes.
        self.mapping_summary = QPlainTextEdit(readOnly=True)
        self.mapping_summary.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.mapping_summary.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.mapping_summary.document().setDocumentMargin(0)
        self.mapping_summary.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 14)
        self.channels = _tree("Channels", ["Channel", "Drives"], 168)
        self.rows: dict[str, QTreeWidgetItem] = {}
        for title, names in GROUPS.items():
            group = self.rows[title] = QTreeWidgetItem(self.channels, [title])
            group.setFlags(Qt.ItemFlag.ItemIsEnabled)
            group.setForeground(0, QColor(COLORS.accent))
            group.setForeground(1, QColor(COLORS.muted))
            group.setExpanded(True)
            self.rows |= {name: QTreeWidgetItem(group, [name]) for name in names}
        self.unmapped_only = QCheckBox("Unmapped only")
        self.search = QLineEdit(placeholderText="Search the rig")
        self.unmapped_only.setMinimumHeight(self.search.sizeHint().height())
        self.parts = _tree("Shapes or joints", ["", ""], 0)
        self.parts.header().setStretchLastSection(False)
        self.parts.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.parts.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.parts.setRootIsDecorated(False)
        self.gain = QDoubleSpinBox(prefix="Gain ", minimum=-LARGEST_GAIN, maximum=LARGEST_GAIN, singleStep=0.1)
        self.gain.setKeyboardTracking(False)
        self.gain.setToolTip("The weight of the selected shape when the channel is at 1")
        self.turn = [_number(axis, "°", 180, f"Turn about the axis that points {way}") for axis, way in AXES.items()]
        self.shift = [_number(axis, " mm", 1000, f"Shift {way}") for axis, way in AXES.items()]
        self.transform = boxed(
            row(column(Text("Turn", "muted"), *self.turn), column(Text("Shift", "muted"), *self.shift))
        )
        self.amount = QSlider(Qt.Orientation.Horizontal)
        self.amount.setValue(self.amount.maximum())
        self.amount.setAccessibleName("Preview amount")
        self.amount.setToolTip("The strength at which the selected channel or shape is previewed")
        self.amount.setMinimumHeight(self.gain.sizeHint().height())
        self.buttons = {action: action_button(action) for action in files} | {done: action_button(done, "primary")}

        lists = row()
        lists.addLayout(column(self.unmapped_only, self.channels, row(Text("Preview", "muted"), self.amount)), 6)
        lists.addLayout(column(self.search, self.parts, self.gain, self.transform), 4)
        buttons = row(*(self.buttons[action] for action in files), STRETCH, self.buttons[done], spacing=6)
        self.setLayout(column(self.name, self.mapping_summary, lists, buttons, margin=14, spacing=10))

        self.channels.setCurrentItem(self.rows[self._channel])
        self.channels.currentItemChanged.connect(self._follow_channel)
        self.channels.itemClicked.connect(self.preview_channel)
        self.parts.currentItemChanged.connect(self._follow_part)
        self.parts.itemPressed.connect(self._follow_part)
        self.parts.itemChanged.connect(self._tick)
        self.gain.valueChanged.connect(self._set_gain)
        for part, boxes in (("turn", self.turn), ("shift", self.shift)):
            for axis, box in enumerate(boxes):
                box.valueChanged.connect(partial(self._set_transform, part, axis))
        self.amount.valueChanged.connect(self._preview)
        self.unmapped_only.toggled.connect(self._filter)
        self.search.textChanged.connect(self._filter)

    def show_mapping(self, character: Character, mapping: Mapping) -> None:
        another = character is not self._character
        self._character, self._mapping = character, mapping
        self.name.setText(character.name)
        for channel in (*TARGETS, *ROLES):
            item, driven = self.rows[channel], self._driven(channel)
            full = [(name, "" if gain == 1 else f" at {gain:g}") for name, gain in driven.items()]
            if count := len(mapping.transforms.get(channel, ())):
                full.append((counted(count, "joint"), ""))
            item.setText(1, ", ".join((name.rpartition(".")[2] or name) + gain for name, gain in full) or UNMAPPED)
            tip = ", ".join(map("".join, full)) or "Nothing on the character follows this channel"
            item.setToolTip(1, plain_tip(tip))
            item.setForeground(1, QColor(COLORS.text if full else COLORS.faint))
        for title, names in GROUPS.items():
            mapped = sum(self._is_mapped(name) for name in names)
            self.rows[title].setText(1, f"{mapped} of {len(names)} mapped")
        if another:
            with QSignalBlocker(self):
                self.channels.setCurrentItem(self.rows["aa" if "aa" in mapping.shapes else "jawOpen"])
            self.search.clear()
            self._list_parts()
        self._show_parts()

    def show_summary(self, sentences: Sequence[str]) -> None:
        self.mapping_summary.setPlainText("\n".join(sentences))

    def preview_channel(self) -> None:
        self._subject = (self._channel, False)
        self._preview()

    def _driven(self, channel: str) -> dict[str, float]:
        if channel in ROLES:
            return {joint: 1.0} if (joint := self._mapping.joints.get(channel)) else {}
        return self._mapping.shapes.get(channel, {})

    @property
    def _transforms(self) -> dict[str, Transform]:
        return self._mapping.transforms.get(self._channel, {})

    def _is_ticked(self, name: str, is_joint: bool) -> bool:
        return name in (self._transforms if is_joint and self._channel not in ROLES else self._driven(self._channel))

    def _is_mapped(self, channel: str) -> bool:
        return channel in self._mapping.channels or channel in self._mapping.joints

    def _items(self) -> list[QTreeWidgetItem]:
        return self.parts.findItems("", Qt.MatchFlag.MatchContains)

    def _follow_channel(self, item: QTreeWidgetItem | None) -> None:
        if item and item.parent():
            self._channel = item.text(0)
            self._list_parts()
            self._show_parts()
            self.preview_channel()

    def _list_parts(self) -> None:
        """List the rig's shapes and joints, with those that the channel drives first. A role can have only a joint."""
        if self._character is None:
            return
        is_role = self._channel in ROLES
        parts = [] if is_role else [(name, False) for name in self._character.shape_names]
        parts += [(name, True) for name in self._character.joint_names]
        parts.sort(key=lambda part: not self._is_ticked(*part))
        # A rig's names often share a prefix, but some exporters give all joints one suffix.
        shares_suffix = not self._character.shape_names and common_ending(self._character.joint_names)
        self.parts.setTextElideMode(Qt.TextElideMode.ElideRight if shares_suffix else Qt.TextElideMode.ElideLeft)
        self.parts.setHeaderLabels([f"The {self._channel} joint is" if is_role else f"{self._channel} drives", ""])
        with QSignalBlocker(self.parts):
            self.parts.clear()
            for name, is_joint in parts:
                item = QTreeWidgetItem(self.parts, [name, "joint" if is_joint and not is_role else ""])
                item.setToolTip(0, plain_tip(name))
                item.setData(0, JOINT, is_joint)
                item.setForeground(1, QColor(COLORS.muted))
            if parts and self._is_ticked(*parts[0]):
                self.parts.setCurrentItem(self._items()[0])

    def _show_parts(self) -> None:
        with QSignalBlocker(self.parts):
            for item in self._items():
                item.setCheckState(0, CHECKED if self._is_ticked(item.text(0), item.data(0, JOINT)) else UNCHECKED)
        self._show_numbers()
        self._filter()

    def _show_numbers(self) -> None:
        """Show the selected shape's gain, or the selected joint's turn and shift."""
        item = self.parts.currentItem()
        name, is_joint = (item.text(0), item.data(0, JOINT)) if item else ("", False)
        gains, transform = self._mapping.shapes.get(self._channel, {}), self._transforms.get(name, Transform())
        self.gain.setVisible(not is_joint)
        self.gain.setEnabled(name in gains and not is_joint)
        self.transform.setVisible(is_joint and self._channel not in ROLES)
        self.transform.setEnabled(name in self._transforms)
        values = (gains.get(name, 1), *transform.turn, *(1000 * metres for metres in transform.shift))
        for box, value in zip((self.gain, *self.turn, *self.shift), values, strict=True):
            # Setting the same value would wipe a number that is being typed, as when a mapping is applied.
            if box.value() != round(value, box.decimals()):
                with QSignalBlocker(box):
                    box.setValue(value)

    def _filter(self) -> None:
        for channel, item in self.rows.items():
            item.setHidden(self.unmapped_only.isChecked() and self._is_mapped(channel) and channel != self._channel)
        for item in self._items():
            item.setHidden(self.search.text().casefold() not in item.text(0).casefold())

    def _follow_part(self, item: QTreeWidgetItem | None) -> None:
        self._show_numbers()
        if item and item.data(0, JOINT):
            self.preview_channel()
        elif item:
            self._subject = (item.text(0), True)
            self._preview()

    def _tick(self, item: QTreeWidgetItem) -> None:
        channel, name, ticked = self._channel, item.text(0), item.checkState(0) == CHECKED
        self.parts.setCurrentItem(item)
        if channel in ROLES:
            self._edit(self._mapping.with_joint(channel, name if ticked else None))
        elif item.data(0, JOINT):
            kept = {joint: transform for joint, transform in self._transforms.items() if joint != name}
            self._edit(self._mapping.with_transforms(channel, kept | {name: Transform()} if ticked else kept))
        else:
            others = {shape: gain for shape, gain in self._driven(channel).items() if shape != name}
            self._edit(self._mapping.with_shapes(channel, others | {name: 1.0} if ticked else others))

    def _set_gain(self, gain: float) -> None:
        if item := self.parts.currentItem():
            self._edit(self._mapping.with_shapes(self._channel, self._driven(self._channel) | {item.text(0): gain}))

    def _set_transform(self, part: str, axis: int, value: float) -> None:
        """Change one number, since the boxes show the others rounded."""
        if (item := self.parts.currentItem()) and (transform := self._transforms.get(item.text(0))):
            vector = list(getattr(transform, part))
            vector[axis] = value / 1000 if part == "shift" else value
            changed = {item.text(0): replace(transform, **{part: tuple(vector)})}
            self._edit(self._mapping.with_transforms(self._channel, self._transforms | changed))

    def _edit(self, mapping: Mapping) -> None:
        self.edited.emit(f"map {self._channel}", mapping)
        self.preview_channel()

    def _preview(self) -> None:
        name, is_shape = self._subject
        self.previewed.emit(name, self.amount.value() / self.amount.maximum(), is_shape)


def _number(axis: str, unit: str, limit: float, tip: str) -> QDoubleSpinBox:
    box = QDoubleSpinBox(prefix=f"{axis} ", suffix=unit, decimals=1, minimum=-limit, maximum=limit)
    box.setKeyboardTracking(False)
    box.setMinimumWidth(90)
    box.setAccessibleName(tip)
    box.setToolTip(tip)
    return box


def _tree(name: str, headers: list[str], first_width: int) -> QTreeWidget:
    tree = QTreeWidget()
    tree.setAccessibleName(name)
    tree.setIndentation(12)
    tree.setUniformRowHeights(True)
    tree.setHeaderLabels(headers)
    tree.setColumnWidth(0, first_width)
    return tree
