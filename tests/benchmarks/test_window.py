"""The window's waits. Frame rates and stalls are printed, and kept in each benchmark's `extra_info`.

Those with "hour" in their names first animate an hour of speech, which takes minutes.
"""

import itertools
import subprocess
import sys
import time
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest

from lipwright.app.window import MainWindow, application, speaker
from lipwright.app.window.worker import Worker

UNTIL_VISIBLE = """
import os
from lipwright.app import window
from lipwright.widgets.viewport import Viewport
Viewport.paintEvent = lambda *_: os._exit(0)
window.run()
"""


def run_until(condition, every_ms=2):
    """Run the event loop as the app does, and return the longest time for which it did not turn."""
    loop, timer, turns = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer), [time.perf_counter()]

    def turn():
        turns.append(time.perf_counter())
        if condition():
            loop.quit()

    timer.timeout.connect(turn)
    timer.start(every_ms)
    loop.exec()
    timer.stop()
    return np.diff(turns).max()


def settle(window):
    workers = window.findChildren(Worker)
    return run_until(lambda: not window.stage.viewport.renderer.busy and not any(worker.busy for worker in workers))


def rest(window):
    """As a set-up, which must return nothing."""
    settle(window)


def add_line(window, path):
    before, document = window.document.line_id, window.document
    window.opener.open([path])
    stall = run_until(lambda: (document.line_id != before and document.variant) or window.notice.isVisible())
    assert not window.notice.isVisible(), window.notice.sentence.text()
    return stall


@pytest.fixture
def note(benchmark, capsys):
    def note(**figures):
        benchmark.extra_info.update(figures)
        with capsys.disabled():
            print(f"\n{benchmark.name}: {figures}")

    return note


@pytest.fixture(scope="module")
def window(qapp, sample):
    application()
    window = MainWindow()
    window.stage.viewport.setFixedSize(960, 720)
    window.show()
    add_line(window, sample)
    settle(window)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(speaker.Speaker, "play", lambda _, playback: playback.fall_silent())
        yield window
    window.document.saved = window.document.project
    window.close()


@pytest.fixture(scope="module")
def record(sample, tmp_path_factory):
    """Each file is another, so that the model has not heard it."""
    folder, numbers = tmp_path_factory.mktemp("lines"), itertools.count()

    def record(seconds):
        speech, rate = soundfile.read(sample, dtype="int16")
        soundfile.write(path := folder / f"{next(numbers)}.wav", np.resize(speech, seconds * rate), rate)
        return path

    return record


@pytest.fixture(scope="module")
def lines():
    return {}


@pytest.fixture(params=[10, 3600], ids=["10_s", "hour"])
def line(request, window, record, lines):
    """Makes a line of that length the current one. Gives the longest stall from its drop to its first take."""
    if request.param not in lines:
        stall = max(add_line(window, record(request.param)), settle(window))
        lines[request.param] = window.document.line_id, stall
    id, stall = lines[request.param]
    window.document.choose_line(id)
    window.document.playhead = request.param / 2
    window.notice.hide()
    settle(window)
    return stall


def test_start_to_a_visible_window(benchmark, qapp):
    benchmark.pedantic(subprocess.run, ([sys.executable, "-c", UNTIL_VISIBLE],), {"check": True}, rounds=5)


def test_a_new_10_s_line_to_a_playable_take(benchmark, window, record):
    benchmark.pedantic(add_line, setup=lambda: ((window, record(10)), {}), rounds=5)


def test_resample(benchmark, note, window, line):
    stalls = []

    def resample():
        window.takes.resample.trigger()
        stalls.append(run_until(lambda: not window.director.drawing.busy))

    rounds = 20 if window.document.duration < 60 else 1
    benchmark.pedantic(resample, setup=partial(rest, window), rounds=rounds)
    note(longest_stall_adding_ms=round(1000 * line), longest_stall_resampling_ms=round(1000 * max(stalls)))


def test_a_slider_reaches_the_picture(benchmark, window, line):
    """From a move of the mouse in a drag to the painting of its picture."""
    bar, viewport, places = (
        window.controls.emotion.sliders["joy", "control"].bar,
        window.stage.viewport,
        itertools.count(20, 4),
    )

    def slide():
        loop = QEventLoop()
        viewport.drawn.connect(loop.quit)
        QTest.mouseMove(bar, QPoint(next(places), 10))
        loop.exec()
        viewport.drawn.disconnect(loop.quit)
        viewport.repaint()

    QTest.mousePress(bar, Qt.MouseButton.LeftButton, pos=QPoint(10, 10))
    settle(window)
    benchmark.pedantic(slide, rounds=30)
    QTest.mouseRelease(bar, Qt.MouseButton.LeftButton)


def test_resample_a_range_of_2_s(benchmark, note, window, line):
    """From the key to the new curves in the document."""
    document, stalls = window.document, []
    document.selection = (document.playhead, document.playhead + 2)

    def resample():
        before = document.variant
        window.takes.resample_range.trigger()
        stalls.append(run_until(lambda: document.variant is not before))

    benchmark.pedantic(resample, setup=partial(rest, window), rounds=10)
    note(longest_stall_ms=round(1000 * max(stalls)))


def test_scrubbing(benchmark, note, window, line):
    transport = window.sequencer.transport
    frames = list(np.linspace(0, window.document.last_frame, 300, dtype=int))

    def scrub():
        transport.scrub(int(frames.pop()))
        return not frames

    stall = benchmark.pedantic(run_until, (scrub, 10))
    transport.end_scrub()
    note(longest_stall_ms=round(1000 * stall))


def test_playback_at_960_by_720(benchmark, note, window, line):
    document, drawn = window.document, []
    document.edit("rate", replace(document.project, rate=Fraction(60)))
    start = document.playhead = document.playhead - 5

    def count():
        drawn.append(time.perf_counter())

    window.stage.viewport.drawn.connect(count)
    window.sequencer.transport.play()
    stall = benchmark.pedantic(run_until, (lambda: document.playhead > start + 9,))
    window.stage.viewport.drawn.disconnect(count)
    window.sequencer.transport.pause()
    document.undo()
    note(frames_a_second=round((len(drawn) - 1) / (drawn[-1] - drawn[0]), 1), longest_stall_ms=round(1000 * stall))
