"""The window's waits. Frame rates and stalls are printed, and kept in each benchmark's `extra_info`."""

import subprocess
import sys
import time
from fractions import Fraction

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QEventLoop, Qt, QTimer

from lipwright.app.window import MainWindow, application, player

UNTIL_VISIBLE = """
import os
from lipwright.app import window
from lipwright.widgets.viewport import Viewport
Viewport.paintEvent = lambda *_: os._exit(0)
window.run()
"""


def run_until(condition):
    """Run the event loop as the app does, and return the longest time for which it did not turn."""
    loop, timer, turns = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer), [time.perf_counter()]

    def turn():
        turns.append(time.perf_counter())
        if condition():
            loop.quit()

    timer.timeout.connect(turn)
    timer.start(2)
    loop.exec()
    timer.stop()
    return np.diff(turns).max()


def open_and_wait(window, path):
    before = window.document.line
    window.view.notice.hide()
    window.opener.open([path])
    notice = window.view.notice
    stall = run_until(lambda: (window.document.line is not before and window.document.take) or notice.isVisible())
    assert not notice.isVisible(), notice.sentence.text()
    return stall


def wait_for_picture(window):
    run_until(lambda: window.document.puppet and not window.view.viewport.renderer.busy)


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
    window.view.viewport.setFixedSize(960, 720)
    window.show()
    open_and_wait(window, sample)
    wait_for_picture(window)
    yield window
    window.close()


@pytest.fixture
def line(sample, tmp_path):
    def make(seconds):
        speech, rate = soundfile.read(sample, dtype="int16")
        soundfile.write(path := tmp_path / f"{seconds}.wav", np.resize(speech, seconds * rate), rate)
        return path

    return make


def test_start_to_a_visible_window(benchmark, qapp):
    benchmark.pedantic(subprocess.run, ([sys.executable, "-c", UNTIL_VISIBLE],), {"check": True}, rounds=5)


def test_a_new_10_s_line_to_a_playable_take(benchmark, window, line):
    benchmark.pedantic(open_and_wait, (window, line(10)), rounds=5)


def test_resample_a_10_s_line(benchmark, window, line):
    def resample():
        window.commands.resample.trigger()
        run_until(lambda: window.document.take)

    open_and_wait(window, line(10))
    benchmark.pedantic(resample, setup=lambda: wait_for_picture(window), rounds=20)


def test_playback_at_960_by_720(benchmark, note, window, line, monkeypatch):
    monkeypatch.setattr(player.Playback, "_play", player.Playback._fall_silent)
    open_and_wait(window, line(10))
    window.document.rate, drawn = Fraction(60), []
    window.view.viewport.drawn.connect(lambda: drawn.append(time.perf_counter()))
    window.transport.play()
    stall = benchmark.pedantic(run_until, (lambda: not window.document.playing,))
    note(frames_a_second=round((len(drawn) - 1) / (drawn[-1] - drawn[0]), 1), longest_stall_ms=round(1000 * stall))


@pytest.mark.parametrize("minutes", [1, 10])
def test_longest_stall_while_generating(benchmark, note, window, line, minutes):
    note(longest_stall_ms=round(1000 * benchmark.pedantic(open_and_wait, (window, line(60 * minutes)))))
