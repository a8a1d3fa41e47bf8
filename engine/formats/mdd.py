"""LightWave's MDD point cache, with the OBJ mesh that it plays on."""

import struct
from pathlib import Path

from .common import wavefront
from .common.clip import Clip
from .pc2 import estimate

__all__ = ["estimate", "write"]


def write(clip: Clip, path: Path) -> None:
    wavefront.write_at_rest(clip)
    with path.open("wb") as file:
        file.write(struct.pack(">ii", len(clip.frames), clip.rig.point_count) + clip.times.astype(">f4").tobytes())
        file.writelines(points.astype(">f4").tobytes() for points in clip.each_frame())
