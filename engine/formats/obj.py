"""An OBJ file for each frame, `OUT.0001.obj` and on, and one material file."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import wavefront
from .clip import Clip
from .staging import is_ours


def write(clip: Clip, path: Path) -> None:
    names = [f"{path.stem}.{frame + 1:04}.obj" for frame in clip.frames]
    for name in names:
        clip.staging.check(clip.destination.with_name(name))
    writer = wavefront.MeshWriter(clip)
    frames = zip(clip.each_frame(), map(path.with_name, names), strict=True)
    # Each frame is written while the next is being deformed.
    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(writer.write, *next(frames))
        for frame in frames:
            writing.result()
            writing = thread.submit(writer.write, *frame)
        writing.result()


def estimate(clip: Clip) -> int:
    return len(clip.frames) * wavefront.estimate(clip)


def earlier_frames(path: Path) -> list[Path]:
    pattern = re.compile(rf"{re.escape(path.stem)}\.[0-9]{{4,}}\.obj")
    return sorted(file for file in path.parent.glob("*.obj") if pattern.fullmatch(file.name) and is_ours(file))
