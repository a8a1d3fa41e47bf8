"""An animator's edits to a line, as immutable values. `layers` turns them into motion."""

from .controls import CONTROLS, EMOTIONS, LAYERS, Control, Layer, control
from .curve import Curve, Ease, Key
from .direction import Direction
from .events import GESTURES, Correction, Emphasis, Gesture, Pin

__all__ = [
    "CONTROLS",
    "EMOTIONS",
    "GESTURES",
    "LAYERS",
    "Control",
    "Correction",
    "Curve",
    "Direction",
    "Ease",
    "Emphasis",
    "Gesture",
    "Key",
    "Layer",
    "Pin",
    "control",
]
