"""A list of named things, one of which is current. They can be renamed, and starred or reordered."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QPoint, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from .parts import plain_tip
from .theme import COLORS, icon

Index = QModelIndex | QPersistentModelIndex
ID, DETAIL = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.AccessibleDescriptionRole
FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
ROW_HEIGHT, BADGE, PAD = 26, 16, 7


class ListEntry(NamedTuple):
    id: str
    name: str
    detail: str = ""
    badge: str = ""
    """The icon at its right end."""
    tip: str = ""


class Rows(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if isinstance(option.widget, NameList) and index.data(ID) in option.widget.others:
            option.state |= QStyle.StateFlag.State_Selected
        option.widget.style().drawPrimitive(
            QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, option.widget
        )
        area, metrics = option.rect.adjusted(PAD, 0, -PAD, 0), option.fontMetrics
        if badge := index.data(Qt.ItemDataRole.DecorationRole):
            badge.paint(painter, badge_area(option.rect))
            area.adjust(0, 0, -BADGE - 4, 0)
        centred = Qt.AlignmentFlag.AlignVCenter
        room = area.width() - min(metrics.horizontalAdvance(index.data(DETAIL)) + PAD, area.width() // 3)
        name = metrics.elidedText(index.data(), Qt.TextElideMode.ElideMiddle, room)
        room = area.width() - metrics.horizontalAdvance(name) - PAD + 1
        painter.save()
        painter.setPen(QColor(COLORS.text))
        painter.drawText(area, centred, name)
        painter.setPen(QColor(COLORS.muted))
        detail = metrics.elidedText(index.data(DETAIL), Qt.TextElideMode.ElideRight, room)
        painter.drawText(area, centred | Qt.AlignmentFlag.AlignRight, detail)
        painter.restore()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, max(ROW_HEIGHT, option.fontMetrics.height() + 8))


def badge_area(row: QRect) -> QRect:
    return QRect(QPoint(row.right() - BADGE - 4, row.center().y() - BADGE // 2 + 1), QSize(BADGE, BADGE))


class NameList(QListWidget):
    chosen = Signal(str)
    renamed = Signal(str, str)
    moved = Signal(str, int)
    released = Signal()
    """The mouse button was released, which ends any reordering."""
    badge_clicked = Signal(str)
    removal_wanted = Signal()
    others_selected = Signal(object)
    """The ids that are selected besides the current one, by a click with Ctrl or Shift, or by Ctrl+A."""

    def __init__(self, name: str, movable: bool = False, multiple: bool = False) -> None:
        super().__init__()
        self.others: frozenset[str] = frozenset()
        self.setAccessibleName(name)
        self.setItemDelegate(Rows(self))
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setEditTriggers(self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setMinimumHeight(2 * ROW_HEIGHT + 8)
        self._movable, self._multiple = movable, multiple
        self._entries: Sequence[ListEntry] = ()
        self._dragging = False
        self.currentItemChanged.connect(lambda item: self.chosen.emit(item.data(ID)) if item else None)
        self.itemChanged.connect(self._rename)

    def sizeHint(self) -> QSize:
        return QSize(200, 4 * ROW_HEIGHT)

    def show_entries(self, entries: Sequence[ListEntry], current: str | None) -> None:
        """Show the entries. Rows are reused, so that a click or a renaming in progress continues."""
        with QSignalBlocker(self):
            while self.count() > len(entries):
                self.takeItem(self.count() - 1)
            for place, entry in enumerate(entries):
                if place >= len(self._entries):
                    self._fill(item := QListWidgetItem(), entry)  # Before it is added, or each field would be an event.
                    self.addItem(item)
                elif entry != self._entries[place]:
                    self._fill(self.item(place), entry)
        self._entries = entries
        self.show_current(current)

    def show_current(self, id: str | None) -> None:
        with QSignalBlocker(self):
            self.setCurrentRow(next((place for place, entry in enumerate(self._entries) if entry.id == id), -1))

    def show_others(self, ids: Collection[str]) -> None:
        self.others = frozenset(ids)
        self.viewport().update()

    def rename(self) -> None:
        if item := self.currentItem():
            self.editItem(item)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._click_badge(event) or self._click_other(event):
            return
        super().mousePressEvent(event)
        on_row = self.itemAt(event.position().toPoint()) is not None
        self._dragging = self._movable and on_row and event.button() == Qt.MouseButton.LeftButton

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not (self._click_badge(event) or self._click_other(event)):
            super().mouseDoubleClickEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Move the dragged row to the pointer."""
        if not (self._dragging and event.buttons()):
            return
        place = self.indexAt(QPoint(PAD, round(event.position().y()))).row()
        if place < 0:
            place = 0 if event.position().y() < 0 else self.count() - 1
        if place != self.currentRow():
            self.moved.emit(self.currentItem().data(ID), place)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self.others:
            super().mouseReleaseEvent(event)
        self._dragging = False
        self.released.emit()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_F2, Qt.Key.Key_Up, Qt.Key.Key_Down))
            return event.isAccepted()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Delete:
            self.removal_wanted.emit()
        elif self._multiple and event.matches(QKeySequence.StandardKey.SelectAll):
            self._select(range(self.count()))
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Disable type-ahead search, so that a letter that is no shortcut does not change the take."""

    def _click_badge(self, event: QMouseEvent) -> bool:
        point = event.position().toPoint()
        item = self.itemAt(point)
        if not item or item.icon().isNull() or point.x() < badge_area(self.visualItemRect(item)).left() - 3:
            return False
        self.badge_clicked.emit(item.data(ID))
        return True

    def _click_other(self, event: QMouseEvent) -> bool:
        """Select several rows, and return whether the click did so. The current row stays current."""
        row, keys = self.indexAt(event.position().toPoint()).row(), event.modifiers()
        if not self._multiple or row < 0:
            return False
        if event.button() != Qt.MouseButton.LeftButton:
            return self._entries[row].id in self.others  # A context menu keeps the selection.
        if keys & keys.ShiftModifier:
            self._select(range(min(row, self.currentRow()), max(row, self.currentRow()) + 1))
        elif keys & keys.ControlModifier:
            self._select({place for place, entry in enumerate(self._entries) if entry.id in self.others} ^ {row})
        else:
            self._select(())
        return bool(keys & (keys.ShiftModifier | keys.ControlModifier))

    def _select(self, rows: Collection[int]) -> None:
        self.others_selected.emit(frozenset(self._entries[row].id for row in rows if row != self.currentRow()))

    def _fill(self, item: QListWidgetItem, entry: ListEntry) -> None:
        item.setFlags(FLAGS)
        item.setText(entry.name)
        item.setData(ID, entry.id)
        item.setData(DETAIL, entry.detail)
        item.setData(Qt.ItemDataRole.DecorationRole, icon(entry.badge) if entry.badge else None)
        item.setToolTip(plain_tip(entry.tip or entry.name))

    def _rename(self, item: QListWidgetItem) -> None:
        name, entry = item.text().strip(), self._entries[self.row(item)]
        with QSignalBlocker(self):
            item.setText(entry.name)
        if name:
            self.renamed.emit(entry.id, name)
