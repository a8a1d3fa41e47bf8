"""The dialog that asks for a Live Link stream's host and subject."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QWidget

from ..parts import STRETCH, Text, button, column, row


class StreamDialog(QDialog):
    def __init__(self, parent: QWidget, host: str, subject: str, port: int) -> None:
        super().__init__(parent)
        self.setWindowTitle("Stream as Live Link")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(400)
        self.host, self.subject = QLineEdit(host, placeholderText="localhost, or 192.168.1.20"), QLineEdit(subject)
        self.host.setToolTip(f"The computer that receives the stream. Add :PORT if the port is not {port}.")
        self.subject.setToolTip("The name under which the face appears there")
        form = QGridLayout()
        for place, (title, field) in enumerate((("Host", self.host), ("Subject", self.subject))):
            form.addWidget(Text(title), place, 0)
            form.addWidget(field, place, 1)
            field.setAccessibleName(title)
            field.textChanged.connect(self._check)
        about = Text(
            "The face in the viewport is sent until you stop streaming. Sound is not sent.", "muted", wrap=True
        )
        self.start, cancel = button("Stream", role="primary"), button("Cancel")
        self.start.setDefault(True)
        self.setLayout(column(form, about, row(STRETCH, cancel, self.start), margin=18, spacing=14))
        self.start.clicked.connect(self.accept)
        cancel.clicked.connect(self.reject)
        self._check()

    def _check(self) -> None:
        self.start.setEnabled(bool(self.host.text().strip() and self.subject.text().strip()))
