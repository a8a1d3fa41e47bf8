"""An OBJ file for each frame, `OUT.0001.obj` and on, and one material file."""

import re
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from .common import wavefront
from .common.clip import Clip
from .common.staging import in_order, is_ours, stem_of

WRITERS = 4
"""Threads that format frames and wait for the disk, while later frames are deformed."""


def write(clip: Clip, path: Path) -> None:
    first = 1 if clip.options.start_frame is None else clip.options.start_frame
    names = [f"{clip.name}.{first + frame:04}.obj" for frame in clip.frames]
    for name in names:
        clip.staging.check(clip.destination.with_name(name))
    writer = wavefront.MeshWriter(clip)
    with ThreadPoolExecutor(WRITERS) as threads:
        pending: deque[Future[None]] = deque()
        for name, points in zip(names, clip.each_frame(), strict=True):
            if len(pending) == WRITERS:
                pending.popleft().result()
            pending.append(threads.submit(writer.write, points, path.with_name(name)))
        for frame in pending:
            frame.result()


def estimate(clip: Clip) -> int:
    return len(clip.frames) * wavefront.estimate(clip)


def earlier_frames(path: Path) -> list[Path]:
    pattern = re.compile(rf"{re.escape(stem_of(path))}\.[0-9]{{4,}}\.obj")
    frames = (file for file in path.parent.glob("*.obj") if pattern.fullmatch(file.name) and is_ours(file))
    return sorted(frames, key=in_order)
