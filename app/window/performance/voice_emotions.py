"""The button that proposes emotion keys from the voice."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from ....engine.direction import Curve, control
from ....engine.progress import Progress
from ....engine.project import Audio, Line
from ....widgets.parts import ask
from ..lines.sound import Sound
from ..shell import Shell
from ..worker import Worker
from .take_generator import present


class VoiceEmotions(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.classifying = shell.watch(Worker(self))
        self._shell, document = shell, shell.document
        self.action = shell.action(
            "Direct", "Emotions from the &voice", self._classify, picture="sound", short="From the voice",
            tip="Detect the emotions in the voice, and add keys that you can edit",
            enabled=lambda: document.line,
        )  # fmt: skip
        document.replaced.connect(self.classifying.drop)

    def _classify(self) -> None:
        document = self._shell.document
        if line := document.line:
            work = partial(_classified, line.audio, document.sound)
            self.classifying.start("Detecting emotions", work, partial(self._propose, line))

    def _propose(self, original: Line, curves: dict[str, Curve]) -> None:
        from ....engine.emotion.proposal import with_heard

        document = self._shell.document
        line = present(document.project, original)
        if line and not curves:
            self._shell.notice.tell(f"The voice in {line.name} sounds calm, so nothing was keyed.")
        elif line and self._may_replace(line, curves) and (line := present(document.project, original)):
            direction = with_heard(line.direction.with_emotions({}), curves)
            document.edit_line("emotions from the voice", replace(line, direction=direction))

    def _may_replace(self, line: Line, curves: dict[str, Curve]) -> bool:
        detected = ", ".join(control(name).title.lower() for name in curves)
        question = f"{line.name} already has emotions. Replace them with those detected in the voice: {detected}?"
        return not line.direction.has_emotions or bool(ask(self._shell, question, "Replace"))


def _classified(audio: Audio, sound: Sound | None, progress: Progress) -> dict[str, Curve]:
    from ....engine.emotion.proposal import hear_emotions

    return hear_emotions(sound.recording if sound else audio.recording(progress), progress)
