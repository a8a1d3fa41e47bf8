"""What is shown, and sent, at one instant."""

from fractions import Fraction
from typing import NamedTuple

from ..face.take import Animation


class Frame(NamedTuple):
    take: Animation
    number: int
    rate: Fraction

    @property
    def arguments(self) -> tuple[Animation, range, Fraction]:
        """The arguments that `Puppet.pose` and `Puppet.curves` take for this frame."""
        return self.take, range(self.number, self.number + 1), self.rate
