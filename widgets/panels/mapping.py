"""Seeing and correcting which of a character's shapes and joints each channel drives."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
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
from ...engine.face.mapping import LARGEST_GAIN, ROLES, TARGETS, Mapping
from ..parts import STRETCH, ElidedText, Text, action_button, column, plain_tip, row
from ..theme import COLORS

GROUPS = {
    "Mouth": MOUTH,
    "Visemes": VISEMES[1:],
    "Upper face": tuple(name for name in SHAPES if name not in MOUTH),
    "Emotions": EMOTIONS,
    "Joints": ROLES,
}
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
        self.parts = _tree("Shapes or joints", [""], 0)
        self.parts.setRootIsDecorated(False)
        self.parts.setTextElideMode(Qt.TextElideMode.ElideLeft)  # A rig's names often share a prefix.
        self.gain = QDoubleSpinBox(prefix="Gain ", minimum=-LARGEST_GAIN, maximum=LARGEST_GAIN, singleStep=0.1)
        self.gain.setKeyboardTracking(False)
        self.gain.setToolTip("The weight of the selected shape when the channel is at 1")
        self.amount = QSlider(Qt.Orientation.Horizontal)
        self.amount.setValue(self.amount.maximum())
        self.amount.setAccessibleName("Preview amount")
        self.amount.setToolTip("The strength at which the selected channel or shape is previewed")
        self.amount.setMinimumHeight(self.gain.sizeHint().height())
        self.buttons = {action: action_button(action) for action in files} | {done: action_button(done, "primary")}

        lists = row()
        lists.addLayout(column(self.unmapped_only, self.channels, row(Text("Preview", "muted"), self.amount)), 6)
        lists.addLayout(column(self.search, self.parts, self.gain), 4)
        buttons = row(*(self.buttons[action] for action in files), STRETCH, self.buttons[done], spacing=6)
        self.setLayout(column(self.name, self.mapping_summary, lists, buttons, margin=14, spacing=10))

        self.channels.setCurrentItem(self.rows[self._channel])
        self.channels.currentItemChanged.connect(self._follow_channel)
        self.channels.itemClicked.connect(self.preview_channel)
        self.parts.currentItemChanged.connect(self._follow_part)
        self.parts.itemPressed.connect(self._follow_part)
        self.parts.itemChanged.connect(self._tick)
        self.gain.valueChanged.connect(self._set_gain)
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
                full.append((f"{count} joint{'s' * (count > 1)}", ""))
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
        """List the rig's shapes or joints, with those that the channel drives first."""
        if self._character is None:
            return
        joints, driven = self._channel in ROLES, self._driven(self._channel)
        names = self._character.joint_names if joints else self._character.shape_names
        self.parts.setHeaderLabels([f"The {self._channel} joint is" if joints else f"{self._channel} drives"])
        with QSignalBlocker(self.parts):
            self.parts.clear()
            for name in sorted(names, key=lambda name: name not in driven):
                QTreeWidgetItem(self.parts, [name]).setToolTip(0, plain_tip(name))
            if driven and names:
                self.parts.setCurrentItem(self._items()[0])

    def _show_parts(self) -> None:
        driven = self._driven(self._channel)
        with QSignalBlocker(self.parts):
            for item in self._items():
                item.setCheckState(0, CHECKED if item.text(0) in driven else UNCHECKED)
        self._show_gain()
        self._filter()

    def _show_gain(self) -> None:
        item = self.parts.currentItem()
        gain = self._mapping.shapes.get(self._channel, {}).get(item.text(0)) if item else None
        self.gain.setEnabled(gain is not None)
        with QSignalBlocker(self.gain):
            self.gain.setValue(1 if gain is None else gain)

    def _filter(self) -> None:
        for channel, item in self.rows.items():
            item.setHidden(self.unmapped_only.isChecked() and self._is_mapped(channel) and channel != self._channel)
        for item in self._items():
            item.setHidden(self.search.text().casefold() not in item.text(0).casefold())

    def _follow_part(self, item: QTreeWidgetItem | None) -> None:
        self._show_gain()
        if item and self._channel not in ROLES:
            self._subject = (item.text(0), True)
            self._preview()

    def _tick(self, item: QTreeWidgetItem) -> None:
        channel, name, ticked = self._channel, item.text(0), item.checkState(0) == CHECKED
        self.parts.setCurrentItem(item)
        if channel in ROLES:
            self._edit(self._mapping.with_joint(channel, name if ticked else None))
        else:
            others = {shape: gain for shape, gain in self._driven(channel).items() if shape != name}
            self._edit(self._mapping.with_shapes(channel, others | {name: 1.0} if ticked else others))

    def _set_gain(self, gain: float) -> None:
        if item := self.parts.currentItem():
            self._edit(self._mapping.with_shapes(self._channel, self._driven(self._channel) | {item.text(0): gain}))

    def _edit(self, mapping: Mapping) -> None:
        self.edited.emit(f"map {self._channel}", mapping)
        self.preview_channel()

    def _preview(self) -> None:
        name, is_shape = self._subject
        self.previewed.emit(name, self.amount.value() / self.amount.maximum(), is_shape)


def _tree(name: str, headers: list[str], first_width: int) -> QTreeWidget:
    tree = QTreeWidget()
    tree.setAccessibleName(name)
    tree.setIndentation(12)
    tree.setUniformRowHeights(True)
    tree.setHeaderLabels(headers)
    tree.setColumnWidth(0, first_width)
    return tree
