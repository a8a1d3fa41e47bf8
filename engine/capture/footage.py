"""A video's pictures, as a player would show them."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter

from ..audio.media import decode, open_media
from ..errors import LipwrightError
from ..formats.common.movie import BT709, Colours
from ..timing.rates import parse_rate

MOST_PIXELS = 8192 * 8192
FASTEST_RATE = 120
KEPT_BYTES = 128 << 20
"""The cache of decoded frames. Video decodes only forwards, so it is played backwards in blocks of this size."""
RUN_UPS = (0.5, 12, math.inf)
"""Seconds before a wanted frame from which to try decoding, since some files seek to later than they are asked."""
UNSPECIFIED = 2
"""FFmpeg's number for a matrix, primaries or a transfer curve that a file does not name."""
UNNAMED = (0, UNSPECIFIED, 3)
"""The numbers of unspecified primaries and transfer curves, including the two reserved ones."""
EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
"""Without the last two, FFmpeg makes every pixel a level or two darker."""


class Footage:
    """A video at a constant rate. Where the file's rate varies, each frame shows what a player would at that time.

    The caller may draw on the pictures. `quick` gives up exact colours, which tracking does not need.
    """

    def __init__(self, path: Path, quick: bool = False) -> None:
        self.path = path
        with open_media(path) as container:
            stream = self._stream(container)
            if stream.codec_context:
                _check_size(path, stream.width, stream.height)
            if (first := next(decode(container, stream), None)) is None:
                raise LipwrightError(f"{path} has no picture that can be decoded.")
            self._start = float((stream.start_time or 0) * (stream.time_base or 0))
            self._size = max(round(first.width * (stream.sample_aspect_ratio or 1)), 1), first.height
            _check_size(path, *self._size)
            self.rate = _steady_rate(stream.guessed_rate, stream.average_rate)
            self.seconds = (container.duration or 0) / av.time_base
            """The duration that the file states, which is reliable enough only for progress."""
        self.colours = Colours(*(BT709 if tag in UNNAMED else tag for tag in (first.color_primaries, first.color_trc)))
        is_untagged_hd = first.colorspace == UNSPECIFIED and min(first.width, first.height) >= 720
        self._matrix = Colorspace.ITU709 if is_untagged_hd else None
        self._interpolation = None if quick else EXACT
        self._is_mirrored, self._turns = _is_mirrored(first), round(first.rotation / 90) % 4

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self._converter(), self._from(0))

    def as_filmed(self) -> Iterator[tuple[float, np.ndarray]]:
        """Yield the time and picture of each of the file's own frames."""
        shown = self._converter()
        return ((time, shown(frame)) for time, frame in self._decoded(0))

    def frames(self, numbers: Iterable[int]) -> Iterator[np.ndarray]:
        """Yield the pictures of frame numbers in any order. Consecutive runs, forwards or backwards, are quickest."""
        room = max(KEPT_BYTES // (2 * math.prod(self._size)), 2)
        kept: dict[int, av.VideoFrame] = {}
        reader, position, shown = self._from(0), 0, self._converter()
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
            yield shown(kept[number])

    def _converter(self) -> Callable[[av.VideoFrame], np.ndarray]:
        """Make an RGB converter. Each reader keeps its own, since it is slow to set up and is not thread-safe."""
        reformatter = VideoReformatter()

        def shown(frame: av.VideoFrame) -> np.ndarray:
            rgb = reformatter.reformat(frame, *self._size, "rgb24", self._matrix, interpolation=self._interpolation)
            picture = rgb.to_ndarray().copy() if rgb is frame else rgb.to_ndarray()
            return np.ascontiguousarray(np.rot90(picture[::-1] if self._is_mirrored else picture, self._turns))

        return shown

    def _stream(self, container: InputContainer) -> av.VideoStream:
        cover = av.stream.Disposition.attached_pic
        if stream := next((each for each in container.streams.video if not each.disposition & cover), None):
            return stream
        raise LipwrightError(f"{self.path} has no picture.")

    def _from(self, number: int) -> Iterator[av.VideoFrame]:
        """Yield what shows at the middle of each constant-rate frame, from frame `number` on."""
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
        """Yield the file's own times and frames, starting at or before `wanted` seconds."""
        for start in (wanted - run_up for run_up in RUN_UPS):
            with closing(self._after_seeking(start)) as frames:
                if (first := next(frames, None)) and (start <= 0 or first[0] <= wanted):
                    yield first
                    yield from frames
                    return

    def _after_seeking(self, time: float) -> Generator[tuple[float, av.VideoFrame]]:
        with open_media(self.path) as container:
            stream = self._stream(container)
            stream.thread_type = "AUTO"
            if time > 0:
                with suppress(av.FFmpegError):
                    container.seek(round((time + self._start) / (stream.time_base or 1)), stream=stream)
            for index, frame in enumerate(decode(container, stream)):
                if frame.time is not None:
                    yield frame.time - self._start, frame
                elif time <= 0:  # A bare stream has no times, so its frames can only be counted from the first.
                    yield float(index / self.rate), frame


def _check_size(path: Path, width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise LipwrightError(f"{path} is {width} by {height}, and the limit is {MOST_PIXELS // 10**6} megapixels.")


def _is_mirrored(frame: av.VideoFrame) -> bool:
    """Tell whether a frame is flipped top to bottom before it is rotated, which `rotation` does not report."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    return matrix is not None and np.linalg.det(np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2]) < 0


def _steady_rate(nominal: Fraction | None, average: Fraction | None) -> Fraction:
    """Choose a constant rate.

    The nominal rate drops no frames of a variable one, but some files state their time base there.
    """
    is_usual = nominal and (nominal <= 60 or (average and nominal < 1.1 * average))
    return parse_rate(min(max(nominal if nominal and is_usual else round(average or 25), 1), FASTEST_RATE))
