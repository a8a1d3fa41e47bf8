"""Decoding sound, and tracking a face."""

from fractions import Fraction

import av
import pytest

from lipwright.engine import load_recording

SAVINGS = {
    "16 kHz mono WAV": ("wav", {}),
    "44.1 kHz stereo WAV": ("wav", {"rate": 44_100, "channels": 2}),
    "48 kHz stereo FLAC": ("flac", {"rate": 48_000, "channels": 2}),
    "44.1 kHz stereo MP3": ("mp3", {"rate": 44_100, "channels": 2}),
    "48 kHz stereo Opus": ("ogg", {"rate": 48_000, "channels": 2, "subtype": "OPUS"}),
}


@pytest.mark.speed("Read 10 s of {saving}")
@pytest.mark.parametrize("saving", SAVINGS)
def test_sound(benchmark, write_speech, tmp_path, saving, scale):
    extension, options = SAVINGS[saving]
    path = write_speech(tmp_path / f"line.{extension}", 10 * scale, **options)
    assert round(benchmark.pedantic(load_recording, (path,), rounds=5).duration) == 10 * scale


@pytest.mark.speed("Track 3 s of video at 25 fps")
def test_tracking(benchmark, landmarker, shared, tmp_path, scale):
    from lipwright.engine.capture.solver import track
    from lipwright.engine.formats.common.movie import write_movie

    with av.open(shared / "data" / "grid" / "s1" / "bbaf2n.mp4") as clip:
        pictures = [frame.to_ndarray(format="rgb24") for frame in clip.decode(video=0)]
    write_movie(path := tmp_path / "film.mp4", pictures * scale, Fraction(25))
    assert round(benchmark.pedantic(track, (path,)).duration) == 3 * scale
