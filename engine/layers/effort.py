"""The effort that the animator adds to the model's estimate."""

import numpy as np

from ..face.effort import with_effort
from .frames import Amount, Frames


def add_effort(frames: Frames) -> None:
    if np.any(added := frames.setting("effort")):
        apply_effort(frames, added)


def apply_effort(frames: Frames, added: Amount) -> None:
    """Change the mouth during speech only, since a style may rest with its lips parted."""
    frames["effort"] += added
    frames.shapes[:] = with_effort(frames.shapes.T, added * frames["speaking"]).T
