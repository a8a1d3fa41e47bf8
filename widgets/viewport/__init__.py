"""The 3D view of the character, and its mouse interaction."""

from .handles import Tool
from .tiles import FaceTile, HeatMap
from .viewport import Viewport

__all__ = ["FaceTile", "HeatMap", "Tool", "Viewport"]
