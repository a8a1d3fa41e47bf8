"""Poses for playback, which asks for one frame at a time."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .poses import Poses
    from .puppet import Puppet
    from .take import Animation

BLOCK = 32
"""The frames that are posed together. They take little longer than one frame does."""


class PoseCache:
    """Gives the pose of a frame, and poses ahead while frames come in order.

    The same frame again gives the same object, which the viewport does not draw twice.
    """

    def __init__(self, puppet: Puppet, animation: Animation, rate: Fraction) -> None:
        self._puppet, self._animation, self._rate = puppet, animation, rate
        self._block: Poses
        self._frames = range(0)
        self._last: tuple[int, Poses] | None = None

    def __getitem__(self, frame: int) -> Poses:
        if not self._last or self._last[0] != frame:
            if frame not in self._frames:
                is_playing = self._last and 0 < frame - self._last[0] < BLOCK
                self._frames = range(frame, frame + (BLOCK if is_playing else 1))
                self._block = self._puppet.pose(self._animation, self._frames, self._rate)
            self._last = frame, self._block.frames([frame - self._frames.start])
        return self._last[1]
