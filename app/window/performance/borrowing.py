"""Taking a head's motion, or an expression, from a video or a photo."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from ....engine.face.take import Take
from ....engine.progress import Progress
from ....widgets.dialogs.files import documents, pick_file
from ..shell import Shell
from ..worker import Worker

PICTURES = "Videos and photos (*.mp4 *.mov *.mkv *.webm *.avi *.flv *.jpg *.jpeg *.png *.webp)"


class Borrowing(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.tracking = shell.watch(Worker(self))
        self._shell, self._document = shell, shell.document
        document = shell.document
        action = partial(shell.action, "Direct", picture="film", enabled=lambda: document.line)
        self.head = action(
            "&Head from a video or photo…", partial(self._pick, "head"), short="From video or photo…",
            tip="Take a video's head motion, from the playhead on, or a photo's pose",
        )  # fmt: skip
        self.expression = action(
            "E&xpression from a video or photo…", partial(self._pick, "expression"), short="From video or photo…",
            tip="Take a video's expression, from the playhead on, or a photo's",
        )  # fmt: skip
        self.remove = action(
            "Remove that expression",
            lambda: document.direct("remove expression", document.direction.without_layer("expression")),
            picture="remove", enabled=lambda: "expression" in document.direction.curves,
        )  # fmt: skip
        document.replaced.connect(self.tracking.drop)

    def _pick(self, part: str) -> None:
        document = self._document
        if path := pick_file(self._shell, document.folder or documents(), f"Take the {part} from", PICTURES):
            done = partial(self._borrow, part, document.line_id, document.now)
            self.tracking.start(f"Tracking {path.name}", partial(_track, path), done)

    def _borrow(self, part: str, id: str | None, start: float, take: Take) -> None:
        from ....engine.direction.borrow import with_expression_of, with_head_of

        if line := self._document.project.line(id):
            direction = (with_head_of if part == "head" else with_expression_of)(line.direction, take, start)
            self._document.edit_line(f"take the {part}", replace(line, direction=direction))


def _track(path: Path, progress: Progress) -> Take:
    from ....engine.capture.expression import track_expression

    return track_expression(path, progress)
