"""Shows the line's own video, or one that the user chose, beside the face and at the playhead's time."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject

from ....engine.errors import LipwrightError, explain
from ....engine.progress import Progress
from ....engine.project.media import Media, Reference
from ....widgets.dialogs.files import documents, pick_file
from ....widgets.reference import ReferencePane
from ..shell import Shell
from ..worker import Worker

VIDEOS = "Videos (*.mp4 *.mov *.mkv *.webm *.avi *.flv)"
INVITATION = "Drop a video here, or click Choose."


class VideoReader:
    """Decodes the frames of one video as they are asked for. Only one thread may use it."""

    def __init__(self, path: Path) -> None:
        from ....engine.capture.footage import Footage

        self._footage, self._number = Footage(path), 0
        self._pictures: Iterator[np.ndarray] | None = None
        self._last = np.inf
        """The highest frame number that may exist."""

    def picture(self, time: float) -> np.ndarray | None:
        """Return the frame nearest to a time, or None before the video's start and after its end."""
        self._number = round(time * self._footage.rate)
        if not 0 <= self._number <= self._last:
            return None
        self._pictures = self._pictures or self._footage.frames(iter(lambda: self._number, None))
        try:
            return next(self._pictures)
        except LipwrightError:
            self._pictures, self._last = None, self._number - 1
            return None


class ReferenceVideo(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell, self._document = shell, shell.document
        document = self._document
        self.opening, self.decoding = shell.watch(Worker(self)), Worker(self)
        self.action = shell.action(
            "View", "&Reference video", self._set_shown, "5", "film", "Show a video beside the face", checkable=True
        )
        choose = shell.action(None, "Choose…", self._pick, tip="Choose a video", enabled=lambda: document.line)
        remove = shell.action(
            None, "Remove this video from the line", partial(self._set, None), picture="remove",
            enabled=lambda: document.line and document.line.reference,
        )  # fmt: skip
        self.pane = ReferencePane(choose=choose, remove=remove)
        self.pane.hide()
        self._asked: tuple[Media, float] | None = None
        self._open: tuple[Media, VideoReader] | None = None
        """Used only on the decoding thread."""

        self.pane.dropped.connect(self.open)
        self.pane.start.valueChanged.connect(self._set_start)
        document.replaced.connect(self.opening.drop)
        shell.follow(self._follow, document.events.line, document.events.playhead, document.events.timebase)

    @property
    def _reference(self) -> Reference | None:
        line = self._document.line
        return (line.reference or Reference(line.audio.file)) if line else None

    def open(self, path: Path) -> None:
        """Make a video the current line's reference, once it has been read."""
        if id := self._document.line_id:
            self.opening.start(f"Reading {path.name}", partial(_checked, path), partial(self._set, id=id))

    def _pick(self) -> None:
        if path := pick_file(self._shell, self._document.folder or documents(), "Choose a reference", VIDEOS):
            self.open(path)

    def _set(self, reference: Reference | None, id: str | None = None) -> None:
        if line := self._document.project.line(id or self._document.line_id):
            self._document.edit_line("reference video", replace(line, reference=reference))

    def _set_start(self, seconds: float) -> None:
        if reference := self._reference:
            self._set(replace(reference, start=seconds))

    def _set_shown(self, shown: bool) -> None:
        self.pane.setVisible(shown)
        self._follow()

    def _follow(self) -> None:
        """Ask for the playhead's picture. If one is being decoded, wait for it, so that a slow video skips frames."""
        line, reference = self._document.line, self._reference
        if not (self.action.isChecked() and line and reference):
            if self._asked:
                self._asked = None
                self.pane.video.show_picture(None)
                self.decoding.start("", lambda _: setattr(self, "_open", None), lambda _: self._follow())
            return
        self.pane.name.setText(reference.file.path.name)
        self.pane.start.show_value(reference.start)
        wanted = reference.file, reference.start + self._document.now - float(line.offset)
        if wanted != self._asked and not self.decoding.busy:
            self._asked = wanted
            self.decoding.start("", partial(self._decode, *wanted), self._show)

    def _decode(self, video: Media, time: float, progress: Progress) -> tuple[np.ndarray | None, str]:
        try:
            if not self._open or self._open[0] != video:
                self._open = video, VideoReader(video.path)
            return self._open[1].picture(time), "The video has no frame here."
        except (LipwrightError, OSError) as error:
            return None, f"{explain(error).replace(str(video.path), video.path.name)} {INVITATION}"

    def _show(self, result: tuple[np.ndarray | None, str]) -> None:
        self.pane.video.show_picture(*result)
        self._follow()


def _checked(path: Path, progress: Progress) -> Reference:
    VideoReader(path)
    return Reference(Media.of(path))
