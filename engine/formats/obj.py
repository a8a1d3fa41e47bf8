"""An OBJ file for each frame, `OUT.0001.obj` and on, and one material file."""

import re
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from .common import wavefront
from .common.clip import Clip
from .common.signature import is_ours
from .common.staging import in_order, stem_of
from .options import ExportOptions

WRITERS = 4
"""Threads that format frames and wait for the disk, while later frames are deformed."""


def write(clip: Clip, path: Path) -> None:
    names = [f"{clip.name}.{_first_number(clip.options) + frame:04}.obj" for frame in clip.frames]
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


def earlier_frames(path: Path, options: ExportOptions) -> list[Path]:
    """List the frames that earlier exports left under this name: with a range, only those within it."""
    assert options.fps
    pattern = re.compile(rf"{re.escape(stem_of(path))}\.([0-9]{{4,}})\.obj")
    numbers = {file: int(match[1]) for file in path.parent.glob("*.obj") if (match := pattern.fullmatch(file.name))}
    span, first = options.span(options.fps), _first_number(options)
    frames = (file for file, number in numbers.items() if not options.has_range or number - first in span)
    return sorted(filter(is_ours, frames), key=in_order)


def _first_number(options: ExportOptions) -> int:
    return 1 if options.start_frame is None else options.start_frame
