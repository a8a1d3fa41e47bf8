"""The side panel that chooses a take: the line's channel, the style and the seed."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QFont, QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QSpinBox,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from .parts import Choice, Name, Text, action_button, column, plain_tip, row
from .theme import COLORS

TITLE, DETAIL = Qt.ItemDataRole.AccessibleTextRole, Qt.ItemDataRole.AccessibleDescriptionRole
LARGEST_SEED = 2**31 - 1
Index = QModelIndex | QPersistentModelIndex


class TitledRows(QStyledItemDelegate):
    """Draws a title on the left, and beside it a quieter text that wraps."""

    PAD = 8
    WRAPPED = Qt.TextFlag.TextWordWrap

    def __init__(self, rows: QListWidget) -> None:
        super().__init__(rows)
        self._rows = rows
        self.title_width = 0

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        chosen = index.row() == self._rows.currentRow()
        area = option.rect.adjusted(self.PAD, self.PAD - 2, -self.PAD, 0)
        painter.save()
        painter.setPen(QColor(COLORS.text if chosen else COLORS.muted))
        painter.drawText(area.adjusted(self.title_width, 0, 0, 0), self.WRAPPED, index.data(DETAIL))
        painter.setPen(QColor(COLORS.accent if chosen else COLORS.text))
        painter.setFont(self.title_font())
        painter.drawText(area, 0, index.data(TITLE))
        painter.restore()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        room = QRect(0, 0, self._rows.viewport().width() - 2 * self.PAD - self.title_width, 0)
        return QSize(0, option.fontMetrics.boundingRect(room, self.WRAPPED, index.data(DETAIL)).height() + 12)

    def title_font(self) -> QFont:
        font = self._rows.font()
        font.setWeight(QFont.Weight.DemiBold)
        return font


class Picker(QListWidget):
    """A list of titles with details, one of which is current."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(64)
        self._delegate = TitledRows(self)
        self.setItemDelegate(self._delegate)
        self._entries: Sequence[tuple[str, str]] = ()

    def sizeHint(self) -> QSize:
        """Room for every row."""
        rows = sum(self.sizeHintForRow(index) for index in range(self.count()))
        return QSize(200, rows + self.height() - self.viewport().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.updateGeometry()

    def show_entries(self, entries: Sequence[tuple[str, str]], current: int) -> None:
        with QSignalBlocker(self):
            if entries != self._entries:
                self._entries = entries
                metrics = QFontMetrics(self._delegate.title_font())
                self._delegate.title_width = 12 + max((metrics.horizontalAdvance(t) for t, _ in entries), default=0)
                self.clear()
                for title, detail in entries:
                    item = QListWidgetItem(self)
                    item.setData(TITLE, title)
                    item.setData(DETAIL, detail)
            self.setCurrentRow(current)


class PerformancePanel(QWidget):
    channel_chosen = Signal(object)
    style_chosen = Signal(str)
    seed_chosen = Signal(int)
    take_chosen = Signal(int)

    def __init__(self, styles: Sequence[tuple[str, str]], resample: QAction) -> None:
        """`styles` are names and descriptions."""
        super().__init__()
        self._styles = styles
        self.line = Name("No line", role="title")
        self.hint = Text("Drop your own audio anywhere in the window.", "muted", wrap=True)
        self.channel = Choice("Which of the file's channels to animate and play")
        self.channel.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.channel.hide()
        self.styles, self.takes = Picker("Style"), Picker("Takes")
        self.seed = QSpinBox(prefix="Seed ", maximum=LARGEST_SEED)
        self.seed.setKeyboardTracking(False)
        self.seed.setToolTip("The same line, style and seed always give the same take")
        self.seed.setMinimumWidth(110)
        self.resample = action_button(resample)

        layout = column(
            Text("Line", "heading"), self.line, self.hint, self.channel, 8,
            Text("Style", "heading"), self.styles, 8,
            Text("Takes", "heading"), self.takes, row(self.resample, self.seed),
            margin=14, spacing=6,
        )  # fmt: skip
        self.takes.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        layout.setStretchFactor(self.takes, 1)
        self.setLayout(layout)
        self.show_choice(None, 0)

        self.channel.activated.connect(lambda: self.channel_chosen.emit(self.channel.value()))
        self.styles.currentRowChanged.connect(lambda index: self.style_chosen.emit(styles[index][0]))
        self.takes.currentRowChanged.connect(self.take_chosen)
        self.seed.valueChanged.connect(self.seed_chosen)
        self.seed.editingFinished.connect(self.seed.clearFocus)  # So that Space plays again.

    def show_line(self, name: str, channels: int, channel: int | None, is_sample: bool) -> None:
        self.hint.setVisible(is_sample)
        self.line.setText(name)
        self.line.setToolTip(plain_tip(name))
        numbered = [(f"Channel {number} of {channels}", number) for number in range(1, channels + 1)]
        self.channel.set_options([("Channels that hold the voice", None), *numbered])
        self.channel.set_value(channel)
        self.channel.setVisible(channels > 1)

    def show_choice(self, style: str | None, seed: int) -> None:
        names = [name for name, _ in self._styles]
        self.styles.show_entries(self._styles, names.index(style) if style in names else -1)
        with QSignalBlocker(self.seed):
            self.seed.setValue(min(seed, LARGEST_SEED))
        for control in (self.styles, self.seed):
            control.setEnabled(style is not None)

    def show_takes(self, takes: Sequence[str], current: int) -> None:
        """`current` is -1 while the chosen one is being made."""
        self.takes.show_entries([(f"Take {number}", take) for number, take in enumerate(takes, 1)], current)
