"""The settings of one sample."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from .description import Style
from .styling.choice import AnyStyle, is_possible

BOLDEST = 3.0


@dataclass(frozen=True)
class Draw:
    """The settings of one sample from a model. The same speech and draw give the same take.

    Attributes:
        style: The name of one of the model's `styles`, a style from `load_style`, or a `blend`. None is the default.
        seed: The random seed, which varies the sample and the idle motion.
        steps: The number of diffusion steps, from 1 to 1000. None is 2. The formant model ignores it.
        variation: From 0 to 3. 0 gives the model's most likely motion, 1 a plain sample, and more exaggerates it.
    """

    style: AnyStyle | None = None
    seed: int = 0
    steps: int | None = None
    variation: float = 1.0

    def within(self, styles: Iterable[Style]) -> Self:
        """Return this draw for a model that has `styles`, with the default style if it needs one that is missing."""
        return self if is_possible(self.style, [style.name for style in styles]) else replace(self, style=None)
