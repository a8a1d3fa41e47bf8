from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from lipwright.engine.errors import LipwrightError
from lipwright.engine.video import footage
from lipwright.engine.video.footage import Footage, back_and_forth, read_picture


def filmed(path, milliseconds, rotation=0):
    """Each frame's brightness is four times its number, but for a white top left corner."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 25, {"crf": "4", "g": "10"})
        stream.width, stream.height, stream.codec_context.time_base = 64, 32, Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for number, time in enumerate(milliseconds):
            pixels = np.full((32, 64, 3), 4 * number, np.uint8)
            pixels[:8, :8] = 255
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return Footage(path)


def numbers(pictures):
    return [round(np.median(picture) / 4) for picture in pictures]


def test_a_variable_rate_keeps_every_picture_at_its_time(tmp_path):
    video = filmed(tmp_path / "phone.mp4", [0, 40, 80, 200, 240, 400, 440])
    assert video.rate == 25
    assert numbers(video) == [0, 1, 2, 2, 2, 3, 4, 4, 4, 4, 5, 6]


def test_a_turned_phone_comes_out_upright(tmp_path):
    picture = next(iter(filmed(tmp_path / "phone.mov", [0, 40], rotation=-90)))
    assert picture.shape == (64, 32, 3)
    assert picture[2, -2].min() > 200 > picture[2, 2].max()


@pytest.mark.parametrize("container", ["mp4", "mkv", "ts", "h264"])
def test_footage_too_long_to_keep_plays_backwards(tmp_path, monkeypatch, container):
    monkeypatch.setattr(footage, "KEPT_BYTES", 7 * 2 * 64 * 32)
    video = filmed(tmp_path / f"long.{container}", range(0, 2000, 40))
    wanted = [back_and_forth(number, 50) for number in range(30, 130)]
    assert numbers(video.frames(wanted)) == wanted


@given(st.integers(0, 10**6), st.integers(2, 500))
def test_back_and_forth_never_jumps_or_stops(number, count):
    here, after = back_and_forth(number, count), back_and_forth(number + 1, count)
    assert 0 <= here < count and abs(after - here) == 1
    assert here == number or number >= count


def test_a_photograph_is_turned_as_its_camera_says(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "a.jpg", exif=exif)
    Image.new("RGBA", (4, 4)).save(tmp_path / "clear.png")
    assert read_picture(tmp_path / "a.jpg").shape == (40, 20, 3)
    assert read_picture(tmp_path / "clear.png").min() == 255


def test_a_recording_is_neither_footage_nor_a_picture(sample):
    with pytest.raises(LipwrightError, match="has no picture"):
        Footage(sample)
    with pytest.raises(LipwrightError, match="is not a picture"):
        read_picture(sample)
