"""The main window: mounts the controllers, lays out their docks, and asks before it closes."""

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...widgets.parts import STRETCH, action_button, ask, column, row
from ...widgets.path_field import dropped_paths
from ...widgets.welcome import Welcome
from .acting.controls import Controls
from .acting.model import Model
from .acting.model_choice import ModelChoice
from .acting.own_styles import OwnStyles
from .acting.take_maker import TakeMaker
from .acting.takes import Takes
from .character.loader import CharacterLoader
from .character.mapping import MappingMode
from .files.filer import Filer
from .files.opener import Opener
from .lines.audio_files import AudioFiles
from .lines.line_list import Lines
from .lines.relinker import Relinker
from .live.mode import Live
from .live.streamer import Streamer
from .output.batch import BatchExport
from .output.export import Export
from .output.real_faces import DUB, PORTRAIT, RealFaceExport
from .shell import Shell
from .stage.stage import Stage
from .timeline.dock import TimelineDock
from .worker import Worker

SIZE = QSize(1440, 900)
SIDE_WIDTH, LINES_HEIGHT = 268, 170
INSPECTORS = ("emotion", "head", "face", "line")
LAYOUT_VERSION = 1


class MainWindow(Shell):
    def __init__(self, model: Model | None = None) -> None:
        super().__init__()
        model = model or Model()
        self.stage = Stage(self)  # First, so that the picture is being drawn while the panels follow an edit.
        self.filer = Filer(self)
        self._add_history()
        self.audio_files = AudioFiles(self)
        self.relinker = Relinker(self, self.audio_files, model)
        self.character_loader = CharacterLoader(self, self.relinker.locate)
        self.model_choice = ModelChoice(self, model)
        self.take_maker = TakeMaker(self, model)
        self.opener = Opener(self, self.filer, self.audio_files, self.character_loader)
        self.lines = Lines(self, self.audio_files, self.relinker, self.take_maker)
        self.takes = Takes(self, self.take_maker)
        self.own_styles = OwnStyles(self, self.take_maker, model, self.takes.panel)
        self.controls = Controls(self)
        self.timeline = TimelineDock(self)
        self.live = Live(self, self.take_maker, self.audio_files)
        self.streamer = Streamer(self)
        self.mapping = MappingMode(self, self.character_loader)
        self.export = Export(self, self.character_loader)
        self.batch = BatchExport(self, model, self.take_maker)
        self.opener.styles_wanted.connect(self.own_styles.open)
        self.dub, self.portrait = RealFaceExport(self, DUB), RealFaceExport(self, PORTRAIT)
        self.opener.batch_wanted.connect(self.batch.show)
        self.live.beginning.connect(self.stage.tools.put_down)
        self.live.beginning.connect(lambda: self.mapping.edit.setChecked(False))
        self._released = False
        vars(self).update(director=self.take_maker, library=self.audio_files, rigger=self.character_loader)
        vars(self).update(sequencer=self.timeline, mapper=self.mapping, chooser=self.model_choice, exporter=self.export)

        self.menus["File"].addSeparator()
        self.action("File", "&Quit", self.close, "Ctrl+Q")
        self.setAcceptDrops(True)
        self._add_stage()
        self._add_toolbar()
        self._lay_out()

    def finish(self, patience: float) -> bool:
        """After closing, wait for the threads: longer for those with files to tidy. False if any runs on."""
        tidy = all(writer.queue.finished(10 * patience) for writer in (*self._writers, self.filer.saving))
        queues = [*self.queues, *(worker.queue for worker in self.findChildren(Worker))]
        return tidy and all(queue.finished(patience) for queue in queues)

    def abandon(self) -> None:
        """Close without asking. Unsaved work is left for the next window to offer."""
        self.filer.set_aside()
        self._shut()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        dropped_paths(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.open(dropped_paths(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()
        writing = any(writer.busy for writer in self._writers)
        if not writing or ask(self, "An export is still running. Stop it?", "Stop and quit"):
            self.filer.leave(self._shut)
        event.setAccepted(self._released)

    @property
    def _writers(self) -> list[Worker]:
        return [self.export.writing, self.batch.running, self.dub.writing, self.portrait.writing]

    def _shut(self) -> None:
        """At once, or when a save that the user asked for has ended."""
        if not self._released:
            self._released = True
            self.document.playing = False
            self.closing.emit()
            for worker in self.findChildren(Worker):
                worker.retire()
            self.settings.setValue("geometry", self.saveGeometry())
            self.settings.setValue("docks", self.saveState(LAYOUT_VERSION))
            self.settings.sync()
            self.close()

    def _add_history(self) -> None:
        document = self.document
        self.undo = self.action("Edit", "&Undo", document.undo, "Ctrl+Z", "undo")
        self.redo = self.action("Edit", "&Redo", document.redo, "Ctrl+Shift+Z Ctrl+Y", "redo")
        self.menus["Edit"].addSeparator()
        self.follow(self._name_steps, document.stepped, document.events.live)

    def _name_steps(self) -> None:
        history = self.document.history
        for action, verb, steps in ((self.undo, "&Undo", history.done), (self.redo, "&Redo", history.undone)):
            action.setEnabled(bool(steps) and not self.document.live)
            action.setText(f"{verb} {steps[-1].label}" if steps else verb)

    def _add_stage(self) -> None:
        """The notice and the welcome float over the face."""
        self.stage.rows.addWidget(self.live.bar)
        self.setCentralWidget(self.stage.widget)
        self.welcome = Welcome(self.lines.add, self.filer.open_action, self.lines.sample)
        floating = column(self.notice, STRETCH, row(STRETCH, self.welcome, STRETCH), 12, margin=12)
        self.stage.viewport.setLayout(floating)
        self.stage.viewport.setFocus()
        busy = (self.opener.sorting, self.filer.opening, self.audio_files.adding)

        def greet() -> None:
            empty = not (self.document.line or self.document.live)
            self.welcome.setVisible(empty and not any(worker.busy for worker in busy))

        self.follow(greet, self.document.events.line_id, self.document.events.live)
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
            (self.filer.open_action, self.filer.save_action),
            (self.undo, self.redo),
            (self.mapping.open_character, self.mapping.edit),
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

    def _lay_out(self) -> None:
        first, *others = (self.docks[name] for name in INSPECTORS)
        for dock in others:
            self.tabifyDockWidget(first, dock)
        first.raise_()
        self.resize(SIZE.boundedTo(self.screen().availableSize() * 0.97))
        lines, takes = self.docks["lines"], self.docks["takes"]
        self.resizeDocks([lines, first], [SIDE_WIDTH, SIDE_WIDTH], Qt.Orientation.Horizontal)
        self.resizeDocks([lines, takes], [LINES_HEIGHT, 3 * LINES_HEIGHT], Qt.Orientation.Vertical)
        usual = self.saveState(LAYOUT_VERSION)
        self.menus["View"].addSeparator()
        self.menus["View"].addMenu(self.panels_menu)
        self.reset_layout = self.action("View", "Reset the &layout", lambda: self.restoreState(usual, LAYOUT_VERSION))
        geometry, docks = self.settings.value("geometry"), self.settings.value("docks")
        if isinstance(geometry, QByteArray) and isinstance(docks, QByteArray):
            self.restoreGeometry(geometry)
            self.restoreState(docks, LAYOUT_VERSION)
