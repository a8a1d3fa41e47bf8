"""The main window: joins what the user does to the controllers that act on it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QCloseEvent, QDesktopServices, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from ...assets import ASSETS, DEFAULT_HEAD, SAMPLE_LINE
from ...engine.jobs.folder import RECORDING_EXTENSIONS
from ...widgets.parts import STRETCH, Text, ask, boxed, row
from ...widgets.path_field import documents, pick_destination, pick_file
from ...widgets.status import Activity
from .actions import Actions
from .batcher import Batcher
from .director import Director
from .document import Document, Preview
from .exporter import Exporter
from .intake import Kind, sort_paths
from .model import Model
from .player import device_released
from .rigger import Rigger
from .transport import Transport
from .view import View
from .worker import Worker

SIZE = QSize(1320, 880)
AUDIO = f"Sound and video ({' '.join(f'*{extension}' for extension in sorted(RECORDING_EXTENSIONS))})"
CHARACTERS = "Characters (*.glb *.gltf *.vrm *.fbx *.obj)"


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
        self.sorting = Worker(self)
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

    def open(self, paths: list[Path], or_sample: bool = False) -> None:
        """Open each path as what it is. With `or_sample`, the sample line stands in if none of them is audio."""
        self.sorting.start("", partial(sort_paths, paths), partial(self._open_sorted, or_sample))

    def finish(self, patience: float) -> bool:
        """After closing, wait for the threads: longer for those with drafts to remove. False if any runs on."""
        return (
            all(writer.finished(10 * patience) for writer in self._writers)
            and all(worker.finished(patience) for worker in self.findChildren(Worker))
            and self.view.viewport.renderer.finished(patience)
            and device_released(patience)
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # After a move, a file manager deletes the original.
        event.accept()
        self.open([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        writing = any(writer.busy for writer in self._writers)
        if (writing and not ask(self, "An export is still running. Stop it?", "Stop and quit")) or not self._settle():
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
            actions.open_audio: partial(self._browse, "Open audio", AUDIO),
            actions.open_character: partial(self._browse, "Open a character", CHARACTERS),
            actions.default_head: partial(self.open, [DEFAULT_HEAD]),
            actions.load_mapping: self._load_mapping,
            actions.save_mapping: self._save_mapping,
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
        for failed in (self.sorting.failed, director.failed, self.rigger.failed, self.exporter.failed):
            failed.connect(notice.warn)
        for given_up in (director.reading.failed, director.reading.cancelled):
            given_up.connect(self.view.show_channel)
        director.stalled.connect(self._offer_to_animate)
        director.animating.progressed.connect(lambda: notice.withdraw("take"))
        self.document.events.puppet.connect(self._withdraw_mapping_request)
        self.rigger.mute.connect(self._ask_for_mapping)
        self.transport.fell_silent.connect(lambda: notice.tell("No sound device is working, so this plays silently."))
        self.exporter.exported.connect(self._offer_folder)
        self.batcher.reported.connect(lambda sentence: notice.tell(sentence, "Show the lines", self.batcher.show))

    def _browse(self, title: str, kinds: str) -> None:
        if path := pick_file(self, self.document.folder or documents(), title, kinds):
            self.open([path])

    def _open_sorted(self, or_sample: bool, kinds: dict[Kind, list[Path]]) -> None:
        self.view.notice.hide()
        usual = {Kind.AUDIO: SAMPLE_LINE} if or_sample else {}
        if not (self.document.rig or self.rigger.opening.busy):
            usual[Kind.CHARACTER] = DEFAULT_HEAD
        first = usual | {kind: paths[0] for kind, paths in kinds.items()}
        if Kind.CHARACTER in first:
            if self._settle():
                self.rigger.open(first[Kind.CHARACTER], first.get(Kind.MAPPING))
        elif Kind.MAPPING in first and self._settle():
            self.rigger.load_mapping(first[Kind.MAPPING])
        if Kind.AUDIO in first:
            self.director.open(first[Kind.AUDIO])
        if Kind.BATCH in first:
            self.batcher.show(first[Kind.BATCH])
        if len(kinds.get(Kind.AUDIO, ())) > 1:
            sentence = f"The window holds one line at a time, and has opened {first[Kind.AUDIO].name}."
            self.view.notice.tell(sentence, "Batch their folder…", partial(self.batcher.show, first[Kind.AUDIO].parent))

    def _settle(self) -> bool:
        """Whether the mapping may be left behind: it has no edits, or the user has saved them or let them go."""
        if not self.document.mapping_unsaved:
            return True
        answer = ask(self, "The mapping has edits that are not saved.", "Save…", "Discard")
        return self._save_mapping() if answer == "Save…" else answer is not None

    def _mapping_path(self) -> Path:
        source = rig.character.source if (rig := self.document.rig) else None
        if source is None or source.is_relative_to(ASSETS):
            return documents() / "head.mapping.json"
        return source.with_name(f"{source.stem}.mapping.json")

    def _save_mapping(self) -> bool:
        path = pick_destination(self, self._mapping_path(), "Save the mapping")
        return path is not None and self.rigger.save_mapping(path)

    def _load_mapping(self) -> None:
        if path := pick_file(self, self._mapping_path().parent, "Load a mapping", "Mappings (*.json)"):
            self._open_sorted(False, {Kind.MAPPING: [path]})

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

    def _offer_folder(self, sentence: str, folder: Path) -> None:
        self.view.notice.tell(sentence, "Show folder", partial(QDesktopServices.openUrl, QUrl.fromLocalFile(folder)))
