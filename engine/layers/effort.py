"""The effort that the animator adds to the model's estimate."""

import numpy as np

from ..face.effort import with_effort
from .frames import Frames


def add_effort(frames: Frames) -> None:
    """Change the mouth during speech only, since a style may rest with its lips parted."""
    if np.any(added := frames.setting("effort")):
        frames["effort"] += added
        frames.shapes[:] = with_effort(frames.shapes.T, added * frames["speaking"]).T
