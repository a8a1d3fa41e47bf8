"""The main window: joins what the user does to the controllers that act on it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, QUrl
from PySide6.QtGui import QCloseEvent, QDesktopServices, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from ...assets import DEFAULT_HEAD
from ...widgets.parts import STRETCH, Text, ask, boxed, row
from ...widgets.path_field import dropped_paths
from ...widgets.status import Activity
from .actions import Actions
from .batcher import Batcher
from .director import Director
from .document import Document, Preview
from .exporter import Exporter
from .model import Model
from .opener import Opener
from .player import SPEAKER
from .rigger import Rigger
from .transport import Transport
from .view import View
from .worker import Worker

SIZE = QSize(1320, 880)


class MainWindow(QMainWindow):
    def __init__(self, model: Model | None = None) -> None:
        super().__init__()
        model = model or Model()
        self.document = Document()
        self.director = Director(self.document, model, self)
        self.rigger = Rigger(self.document, self)
        self.transport = Transport(self.document, self)
        self.exporter = Exporter(self.document, self)
        self.batcher = Batcher(self.document, model, self)
        self.opener = Opener(self.document, self.director, self.rigger, self)
        self.commands = Actions(self)
        self.view = View(self.document, self.commands, self.director.styles)

        self.setCentralWidget(self.view)
        self.setAcceptDrops(True)
        self.resize(SIZE.boundedTo(self.screen().availableSize() * 0.95))
        self.view.viewport.setFocus()
        self._fill_status_bar()
        self._connect_actions()
        self._connect_widgets()
        self._connect_notices()
        self.opener.batch_wanted.connect(self.batcher.show)

    def finish(self, patience: float) -> bool:
        """After closing, wait for the threads: longer for those with drafts to remove. False if any runs on."""
        tidy = all(writer.lane.finished(10 * patience) for writer in self._writers)
        lanes = [SPEAKER, self.view.viewport.renderer.lane, *(worker.lane for worker in self.findChildren(Worker))]
        return tidy and all(lane.finished(patience) for lane in lanes)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        dropped_paths(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.opener.open(dropped_paths(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        writing = any(writer.busy for writer in self._writers)
        may_stop = not writing or ask(self, "An export is still running. Stop it?", "Stop and quit")
        if not (may_stop and self.opener.may_leave_mapping()):
            event.ignore()
            return
        self.transport.pause()
        for worker in self.findChildren(Worker):
            worker.drop()
        self.view.viewport.renderer.close()
        self.exporter.dialog.close()
        self.batcher.dialog.close()

    @property
    def _writers(self) -> list[Worker]:
        return [self.exporter.writing, self.batcher.running]

    def _fill_status_bar(self) -> None:
        bar = self.statusBar()
        bar.setSizeGripEnabled(False)
        self.activities: dict[Worker, Activity] = {}
        for worker in (self.director.reading, self.director.animating, self.rigger.opening, *self._writers):
            self.activities[worker] = Activity()
            worker.report_to(self.activities[worker])
        layout = row(*self.activities.values(), STRETCH, Text("Device", "muted"), self.view.device, spacing=4)
        bar.addPermanentWidget(boxed(layout), 1)

    def _connect_actions(self) -> None:
        actions, document, transport, view = self.commands, self.document, self.transport, self.view
        for action, act in {
            actions.open_audio: self.opener.pick_audio,
            actions.open_character: self.opener.pick_character,
            actions.default_head: partial(self.opener.open, [DEFAULT_HEAD]),
            actions.load_mapping: self.opener.pick_mapping,
            actions.save_mapping: self.opener.save_mapping,
            actions.reset_mapping: self.rigger.reset_mapping,
            actions.leave_mapping: partial(actions.edit_mapping.setChecked, False),
            actions.export: self.exporter.show,
            actions.batch: self.batcher.show,
            actions.quit: self.close,
            actions.undo: document.history.undo,
            actions.redo: document.history.redo,
            actions.resample: document.resample,
            actions.next_style: partial(self.director.step_style, 1),
            actions.previous_style: partial(self.director.step_style, -1),
            actions.play: transport.toggle,
            actions.to_start: partial(transport.go_to, 0),
            actions.to_end: lambda: transport.go_to(document.last_frame),
            actions.next_frame: partial(transport.step, 1),
            actions.previous_frame: partial(transport.step, -1),
            actions.next_second: lambda: transport.step(round(document.rate)),
            actions.previous_second: lambda: transport.step(-round(document.rate)),
            actions.reframe: view.viewport.reframe,
            actions.fit: view.timeline.fit,
            actions.zoom_in: partial(view.timeline.zoom, 2),
            actions.zoom_out: partial(view.timeline.zoom, 0.5),
        }.items():
            action.triggered.connect(lambda _=False, act=act: act())
        actions.edit_mapping.toggled.connect(self._toggle_editor)

    def _connect_widgets(self) -> None:
        document, view = self.document, self.view
        view.timeline.scrub_started.connect(self.transport.begin_scrub)
        view.timeline.scrubbed.connect(self.transport.scrub)
        view.timeline.scrub_finished.connect(self.transport.end_scrub)
        view.bar.rate.activated.connect(lambda: document.history.do("frame rate", "rate", view.bar.rate.value()))
        view.device.activated.connect(lambda: setattr(document, "device", view.device.value()))
        view.panel.channel_chosen.connect(self.director.choose_channel)
        view.panel.style_chosen.connect(self.director.choose_style)
        view.panel.seed_chosen.connect(lambda seed: document.revise("seed", seed=seed))
        view.panel.take_chosen.connect(lambda index: document.history.do("take", "recipe", list(document.takes)[index]))
        view.editor.edited.connect(document.remap)
        view.editor.previewed.connect(lambda *what: setattr(document, "preview", Preview(*what)))

    def _connect_notices(self) -> None:
        notice, director = self.view.notice, self.director
        for failed in (self.opener.sorting.failed, director.failed, self.rigger.failed, self.exporter.failed):
            failed.connect(notice.warn)
        for given_up in (director.reading.failed, director.reading.cancelled):
            given_up.connect(self.view.show_channel)
        self.opener.began.connect(notice.hide)
        self.opener.passed_over.connect(self._offer_batch)
        director.stalled.connect(self._offer_to_animate)
        director.animating.progressed.connect(lambda: notice.withdraw("take"))
        self.document.events.puppet.connect(self._withdraw_mapping_request)
        self.rigger.mute.connect(self._ask_for_mapping)
        self.transport.fell_silent.connect(lambda: notice.tell("No sound device is working, so this plays silently."))
        self.exporter.exported.connect(self._offer_folder)
        self.batcher.reported.connect(lambda sentence: notice.tell(sentence, "Show the lines", self.batcher.show))

    def _toggle_editor(self, shown: bool) -> None:
        self.view.show_editor(shown)
        if shown:
            self.view.editor.preview_channel()
        else:
            self.document.preview = None
            self.view.viewport.setFocus()

    def _ask_for_mapping(self) -> None:
        self.commands.edit_mapping.setChecked(True)
        self.view.notice.tell(
            "No mouth was found on this character: tick the shapes that jawOpen or the visemes drive.", topic="mouth"
        )

    def _withdraw_mapping_request(self) -> None:
        if self.document.puppet and self.document.puppet.speaks:
            self.view.notice.withdraw("mouth")

    def _offer_to_animate(self, reason: str) -> None:
        if reason:
            self.view.notice.tell(reason, "Try again", self.director.animate, "problem", topic="take")
        else:
            self.view.notice.tell("This line is not animated yet.", "Animate", self.director.animate, topic="take")

    def _offer_batch(self, opened: Path) -> None:
        sentence = f"The window holds one line at a time, and has opened {opened.name}."
        self.view.notice.tell(sentence, "Batch their folder…", partial(self.batcher.show, opened.parent))

    def _offer_folder(self, sentence: str, folder: Path) -> None:
        self.view.notice.tell(sentence, "Show folder", partial(QDesktopServices.openUrl, QUrl.fromLocalFile(folder)))
