"""The PC2 point cache of 3ds Max, Blender and others, with the OBJ mesh that it plays on."""

import struct
from pathlib import Path

from .common import wavefront
from .common.clip import Clip


def write(clip: Clip, path: Path) -> None:
    wavefront.write_at_rest(clip)
    version, first_frame, frames_per_sample = 1, clip.numbers[0], 1.0
    header = b"POINTCACHE2", version, clip.rig.point_count, first_frame, frames_per_sample, len(clip.frames)
    with path.open("wb") as file:
        file.write(struct.pack("<12siiffi", *header))
        file.writelines(points.astype("<f4").tobytes() for points in clip.each_frame())


def estimate(clip: Clip) -> int:
    return 12 * clip.rig.point_count * len(clip.frames) + wavefront.estimate(clip)
