"""The picture of the face, and what can be done to it with the pointer."""

from .handles import Tool
from .tiles import Face, HeatMap
from .viewport import Viewport

__all__ = ["Face", "HeatMap", "Tool", "Viewport"]
