"""The timeline: a ruler, the waveform, lanes and a curve editor along one axis.

Its times are seconds of the recording, like those that a line stores, so nothing moves during a trim. Each `Lane`
draws its part of a `TimelineState` and turns pointer events into `Requests`. The `Canvas` stacks the lanes.
"""

from .state import TimelineState
from .timeline import Timeline

__all__ = ["Timeline", "TimelineState"]
