"""The timeline: a ruler, the waveform, lanes and a curve editor along one axis.

Its times are seconds of the recording, as all that a line stores is, so nothing slides away during a trim. Each
`Track` draws one lane of a `Scene` and turns the pointer into `Requests`. The `Canvas` stacks them in a pyqtgraph view.
"""

from .scene import Scene
from .timeline import Timeline

__all__ = ["Scene", "Timeline"]
