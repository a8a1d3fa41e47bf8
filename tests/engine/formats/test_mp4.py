from fractions import Fraction

import av
import numpy as np
import soundfile

from lipwright.engine.audio.decode import read_mono
from lipwright.engine.audio.recording import load_recording
from lipwright.engine.formats import ExportOptions, export
from lipwright.engine.renderer.offscreen import Offscreen

NTSC = Fraction(30000, 1001)
SIZE = 96, 128


def test_the_video_shows_the_viewport_in_step_with_the_sound(head, talking_take, tmp_path):
    sound = np.zeros(96_000)
    sound[60_000:60_480] = np.sin(np.arange(480) / 5)
    soundfile.write(tmp_path / "beep.wav", sound, 48_000)
    options = ExportOptions(fps=NTSC, start=Fraction(1), end=Fraction(3, 2), size=SIZE)
    (path,) = export(talking_take, tmp_path / "ü.mp4", head, options, load_recording(tmp_path / "beep.wav"))

    with av.open(path) as container:
        frames = list(container.decode(video=0))
    assert [frame.pts * frame.time_base for frame in frames] == [number / NTSC for number in range(15)]
    with Offscreen(head, *SIZE) as screen:
        poses = head.pose(talking_take, range(30, 45), NTSC)
        opened, closed = (screen.render(poses, index).astype(float) for index in (0, 7))
    shown = frames[7].to_ndarray(format="rgb24")
    assert np.abs(shown - closed).mean() < min(3, np.abs(shown - opened).mean())
    heard, _ = read_mono(path, 48_000)
    assert abs(np.argmax(np.abs(heard) > 0.3) - (60_000 - 48_000 * 30 / NTSC)) < 48


def test_a_take_with_no_recording_gives_a_silent_video_even_at_a_rate_too_fast_for_a_timecode(
    head, talking_take, tmp_path
):
    options = ExportOptions(fps=1000, end=Fraction(3, 1000), size=SIZE, start_frame=999)
    (path,) = export(talking_take, tmp_path / "a.mp4", head, options)
    with av.open(path) as container:
        assert [(stream.type, stream.frames) for stream in container.streams] == [("video", 3)]
