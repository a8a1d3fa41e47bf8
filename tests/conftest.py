"""Fixtures that every part of the suite shares."""

import os
import shutil
import socket
import struct
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parents[1]

settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("repeatable")


def pytest_configure(config):
    """Move settings and caches to a scratch folder, before any module has asked where they are."""
    # The model hub's cache stays where it is: the speech encoder is too large to fetch for every run.
    os.environ.setdefault(
        "HF_HOME", str(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "huggingface"))
    )
    home = tempfile.TemporaryDirectory(prefix="lipwright-tests-", ignore_cleanup_errors=True)
    config.add_cleanup(home.cleanup)
    unix = [f"XDG_{kind}_HOME" for kind in ("CACHE", "CONFIG", "DATA", "STATE")]
    windows = ["WIN_PD_OVERRIDE_APPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"]
    for variable in unix + windows:
        os.environ[variable] = str(Path(home.name, variable.lower()))


@pytest.fixture(scope="session")
def shared():
    """The folder of recordings and rigs that are other people's, and so are not in the repository."""
    folder = Path(os.environ.get("LIPWRIGHT_TEST_DATA") or ROOT.parent / "shared").resolve()
    if not (folder / "data").is_dir():
        pytest.skip(f"no test data in {folder}: set LIPWRIGHT_TEST_DATA")
    return folder


@pytest.fixture
def landmarker(shared, monkeypatch):
    """Has the face tracker load its model from the test data, so that it downloads nothing."""
    pytest.importorskip("mediapipe")
    monkeypatch.setenv("LIPWRIGHT_FACE_LANDMARKER", str(shared / "models" / "face_landmarker.task"))


@pytest.fixture(scope="session")
def make_link():
    """Makes a symbolic link, or skips the test. Windows may refuse, and Wine only says that it has made one."""

    def make(link, target):
        with suppress(OSError):
            link.symlink_to(target)
        if not link.is_symlink():
            pytest.skip("this account may not make links")

    return make


@pytest.fixture(scope="session")
def sample():
    """The spoken line that ships with the product."""
    return ROOT / "assets" / "sample.flac"


@pytest.fixture(scope="session")
def text(sample):
    """The words of the sample line."""
    import soundfile

    with soundfile.SoundFile(sample) as file:
        return file.title


@pytest.fixture(scope="session")
def performer():
    from lipwright.engine.models.performer import Performer

    return Performer(device="cpu")


@pytest.fixture(scope="session")
def speech(performer, sample):
    """The sample line, encoded by the default model."""
    from lipwright.engine.audio.recording import load_recording

    return performer.listen(load_recording(sample))


@pytest.fixture(scope="session")
def make_talking_take():
    """Makes a take of any length that says "ba boo" once a second, blinks, and turns its head and eyes.

    The lips close for 40 ms around 0.25 s and 0.75 s of each second. They are wide open ("aa") at each whole
    second, and rounded ("ou") at each half.
    """
    from lipwright.engine.face.take import Take

    def make(seconds, rate=50):
        take = Take.resting(Fraction(str(seconds)), Fraction(rate))
        times = take.times
        parted = np.clip((np.abs(times % 0.5 - 0.25) - 0.02) / 0.06, 0, 1)
        rounded = np.abs(times % 1 - 0.5) < 0.25
        return take.with_curves(
            {
                "jawOpen": parted * np.where(rounded, 0.2, 0.55),
                "mouthPucker": parted * rounded * 0.8,
                "mouthFunnel": parted * rounded * 0.3,
                "eyeBlink": np.clip(1 - np.abs(times % 2 - 1.3) / 0.1, 0, 1),
                "browInnerUp": 0.2 - 0.2 * np.cos(2.1 * times),
                "headYaw": 12 * np.cos(1.1 * times),
                "headPitch": 6 * np.cos(1.7 * times + 1),
                "headRoll": 4 * np.cos(0.7 * times + 0.5),
                "eyeYaw": 9 * np.sin(2.3 * times + 0.4),
                "eyePitch": 5 * np.sin(1.3 * times + 2),
                "sil": 0,
                "PP": 1 - parted,
                "aa": parted * ~rounded,
                "ou": parted * rounded,
                "loudness": 0.2 + 0.8 * parted,
            }
        )

    return make


@pytest.fixture
def talking_take(make_talking_take):
    return make_talking_take(2)


@pytest.fixture
def pulse(tmp_path_factory):
    """A PulseAudio server of the test's own, whose null sink plays in real time, and the variables that lead to it."""
    if not (shutil.which("pulseaudio") and shutil.which("parec")):
        pytest.skip("PulseAudio is not installed")
    home = tmp_path_factory.mktemp("pulse")
    (home / ".asoundrc").write_text("pcm.!default { type pulse }\n")
    variables = {"HOME": str(home), "XDG_RUNTIME_DIR": str(home), "PULSE_SERVER": f"unix:{home}/socket"}
    modules = [f"module-native-protocol-unix socket={home}/socket auth-anonymous=1", "module-null-sink norewinds=1"]
    command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", *(f"--load={m}" for m in modules)]
    with subprocess.Popen(command, env=os.environ | variables, stderr=subprocess.DEVNULL) as server:
        while not (home / "socket").exists() and server.poll() is None:
            time.sleep(0.02)
        yield server, variables
        server.kill()


@pytest.fixture
def microphone(pulse, monkeypatch):
    """That server's only source, as the default input of this process's children. `say` plays a file into it."""
    import soundfile

    for name, value in pulse[1].items():
        monkeypatch.setenv(name, value)

    def say(path, seconds):
        speech, rate = soundfile.read(path, dtype="int16")
        (raw := Path(pulse[1]["HOME"], "speech.raw")).write_bytes(speech[: round(seconds * rate)].tobytes())
        return subprocess.Popen(["pacat", "--raw", f"--rate={rate}", "--channels=1", "--format=s16le", raw])

    return SimpleNamespace(
        say=say,
        unplug=lambda: subprocess.run(["pactl", "unload-module", "module-null-sink"], check=True),
        is_open=lambda: bool(subprocess.check_output(["pactl", "list", "short", "source-outputs"])),
    )


@pytest.fixture
def receiver():
    """A Live Link listener on loopback: its `host`, and the `packets` that have come."""
    packets = []

    def listen():
        while data := listener.recv(2048):
            version, device, length = struct.unpack_from("<i37s", data) + struct.unpack_from(">i", data, 41)
            subject, frame, part, *rate, count = struct.unpack_from(f">{length}sifiiB", data, 45)
            assert (version, device[:1], count) == (6, b"$", 61)
            packet = SimpleNamespace(time=time.perf_counter(), size=len(data), device=device, subject=subject.decode())
            vars(packet).update(frame=frame + part, rate=tuple(rate), values=np.frombuffer(data[62 + length :], ">f4"))
            packets.append(packet)

    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        (thread := threading.Thread(target=listen)).start()
        yield SimpleNamespace(host=f"127.0.0.1:{listener.getsockname()[1]}", packets=packets)
        listener.sendto(b"", listener.getsockname())
        thread.join()
