"""Playback against a PulseAudio server of the test's own, whose null sink plays in real time."""

import json
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

LISTEN = """
import json, os, signal, subprocess, sys, time
import numpy as np
from lipwright.app.window.player import Playback

sound = np.zeros(48000 * 60, np.float32)
for second in range(1, 60):
    sound[second * 24000 : second * 24000 + 480] = 0.5
ear = subprocess.Popen(
    ["parec", "--device=null.monitor", "--format=s16le", "--rate=48000", "--channels=1", "--latency-msec=5"],
    stdout=subprocess.PIPE,
)
ear.stdout.read(2)
playback, heard = Playback(sound, 48000, 0.75), []
while len(heard) < 5 and playback.position() < 10:
    if np.frombuffer(ear.stdout.read(480), np.int16).max() > 4000 and playback.position() > max([0, *heard]) + 0.1:
        heard.append(playback.position())
was_silent = playback.silent

os.kill(int(sys.argv[1]), signal.SIGKILL)
began, position = time.perf_counter(), playback.position()
while time.perf_counter() < began + 0.5 or not playback.silent and time.perf_counter() < began + 20:
    time.sleep(0.01)
drift = playback.position() - position - (time.perf_counter() - began)
playback.stop()

deviceless = Playback(sound, 48000, 0)
while deviceless.position() < 20 and not (deviceless.silent and deviceless.position() > 0.1):
    time.sleep(0.01)
deviceless.stop()
print(json.dumps({"heard": heard, "silent": [was_silent, playback.silent, deviceless.silent], "drift": drift}))
"""


@pytest.fixture
def pulse(tmp_path_factory):
    if not (shutil.which("pulseaudio") and shutil.which("parec")):
        pytest.skip("PulseAudio is not installed")
    home = tmp_path_factory.mktemp("pulse")
    (home / ".asoundrc").write_text("pcm.!default { type pulse }\n")
    env = os.environ | {"HOME": str(home), "XDG_RUNTIME_DIR": str(home), "PULSE_SERVER": f"unix:{home}/socket"}
    modules = [f"module-native-protocol-unix socket={home}/socket auth-anonymous=1", "module-null-sink norewinds=1"]
    command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", *(f"--load={m}" for m in modules)]
    with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as server:
        while not (home / "socket").exists() and server.poll() is None:
            time.sleep(0.02)
        yield server, env
        server.kill()


def test_the_clock_follows_the_sound_and_outlives_the_device(pulse):
    server, env = pulse
    command = [sys.executable, "-c", LISTEN, str(server.pid)]
    result = json.loads(subprocess.run(command, env=env, stdout=subprocess.PIPE, check=True, timeout=60).stdout)
    assert result["silent"] == [False, True, True]
    errors = np.array(result["heard"]) - [1, 1.5, 2, 2.5, 3]
    assert abs(np.median(errors)) < 1 / 30
    assert abs(result["drift"]) < 0.1
