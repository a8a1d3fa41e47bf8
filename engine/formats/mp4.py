"""A video of the face as the viewport draws it, with its sound."""

from pathlib import Path

from ..renderer.offscreen import Offscreen
from .common import sound
from .common.clip import Clip
from .common.movie import write_movie


def write(clip: Clip, path: Path) -> None:
    timecode = None if clip.options.start_frame is None else clip.timebase.timecode(0)
    with Offscreen(clip.puppet, *clip.options.size) as screen:
        pictures = (screen.render(poses, index) for poses, index in clip.each_pose())
        write_movie(path, pictures, clip.rate, sound.blocks(clip) if clip.sound else None, timecode=timecode)
