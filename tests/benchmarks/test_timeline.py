"""The timeline's costs on an hour of sound, and how far the picture is from the sound after five minutes."""

import gc
import itertools
import subprocess
import sys
import threading
import time
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QEventLoop, QRect, QSize
from PySide6.QtWidgets import QApplication, QWidget

from lipwright.app.window import application
from lipwright.app.window.lines.sound import Sound
from lipwright.app.window.shell import Shell
from lipwright.app.window.timeline.dock import TimelineDock
from lipwright.app.window.timeline.playback import Playback
from lipwright.app.window.viewport.controller import ViewportController
from lipwright.engine.characters import load_puppet
from lipwright.engine.direction import Curve, Direction, Gesture, Key
from lipwright.engine.face.take import Take
from lipwright.engine.layers.idle import add_idle_motion
from lipwright.engine.layers.variant_curves import VariantCurves
from lipwright.engine.models.draw import Draw
from lipwright.engine.project import Audio, Line, Media, Project, Word
from lipwright.widgets.timeline.waveform import Waveform

HOUR, SYNC_SECONDS, CLICKS_MEASURED = 3600, 312, 10


def show(shell, generated, samples, rate, **fields):
    line = Line.of(Audio(Media(Path("line.wav"), 0, ""), generated.duration)).with_new_variant(Draw(), generated)
    shell.document.begin(Project((replace(line, **fields),)), None)
    shell.document.sounds = {line.audio: Sound(None, 1, samples, rate, Waveform(samples, rate))}
    shell.show()


def settle():
    for _ in range(3):
        QApplication.processEvents()


@pytest.fixture(scope="module")
def hour(qapp, make_talking_take):
    """Dense with words, keys and gestures, and with the curve editor open."""
    application()
    shell = Shell()
    shell.setCentralWidget(QWidget())
    shell.resize(1366, 740)
    timeline_dock = TimelineDock(shell)
    timeline_dock.widget.curves.shown = True
    keys = Curve(tuple(Key(second, second % 20 / 20) for second in range(0, HOUR, 5)))
    direction = Direction(gestures=tuple(Gesture("nod", second, second + 1) for second in range(0, HOUR, 10)))
    direction = direction.with_curve("joy", keys).with_curve("head_yaw", keys).with_curve("jawOpen", keys, "add")
    words = tuple(Word("word", count / 3, (count + 1) / 3) for count in range(3 * HOUR))
    samples = np.resize(np.random.default_rng(0).uniform(-1, 1, 100_000).astype(np.float32), HOUR * 16_000)
    show(shell, add_idle_motion(make_talking_take(HOUR)), samples, 16_000, direction=direction, words=words)
    settle()
    gc.freeze()  # As the window does once its model has loaded.
    yield shell.document, timeline_dock.widget.canvas
    shell.close()


@pytest.mark.parametrize("seconds", [10, 300, HOUR])
@pytest.mark.parametrize("change", ["playhead", "pan", "emotion"])
def test_a_change_to_its_picture(benchmark, hour, change, seconds):
    document, canvas = hour
    canvas.show_span((0, seconds - 1))
    counts = itertools.count(1)
    act = {
        "playhead": lambda count: setattr(document, "playhead", count % 30 * seconds / 300),
        "pan": lambda count: (
            canvas.pan(count % 2 * 40 - 20) if seconds < HOUR else canvas.zoom(1.1 ** (count % 2 - 0.5))
        ),
        "emotion": lambda count: document.direct("joy", document.direction.with_value("joy", count % 9 / 9, 5), True),
    }[change]
    benchmark.pedantic(lambda: (act(next(counts)), settle()), rounds=20, warmup_rounds=2)


