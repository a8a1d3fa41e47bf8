"""Generates new takes, resamples the selection, and generates styles to compare."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Signal

from ....engine.models.description import styles
from ....engine.models.draw import Draw
from ....engine.models.styling.choice import AnyStyle, is_possible, own_in, title
from ....engine.models.styling.file import FittedStyle
from ....engine.progress import Progress
from ....engine.project import Line, Project, Variant
from ..shell import Shell
from ..worker import Worker
from .model_cache import ModelCache

if TYPE_CHECKING:
    from ....engine.layers.variant_curves import VariantCurves
    from ....engine.models.performer import Performer
    from ....engine.models.speech import Speech

Result = TypeVar("Result")


def generate_take(draw: Draw, line: Line, performer: Performer, speech: Speech, progress: Progress) -> Variant:
    from ....engine.layers.generation import generate

    generated = generate(performer, speech, draw, line.direction, progress)
    return Variant(line.unused_name, draw, generated, transcript=speech.transcript)


def transcript_of_take(line: Line) -> str:
    """Return the text that steered the chosen take. Takes that are derived from that take use it too."""
    return line.variant.transcript if line.variant else line.transcript


class TakeGenerator(QObject):
    draw_changed = Signal()

    def __init__(self, shell: Shell, model: ModelCache) -> None:
        super().__init__(shell)
        self.styles = styles(shell.document.model)
        self.drawing = shell.watch(Worker(self))
        self._shell, self._document, self._model = shell, shell.document, model
        self.usual = Draw(self.styles[0].name)
        """The draw for a new line: the style and the variation that were used last."""
        self._own: dict[str, FittedStyle] = {}
        self._wanted: Draw | None = None
        self._trial: Variant | None = None
        """The take made by the last change of style or variation, which the next such change may replace."""

        self.drawing.idle.connect(partial(self._want, None))
        self.drawing.idle.connect(lambda: setattr(self._document, "devices", model.devices))
        events = self._document.events
        shell.follow(self._offer_used, events.project)
        events.model.connect(self._change_model, max_args=0)
        events.line_id.connect(lambda: self._want(None))
        self._document.replaced.connect(self.drawing.drop)

    @property
    def draw(self) -> Draw:
        """The draw of the current take, or of the one being generated. An unknown style becomes the model's first."""
        variant = None if self._document.live else self._document.variant
        return self._possible(self._wanted or (variant.draw if variant else self.usual))

    @property
    def offered(self) -> dict[AnyStyle, str]:
        """The styles to choose from, with their descriptions: the model's, the fitted ones, and any blend in use."""
        style = self.draw.style
        offered: dict[AnyStyle, str] = {each.name: each.description for each in self.styles}
        offered |= {own: own.description for own in (*self._own.values(), *own_in(style))}
        return offered if style is None or style in offered else offered | {style: title(style)}

    def first_draw(self, line: Line) -> Draw:
        """Return the draw of a line's first take, in its speaker's style if they have one."""
        speaker = self._document.project.speaker(line.speaker)
        return self._possible(replace(self.usual, style=speaker.style)) if speaker and speaker.style else self.usual

    def offer(self, own: Iterable[FittedStyle]) -> None:
        """Add fitted styles to the list, replacing any of the same name."""
        self._own |= {style.name: style for style in own}
        self.draw_changed.emit()

    def resample(self) -> None:
        if line := self._document.line:
            seed = max(line.unused_seed, self.draw.seed + 1)
            self._take("resample", line, replace(self.draw, seed=seed), line.transcript, trial=False)

    def revise(self, label: str, **changes: Any) -> None:
        """Choose or generate the take with another style, variation or seed. In live mode, set it for the next line."""
        draw, line = replace(self.draw, **changes), self._document.line
        if self._document.live or not line:
            self.usual = draw
            self._want(None)
        elif made := line.variant_of(draw, transcript_of_take(line)):
            self.choose(made.id, label)
        else:
            self._take(label, line, draw, transcript_of_take(line), trial=True)

    def step_style(self, step: int) -> None:
        offered: list[AnyStyle | None] = list(self.offered)
        self.revise("style", style=offered[(offered.index(self.draw.style) + step) % len(offered)])

    def choose(self, id: str, label: str = "choose take") -> None:
        if self._wanted:
            self.drawing.drop()
        if line := self._document.line:
            self._document.edit_line(label, line.choosing(id))

    def resample_selection(self, part: str, style: AnyStyle | None = None) -> None:
        line, variant, selected = self._document.line, self._document.variant, self._document.selected
        if not (line and variant and selected):
            return
        draw = replace(self.draw, style=style or self.draw.style, seed=secrets.randbits(31))

        def work(performer: Performer, speech: Speech, progress: Progress) -> VariantCurves:
            from ....engine.layers.generation import resample

            return resample(performer, speech, variant.generated, draw, line.direction, *selected, part, progress)

        def done(line: Line, generated: VariantCurves) -> None:
            for kept in line.variants:
                if kept.id == variant.id and kept.generated is variant.generated:
                    self._document.edit_line(
                        "resample selection", line.with_variant(replace(kept, generated=generated))
                    )
                    self._shell.hint("Resampled. Shift+Space plays the selection, and Ctrl+Z undoes it.")

        self.start(self.drawing, "Resampling", line, work, done, variant.transcript)

    def compare(self, ids: Sequence[str], others: Sequence[AnyStyle]) -> None:
        """Compare the takes with these `ids` and the current take in the `others` styles."""
        if not (line := self._document.line):
            return
        draw = self.draw

        def work(performer: Performer, speech: Speech, progress: Progress) -> list[Variant]:
            from ....engine.layers.generation import generate_styles

            styled = generate_styles(performer, speech, draw, others, line.direction, progress)
            return [
                Variant(title(style), replace(draw, style=style), generated, transcript=speech.transcript)
                for style, generated in zip(others, styled, strict=True)
            ]

        def done(line: Line, styled: list[Variant]) -> None:
            if line.id == self._document.line_id:
                self._document.compared = (*(kept for kept in line.variants if kept.id in ids), *styled)

        if others:
            self.start(self.drawing, "Generating the styles", line, work, done, transcript_of_take(line))
        else:
            done(line, [])

    def start(
        self,
        worker: Worker,
        task: str,
        line: Line,
        work: Callable[[Performer, Speech, Progress], Result],
        done: Callable[[Line, Result], object],
        transcript: str = "",
        deferred: bool = False,
    ) -> None:
        """Run `work` on a line's encoded audio, steered by `transcript`.

        Call `done` with the line as it is then, unless its audio changed.
        """
        document = self._document
        encode = partial(self._model.steered, line, transcript, document.sounds.get(line.audio), document.device)

        def finish(result: Result) -> None:
            if now := present(document.project, line):
                done(now, result)

        worker.start(task, lambda progress: work(*encode(progress), progress), finish, deferred)

    def _take(self, label: str, line: Line, draw: Draw, transcript: str, trial: bool) -> None:
        def done(line: Line, take: Variant) -> None:
            if trial and self._trial and line.variant is self._trial:
                line = line.with_variant(replace(take, id=self._trial.id, name=self._trial.name))
            else:
                line = line.adopting(take)
            self._trial, self.usual = line.variant if trial else None, replace(draw, seed=0)
            self._document.edit_line(label, line)

        self.start(self.drawing, "Generating", line, partial(generate_take, draw, line), done, transcript)
        self._want(draw)

    def _change_model(self) -> None:
        """Switch to the document's model for new takes. Existing takes do not change."""
        self.drawing.drop()
        self.styles, self._model.name = styles(self._document.model), self._document.model
        self.usual, self._trial = self._possible(self.usual), None
        self._want(None)

    def _offer_used(self) -> None:
        used = (variant.draw.style for line in self._document.project.lines for variant in line.variants)
        if new := [own for style in set(used) for own in own_in(style) if own.name not in self._own]:
            self.offer(sorted(new, key=str))

    def _want(self, draw: Draw | None) -> None:
        self._wanted = draw
        self.draw_changed.emit()

    def _possible(self, draw: Draw) -> Draw:
        known = is_possible(draw.style, [style.name for style in self.styles])
        return draw if known else replace(draw, style=self.styles[0].name)


def present(project: Project, earlier: Line) -> Line | None:
    """Return the project's current version of a line, or None if its audio changed. A moved file is no change."""
    line = project.line(earlier.id)
    if line and line.audio.content == earlier.audio.content:
        return line
    return None
