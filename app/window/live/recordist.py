"""Makes a line of what the microphone hears. The sound is in a file of the user's own from its first moment."""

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
from ....engine.live.slides import keyed
from ....engine.progress import Progress
from ....widgets.path_field import documents
from ..lines.library import Library
from ..shell import Shell
from ..worker import Worker

UNFINISHED = "live/unfinished"
"""The setting that holds a recording's path until it has been offered as a line."""


class Recordist(QObject):
    def __init__(self, shell: Shell, library: Library) -> None:
        super().__init__(shell)
        self.finishing = Worker(self)
        self._shell, self._document, self._library = shell, shell.document, library
        self._microphone: Microphone | None = None
        self._slides: list[tuple[float, Direction]] = []
        self._document.events.live.connect(self._note_slide, max_args=0)
        if (unfinished := Path(str(shell.settings.value(UNFINISHED, "")))).is_file():
            self._offer(unfinished)

    @property
    def recording(self) -> bool:
        return self._microphone is not None

    def begin(self, microphone: Microphone) -> None:
        project, settings = self._document.path, self._shell.settings
        folder = project.parent / "Recordings" if project else documents() / "Lipwright recordings"
        stem = f"Recording {datetime.now():%Y-%m-%d %H-%M-%S}"
        paths = (folder / f"{stem}{f' ({number})' * (number > 1)}.wav" for number in count(1))
        try:
            recorder = Recorder(next(path for path in paths if not path.exists()))
        except (LipwrightError, OSError) as error:
            self._shell.notice.warn(explain(error))
            return
        settings.setValue(UNFINISHED, str(recorder.path))
        self._microphone, self._slides = microphone, [(0, self._document.direction)]
        microphone.record(recorder)

    def finish(self, keep: bool) -> None:
        """Once the microphone has been stopped. If the project is going away, the file is only offered."""
        microphone, self._microphone, slides = self._microphone, None, self._slides
        if not (microphone and (recorder := microphone.recorder)):
            return

        def work(progress: Progress) -> Direction:
            microphone.wait()
            return keyed(slides)

        def done(direction: Direction) -> None:
            if not recorder.seconds:
                self._shell.notice.warn(microphone.problem or "Nothing was recorded.")
            elif keep:
                self._add(recorder.path, direction, f"{microphone.problem or ''} {recorder.flaw}".strip())
            else:
                self._offer(recorder.path)

        self.finishing.start("", work, done)

    def _note_slide(self) -> None:
        if self._microphone and self._microphone.recorder and self._document.live:
            self._slides.append((self._microphone.recorder.seconds, self._document.live))

    def _offer(self, path: Path) -> None:
        self._shell.settings.remove(UNFINISHED)
        sentence = f"A recording was cut short, and what it heard is in {path}."
        self._shell.notice.tell(sentence, "Add as a line", partial(self._library.add, [path]))

    def _add(self, path: Path, direction: Direction, trouble: str) -> None:
        self._shell.settings.remove(UNFINISHED)
        self._library.add([path], direction=direction)
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path.parent))
        sentence = f"{trouble} The recording is kept in {path.parent}.".strip()
        self._shell.notice.tell(sentence, "Show folder", show, "problem" if trouble else "")
