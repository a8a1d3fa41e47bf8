"""The habits of the included styles. They are designed, except for `lopsided`.

That was measured on each style's filmed speaker. The first speaker's mouth is even, so "natural" has the mean size.
"""

from ...layers.habits import Habits

NUMBERS = ("yaw", "pitch", "roll", "beats", "brows", "gaze", "blinks", "teeth", "lopsided")
TABLE: dict[str, tuple[tuple[float, ...], dict[str, float]]] = {
    "natural": ((1, 1, 1, 1, 1, 1, 1, 0.6, 0.9), {}),
    "crisp": (
        (0.7, 1, 0.6, 1.4, 1.2, 0.7, 1.3, 0.4, -2.3),
        {"browDown": 0.25, "eyeSquint": 0.25},
    ),
    "lively": (
        (1.3, 1.3, 1.4, 1.2, 1.7, 1.2, 1.2, 0.6, -1.3),
        {"mouthSmile": 0.18, "cheekSquint": 0.3, "browOuterUp": 0.2, "eyeWide": 0.15},
    ),
    "relaxed": (
        (1, 0.8, 1.4, 0.6, 0.6, 0.9, 0.7, 0.3, 1.2),
        {"eyeBlink": 0.18, "browOuterUp": 0.1},
    ),
    "loose": (
        (1.5, 1, 1.3, 0.9, 1, 1.5, 1, 0.5, -0.2),
        {"eyeBlink": 0.08, "browInnerUp": 0.3, "jawForward": 0.08, "mouthFrown": 0.1},
    ),
    "reserved": (
        (0.5, 0.6, 0.5, 0.8, 0.5, 1.3, 1.5, 0.2, 0.85),
        {"browInnerUp": 0.2, "browDown": 0.15, "eyeBlink": 0.1, "mouthFrown": 0.2},
    ),
    "broad": (
        (1.3, 1.5, 1, 1.1, 1.4, 0.8, 1.4, 0.9, 0.95),
        {"cheekSquint": 0.35, "eyeSquint": 0.3, "noseSneer": 0.12, "mouthSmile": 0.1},
    ),
    "neat": (
        (0.6, 0.9, 0.9, 1.1, 1.3, 0.6, 0.8, 0.3, 0.35),
        {"browOuterUp": 0.3, "browInnerUp": 0.15, "eyeWide": 0.25, "mouthDimple": 0.1},
    ),
}


def habits_named(name: str) -> Habits:
    """Return the habits of one of a model's styles. A style that a user trained has the defaults."""
    numbers, expression = TABLE.get(name.lower(), ((), {}))
    return Habits.of(dict(zip(NUMBERS, numbers, strict=False)), expression, name.lower())
