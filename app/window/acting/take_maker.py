"""Everything that draws on the model: a line's first take, new takes, styles, ranges and comparisons."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Signal

from ....engine.models.draw import Draw
from ....engine.models.styles import styles
from ....engine.models.styling.choice import AnyStyle, is_possible, own_in, title
from ....engine.models.styling.file import OwnStyle
from ....engine.progress import Progress
from ....engine.project import Audio, Line, Project, Variant
from ..shell import Shell
from ..worker import Worker
from .model import Model

if TYPE_CHECKING:
    from ....engine.layers.generated import Generated
    from ....engine.models.performer import Performer, Speech

Result = TypeVar("Result")


def _generate(draw: Draw, line: Line, performer: Performer, speech: Speech, progress: Progress) -> Generated:
    from ....engine.layers.generation import generate

    return generate(performer, speech, draw, line.direction, progress)


class TakeMaker(QObject):
    draw_changed = Signal()

    def __init__(self, shell: Shell, model: Model) -> None:
        super().__init__(shell)
        self.styles = styles(shell.document.model)
        self.animating = shell.watch(Worker(self), warn=False)
        """Gives each new line its first take, and otherwise listens ahead of need."""
        self.drawing = shell.watch(Worker(self))
        self._document, self._notice, self._model = shell.document, shell.notice, model
        self._usual = Draw(self.styles[0].name)
        self._own: dict[str, OwnStyle] = {}
        self._wanted: Draw | None = None
        self._trial: Variant | None = None
        """A take that only trying a style or a variation made, and that the next try may replace."""
        self._in_hand: Line | None = None
        self._attempted: set[tuple[str, Audio]] = set()

        self.animating.failed.connect(self._stall)
        self.animating.cancelled.connect(self._stall)
        self.drawing.idle.connect(partial(self._want, None))
        for worker in (self.animating, self.drawing):
            worker.idle.connect(lambda: setattr(self._document, "devices", model.devices))
        events = self._document.events
        shell.follow(self._animate_next, events.project, events.sound, events.states)
        shell.follow(self._offer_used, events.project)
        events.model.connect(self._change_model, max_args=0)
        events.device.connect(self.animate, max_args=0)
        events.line_id.connect(lambda: self._want(None))
        self._document.replaced.connect(self.drawing.drop)
        self._document.replaced.connect(lambda: self._attempted.clear())

    @property
    def draw(self) -> Draw:
        """The current take's, or the one that is on its way. A style that this model lacks reads as its first."""
        variant = None if self._document.live else self._document.variant
        return self._possible(self._wanted or (variant.draw if variant else self._usual))

    @property
    def offered(self) -> dict[AnyStyle, str]:
        """The styles to choose from, with their descriptions: the model's, the fitted ones, and any blend in use."""
        style = self.draw.style
        offered: dict[AnyStyle, str] = {each.name: each.description for each in self.styles}
        offered |= {own: own.description for own in (*self._own.values(), *own_in(style))}
        return offered if style is None or style in offered else offered | {style: title(style)}

    def offer(self, own: Iterable[OwnStyle]) -> None:
        """Each takes the place of any other of its name."""
        self._own |= {style.name: style for style in own}
        self.draw_changed.emit()

    def animate(self) -> None:
        """Try again for the lines that have no take."""
        self._attempted.clear()
        self._animate_next()

    def resample(self) -> None:
        if line := self._document.line:
            seed = max(line.unused_seed, self.draw.seed + 1)
            self._take("resample", line, replace(self.draw, seed=seed), trial=False)

    def revise(self, label: str, **changes: Any) -> None:
        """Go to the take that differs only in its style, variation or seed. Live, it is the next line's."""
        draw, line = replace(self.draw, **changes), self._document.line
        if self._document.live or not line:
            self._usual = draw
            self._want(None)
        elif made := next((variant for variant in reversed(line.variants) if variant.draw == draw), None):
            self.choose(made.id, label)
        else:
            self._take(label, line, draw, trial=True)

    def step_style(self, step: int) -> None:
        offered: list[AnyStyle | None] = list(self.offered)
        self.revise("style", style=offered[(offered.index(self.draw.style) + step) % len(offered)])

    def choose(self, id: str, label: str = "choose take") -> None:
        if self._wanted:
            self.drawing.drop()
        if line := self._document.line:
            self._document.edit_line(label, line.choosing(id))

    def resample_range(self, part: str, style: AnyStyle | None = None) -> None:
        line, variant, selected = self._document.line, self._document.variant, self._document.selected
        if not (line and variant and selected):
            return
        draw = replace(self.draw, style=style or self.draw.style, seed=secrets.randbits(31))

        def work(performer: Performer, speech: Speech, progress: Progress) -> Generated:
            from ....engine.layers.generation import resample

            return resample(performer, speech, variant.generated, draw, line.direction, *selected, part, progress)

        def done(line: Line, generated: Generated) -> None:
            for kept in line.variants:
                if kept.id == variant.id and kept.generated is variant.generated:
                    self._document.edit_line("resample range", line.with_variant(replace(kept, generated=generated)))

        self.start(self.drawing, "Resampling", line, work, done)

    def compare(self, ids: Sequence[str], others: Sequence[AnyStyle]) -> None:
        """Some of the line's takes, beside the current one as other styles would perform it."""
        if not (line := self._document.line):
            return
        draw = self.draw

        def work(performer: Performer, speech: Speech, progress: Progress) -> list[Variant]:
            from ....engine.layers.generation import generate_styles

            styled = generate_styles(performer, speech, draw, others, line.direction, progress)
            return [
                Variant(title(style), replace(draw, style=style), generated)
                for style, generated in zip(others, styled, strict=True)
            ]

        def done(line: Line, styled: list[Variant]) -> None:
            if line.id == self._document.line_id:
                self._document.compared = (*(kept for kept in line.variants if kept.id in ids), *styled)

        if others:
            self.start(self.drawing, "Performing the styles", line, work, done)
        else:
            done(line, [])

    def start(
        self,
        worker: Worker,
        task: str,
        line: Line,
        work: Callable[[Performer, Speech, Progress], Result],
        done: Callable[[Line, Result], object],
    ) -> None:
        """Work on what the model hears in a line. `done` gets the line as it is by then, if it still has that audio."""
        document = self._document
        hear = partial(self._model.hear, line.audio, document.sounds.get(line.audio), document.device)

        def finish(result: Result) -> None:
            if (now := document.project.line(line.id)) and _same_sound(now, line):
                done(now, result)

        worker.start(task, lambda progress: work(*hear(progress), progress), finish)

    def _take(self, label: str, line: Line, draw: Draw, trial: bool) -> None:
        def done(line: Line, generated: Generated) -> None:
            if trial and self._trial and line.variant is self._trial:
                line = line.with_variant(replace(self._trial, draw=draw, generated=generated))
            else:
                line = line.with_new_variant(draw, generated)
            self._trial, self._usual = line.variant if trial else None, replace(draw, seed=0)
            self._document.edit_line(label, line)

        self.start(self.drawing, "Performing", line, partial(_generate, draw, line), done)
        self._want(draw)

    def _change_model(self) -> None:
        """Takes stay as they are. The next is the new model's."""
        self.drawing.drop()
        self.styles, self._model.name = styles(self._document.model), self._document.model
        self._usual, self._in_hand, self._trial = self._possible(self._usual), None, None
        self._want(None)
        self.animate()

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

    def _animate_next(self) -> None:
        document, busy = self._document, self._in_hand if self.animating.busy else None
        if busy and (now := document.project.line(busy.id)) and now.audio == busy.audio and not now.variants:
            return
        lines = [line for line in (document.line, *document.project.lines) if line and not line.variants]
        for line in lines:
            if (line.id, line.audio) not in self._attempted and document.state(line.audio.file) == "intact":
                self._notice.withdraw("take")
                self._in_hand = line
                work = partial(_generate, self._usual, line)
                self.start(self.animating, f"Animating {line.name}", line, work, partial(self._settle, self._usual))
                return
        self._listen_ahead(document.line if document.sound else None)

    def _listen_ahead(self, line: Line | None) -> None:
        """So that the first resample after opening a project is as quick as the next."""
        if line and self._in_hand and self._in_hand.audio == line.audio:
            return
        self.animating.drop()
        self._in_hand = line if line and line.variants else None
        if self._in_hand:
            self.start(self.animating, "Listening", self._in_hand, lambda *_: None, lambda *_: None)

    def _settle(self, draw: Draw, line: Line, generated: Generated) -> None:
        first = Variant("Take 1", draw, generated)

        def animated(project: Project) -> Project:
            bare = project.line(line.id)
            waiting = bare and not bare.variants and _same_sound(bare, line)
            return project.with_line(bare.with_variant(first)) if bare and waiting else project

        self._document.settle(animated)
        self._animate_next()

    def _stall(self, reason: str = "") -> None:
        """One failure stops them all, since it is nearly always the model's and would only repeat."""
        bare = {(line.id, line.audio) for line in self._document.project.lines if not line.variants}
        self._attempted |= bare
        if bare and reason:
            self._notice.tell(reason, "Try again", self.animate, "problem", topic="take")
        elif bare:
            self._notice.tell("Not every line is animated yet.", "Animate", self.animate, topic="take")


def _same_sound(one: Line, other: Line) -> bool:
    """Wherever its file may have moved."""
    return (one.audio.file.digest, one.audio.channel) == (other.audio.file.digest, other.audio.channel)
