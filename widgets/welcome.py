"""What an empty project shows."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from .parts import STRETCH, Text, action_button, column, row
from .theme import COLORS, icon


class Welcome(QFrame):
    def __init__(self, add: QAction, *others: QAction) -> None:
        super().__init__()
        self.setCursor(Qt.CursorShape.ArrowCursor)
        texts = (Text("Drop recordings here", "title"), Text("Each becomes a line, and is animated at once.", "muted"))
        for text in texts:
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.buttons = {add: action_button(add, "primary")} | {action: action_button(action) for action in others}
        self.buttons[add].setIcon(icon("add", COLORS.ink))
        self.setLayout(column(*texts, 6, row(STRETCH, *self.buttons.values(), STRETCH), margin=18, spacing=4))
