"""Records the microphone as a new line. The audio goes to a file in the user's folder from the start."""

import os
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices

from ....engine.direction import Direction
from ....engine.errors import LipwrightError, explain
from ....engine.live.microphone import Microphone
from ....engine.live.recorder import Recorder
from ....engine.live.recovery import note_recording, take_cut_short
from ....engine.progress import Progress
from ....engine.system.locks import FolderLock
from ....widgets.dialogs.files import documents
from ..lines.audio_files import AudioFiles
from ..shell import Shell
from ..worker import Worker


class RecordingController(QObject):
    def __init__(self, shell: Shell, audio_files: AudioFiles) -> None:
        super().__init__(shell)
        self.finishing, self.searching = Worker(self), Worker(self)
        self._document, self._notice, self._audio_files = shell.document, shell.notice, audio_files
        self._microphone: Microphone | None = None
        self._note: FolderLock | None = None
        self._slider_changes: list[tuple[float, Direction]] = []
        self._cut_short: list[Path] = []
        self._document.events.live.connect(self._record_sliders, max_args=0)
        self._document.replaced.connect(self._offer_again)
        self.searching.start("", lambda _: take_cut_short(), self._offer)

    @property
    def recording(self) -> bool:
        return self._microphone is not None

    def begin(self, microphone: Microphone) -> None:
        try:
            recorder = Recorder(self._new_path())
        except (LipwrightError, OSError) as error:
            self._notice.warn(explain(error))
            return
        self._microphone, self._slider_changes = microphone, [(0, self._document.direction)]
        microphone.record(recorder)
        self._note = note_recording(recorder.path)

    def finish(self, keep: bool) -> None:
        """Finish the recording once the microphone has stopped. Add it as a line if `keep`, or else offer it."""
        microphone, slider_changes, note = self._microphone, self._slider_changes, self._note
        self._microphone = self._note = None
        if not (microphone and (recorder := microphone.recorder)):
            return

        def work(progress: Progress) -> Direction:
            from ....engine.live.slider_keys import keyed

            microphone.wait()
            return keyed(slider_changes)

        def done(direction: Direction) -> None:
            if note:
                note.remove()
            if not recorder.seconds:
                self._notice.warn(microphone.problem or "Nothing was recorded.")
            elif keep:
                self._add(recorder.path, direction, f"{microphone.problem or ''} {recorder.flaw}".strip())
            else:
                self._offer([recorder.path])

        self.finishing.start("", work, done)

    def _new_path(self) -> Path:
        project = self._document.path
        is_beside = project is not None and os.access(project.parent, os.W_OK)
        folder = project.parent / "Recordings" if project and is_beside else documents() / "Lipwright recordings"
        stem = f"Recording {datetime.now():%Y-%m-%d %H-%M-%S}"
        paths = (folder / (f"{stem}.wav" if number == 1 else f"{stem} ({number}).wav") for number in count(1))
        return next(path for path in paths if not path.exists())

    def _record_sliders(self) -> None:
        if self._microphone and self._microphone.recorder and self._document.live:
            self._slider_changes.append((self._microphone.recorder.seconds, self._document.live))

    def _offer(self, paths: list[Path]) -> None:
        self._cut_short = paths
        if paths:
            sentence = f"A recording was interrupted. Its audio is in {' and '.join(map(str, paths))}."
            self._notice.tell(sentence, "Add as a line", partial(self._accept, paths), topic="recording")

    def _offer_again(self) -> None:
        """Repeat the offer once, since opening or recovering a project at start-up hides the notice."""
        self._offer(self._cut_short)
        self._cut_short = []

    def _accept(self, paths: list[Path]) -> None:
        self._cut_short = []
        self._audio_files.add(paths)

    def _add(self, path: Path, direction: Direction, trouble: str) -> None:
        self._audio_files.add([path], direction=direction)
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path.parent))
        sentence = f"{trouble} The recording is kept in {path.parent}.".strip()
        self._notice.tell(sentence, "Show folder", show, "problem" if trouble else "")
