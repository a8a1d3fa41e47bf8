"""A scene's dialogue as one immutable value, and saving it safely."""

from .cast import Reroll, Speaker, Target
from .line import Line
from .marks import Doubt, Marker, Word
from .media import Audio, Media
from .project import EXTENSION, Project
from .variant import Variant

__all__ = [
    "EXTENSION",
    "Audio",
    "Doubt",
    "Line",
    "Marker",
    "Media",
    "Project",
    "Reroll",
    "Speaker",
    "Target",
    "Variant",
    "Word",
]
