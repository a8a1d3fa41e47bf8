"""The picture of the face, and what can be done to it with the pointer."""

from .handles import Tool
from .tiles import FaceTile, HeatMap
from .viewport import Viewport

__all__ = ["FaceTile", "HeatMap", "Tool", "Viewport"]
