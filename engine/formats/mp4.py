"""A video of the face as the viewport draws it, with its sound."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.video.reformatter import ColorRange, Colorspace

from ..renderer.offscreen import Offscreen
from . import sound
from .clip import Clip

BT709 = 1
"""FFmpeg's number for HD video's matrix, primaries and transfer curve alike."""


def write(clip: Clip, path: Path) -> None:
    width, height = clip.options.size
    with (
        Offscreen(clip.puppet, width, height) as screen,
        av.open(f"file:{path}", "w", format="mp4", options={"movflags": "+faststart"}) as container,
    ):
        video = container.add_stream("libx264", clip.rate, {"crf": "18", "preset": "veryfast"})
        video.width, video.height, video.pix_fmt = width, height, "yuv420p"
        if clip.options.start_frame is not None:
            video.metadata["timecode"] = clip.timebase.timecode(0)
        context = video.codec_context
        context.colorspace = context.color_primaries = context.color_trc = BT709
        audio = container.add_stream("aac", sound.RATE, layout="mono") if clip.sound else None
        packets = _sound_packets(clip, audio) if audio else iter(())
        heard = Fraction(0)

        for number, (poses, index) in enumerate(clip.each_pose()):
            frame = av.VideoFrame.from_ndarray(screen.render(poses, index), "rgb24")
            frame = frame.reformat(format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG)
            frame.pts, frame.time_base = number, 1 / clip.rate
            container.mux(video.encode(frame))
            while heard <= number / clip.rate and (packet := next(packets, None)) is not None:
                heard = packet.pts * packet.time_base
                container.mux(packet)
        container.mux([*video.encode(), *packets])


def _sound_packets(clip: Clip, stream: Any) -> Iterator[Any]:
    position = 0
    for block in sound.blocks(clip):
        frame = av.AudioFrame.from_ndarray(block[None], "fltp", "mono")
        frame.pts, frame.rate, frame.time_base = position, sound.RATE, Fraction(1, sound.RATE)
        position += len(block)
        yield from stream.encode(frame)
    yield from stream.encode()
