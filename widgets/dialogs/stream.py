"""The dialog that asks for a stream's protocol, host and subject."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from ...engine.live import PROTOCOLS, SUBJECT
from ..parts import STRETCH, Choice, Text, button, column, row
from .export_form import add_row, form_layout


class StreamDialog(QDialog):
    def __init__(self, parent: QWidget, host: str, subject: str, protocol: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Stream")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(400)
        self.protocol = Choice(
            "Live Link is for Unreal, and VMC is for programs that show VRM avatars",
            [(each.title, name) for name, each in PROTOCOLS.items()],
        )
        self.protocol.set_value(protocol)
        self.host, self.subject = QLineEdit(host, placeholderText="localhost, or 192.168.1.20"), QLineEdit(subject)
        self.subject.setToolTip("The name under which the face appears there")
        self._form = form_layout()
        for title, field in (("Protocol", self.protocol), ("Host", self.host), ("Subject", self.subject)):
            add_row(self._form, title, field)
        about = Text(
            "The face in the viewport is sent until you stop streaming. Sound is not sent.", "muted", wrap=True
        )
        self.start, cancel = button("Stream", role="primary"), button("Cancel")
        self.start.setDefault(True)
        self.setLayout(column(self._form, about, row(STRETCH, cancel, self.start), margin=18, spacing=14))
        self.host.setFocus()
        self.start.clicked.connect(self.accept)
        cancel.clicked.connect(self.reject)
        for signal in (self.protocol.currentIndexChanged, self.host.textChanged, self.subject.textChanged):
            signal.connect(self._follow)
        self._follow()

    def choices(self) -> tuple[str, str, str]:
        """Return the host, the subject and the protocol."""
        return self.host.text().strip(), self.subject.text().strip() or SUBJECT, self.protocol.value()

    def _follow(self) -> None:
        host, _, protocol = self.choices()
        port = PROTOCOLS[protocol].port
        self.host.setToolTip(f"The computer that receives the stream. Add :PORT if the port is not {port}.")
        self._form.setRowVisible(self.subject, protocol == "livelink")
        self.start.setEnabled(bool(host))
