"""Sends the face that is shown to a host that the user names. It is always off when a window opens."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from ....engine.face.take import Take
from ....engine.live import DEFAULT_PROTOCOL, RATE, SUBJECT
from ....engine.live.frame import Frame
from ....engine.progress import Progress
from ....widgets.dialogs.stream import StreamDialog
from ....widgets.parts import ElidedText, boxed, icon_button, row, set_role
from ..shell import Shell
from ..worker import Worker

if TYPE_CHECKING:
    from ....engine.live.link import Link

REPEAT_MS = 100
"""A still face is sent again this often, or the receiver would time out."""
REST = Frame(Take.resting(Fraction(1), RATE), 0, RATE)


class Streamer(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.connecting = shell.watch(Worker(self))
        self._shell, self._document = shell, shell.document
        self._link: Link | None = None
        self._repeat = QTimer(self, interval=REPEAT_MS)
        self._repeat.timeout.connect(self._send)
        shell.menus["Live"].addSeparator()
        self.start = shell.action("Live", "S&tream…", self._ask, picture="stream", short="Stream")
        self.stop = shell.action("Live", "St&op streaming", self._stop, picture="close")
        self.status = ElidedText()
        self._status = boxed(row(self.status, icon_button(self.stop, 14), 12, spacing=2))
        shell.add_status(self._status)
        self._stop()

        shell.closing.connect(self._stop)
        events = self._document.events
        for event in (events.playhead, events.line, events.moment):
            event.connect(self._send, max_args=0)

    def stream_to(self, host: str, subject: str = SUBJECT, protocol: str = DEFAULT_PROTOCOL) -> None:
        def work(progress: Progress) -> Link:
            from ....engine.live.link import Link

            return Link(host, subject, protocol)

        self._stop()
        self._shell.settings.setValue("live/host", host)
        self._shell.settings.setValue("live/subject", subject)
        self._shell.settings.setValue("live/protocol", protocol)
        self.connecting.start(f"Looking for {host}", work, self._use)

    def _ask(self) -> None:
        settings = self._shell.settings
        host, subject = str(settings.value("live/host", "")), str(settings.value("live/subject", SUBJECT))
        dialog = StreamDialog(self._shell, host, subject, str(settings.value("live/protocol", DEFAULT_PROTOCOL)))
        dialog.accepted.connect(lambda: self.stream_to(*dialog.choices()))
        dialog.open()

    def _stop(self) -> None:
        self.connecting.drop()
        self._repeat.stop()
        if self._link:
            self._link.close()
        self._use(None)

    def _use(self, link: Link | None) -> None:
        self._link = link
        self.stop.setEnabled(bool(link))
        self._status.setVisible(bool(link))
        self._send()

    def _send(self) -> None:
        if not (link := self._link):
            return
        self._repeat.start()
        if puppet := self._document.puppet:
            link.send(puppet, self._document.shown() or REST)
        if (text := link.problem or f"Streaming to {link.address}") != self.status.text():
            self.status.setText(text)
            set_role(self.status, "problem" if link.problem else "active")
