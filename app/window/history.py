"""Undo and redo."""

from dataclasses import dataclass
from typing import Any

from psygnal import Signal


@dataclass(frozen=True)
class Command:
    """One field's change. Values are immutable, so going back is putting the old one back."""

    label: str
    field: str
    before: Any
    after: Any


class History:
    changed = Signal()

    def __init__(self, target: object) -> None:
        self._target = target
        self.done: list[Command] = []
        self.undone: list[Command] = []

    def do(self, label: str, field: str, value: Any) -> None:
        """A field's first value is where its history begins, and is not undone."""
        before = getattr(self._target, field)
        if before is None:
            self._set(field, value)
        elif value != before:
            self.done.append(Command(label, field, before, value))
            self.undone.clear()
            self._set(field, value)

    def undo(self) -> None:
        if self.done:
            self.undone.append(command := self.done.pop())
            self._set(command.field, command.before)

    def redo(self) -> None:
        if self.undone:
            self.done.append(command := self.undone.pop())
            self._set(command.field, command.after)

    def _set(self, field: str, value: Any) -> None:
        setattr(self._target, field, value)
        self.changed.emit()
