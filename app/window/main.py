"""The main window: creates the controllers, and asks before it closes."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...widgets.parts import STRETCH, action_button, ask, column, row
from ...widgets.path_field import dropped_paths
from ...widgets.welcome import Welcome
from .character.loader import CharacterLoader
from .character.mapping import MappingMode
from .character.menu import CharacterMenu
from .character.rigging import Rigging
from .files.opener import Opener
from .files.project_controller import ProjectController
from .help import Help
from .layout import DockLayout
from .lines.audio_files import AudioFiles
from .lines.details import LineDetails
from .lines.line_list import LineList
from .lines.relinker import Relinker
from .lines.transcripts import Transcripts
from .live.mode import Live
from .live.streamer import Streamer
from .output.batch import BatchExport
from .output.export import Export
from .output.video import DUB, PORTRAIT, VideoExport
from .performance.apply_to_all import ApplyToAll
from .performance.controls import Controls
from .performance.custom_styles import CustomStyles
from .performance.first_takes import FirstTakes
from .performance.model_cache import ModelCache
from .performance.model_choice import ModelChoice
from .performance.take_generator import TakeGenerator
from .performance.takes import Takes
from .scene.cast import Cast
from .scene.importer import SceneImporter
from .scene.timeline import SceneTimelineController
from .scene.voices import Voices
from .shell import Shell
from .timeline.dock import TimelineDock
from .viewport.controller import ViewportController
from .worker import Worker


class MainWindow(Shell):
    def __init__(self, model: ModelCache | None = None) -> None:
        super().__init__()
        model = model or ModelCache()
        self._closed = False
        # Each adds to the menus, which are therefore in this order.
        self.view = ViewportController(
            self
        )  # First, so that the picture is being drawn while the panels follow an edit.
        self.project_controller = ProjectController(self)
        self._add_undo()
        self.audio_files = AudioFiles(self)
        self.relinker = Relinker(self, self.audio_files, model)
        self.character_loader = CharacterLoader(self, self.relinker.locate)
        self.opener = Opener(self, self.project_controller, self.audio_files, self.character_loader)
        self.model_choice = ModelChoice(self, model)
        self.take_generator = TakeGenerator(self, model)
        self.first_takes = FirstTakes(self, model, self.take_generator)
        self.lines = LineList(self, self.audio_files, self.relinker)
        self.line_details = LineDetails(self, self.lines, self.relinker)
        self.transcripts = Transcripts(self, self.line_details.panel, model, self.take_generator)
        self.apply_to_all = ApplyToAll(self, model, self.take_generator)
        self.takes = Takes(self, self.take_generator)
        self.custom_styles = CustomStyles(self, self.take_generator, model, self.takes.panel)
        self.controls = Controls(self)
        self.timeline = TimelineDock(self)
        self.live = Live(self, self.take_generator, self.audio_files)
        self.streamer = Streamer(self)
        self.character_menu = CharacterMenu(self, self.character_loader)
        self.mapping = MappingMode(self, self.character_loader)
        self.rigging = Rigging(self, self.character_loader)
        self.cast = Cast(
            self, model, self.take_generator, self.character_loader, self.character_menu.open, self.mapping.edit
        )
        self.scene_timeline, self.voices = SceneTimelineController(self, self.timeline), Voices(self)
        self.scene_importer = SceneImporter(self, self.project_controller, model)
        self.export = Export(self, self.character_loader)
        self.batch = BatchExport(self, model, self.take_generator)
        self.dub, self.portrait = VideoExport(self, DUB), VideoExport(self, PORTRAIT)
        self.help = Help(self)
        self.menus["File"].addSeparator()
        self.action("File", "&Quit", self.close, "Ctrl+Q")

        self.opener.styles_wanted.connect(self.custom_styles.open)
        self.opener.scene_wanted.connect(self.scene_importer.open)
        self.opener.batch_wanted.connect(self.batch.show)
        self.timeline.widget.requests.transcript_wanted.connect(self.line_details.begin_transcript)
        self.live.beginning.connect(self.view.tools.choose_orbit)
        self.live.beginning.connect(lambda: self.mapping.edit.setChecked(False))
        self.setAcceptDrops(True)
        self._add_view()
        self._add_toolbar()
        self.dock_layout = DockLayout(self)
        self.cast.show_dock()
        self.dock_layout.reset.triggered.connect(self.cast.show_dock)

    def finish(self, timeout: float) -> bool:
        """Wait for the threads after closing, longer for those that write files. Return False if any still runs."""
        tidy = all(writer.queue.finished(10 * timeout) for writer in (*self.writers, self.project_controller.saving))
        queues = [*self.queues, *(worker.queue for worker in self.findChildren(Worker))]
        return tidy and all(queue.finished(timeout) for queue in queues)

    def abandon(self) -> None:
        """Close without asking. Unsaved work is left for the next window to offer."""
        self.project_controller.set_aside()
        self._shut()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        dropped_paths(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.open(dropped_paths(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closed:
            return
        event.ignore()
        writing = any(writer.busy for writer in self.writers)
        if not writing or ask(self, "An export is still running. Stop it?", "Stop and quit"):
            self.project_controller.leave(self._shut)
        event.setAccepted(self._closed)

    def _shut(self) -> None:
        """Stop all work, save the layout and close. Call it only once any save has ended."""
        if not self._closed:
            self._closed = True
            self.document.playing = False
            self.closing.emit()
            for worker in self.findChildren(Worker):
                worker.retire()
            self.dock_layout.remember()
            self.settings.sync()
            self.close()

    def _add_undo(self) -> None:
        document = self.document
        self.undo = self.action("Edit", "&Undo", document.undo, "Ctrl+Z", "undo")
        self.redo = self.action("Edit", "&Redo", document.redo, "Ctrl+Shift+Z Ctrl+Y", "redo")
        self.follow(self._name_steps, document.stepped, document.events.live)

    def _name_steps(self) -> None:
        history = self.document.history
        for action, verb, steps in ((self.undo, "&Undo", history.done), (self.redo, "&Redo", history.undone)):
            action.setEnabled(bool(steps) and not self.document.live)
            action.setText(f"{verb} {steps[-1].label}" if steps else verb)
            action.setStatusTip(action.text().removeprefix("&"))

    def _add_view(self) -> None:
        """Add the viewport, with the notice and the welcome panel over it."""
        self.view.rows.addWidget(self.live.bar)
        self.setCentralWidget(self.view.widget)
        self.welcome = Welcome(self.lines.add, self.project_controller.open_action, self.lines.sample)
        floating = column(self.notice, STRETCH, row(STRETCH, self.welcome, STRETCH), 12, margin=12)
        self.view.viewport.setLayout(floating)
        self.view.viewport.setFocus()
        busy = (self.opener.classifying, self.project_controller.opening, self.audio_files.adding)

        def greet() -> None:
            empty = not (self.document.duration or self.document.live)
            self.welcome.setVisible(empty and not any(worker.busy for worker in busy))

        self.follow(greet, self.document.events.line_id, self.document.events.speaker, self.document.events.live)
        for worker in busy:
            worker.idle.connect(greet)
            worker.progressed.connect(greet)

    def _add_toolbar(self) -> None:
        bar = self.toolbar = self.addToolBar("Tools")
        bar.setObjectName("tools")
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        bar.setIconSize(QSize(18, 18))
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for group in (
            (self.project_controller.open_action, self.project_controller.save_action),
            (self.undo, self.redo),
            (self.character_menu.open, self.mapping.edit),
            (self.live.action, self.streamer.start),
        ):
            if bar.actions():
                bar.addSeparator()
            bar.addActions(group)
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(spacer)
        bar.addAction(self.batch.action)
        self.export_button = action_button(self.export.action, "primary")
        bar.addWidget(self.export_button)
