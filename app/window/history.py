"""Undo and redo. Projects are immutable, so undo restores an earlier value."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ...engine.layers.variant_curves import VariantCurves
from ...engine.project import Project

MOST_STEPS = 1000
CURVE_BUDGET = 2**30
"""The most bytes of curves kept only for undo. Only many resamples of a very long line come near it."""


@dataclass(frozen=True)
class Step:
    label: str
    before: Project
    after: Project
    line_id: str | None
    speaker_id: str | None
    """What undo and redo show: the line, or with none the scene and this speaker."""
    size: int = 0
    """The bytes of the curves that it took out of the project."""


class UndoHistory:
    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self.drag: Step | None = None
        """The unfinished step of a drag in progress."""

    def record(self, step: Step, dragging: bool) -> None:
        """Add a step, or extend the drag in progress. Ignore a step whose `before` and `after` are the same object."""
        if self.drag and self.drag.label == step.label:
            self.drag = replace(self.drag, after=step.after)
        else:
            self.end_drag()
            self.drag = step if dragging else None
            if not dragging and step.after is not step.before:
                self._add(step)

    def end_drag(self) -> Project | None:
        """Finish the drag's step. If the drag changed nothing, add no step and return the project from before it."""
        step, self.drag = self.drag, None
        if step is None:
            return None
        if step.after == step.before:
            return step.before
        self._add(step)
        return None

    def rewrite(self, change: Callable[[Project], Project]) -> None:
        def rewritten(step: Step) -> Step:
            return replace(step, before=change(step.before), after=change(step.after))

        self.done, self.undone = list(map(rewritten, self.done)), list(map(rewritten, self.undone))
        self.drag = self.drag and rewritten(self.drag)

    def _add(self, step: Step) -> None:
        """Append a step, and drop the oldest ones to stay within the limits."""
        self.done.append(replace(step, size=sum(map(_size, _curves(step.before) - _curves(step.after)))))
        self.undone.clear()
        size = sum(kept.size for kept in self.done)
        while len(self.done) > MOST_STEPS or (size > CURVE_BUDGET and len(self.done) > 1):
            size -= self.done.pop(0).size


def _curves(project: Project) -> set[VariantCurves]:
    return {variant.generated for line in project.lines for variant in line.variants}


def _size(generated: VariantCurves) -> int:
    return generated.values.nbytes + sum(curves.nbytes for curves in generated.emotion_offsets.values())
