from fractions import Fraction

import av
import numpy as np
import pytest

pytest.importorskip("cv2")

from lipwright.engine.capture import footage
from lipwright.engine.capture.footage import Footage
from lipwright.engine.errors import LipwrightError


def written(path, pictures, milliseconds=(0,), codec="libx264", form="yuv420p", turn=None, matrix="ITU709", **tags):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25, {"crf": "4", "g": "10", "x265-params": "log-level=none"})
        (stream.height, stream.width), stream.pix_fmt = pictures[0].shape[:2], form
        for name, value in ({"time_base": Fraction(1, 1000)} | tags).items():
            setattr(stream.codec_context, name, value)
        if turn:
            stream.set_display_rotation(*turn)
        for picture, time in zip(pictures, milliseconds, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame = frame.reformat(format=form, dst_colorspace=matrix, dst_color_range=tags.get("color_range", 1))
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return Footage(path)


def filmed(path, milliseconds):
    """Each frame's brightness is four times its number."""
    return written(path, [np.full((32, 64, 3), 4 * n, np.uint8) for n in range(len(milliseconds))], milliseconds)


def numbers(pictures):
    return [round(np.median(picture) / 4) for picture in pictures]


def test_a_variable_rate_keeps_every_picture_at_its_time(tmp_path):
    video = filmed(tmp_path / "phone.mp4", [0, 40, 80, 200, 240, 400, 440])
    assert video.rate == 25
    assert numbers(video)[:12] == [0, 1, 2, 2, 2, 3, 4, 4, 4, 4, 5, 6]
    assert [time for time, _ in video.as_filmed()] == pytest.approx([0, 0.04, 0.08, 0.2, 0.24, 0.4, 0.44])


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_turned_or_mirrored_phone_comes_out_as_a_player_shows_it(tmp_path, turns, mirrored):
    stored = np.zeros((32, 64, 3), np.uint8)
    stored[:16, :16] = 255
    [picture] = written(tmp_path / "phone.mov", [stored], turn=(90 * turns, mirrored))
    assert np.array_equal(picture > 128, np.rot90(stored, turns)[:, :: -1 if mirrored else 1] > 128)


@pytest.mark.parametrize(
    "how",
    [
        {"colorspace": 1},
        {"colorspace": 1, "color_range": 2},
        {"matrix": "ITU601"},
        {"matrix": "BT2020", "colorspace": 9, "codec": "libx265", "form": "yuv420p10le"},
    ],
    ids=["BT.709", "full range", "untagged", "10-bit HEVC"],
)
def test_colours_are_neither_shifted_nor_darkened(tmp_path, how):
    stored = np.random.default_rng(0).integers(20, 235, (4, 4, 3), np.uint8).repeat(16, 0).repeat(16, 1)
    # With fewer frames than its delay, x265 can give a packet a time that the muxer refuses.
    picture, *_ = written(tmp_path / "patches.mp4", [stored] * 4, (0, 40, 80, 120), **how)
    errors = (picture.astype(int) - stored)[8::16, 8::16]
    assert np.abs(errors).max() <= 3 and abs(errors.mean()) < 0.8


def test_wide_pixels_are_made_square_and_a_wide_gamut_stays_tagged(tmp_path):
    tags = {"sample_aspect_ratio": Fraction(3, 2), "color_primaries": 12}
    video = written(tmp_path / "wide.mp4", [np.zeros((32, 64, 3), np.uint8)], **tags)
    assert next(iter(video)).shape == (32, 96, 3) and video.colours == (12, 1)


def test_drawing_on_a_picture_leaves_the_footage_as_it_was(tmp_path):
    video = written(tmp_path / "raw.mov", [np.zeros((32, 64, 3), np.uint8)], codec="qtrle", form="rgb24")
    pictures = video.frames([0, 0])
    next(pictures)[:] = 255
    assert not next(pictures).any()


@pytest.mark.parametrize("container", ["mp4", "mkv", "ts", "h264"])
def test_footage_too_long_to_keep_plays_backwards(tmp_path, monkeypatch, container):
    monkeypatch.setattr(footage, "KEPT_BYTES", 7 * 2 * 64 * 32)
    video = filmed(tmp_path / f"long.{container}", range(0, 2000, 40))
    wanted = [*range(30, 49), *range(49, 0, -1), *range(30)]
    assert numbers(video.frames(wanted)) == wanted


def test_a_recording_is_not_footage(sample):
    with pytest.raises(LipwrightError, match="has no picture"):
        Footage(sample)
