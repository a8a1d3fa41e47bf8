"""Undo and redo. Projects are immutable, so going back is putting the old one back."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ...engine.project import Project

CURVE_BUDGET = 2 * 2**30
"""The bytes of curves that undo may hold on to. Only many resamples of a very long line come near it."""


@dataclass(frozen=True)
class Step:
    label: str
    before: Project
    after: Project
    line_id: str | None
    """The line that was on screen, which undo and redo bring back."""


class History:
    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self.drag: Step | None = None
        """The step that a drag is still making."""

    def record(self, step: Step, dragging: bool) -> None:
        """A step that changes nothing has the very same project before and after."""
        if self.drag and self.drag.label == step.label:
            self.drag = replace(self.drag, after=step.after)
        else:
            self.close()
            self.drag = step if dragging else None
            if not dragging and step.after is not step.before:
                self._add(step)

    def close(self) -> Project | None:
        """End any drag. If it ended where it began it makes no step, and the project from before it is returned."""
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
        self.done.append(step)
        self.undone.clear()
        if _curves(step.after) != _curves(step.before):
            self._forget_the_oldest()

    def _forget_the_oldest(self) -> None:
        present, held = _curves(self.done[-1].after), dict[int, int]()
        for count, step in enumerate(reversed(self.done)):
            held |= {key: size for key, size in _curves(step.before).items() if key not in present}
            if count and sum(held.values()) > CURVE_BUDGET:
                del self.done[:-count]
                return


def _curves(project: Project) -> dict[int, int]:
    """The bytes of each variant's curves, by their identity."""
    generated = (variant.generated for line in project.lines for variant in line.variants)
    return {id(curves): curves.values.nbytes for curves in generated}
