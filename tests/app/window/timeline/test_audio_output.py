"""Playback through PortAudio and a PulseAudio null sink, in a process of its own."""

import json
import os
import subprocess
import sys

import numpy as np

LISTEN = """
import json, os, signal, subprocess, sys, time
from functools import partial
import numpy as np
from lipwright.app.window.timeline.playback import Playback, PlaybackPath
from lipwright.app.window.timeline.audio_output import AudioOutput
from lipwright.engine.audio.soundtrack import Soundtrack

sound = np.zeros(48000 * 60, np.float32)
for click in range(1, 120):
    sound[click * 24000 : click * 24000 + 480] = 0.5
speaker = AudioOutput()

def play(*path):
    speaker.play(playback := Playback(partial(Soundtrack(None).window, sound, 48000), 48000, PlaybackPath(*path)))
    return playback

def listen(playback, clicks):
    heard = []
    while len(heard) < clicks and playback.elapsed() < 10:
        loud = np.frombuffer(recorder.stdout.read(480), np.int16).max() > 4000
        if loud and playback.elapsed() > max([-1, *heard]) + 0.1:
            heard.append(playback.elapsed())
    return heard

def until(condition):
    deadline = time.perf_counter() + 20
    while not condition() and time.perf_counter() < deadline:
        time.sleep(0.01)

recorder = subprocess.Popen(
    ["parec", "--device=null.monitor", "--format=s16le", "--rate=48000", "--channels=1", "--latency-msec=5"],
    stdout=subprocess.PIPE,
)
recorder.stdout.read(2)
scrubbed = listen(play(0.48, 0.48, 0.55), 1)
recorder.stdout.read(9600)
playback = play(0.75, 0, 60)
heard, was_silent = listen(playback, 5), playback.problem

os.kill(int(sys.argv[1]), signal.SIGKILL)
began, elapsed = time.perf_counter(), playback.elapsed()
until(lambda: playback.problem and time.perf_counter() > began + 0.5)
drift = playback.elapsed() - elapsed - (time.perf_counter() - began)

deviceless = play(0, 0, 60)
until(lambda: deviceless.problem and deviceless.elapsed() > 0.1)
speaker.close()
silent = [bool(problem) for problem in (was_silent, playback.problem, deviceless.problem)]
print(json.dumps({"scrubbed": scrubbed, "heard": heard, "silent": silent, "drift": drift}))
"""


def test_the_clock_follows_the_sound_and_outlives_the_device(pulse):
    server, variables = pulse
    command = [sys.executable, "-c", LISTEN, str(server.pid)]
    output = subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE, check=True, timeout=90).stdout
    result = json.loads(output)
    assert result["silent"] == [False, True, True] and len(result["scrubbed"]) == 1
    assert abs(np.median(np.array(result["heard"]) - [0.25, 0.75, 1.25, 1.75, 2.25])) < 1 / 30
    assert abs(result["drift"]) < 0.1
