"""Runs the export dialog: shows the size of an export, asks before replacing files, and writes it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QLocale, QObject, QUrl
from PySide6.QtGui import QDesktopServices

from ....engine.errors import LipwrightError
from ....engine.formats import FORMATS, ExportOptions, body_clips, estimate_size, export, would_replace
from ....engine.jobs.file_names import file_names, unique_names
from ....engine.progress import Progress
from ....engine.project import Line
from ....widgets.dialogs.export import ExportDialog
from ....widgets.parts import ask, counted
from ....widgets.theme import COLORS, icon
from ..character.loader import CharacterLoader
from ..shell import Shell
from ..worker import Worker
from .writing import replacing_question, writer_for

if TYPE_CHECKING:
    from ....engine.audio.mix import Sound
    from ....engine.face.puppet import Puppet
    from ....engine.face.take import Animation
    from ....engine.formats.table import Format
    from ....engine.scene.film import Film


class ExportRequest(NamedTuple):
    """One file's export, fixed when it is requested. Later edits in the window do not change it."""

    take: Animation
    sound: Sound
    path: Path
    puppet: Puppet
    options: ExportOptions
    line: Line | None = None
    film: Film | None = None


class Export(QObject):
    def __init__(self, shell: Shell, loader: CharacterLoader) -> None:
        super().__init__(shell)
        self.dialog = ExportDialog(shell)
        self.writing, self.measuring = writer_for(self.dialog, shell), Worker(self)
        self.planning, self.listing = Worker(self), Worker(self)
        self._document, self._notice, self._loader = shell.document, shell.notice, loader
        self._settings = shell.settings
        self._offered: tuple[object, ...] = ()
        self._offered_folder: Path | None = None
        self.action = shell.action(
            "File", "&Export…", self.show, "Ctrl+E", tip="Export this line, or all of them", short="Export…",
            enabled=lambda: shell.document.project.lines,
        )  # fmt: skip
        self.action.setIcon(icon("export", COLORS.ink))
        self.dialog.form.format.set_value(FORMATS.get(str(self._settings.value("export/format"))))
        self.dialog.form.preset.set_value(self._settings.value("export/preset"))

        self.dialog.start.clicked.connect(self._check)
        self.dialog.changed.connect(self._describe)
        self.dialog.lines.currentIndexChanged.connect(self._follow_document)
        self.dialog.form.format_changed.connect(self._list_body_clips)
        for worker in (self.measuring, self.listing):
            worker.failed.connect(self.dialog.complain)
        self.planning.failed.connect(self._refuse)
        events = self._document.events
        shell.follow(
            self._follow_document, events.project, events.line_id, events.puppet, events.puppets, events.problems
        )
        shell.follow(self._list_body_clips, events.puppet, events.body_clip)

    def show(self) -> None:
        self.dialog.bring_up()
        self._follow_document()
        self._list_body_clips()

    def _list_body_clips(self) -> None:
        form = self.dialog.form
        self.listing.drop()
        if self.dialog.isVisible() and (puppet := self._loader.puppet):
            chosen = form.format.value()
            offer = partial(form.set_body_clips, shown=self._document.body_clip)
            self.listing.start("", lambda progress: body_clips(puppet, chosen), offer)

    def _follow_document(self) -> None:
        document, dialog, line = self._document, self.dialog, self._document.line
        if not dialog.isVisible():
            return
        project = document.project
        dialog.offer_scopes(len(project.used_lines), line is not None, bool(project.speakers))
        line = line if dialog.lines.value() in ("line", "lines") else None
        if (offered := (document.path, line and (line.id, line.name))) != self._offered:
            # Exports go beside the user's files until they pick a folder.
            self._offered, folder = offered, dialog.folder()
            if folder == self._offered_folder:
                is_output_offered = folder and dialog.output.path() == folder
                folder = self._offered_folder = document.folder or dialog.file.folder
                if is_output_offered:
                    dialog.output.set_path(folder)
            name = file_names(project)[line.id] if line else document.path.stem if document.path else "scene"
            dialog.offer(folder or dialog.file.folder, name)
        dialog.form.set_line(line.duration if line else document.scene.duration, project.timebase(line))
        dialog.form.set_window_rate(document.rate)
        self._describe()

    @property
    def _is_scene(self) -> bool:
        return self.dialog.lines.value() in ("speakers", "scene")

    def _lines(self) -> Sequence[Line]:
        document = self._document
        if self.dialog.lines.value() == "line":
            return [document.line] if document.line else []
        return document.scene.lines if self._is_scene else document.project.used_lines

    def _speakers(self) -> list[str | None]:
        if self._is_scene:
            return [speaker.id for speaker in self._document.project.speakers]
        return list(dict.fromkeys(line.speaker for line in self._lines()))

    def _plan(self) -> Callable[[], list[ExportRequest]]:
        """Read the dialog, and return a function that makes the requests. Hundreds take too long for the UI thread."""
        project, is_scene = self._document.project, self._is_scene
        if not (lines := self._lines()):
            raise LipwrightError("There is no line to export.")
        if waiting := next((line for line in lines if not line.variant), None):
            raise LipwrightError(f"{waiting.name} is not animated yet.")
        puppets = {id: self._puppet_of(id) for id in self._speakers()}
        if (path := self.dialog.destination()) is None:
            raise LipwrightError("Choose where to export to.")
        options, extension = self.dialog.form.options(), self.dialog.form.format.value().extension
        names = unique_names(project.speakers) if is_scene else file_names(project)
        paths = {id: path / (name + extension) if self.dialog.exports_all else path for id, name in names.items()}
        if is_scene:
            return self._plan_scene(paths, puppets, project.export_options(None, options))
        return lambda: [
            ExportRequest(
                project.directed(line).animation(), line.soundtrack, paths[line.id], puppets[line.speaker],
                project.export_options(line, options), line,
            )
            for line in lines
        ]  # fmt: skip

    def _plan_scene(
        self, paths: dict[str, Path], puppets: dict[str | None, Puppet], options: ExportOptions
    ) -> Callable[[], list[ExportRequest]]:
        from ....engine.scene.film import Film

        document, scene = self._document, self._document.scene
        silent = {media for media, state in document.states.items() if state != "intact"}
        film = None if self.dialog.exports_all else Film(scene, document.shown_view, puppets.get)
        is_own = not film and self.dialog.own_sound.isChecked()

        def request(id: str) -> ExportRequest:
            sound = scene.sound(id if is_own else None, silent)
            return ExportRequest(scene.animation(id), sound, paths[id], puppets[id], options, film=film)

        return lambda: [request(id) for id in list(paths)[: 1 if film else None]]

    def _puppet_of(self, id: str | None) -> Puppet:
        if puppet := self._loader.puppet_of(id):
            return puppet
        speaker = self._document.project.speaker(id)
        whose = f"{speaker.name}'s" if speaker else "The"
        raise LipwrightError(f"{whose} character is not open yet.")

    def _replan(self) -> Callable[[], list[ExportRequest]] | None:
        """Stop measuring the last plan, and return a new one. If there is nothing to export, say why."""
        self.planning.drop()
        self.measuring.drop()
        try:
            return self._plan()
        except LipwrightError as error:
            self._refuse(str(error))
            return None

    def _describe(self) -> None:
        if not (plan := self._replan()):
            return
        form, warning = self.dialog.form.format.value(), self._warning()

        def count(progress: Progress) -> tuple[list[ExportRequest], str]:
            return (requests := plan()), _extent(requests, form)

        def measure(planned: tuple[list[ExportRequest], str]) -> None:
            requests, extent = planned
            self.dialog.say(f"{extent}…", ready=not form.sequence)
            self.measuring.start("", partial(_measure, requests), partial(show_size, extent))

        def show_size(extent: str, size: int) -> None:
            sized = f"{extent}, about {_size_text(size)}" if size else extent
            self.dialog.say(f"{sized}.{warning}", problem=bool(warning))

        self.planning.start("", count, measure, deferred=True)

    def _refuse(self, reason: str) -> None:
        self.dialog.say(reason, problem=True, ready=False)

    def _warning(self) -> str:
        """Name the speakers in the export whose characters cannot visibly speak, and a scene's first problem."""
        project, problems = self._document.project, self._document.problems
        mute = [project.speaker(id) for id in self._speakers() if not self._puppet_of(id).speaks]
        names = " and of ".join(speaker.name if speaker else "this character" for speaker in mute)
        warning = f" The mouth of {names} will not visibly open: check the mapping." if mute else ""
        return f"{warning} {problems[0].sentence}" if self._is_scene and problems else warning

    def _check(self) -> None:
        self._document.commit()
        if not (plan := self._replan()):
            return

        def check(progress: Progress) -> tuple[list[ExportRequest], str | None]:
            return (requests := plan()), _question(requests)

        self.writing.start("Exporting", check, lambda checked: self._write(*checked))

    def _write(self, requests: list[ExportRequest], question: str | None) -> None:
        if question and not ask(self.dialog, question, "Replace"):
            self._describe()
            return
        document = self._document
        inputs = [
            *(media.path for media in document.project.media),
            *self._loader.mapping_files,
            document.path,
        ]
        work = partial(_export, requests, [path for path in inputs if path], bool(question))
        self.writing.start(f"Writing {requests[0].path.name}", work, self._written)

    def _written(self, files: list[Path]) -> None:
        self.dialog.accept()
        self._settings.setValue("export/format", self.dialog.form.format.value().name)
        self._settings.setValue("export/preset", self.dialog.form.preset.value() or "")
        others = f" and {counted(len(files) - 1, 'more file')}" if files[1:] else ""
        reveal = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(files[0].parent))
        self._notice.tell(f"Exported {files[0].name}{others}.", "Show folder", reveal)


