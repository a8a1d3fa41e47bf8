"""Writing pictures and sound as an MP4, a frame at a time."""

import itertools
import struct
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from .signature import PLACEHOLDER
from .sound import RATE as SOUND_RATE

BT709 = 1
"""FFmpeg's number for HD video's matrix, primaries and transfer curve alike."""


class Colours(NamedTuple):
    """A video's colour primaries and transfer curve, as FFmpeg's numbers."""

    primaries: int = BT709
    transfer: int = BT709


def write_movie(
    path: Path,
    pictures: Iterable[np.ndarray],
    rate: Fraction,
    sound: Iterable[np.ndarray] | None = None,
    *,
    tags: Mapping[str, str] | None = None,
    timecode: str | None = None,
    colours: Colours | None = None,
) -> None:
    """Encode RGB or RGBA pictures, and blocks of mono `sound` at `SOUND_RATE`, as an MP4.

    H.264 needs an even width and height, so an odd one loses its last pixel.
    """
    pictures = iter(pictures)
    first = next(pictures)
    height, width = (side - side % 2 for side in first.shape[:2])
    layout = "rgba" if first.shape[2] == 4 else "rgb24"
    with av.open(f"file:{path}", "w", format="mp4", options={"movflags": "+faststart"}) as container:
        container.metadata.update(tags or {})
        video = container.add_stream("libx264", rate, {"crf": "18", "preset": "veryfast"})
        video.width, video.height, video.pix_fmt = width, height, "yuv420p"
        video.thread_type = "AUTO"  # So that it encodes while the next picture is drawn.
        if timecode:
            video.metadata["timecode"] = timecode
        context = video.codec_context
        context.colorspace, (context.color_primaries, context.color_trc) = BT709, colours or Colours()
        context.color_range = ColorRange.MPEG
        audio = None if sound is None else container.add_stream("aac", SOUND_RATE, layout="mono")
        packets = iter(()) if sound is None else _sound_packets(sound, audio)
        sound_time, converter = Fraction(0), VideoReformatter()

        for number, picture in enumerate(itertools.chain([first], pictures)):
            frame = converter.reformat(
                av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(picture[:height, :width]), layout),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                threads=1,  # Several cost three times the CPU.
            )
            frame.pts, frame.time_base = number, 1 / rate
            container.mux(video.encode(frame))
            while sound_time <= number / rate and (packet := next(packets, None)) is not None:
                sound_time = packet.pts * packet.time_base
                container.mux(packet)
        container.mux([*video.encode(), *packets])
    with path.open("ab") as file:  # Players skip a "free" box.
        file.write(struct.pack(">I4s", 8 + len(PLACEHOLDER), b"free") + PLACEHOLDER.encode())


def _sound_packets(blocks: Iterable[np.ndarray], stream: Any) -> Iterator[Any]:
    position = 0
    for block in blocks:
        frame = av.AudioFrame.from_ndarray(block[None], "fltp", "mono")
        frame.pts, frame.rate, frame.time_base = position, SOUND_RATE, Fraction(1, SOUND_RATE)
        position += len(block)
        yield from stream.encode(frame)
    yield from stream.encode()
