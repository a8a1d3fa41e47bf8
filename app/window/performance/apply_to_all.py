"""Applying the current line's style, emotions or sliders to every line."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from ....engine.direction import Direction, Layer, control
from ....engine.direction.keying import emotion_keys
from ....engine.models.draw import Draw
from ....engine.progress import Progress
from ....engine.project import Line, Variant
from ....widgets.parts import counted
from ..shell import Shell
from ..worker import Worker
from .model_cache import ModelCache
from .take_generator import TakeGenerator, generate_take, present, transcript_of_take

SLIDER_LAYERS: tuple[Layer, ...] = ("control", "gain", "offset")


class ApplyToAll(QObject):
    def __init__(self, shell: Shell, model: ModelCache, take_generator: TakeGenerator) -> None:
        super().__init__(shell)
        self.generating = shell.watch(Worker(self))
        self._shell, self._document, self._model, self._take_generator = shell, shell.document, model, take_generator
        action = partial(
            shell.action, None, enabled=lambda: shell.document.variant and shell.document.project.lines[1:]
        )
        self.menu = shell.menus["Line"].addMenu("Apply to &every line")
        self.menu.addActions([
            action("This &style", self._share_style, tip="Every take is kept, and starred ones stay chosen."),
            action("This mix of &emotions", self._share_emotions, tip="Lines whose emotions have keys keep them."),
            action("These &Head and Face sliders", self._share_sliders, tip="Sliders with keys do not change."),
        ])  # fmt: skip
        self._document.replaced.connect(self.generating.drop)

    def _share_style(self) -> None:
        document, wanted = self._document, self._take_generator.draw
        requests = [
            (line, draw)
            for line in document.project.lines
            if line.variant and not line.variant.starred and document.state(line.audio.file) == "intact"
            if (draw := replace(wanted, seed=line.variant.draw.seed)) != line.variant.draw
        ]
        self.generating.start("", partial(self._generate, requests, document.device), partial(self._keep, requests))

    def _generate(self, requests: list[tuple[Line, Draw]], device: str, progress: Progress) -> list[Variant]:
        made: list[Variant] = []

        def report(task: str, share: float) -> None:
            progress("Generating every line", len(made) / len(requests))

        for line, draw in requests:
            encoded = self._model.steered(line, transcript_of_take(line), None, device, report)
            made.append(generate_take(draw, line, *encoded, report))
        return made

    def _keep(self, requests: list[tuple[Line, Draw]], made: list[Variant]) -> None:
        """Choose each line's take with the same draw, keeping its resampled parts, or else add the new take."""
        lines = (
            now.adopting(now.variant_of(draw, take.transcript) or take)
            for (line, draw), take in zip(requests, made, strict=True)
            if (now := present(self._document.project, line))
        )
        self._edit("style of every line", lines)

    def _share_emotions(self) -> None:
        document = self._document
        mix = document.direction.emotions(document.now)
        unkeyed = (line for line in document.project.lines if not emotion_keys(line.direction).keys)
        self._edit("emotions of every line", (replace(it, direction=it.direction.with_emotions(mix)) for it in unkeyed))

    def _share_sliders(self) -> None:
        source, lines = self._document.direction, self._document.project.lines
        self._edit(
            "sliders of every line", (replace(it, direction=_with_sliders(it.direction, source)) for it in lines)
        )

    def _edit(self, label: str, lines: Iterable[Line]) -> None:
        project, changed = self._document.project, {line.id: line for line in lines}
        after = tuple(changed.get(line.id, line) for line in project.lines)
        self._document.edit(label, replace(project, lines=after))
        count = sum(old != new for old, new in zip(project.lines, after, strict=True))
        self._shell.hint(f"Changed {counted(count, 'line')}.")


def _with_sliders(direction: Direction, source: Direction) -> Direction:
    """Return `direction` with the Head and Face slider values of `source`, where neither has keys."""
    for layer in SLIDER_LAYERS:
        for name in (*source.curves.get(layer, ()), *direction.curves.get(layer, ())):
            curve = source.curve(name, layer)
            if control(name, layer).group != "emotion" and not (curve.keys or direction.curve(name, layer).keys):
                direction = direction.with_curve(name, curve, layer)
    return direction
