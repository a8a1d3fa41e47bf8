"""One line of speech, saved in each of the ways that people's recordings come."""

from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile
import soxr

RATE = 48_000


def wav(subtype="PCM_16", rate=RATE, change=lambda voice: voice, **options):
    return lambda path, voice: soundfile.write(path, change(soxr.resample(voice, RATE, rate)), rate, subtype, **options)


def encoded(
    codec, container=None, layout="mono", change=lambda voice: voice[:, None], picture=False, delay=0, damage=False
):
    def write(path, voice):
        with av.open(str(path), "w", format=container) as file:
            stream = file.add_stream(codec, RATE, layout=layout) if codec else None
            if picture:
                video = file.add_stream("mpeg4", 25, width=32, height=32)
                for _ in range(round((delay + len(voice) / RATE) * 25)):
                    file.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
                file.mux(video.encode())
            if stream:
                frame = av.AudioFrame.from_ndarray(change(voice).astype(np.float32).reshape(1, -1), "flt", layout)
                frame.rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), round(delay * RATE)
                packets = [*stream.encode(frame), *stream.encode()]
                if damage:
                    packets[20].update(b"\xff" * packets[20].size)
                file.mux(packets)

    return write


def camera(path, voice):
    """A track for each input: nothing, hiss, the voice, and someone else's."""
    with av.open(str(path), "w") as file:
        tracks = [0 * voice, hiss(voice), voice, voice[::-1]]
        for stream, sound in [(file.add_stream("pcm_s24le", RATE, layout="mono"), sound) for sound in tracks]:
            frame = av.AudioFrame.from_ndarray(sound.astype(np.float32)[None], "flt", "mono")
            frame.rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), 0
            file.mux(stream.encode(frame))


def hiss(voice):
    return 0.1 * np.random.default_rng(0).standard_normal(len(voice))


def chord(voice):
    return sum(0.1 * np.sin(2 * np.pi * note * np.arange(len(voice)) / RATE) for note in (220, 277, 330))


def with_nans(voice):
    return np.where(np.arange(len(voice)) % 20_011 == 7, np.nan, voice)


SAVINGS = {
    "8 bit.wav": wav("PCM_U8"),
    "24 bit.wav": wav("PCM_24", 96_000),
    "32 bit.wav": wav("PCM_32", 44_100),
    "double.wav": wav("DOUBLE"),
    "telephone.wav": wav("ULAW", 8000),
    "rf64.wav": wav(format="RF64"),
    "line.flac": wav(),
    "line.aiff": wav(),
    "line.ogg": wav("VORBIS"),
    "narrow.ogg": wav("VORBIS", 11_025),
    "line.opus": encoded("libopus"),
    "line.mp3": encoded("libmp3lame"),
    "line.m4a": encoded("aac"),
    "video.mp4": encoded("aac", picture=True),
    "really an mp3.wav": encoded("libmp3lame", "mp3"),
    "really a wav.mp3": wav(format="WAV"),
    "damaged packet.m4a": encoded("aac", damage=True),
    "dead side.wav": wav(change=lambda voice: np.stack([0 * voice, voice], 1)),
    "hissing side.wav": wav(change=lambda voice: np.stack([hiss(voice), voice], 1)),
    "out of phase.wav": wav(change=lambda voice: np.stack([voice, -voice], 1)),
    "surround.flac": encoded(
        "flac", layout="5.1", change=lambda v: np.stack([v[::-1], v[::-1], v, 0 * v, chord(v), hiss(v)], 1)
    ),
    "ten tracks.wav": wav(change=lambda voice: np.stack([np.sign(chord(voice)) / 2, *[0 * voice] * 8, voice], 1)),
    "four tracks.mov": camera,
    "quiet.wav": wav("FLOAT", change=lambda voice: voice / 3000),
    "clipped.wav": wav(change=lambda voice: np.clip(3 * voice, -1, 1)),
    "offset.wav": wav(change=lambda voice: voice / 4 + 0.5),
    "nans.wav": wav("FLOAT", change=with_nans),
    "реплика 台詞 100%d.wav": wav(),
}


@pytest.fixture(scope="session")
def voice(sample):
    samples, rate = soundfile.read(sample, dtype="float32")
    return soxr.resample(samples, rate, RATE)[: 3 * RATE]


@pytest.fixture(scope="session")
def clean(voice, tmp_path_factory):
    path = tmp_path_factory.mktemp("clean") / "clean.wav"
    wav("FLOAT")(path, voice)
    return path


@pytest.fixture(params=SAVINGS)
def saved(request, voice, tmp_path):
    SAVINGS[request.param](tmp_path / request.param, voice)
    return tmp_path / request.param


@pytest.fixture
def write_video(voice, tmp_path):
    def write(name, codec="aac", delay=0, picture=True):
        encoded(codec, picture=picture, delay=delay)(tmp_path / name, voice)
        return tmp_path / name

    return write
