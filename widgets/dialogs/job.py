"""The base of the dialogs that write files. They are not modal, and closing one leaves its job running."""

from PySide6.QtWidgets import QDialog, QWidget

from ..parts import STRETCH, Part, Text, boxed, button, column, row, set_role
from ..status import Activity


class JobDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.summary = Text(role="muted", wrap=True)
        self.activity = Activity()
        self.start = button(verb, role="primary")
        self.start.setDefault(True)
        self.close_button = button("Close")
        self.close_button.clicked.connect(self.reject)
        self.running = False
        self._ready = True

    def bring_up(self) -> None:
        self.show()
        self.activateWindow()

    def lay_out(self, settings: list[Part], *results: Part) -> None:
        self._settings = boxed(column(*settings))
        buttons = row(self.activity, STRETCH, self.close_button, self.start)
        self.setLayout(column(self._settings, *results, self.summary, buttons, margin=18, spacing=14))

    def set_running(self, running: bool) -> None:
        self.running = running
        self._settings.setEnabled(not running)
        self.start.setEnabled(self._ready and not running)

    def say(self, sentence: str, problem: bool = False, ready: bool = True) -> None:
        self.summary.setText(sentence)
        set_role(self.summary, "problem" if problem else "muted")
        self._ready = ready
        self.start.setEnabled(ready and not self.running)

    def complain(self, sentence: str) -> None:
        self.say(sentence, problem=True)
