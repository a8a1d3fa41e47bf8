"""The window's widgets, laid out and kept in step with the document."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from ...assets import SAMPLE_LINE
from ...engine.models.styles import Style
from ...widgets.mapping_editor import MappingEditor
from ...widgets.parts import STRETCH, boxed, column
from ...widgets.performance_panel import PerformancePanel
from ...widgets.status import DevicePicker, Notice
from ...widgets.theme import icon
from ...widgets.timeline import Timeline
from ...widgets.transport_bar import TransportBar
from ...widgets.viewport import Viewport
from .actions import Actions
from .document import Document, Recipe
from .line import Line

PANEL_WIDTH, EDITOR_WIDTH, TIMELINE_HEIGHT = 340, 600, 170


def _describe(recipe: Recipe, open_line: Line) -> str:
    parts, recording = [recipe.style, f"seed {recipe.seed}"], recipe.line.recording
    if recipe.line is not open_line:
        parts += [recording.path.name] + ([f"channel {recording.channel}"] if recording.channel else [])
    return ", ".join(parts)


class View(QSplitter):
    def __init__(self, document: Document, actions: Actions, styles: Sequence[Style]) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._document, self._actions = document, actions
        self._line: Line | None = None
        self.viewport, self.timeline, self.notice, self.device = Viewport(), Timeline(), Notice(), DevicePicker()
        self.bar = TransportBar([actions.to_start, actions.play, actions.to_end], [actions.reframe, actions.fit])
        self.panel = PerformancePanel([(style.name, style.description) for style in styles], actions.resample)
        self.editor = MappingEditor(
            [actions.load_mapping, actions.save_mapping, actions.reset_mapping], actions.leave_mapping
        )
        self._lay_out()

        events = document.events
        for show, causes in (
            (self._show_line, [events.recipe]),
            (self._show_takes, [events.recipe, events.takes]),
            (self._show_pose, [events.shown, events.puppet, events.playhead, events.rate, events.preview]),
            (self._show_position, [events.recipe, events.playhead, events.rate]),
            (self._show_playing, [events.playing]),
            (self._show_mapping, [events.rig, events.kept_mappings]),
            (self._show_account, [events.puppet]),
            (self._show_devices, [events.device, events.devices]),
            (self._show_actions, [document.history.changed]),
        ):
            show()
            for cause in causes:
                cause.connect(show)

    def show_editor(self, shown: bool) -> None:
        """The mapping editor takes the side panel's place."""
        self.panel.setVisible(not shown)
        self.editor.setVisible(shown)
        side = EDITOR_WIDTH if shown else PANEL_WIDTH
        self.setSizes([self.width() - side, side, side])

    def show_channel(self) -> None:
        if line := self._document.line:
            path = line.recording.path
            self.panel.show_line(path.name, line.channels, line.recording.channel, path == SAMPLE_LINE)

    def _lay_out(self) -> None:
        self.viewport.setLayout(column(self.notice, STRETCH, margin=12))
        stage = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        stage.addWidget(self.viewport)
        stage.addWidget(boxed(column(self.bar, self.timeline, spacing=0)))
        stage.setStretchFactor(0, 1)
        stage.setSizes([TIMELINE_HEIGHT, TIMELINE_HEIGHT])
        for part in (stage, self.panel, self.editor):
            self.addWidget(part)
        self.editor.hide()
        self.setStretchFactor(0, 1)
        self.setSizes([PANEL_WIDTH, PANEL_WIDTH, EDITOR_WIDTH])

    def _show_line(self) -> None:
        line = self._document.line
        if line and line is not self._line:
            self._line = line
            self.timeline.set_waveform(line.waveform)
            self.window().setWindowTitle(line.recording.path.name.replace("[*]", "[*][*]"))
            self.show_channel()

    def _show_takes(self) -> None:
        if chosen := self._document.recipe:
            made = list(self._document.takes)
            self.panel.show_choice(chosen.style, chosen.seed)
            self.panel.show_takes(
                [_describe(recipe, chosen.line) for recipe in made], made.index(chosen) if chosen in made else -1
            )

    def _show_pose(self) -> None:
        if (puppet := self._document.puppet) and (pose := self._document.pose()):
            self.viewport.show_pose(puppet, pose)

    def _show_position(self) -> None:
        document = self._document
        self.timeline.set_playhead(document.playhead)
        self.bar.show_position(document.frame, document.rate, document.duration)

    def _show_playing(self) -> None:
        self._actions.play.setIcon(icon("pause" if self._document.playing else "play"))

    def _show_mapping(self) -> None:
        if rig := self._document.rig:
            self.editor.show_mapping(rig.character, rig.mapping, self._document.mapping_unsaved)

    def _show_account(self) -> None:
        if puppet := self._document.puppet:
            self.editor.show_account(puppet.account())

    def _show_devices(self) -> None:
        document = self._document
        self.device.show_devices(document.device, document.devices.available, document.devices.in_use)

    def _show_actions(self) -> None:
        document, actions = self._document, self._actions
        for action, verb, commands in (
            (actions.undo, "&Undo", document.history.done),
            (actions.redo, "&Redo", document.history.undone),
        ):
            action.setEnabled(bool(commands))
            action.setText(f"{verb} {commands[-1].label}" if commands else verb)
        for action in (actions.play, actions.to_start, actions.to_end, actions.resample, actions.export):
            action.setEnabled(document.line is not None)
        for action in (actions.edit_mapping, actions.load_mapping, actions.save_mapping, actions.reset_mapping):
            action.setEnabled(document.rig is not None)