def _extent(requests: list[ExportRequest], form: Format) -> str:
    """Count an export's files and frames, in words."""
    frames = 0
    for each in requests:
        rate = each.options.settled(form).fps if "fps" in form.options else None
        frames += len(each.options.frames(each.take.duration, rate or each.take.rate))
    files = f"{counted(len(requests), 'line' if requests[0].line else 'speaker')}, " if requests[1:] else ""
    return files + counted(frames, "frame") + (", a file for each" if form.sequence else "")


def _measure(requests: list[ExportRequest], progress: Progress) -> int:
    size = 0
    for each in requests:
        progress("", 0)
        size += estimate_size(each.take, each.puppet, each.options, each.path) or 0
    return size


def _question(requests: list[ExportRequest]) -> str | None:
    for line, options in ((each.line, each.options) for each in requests if each.line):
        if (options.audio or options.format == "mp4") and (state := line.audio.file.state()) != "intact":
            raise LipwrightError(f"This export has sound, but the audio of {line.name} is {state}: relink it first.")
    return replacing_question([file for each in requests for file in would_replace(each.path, each.options)])


def _export(requests: list[ExportRequest], inputs: list[Path], force: bool, progress: Progress) -> list[Path]:
    files = []
    for number, (take, sound, path, puppet, options, _, film) in enumerate(requests):

        def report(task: str, share: float, number: int = number) -> None:
            progress(task, (number + share) / len(requests))

        pictures = film.pictures if film else None
        files += export(
            take, path, puppet, options, sound, progress=report, inputs=inputs, force=force, pictures=pictures
        )
    return files


def _size_text(size: int) -> str:
    return QLocale.c().formattedDataSize(size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
