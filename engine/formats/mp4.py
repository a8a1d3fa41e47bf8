"""A video of the face as the viewport draws it, with its sound."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import numpy as np

from ..renderer.video import StagedFace, draw_frames
from .common import sound
from .common.clip import Clip
from .common.movie import write_movie

FASTEST_TIMECODE = 255
"""A timecode track holds its rate in one byte."""


def write(clip: Clip, path: Path) -> None:
    is_stamped = clip.options.start_frame is not None and clip.rate <= FASTEST_TIMECODE
    timecode = clip.timebase.timecode(0) if is_stamped else None
    with closing((clip.pictures or _pictures)(clip)) as pictures:
        write_movie(path, pictures, clip.rate, sound.blocks(clip) if clip.sound else None, timecode=timecode)


def _pictures(clip: Clip) -> Generator[np.ndarray, None, None]:
    frames = ([StagedFace(clip.puppet, poses.frames([index]))] for poses, index in clip.each_pose())
    return draw_frames(frames, *clip.options.size)