class Recorder(threading.Thread):
    """Records the null sink."""

    RATE, CHUNK = 48_000, 240

    def __init__(self):
        super().__init__(daemon=True)
        options = ["--device=null.monitor", "--format=s16le", f"--rate={self.RATE}", "--channels=1", "--latency-msec=5"]
        self._process = subprocess.Popen(["parec", *options], stdout=subprocess.PIPE)
        self._chunks, self._arrivals = [], []
        self.start()

    def run(self):
        while chunk := self._process.stdout.read(2 * self.CHUNK):
            self._chunks.append(chunk)
            self._arrivals.append(time.perf_counter())

    def clicks(self):
        """When each began. A chunk can be read late but never early, so those around it correct its time."""
        self._process.kill()
        self.join()
        self._process.communicate()
        loud = np.flatnonzero(np.frombuffer(b"".join(self._chunks[:-1]), np.int16) > 4000)
        origins = self._arrivals - np.arange(1, len(self._arrivals) + 1) * self.CHUNK / self.RATE
        starts = loud[np.diff(loud, prepend=-self.RATE) > self.RATE / 2]
        return np.array([at / self.RATE + origins[at // self.CHUNK :][:40].min() for at in starts])


def test_sound_and_picture_after_five_minutes(benchmark, qapp, pulse, monkeypatch, capsys):
    """Each second has a click, on which the head snaps aside. The turn is found in the viewport's pixels."""
    if "sounddevice" in sys.modules:
        pytest.skip("PortAudio has already chosen its device: run this benchmark alone")
    for name, value in pulse[1].items():
        monkeypatch.setenv(name, value)
    application()
    shell = Shell()
    view, timeline_dock, document = ViewportController(shell), TimelineDock(shell), shell.document
    shell.setCentralWidget(view.widget)
    view.viewport.setFixedSize(960, 720)
    document.puppet = load_puppet()

    samples = np.zeros((SYNC_SECONDS, Recorder.RATE), np.float32)
    samples[1:, :480] = 0.5
    turns = Curve(tuple(Key(half / 2 - 0.001, 60 * (1 - half % 2), "step") for half in range(1, 2 * SYNC_SECONDS)))
    still = VariantCurves.of(Take.resting(Fraction(SYNC_SECONDS), Fraction(50)), {})
    show(shell, still, samples.ravel(), Recorder.RATE, direction=Direction().with_curve("headYaw", turns, "override"))
    while view.viewport.renderer.busy:
        settle()

    pictures, clock, loop, recorder = [], [], QEventLoop(), Recorder()
    elapsed = Playback.elapsed

    def read_clock(playback):
        clock.append((time.perf_counter(), elapsed(playback)))
        return clock[-1][1]

    monkeypatch.setattr(Playback, "elapsed", read_clock)

    def look():
        patch = view.viewport.grab(QRect(view.viewport.rect().center(), QSize(160, 2))).toImage()
        pictures.append((time.perf_counter(), *(patch.pixelColor(x, 0).lightness() for x in range(0, 160, 8))))

    view.viewport.drawn.connect(look)
    document.events.playing.connect(lambda playing: playing or loop.quit())
    timeline_dock.transport.play()
    benchmark.pedantic(loop.exec)
    clicks = recorder.clicks()
    timeline_dock.transport.close()
    shell.closing.emit()
    shell.close()

    times, pixels = np.array(pictures)[:, 0], np.array(pictures)[:, 1:]
    change = np.abs(pixels - pixels[0]).mean(axis=1)
    turned = times[1:][np.diff((change > change.max() / 2).astype(int)) > 0]
    lags = np.array([1000 * min(turned - click, key=abs) for click in clicks])
    readings = np.interp(clicks, *np.transpose(clock))
    clock_lags = np.rint(readings) - readings  # Counting the clicks would be a second out once one was lost.
    first, last = lags[:CLICKS_MEASURED], lags[-CLICKS_MEASURED:]
    benchmark.extra_info.update(
        clicks_heard=f"{len(clicks)} of {SYNC_SECONDS - 1}",
        picture_late_ms_at_first=round(np.median(first)),
        picture_late_ms_at_last=round(np.median(last)),
        least_and_most_at_last=(round(last.min()), round(last.max())),
        ms_between_pictures_at_last=round(1000 * np.diff(times[times > clicks[-CLICKS_MEASURED]]).mean()),
        clock_late_ms_at_last=round(1000 * np.median(clock_lags[-CLICKS_MEASURED:])),
    )
    with capsys.disabled():
        print(f"\n{benchmark.name}: {benchmark.extra_info}")
