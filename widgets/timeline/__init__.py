"""The timeline: a ruler, the waveform, lanes and a curve editor along one axis.

Its times are seconds of the recording, as all that a line stores is, so nothing slides away during a trim. Each
`Lane` draws its part of a `TimelineScene` and turns the pointer into `Requests`. The `Canvas` stacks them.
"""

from .scene import TimelineScene
from .timeline import Timeline

__all__ = ["Timeline", "TimelineScene"]
