"""Runs the dialogs that dub footage and animate a portrait. Only their worker threads import engine/video."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices

from ....engine.errors import LipwrightError
from ....engine.jobs.file_names import file_names
from ....engine.progress import Progress
from ....engine.project import Line
from ....engine.timing.rates import frame_count
from ....widgets.dialogs.video import VideoDialog, Wording
from ....widgets.parts import ask, counted
from ..shell import Shell
from ..worker import Worker
from .writing import replacing_question, writer_for

if TYPE_CHECKING:
    from ....engine.video.writer import Subject

TRACKED_BY = 20
"""Seconds. The tracked length is rounded up to this, so that another line or a trim seldom needs new tracking."""


class SubjectSource(NamedTuple):
    """The inputs that a `Subject` is built from."""

    path: Path
    face: int | None
    seconds: int | None
    cartoon: bool
    device: str


def _footage(source: SubjectSource, progress: Progress) -> Subject:
    from ....engine.video.dub import Dubbing

    return Dubbing(source.path, source.face, seconds=source.seconds, device=source.device, progress=progress)


def _portrait(source: SubjectSource, progress: Progress) -> Subject:
    from ....engine.video.portrait import Portrait

    return Portrait(source.path, source.face, cartoon=source.cartoon, device=source.device, progress=progress)


class VideoKind(NamedTuple):
    wording: Wording
    subject: Callable[[SubjectSource, Progress], Subject]
    is_footage: bool


DUB = VideoKind(
    Wording(
        "Dub footage",
        "Dub",
        "Footage",
        "A video of someone who faces the camera",
        "Videos (*.mp4 *.mov *.m4v *.mkv *.webm *.avi *.flv *.mts *.mxf)",
    ),
    _footage,
    is_footage=True,
)
PORTRAIT = VideoKind(
    Wording(
        "Animate a portrait",
        "Animate",
        "Portrait",
        "A photograph of someone who faces the camera",
        "Pictures (*.jpg *.jpeg *.png *.webp *.tif *.tiff *.bmp)",
    ),
    _portrait,
    is_footage=False,
)


class VideoExport(QObject):
    def __init__(self, shell: Shell, kind: VideoKind) -> None:
        super().__init__(shell)
        self.dialog = dialog = VideoDialog(shell, kind.wording, kind.is_footage)
        self.opening, self.drawing, self.writing = Worker(self), Worker(self), writer_for(dialog, shell)
        self.action = shell.action("File", f"{kind.wording.title}…", self.show, enabled=lambda: shell.document.line)
        self._kind, self._document, self._notice = kind, shell.document, shell.notice
        self._source: SubjectSource | None = None
        self._subject: Subject | None = None
        self._offered: Path | None = None
        self._shown: Line | None = None

        dialog.start.clicked.connect(self._start)
        dialog.source.changed.connect(self._follow_source)
        dialog.face.activated.connect(self._follow)
        dialog.cartoon.toggled.connect(self._follow)
        self.opening.report_to(dialog.activity)
        self.opening.failed.connect(dialog.complain)
        self.opening.cancelled.connect(lambda: dialog.say("Cancelled."))
        self.drawing.failed.connect(dialog.complain)
        self.writing.idle.connect(self._follow_changed_line)
        events = self._document.events
        shell.follow(self._follow, events.line, events.speaker, events.playhead, events.playing, events.device)

    def show(self) -> None:
        self.dialog.bring_up()
        self._follow()

    def _follow_source(self) -> None:
        self.dialog.offer_faces(0)
        self._follow()

    def _follow_changed_line(self) -> None:
        """Show a line that was chosen or edited while the video was being written."""
        if self._document.line is not self._shown:
            self._follow()

    def _follow(self) -> None:
        dialog, line, path = self.dialog, self._document.line, self.dialog.source.path()
        if not dialog.isVisible() or self.writing.busy or self._document.playing:
            return
        self._shown = line
        if not (line and line.variant):
            dialog.say(f"{line.name} is not animated yet." if line else "There is no line.", ready=False)
        elif not (path and path.is_file()):
            self._open_source(None)
            dialog.say(
                f"{path} is not a file." if path else "Use only the faces of people who agree.", bool(path), False
            )
        else:
            self._offer(path, line)
            seconds = TRACKED_BY * math.ceil(line.duration / TRACKED_BY) if self._kind.is_footage else None
            face, cartoon = dialog.face.value(), dialog.cartoon.isChecked()
            self._open_source(SubjectSource(path, face, seconds, cartoon, self._document.device))
            if self._subject:
                self._preview(self._subject, self._document.project.directed(line))

    def _offer(self, path: Path, line: Line) -> None:
        """Suggest an output file beside the source, unless the user has named one."""
        if self.dialog.file.path() in (None, self._offered):
            self._offered = path.with_name(f"{path.stem} - {file_names(self._document.project)[line.id]}.mp4")
            self.dialog.file.set_path(self._offered)

    def _open_source(self, source: SubjectSource | None) -> None:
        if source != self._source:
            self._source, self._subject = source, None
            self.opening.drop()
            self.drawing.drop()
            self.dialog.preview.show_picture(None)
            if source:
                self.dialog.say("", ready=False)
                self.opening.start(f"Opening {source.path.name}", partial(_open, self._kind, source), self._opened)

    def _opened(self, subject: Subject | int) -> None:
        if isinstance(subject, int):
            self.dialog.offer_faces(subject)
        else:
            self._subject = subject
        self._follow()

    def _preview(self, subject: Subject, line: Line) -> None:
        frames = frame_count(line.duration, subject.rate)
        number = min(max(round(self._document.playhead * subject.rate), 0), frames - 1)
        self.dialog.say(f"{line.name}: {counted(frames, 'frame')}, marked as synthetic. This is frame {number}.")
        self.drawing.start("", partial(_draw, subject, line, number), self.dialog.preview.show_picture)

    def _start(self) -> None:
        document, output = self._document, self.dialog.destination()
        document.commit()
        if not (self._subject and document.line):  # The opening failed, or was cancelled: try again.
            self._open_source(None)
            self._follow()
        elif output is None:
            self.dialog.complain("Choose where to save the video.")
        else:
            inputs = [self._subject.path, *(media.path for media in document.project.media)]
            write = partial(self._write, self._subject, document.project.directed(document.line), output)
            self.writing.start("Checking", partial(_question, document.line, output, inputs), write)

    def _write(self, subject: Subject, line: Line, output: Path, question: str | None) -> None:
        if not question or ask(self.dialog, question, "Replace"):
            work = partial(_render, subject, line, output, self.dialog.adapt.isChecked(), bool(question))
            self.writing.start(f"Writing {output.name}", work, self._written)

    def _written(self, output: Path) -> None:
        self.dialog.accept()
        self._notice.tell(
            f"Wrote {output.name}.", "Play", partial(QDesktopServices.openUrl, QUrl.fromLocalFile(output))
        )


def _open(kind: VideoKind, source: SubjectSource, progress: Progress) -> Subject | int:
    """Open the footage or portrait. If it has several faces and none is chosen, return their number."""
    from ....engine.capture.faces import SeveralFacesError

    try:
        return kind.subject(source, progress)
    except SeveralFacesError as several:
        return several.count


def _draw(subject: Subject, line: Line, number: int, progress: Progress) -> np.ndarray:
    from ....engine.video.drive import DrivingSignal

    return next(subject.frames(DrivingSignal(line.animation()), range(number, number + 1)))


def _question(line: Line, output: Path, inputs: list[Path], progress: Progress) -> str | None:
    from ....engine.video.writer import check_output

    check_output(output, inputs, force=True)
    if (state := line.audio.file.state()) != "intact":
        raise LipwrightError(f"The video has sound, but the audio of {line.name} is {state}: relink it first.")
    return replacing_question([output] if output.exists() else [])


def _render(subject: Subject, line: Line, output: Path, adapt: bool, force: bool, progress: Progress) -> Path:
    from ....engine.video.drive import DrivingSignal
    from ....engine.video.dub import Dubbing
    from ....engine.video.writer import write_video

    if adapt and isinstance(subject, Dubbing):
        from ....engine.training.video.dub.adapt import adapted

        subject = adapted(subject, progress=progress)
    return write_video(subject, DrivingSignal(line.animation(), line.soundtrack), output, progress, force)
