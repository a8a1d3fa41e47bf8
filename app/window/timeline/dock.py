"""The dock under the viewport, which connects the timeline and the transport to the document."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from ....engine.direction import control
from ....engine.errors import LipwrightError
from ....widgets.parts import boxed, column
from ....widgets.theme import icon
from ....widgets.timeline import Timeline, TimelineState
from ....widgets.timeline.axis import Span
from ....widgets.timeline.scene_timeline import SceneTimeline
from ....widgets.timeline.transport_bar import TransportBar
from ..shell import Shell
from .audio_output import PORTAUDIO
from .clipboard import Clipboard
from .menus import TimelineMenus
from .transport import Transport


class TimelineDock(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell, document = shell, shell.document
        self._document = document
        self.transport = Transport(document, self)
        self.widget, self.scene_widget, self.bar = Timeline(), SceneTimeline(), TransportBar()
        self.menus = TimelineMenus(shell, self.transport, self.widget, self.scene_widget, self.bar)
        self.clipboard = Clipboard(shell, self.widget)
        self.bar.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        content = boxed(column(self.bar, self.widget, self.scene_widget, spacing=0))
        self.dock = shell.add_dock("timeline", "Timeline", content, Qt.DockWidgetArea.BottomDockWidgetArea)
        self.dock.setTitleBarWidget(QWidget())
        self._least_height = self._spare_height = 0
        self._resizing = QTimer(self, interval=0, singleShot=True)
        self._resizing.timeout.connect(self._make_room)

        self._connect_timeline()
        self.bar.time.entered.connect(self._go_to_typed)
        self.bar.time.left.connect(lambda: self.menus.view.canvas.setFocus())
        self.menus.timecode.toggled.connect(self._show_line)
        self.transport.fell_silent.connect(shell.notice.tell)
        self.bar.rate.activated.connect(self._set_rate)
        shell.closing.connect(self.transport.close)
        shell.queues.append(PORTAUDIO)

        events = document.events
        events.curve.connect(self._follow_slider, max_args=0)
        shell.follow(self._show_line, events.line, events.sound, events.timebase, events.selection)
        shell.follow(lambda: self.widget.picker.offer_shapes(document.puppet), events.puppet)
        shell.follow(self._show_playhead, events.playhead)
        shell.follow(lambda: self.menus.play.setIcon(icon("pause" if document.playing else "play")), events.playing)

    def _connect_timeline(self) -> None:
        document, requests, canvas = self._document, self.widget.requests, self.widget.canvas
        requests.changing.connect(lambda label, line: document.edit_line(label, line, dragging=True))
        requests.key_dragged.connect(lambda frame: None if document.playing else self.transport.go_to(frame))
        requests.curves_wanted.connect(lambda: self.menus.curves.setChecked(True))
        canvas.menu_opening.connect(self._finish_menu)
        canvas.laid_out.connect(self._note_lanes)
        for view in (self.widget, self.scene_widget):
            view.requests.finished.connect(document.finish_drag)
            view.requests.selected.connect(self._select)
            view.requests.sought.connect(self.transport.go_to)
            view.requests.scrubbed.connect(self.transport.scrub)
            view.requests.scrub_finished.connect(self.transport.end_scrub)
            view.canvas.cancelled.connect(document.cancel_drag)

    def show_view(self) -> None:
        """Show the line's timeline or the scene's, with its length and its playhead."""
        document, view = self._document, self.menus.view
        hidden = self.widget if view is self.scene_widget else self.scene_widget
        had_focus = hidden.canvas.hasFocus()
        if had_focus:
            self._shell.setFocus()  # Or Qt would pass it to a list, which would choose its first row.
        hidden.hide()  # First, or the dock would grow to hold both.
        view.show()
        if had_focus:
            view.canvas.setFocus()
        self.bar.setFocusProxy(view.canvas)
        if state := view.canvas.shown:
            self.bar.show_length(state.label(document.last_frame), document.timebase)
            self.bar.show_range(self.transport.marked if state.selection else None, state.label)
        self.bar.setEnabled(bool(document.duration))
        for source in (self.menus.curves, self.menus.lanes):
            self.bar.buttons[source].setVisible(view is self.widget)
        self._show_playhead()

    def _show_line(self) -> None:
        document, state = self._document, None
        if line := document.line:
            waveform = document.sound.waveform if document.sound else None
            state = TimelineState(line, document.timebase, waveform, document.selected, self.menus.timecode.isChecked())
        self.widget.show_state(state)
        self.show_view()

    def _show_playhead(self) -> None:
        frame, canvas = self._document.frame, self.menus.view.canvas
        canvas.set_playhead(frame)
        self.bar.time.show_time(canvas.shown.label(frame) if canvas.shown else "")

    def _follow_slider(self) -> None:
        if (curve := self._document.curve) and control(*curve).keyable and self.menus.curves.isChecked():
            self.widget.show_curve(*curve)

    def _set_rate(self) -> None:
        self._document.edit("frame rate", self._document.project.with_rate(self.bar.rate.value()))

    def _select(self, span: Span | None) -> None:
        """Set the selection from a span in seconds of the recording, or of the scene."""
        document, start, end = self._document, 0.0, 0.0
        if span:
            origin = document.line.to_line(0) if document.line else 0
            start, end = (min(max(time + origin, 0), float(document.duration)) for time in span)
        document.selection = (start, end) if start < end else None

    def _go_to_typed(self, text: str) -> None:
        document, text = self._document, text.strip()
        try:
            relative = text[:1] in ("+", "-") and text[1:].isdecimal()
            self.transport.go_to(document.frame + int(text) if relative else document.timebase.frame(text))
        except LipwrightError as error:
            self._shell.notice.warn(str(error))

    def _finish_menu(self, menu: QMenu, in_range: bool) -> None:
        if in_range:
            menu.addActions([*self._shell.selection_actions, self.menus.zoom_to_range, self.menus.clear_range])
            menu.addSeparator()
        menu.addActions([self.clipboard.copy, self.clipboard.paste])
        menu.addMenu(self.menus.lanes)

    def _note_lanes(self) -> None:
        """Schedule a resize of the dock, so that several changes of lanes in a row cause only one."""
        if not self._resizing.isActive():
            self._spare_height = self.dock.height() - self._least_height
            if self._least_height and self.widget.canvas.least_height not in (0, self._least_height):
                self._resizing.start()
        self._least_height = self.widget.canvas.least_height or self._least_height

    def _make_room(self) -> None:
        """Grow or shrink the dock by the height of the lanes that appeared or disappeared."""
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self._shell.resizeDocks([self.dock], [self._least_height + self._spare_height], Qt.Orientation.Vertical)
