"""What decides a sample, besides the speech."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from .description import Style
from .styling.choice import AnyStyle, is_possible

BOLDEST = 3.0


@dataclass(frozen=True)
class Draw:
    style: AnyStyle | None = None
    seed: int = 0
    steps: int | None = None
    variation: float = 1.0
    """0 is the model's likeliest performance, 1 a sample as it comes, and more, up to `BOLDEST`, exaggerates it."""

    def within(self, styles: Iterable[Style]) -> Self:
        """For a model with these styles. One that it lacks becomes its default."""
        return self if is_possible(self.style, [style.name for style in styles]) else replace(self, style=None)
