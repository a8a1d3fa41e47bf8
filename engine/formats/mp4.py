"""A video of the face as the viewport draws it, with its sound."""

from pathlib import Path

from ..renderer.offscreen import Offscreen
from .common import sound
from .common.clip import Clip
from .common.movie import write_movie

FASTEST_TIMECODE = 255
"""A timecode track holds its rate in one byte."""


def write(clip: Clip, path: Path) -> None:
    is_stamped = clip.options.start_frame is not None and clip.rate <= FASTEST_TIMECODE
    timecode = clip.timebase.timecode(0) if is_stamped else None
    with Offscreen(clip.puppet, *clip.options.size) as screen:
        pictures = (screen.render(poses, index) for poses, index in clip.each_pose())
        write_movie(path, pictures, clip.rate, sound.blocks(clip) if clip.sound else None, timecode=timecode)
