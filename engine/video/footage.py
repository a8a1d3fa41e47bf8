"""Videos and photographs, as a player or a viewer would show them."""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

from ..errors import LipwrightError
from ..formats.common.movie import Colours
from ..media import decode, open_media, picture_start, upright
from ..timing import parse_rate

MOST_PIXELS = 8192 * 8192
FASTEST_RATE = 120
KEPT_BYTES = 128 << 20
"""Of decoded frames. Video decodes forwards only, so it is played backwards by stretches of this size."""
RUN_UPS = (0.5, 12, math.inf)
"""Seconds before a wanted frame from which to try decoding, since some files seek to later than they are asked."""
HDR_TRANSFERS = (16, 18)


def read_picture(path: Path) -> np.ndarray:
    """Turned as its EXIF says, and on white where it is clear."""
    try:
        with Image.open(path) as image:
            _check_size(path, *image.size)
            turned = ImageOps.exif_transpose(image)
            if turned.mode.startswith("I;16"):
                turned = Image.fromarray((np.asarray(turned) >> 8).astype(np.uint8))
            paper = Image.new("RGBA", turned.size, "white")
            return np.array(Image.alpha_composite(paper, turned.convert("RGBA")).convert("RGB"))
    except (FileNotFoundError, PermissionError, IsADirectoryError):
        raise
    except (OSError, Image.DecompressionBombError):
        raise LipwrightError(f"{path} is damaged, or is not a picture such as a JPEG, PNG or WebP.") from None


def _check_size(path: Path, width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise LipwrightError(f"{path} is {width} by {height}, and the limit is {MOST_PIXELS // 10**6} megapixels.")


class Footage:
    """A video at a constant rate: where the file's varies, each frame shows what a player would at that time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with open_media(path) as container:
            if (start := picture_start(container)) is None:
                raise LipwrightError(f"{path} has no picture.")
            stream = container.streams.video[0]
            _check_size(path, stream.width, stream.height)
            if (first := next(decode(container, stream), None)) is None:
                raise LipwrightError(f"{path} has no picture that can be decoded.")
            self._start = start
            self._size = round(first.width * (stream.sample_aspect_ratio or 1)), first.height
            self.rate = _steady_rate(stream.guessed_rate, stream.average_rate)
            self.seconds = (container.duration or 0) / av.time_base
            """As the file says, so fit for progress only."""
            is_hdr = first.color_trc in HDR_TRANSFERS
            self.colours = Colours(first.color_primaries, first.color_trc) if is_hdr else Colours()

    def __iter__(self) -> Iterator[np.ndarray]:
        return (upright(frame, *self._size) for frame in self._from(0))

    def frames(self, numbers: Iterable[int]) -> Iterator[np.ndarray]:
        """In any order, and quickest in runs that go forwards or backwards."""
        room = max(KEPT_BYTES // (2 * math.prod(self._size)), 2)
        kept: dict[int, av.VideoFrame] = {}
        reader, position = self._from(0), 0
        for number in numbers:
            if number not in kept and not position <= number < position + max(room, round(5 * self.rate)):
                position = max(number - room + 1, 0) if number + 1 in kept else number
                kept.clear()
                reader = self._from(position)
            while number not in kept:
                if (frame := next(reader, None)) is None:
                    raise LipwrightError(f"{self.path} ends before its frame {number}.")
                kept[position] = frame
                kept.pop(position - room, None)
                position += 1
            yield upright(kept[number], *self._size)

    def _from(self, number: int) -> Iterator[av.VideoFrame]:
        """What shows at the middle of each frame, from one on."""
        shown, end = None, 0.0
        for time, frame in self._decoded(float(number / self.rate)):
            while shown is not None and (number + 0.5) / self.rate < time:
                yield shown
                number += 1
            lasts = frame.duration * frame.time_base if frame.duration and frame.time_base else 1 / self.rate
            shown, end = frame, time + max(lasts, 1 / self.rate)
        while shown is not None and (number + 0.5) / self.rate < end:
            yield shown
            number += 1

    def _decoded(self, wanted: float) -> Iterator[tuple[float, av.VideoFrame]]:
        """The file's own frames and their times, from one at or before a time."""
        for start in (wanted - run_up for run_up in RUN_UPS):
            with closing(self._after_seeking(start)) as frames:
                if (first := next(frames, None)) and (start <= 0 or first[0] <= wanted):
                    yield first
                    yield from frames
                    return

    def _after_seeking(self, time: float) -> Generator[tuple[float, av.VideoFrame]]:
        with open_media(self.path) as container:
            stream = container.streams.video[0]
            stream.thread_type = "AUTO"
            if time > 0:
                with suppress(av.FFmpegError):
                    container.seek(round((time + self._start) / (stream.time_base or 1)), stream=stream)
            for index, frame in enumerate(decode(container, stream)):
                if frame.time is not None:
                    yield frame.time - self._start, frame
                elif time <= 0:  # A bare stream has no times, so its frames can only be counted from the first.
                    yield float(index / self.rate), frame


def _steady_rate(nominal: Fraction | None, average: Fraction | None) -> Fraction:
    """The nominal rate loses none of the frames of a variable one, but some files give their clock's as that."""
    is_usual = nominal and (nominal <= 60 or (average and nominal < 1.1 * average))
    return parse_rate(min(max(nominal if nominal and is_usual else round(average or 25), 1), FASTEST_RATE))


def back_and_forth(number: int, count: int) -> int:
    """Which of `count` frames shows at a frame's number, when they play forwards, then backwards, and so on."""
    return count - 1 - abs(number % (2 * count - 2) - (count - 1)) if count > 1 else 0
