"""The window's waits, frame rate and stalls."""

import gc
import itertools
import subprocess
import sys
import time
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest

from lipwright.app.window import MainWindow, application
from lipwright.app.window.process import collect_garbage_on_this_thread
from lipwright.app.window.timeline import audio_output
from lipwright.app.window.worker import Worker
from lipwright.assets import HEADS
from lipwright.engine import import_scene, save_project

LENGTHS = {"a 10 s line": 10, "an hour": 3600}
LONGEST_STALL = 0.05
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
    return np.diff([*turns, time.perf_counter()]).max()


def run_until_idle(worker):
    """Until its result has been handed to the window, and the window has taken it in."""
    loop = QEventLoop()
    worker.idle.connect(loop.quit)
    loop.exec()
    worker.idle.disconnect(loop.quit)


def settle(window):
    """Until all work has ended, that which was abandoned too."""
    workers = window.findChildren(Worker)
    stall = run_until(lambda: not window.view.viewport.renderer.busy and not any(worker.busy for worker in workers))
    assert all(worker.queue.finished(60) for worker in workers)
    return stall


def rest(window):
    """As a set-up, which must return nothing."""
    settle(window)


def add_line(window, path):
    before, document = window.document.line_id, window.document
    window.opener.open([path])
    stall = run_until(lambda: (document.line_id != before and document.variant) or window.notice.isVisible())
    assert not window.notice.isVisible(), window.notice.sentence.text()
    return stall


@pytest.fixture(scope="module")
def window(qapp, model, sample):
    collect_garbage_on_this_thread(application())  # As the app does.
    window = MainWindow()
    window.document.model = model
    window.view.viewport.setFixedSize(960, 720)
    window.show()
    add_line(window, sample)
    settle(window)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(audio_output.AudioOutput, "play", lambda _, playback: playback.fall_silent())
        yield window
    window.document.saved = window.document.project
    window.close()
    gc.enable()


@pytest.fixture(scope="module")
def record(write_speech, tmp_path_factory):
    """Each file differs, so that its encoding is not cached."""
    folder, numbers = tmp_path_factory.mktemp("lines"), itertools.count()

    def record(seconds):
        number = next(numbers)
        return write_speech(folder / f"{number}.wav", seconds, 48_000 if seconds < 60 else 16_000, variant=number)

    return record


@pytest.fixture(scope="module")
def lines():
    return {}


@pytest.fixture(params=LENGTHS)
def line(request, window, record, lines, timing):
    """Makes a line of that length the current one, and gives its description."""
    seconds = LENGTHS[request.param]
    if seconds not in lines:
        stall = max(add_line(window, record(seconds)), settle(window))
        timing(f"The window's longest stall as it animates {request.param}", stall, LONGEST_STALL)
        lines[seconds] = window.document.line_id
    window.document.choose_line(lines[seconds])
    window.document.playhead = seconds / 2
    window.notice.hide()
    settle(window)
    return request.param


@pytest.mark.speed("Start to a visible window", 1.5)
def test_start_to_a_visible_window(benchmark, qapp):
    command = [sys.executable, "-c", UNTIL_VISIBLE]
    benchmark.pedantic(subprocess.run, (command,), {"check": True}, rounds=3, warmup_rounds=1)


@pytest.mark.speed("A new 10 s line at 48 kHz in the open window, to a playable take", 0.1)
def test_a_new_10_s_line_to_a_playable_take(benchmark, window, record):
    def prepare():
        settle(window)
        return (record(10),), {}

    def drop(path):
        window.opener.open([path])
        run_until_idle(window.first_takes.animating)
        assert window.document.variant and window.document.sound.recording.path == path

    benchmark.pedantic(drop, setup=prepare, rounds=9)


@pytest.mark.speed("A resample of it", 0.02)
def test_resample(benchmark, window, record):
    """From the key to the new take in the document."""
    add_line(window, record(10))

    def resample():
        window.takes.resample.trigger()
        run_until_idle(window.take_generator.drawing)

    benchmark.pedantic(resample, setup=partial(rest, window), rounds=20)


@pytest.mark.speed("All eight styles of it", 0.1)
def test_every_style(benchmark, window, record):
    styles = [style.name for style in window.take_generator.styles]

    def compare():
        window.take_generator.compare([], styles)
        run_until_idle(window.take_generator.drawing)
        assert len(window.document.compared) == 8

    def prepare():
        """On a new line each time, since the model remembers a part of its work."""
        add_line(window, record(10))
        settle(window)

    benchmark.pedantic(compare, setup=prepare, rounds=5)
    window.document.compared = ()


@pytest.mark.speed("The {name} slider to the picture, on {line}", 0.05)
@pytest.mark.parametrize(("panel", "name"), [("emotion", "joy"), ("face", "snap")])
def test_a_slider_reaches_the_picture(benchmark, window, line, panel, name):
    """From a move of the mouse in a drag to the painting of its picture."""
    window.docks[panel].raise_()
    bar = window.controls.panels[panel].sliders[name, "control"].bar
    viewport, places = window.view.viewport, itertools.count(20, 4)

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
    window.document.undo()


@pytest.mark.speed("Resample 2 s of {line}", 0.15)
def test_resample_a_range_of_2_s(benchmark, window, line):
    """From the key to the new curves in the document."""
    document = window.document
    document.selection = (document.playhead, document.playhead + 2)

    def resample():
        before = document.variant
        window.takes.resample_selection.trigger()
        run_until(lambda: document.variant is not before)

    benchmark.pedantic(resample, setup=partial(rest, window), rounds=10)


@pytest.mark.speed
def test_scrubbing(benchmark, timing, window, line):
    transport = window.timeline.transport
    frames = list(np.linspace(0, window.document.last_frame, 300, dtype=int))

    def scrub():
        transport.scrub(int(frames.pop()))
        return not frames

    stall = benchmark.pedantic(run_until, (scrub, 10))
    transport.end_scrub()
    timing(f"The longest stall in scrubbing {line}", stall, LONGEST_STALL)


@pytest.mark.speed
def test_playback_at_960_by_720(benchmark, figure, window, line):
    window.document.playhead -= 5
    rate, _ = benchmark.pedantic(play, (window,))
    figure(f"Playback of {line} at 960x720", f"{rate:.0f} fps", "30 fps", rate >= 30)


@pytest.mark.speed
def test_playback_of_eight_compared_faces(benchmark, figure, window, record):
    add_line(window, record(10))
    window.take_generator.compare([], [style.name for style in window.take_generator.styles])
    settle(window)
    window.document.playhead = 0
    rate, _ = benchmark.pedantic(play, (window,))
    window.document.compared = ()
    figure("Playback of eight compared faces at 960x720", f"{rate:.0f} fps", "24 fps", rate >= 24)


def play(window, seconds=4):
    """Play at 60 fps, and return the pictures drawn a second and the longest stall."""
    document, drawn = window.document, []
    document.edit("rate", replace(document.project, rate=Fraction(60)))
    start = document.playhead

    def count():
        drawn.append(time.perf_counter())

    window.view.viewport.drawn.connect(count)
    window.timeline.transport.play()
    stall = run_until(lambda: document.playhead > start + seconds)
    window.view.viewport.drawn.disconnect(count)
    window.timeline.transport.pause()
    document.undo()
    return (len(drawn) - 1) / (drawn[-1] - drawn[0]), stall


@pytest.mark.speed
@pytest.mark.parametrize("count", [12, 500])
def test_a_scene(benchmark, figure, timing, window, model, write_speech, tmp_path, count):
    """Six speakers on the four built-in heads. 500 lines last half an hour."""
    rows, heads = ["audio,speaker,character,start"], list(HEADS)
    for number in range(count):
        write_speech(tmp_path / f"{number}.wav", 3, variant=number)
        rows.append(f"{number}.wav,Speaker {number % 6},{heads[number % 6 % len(heads)]},{3.6 * number:.1f}")
    (tmp_path / "scene.csv").write_text("\n".join(rows))
    save_project(import_scene(tmp_path / "scene.csv", model=model).project, path := tmp_path / "scene.lipwright")
    document, viewport, lanes = window.document, window.view.viewport, window.scene_timeline.widget
    document.saved, document.view, start = document.project, "two-shot", time.perf_counter()
    window.opener.open([path])
    stalls = {"opening": run_until(lambda: document.path == path and lanes.isVisible())}
    timing(f"Open a scene of {count} lines in the window", time.perf_counter() - start, 2)
    stalls["loading its characters and voices"] = settle(window)
    ready = time.perf_counter() + 8  # The renderer sets up the other characters meanwhile.
    stalls["setting up the renderer"] = run_until(lambda: time.perf_counter() > ready)
    window.timeline.transport.go_to(document.last_frame // 2)
    settle(window)
    rate, stalls["playing"] = benchmark.pedantic(play, (window, 8))
    assert len(viewport.staged) == 2
    figure(f"Playback of a two-shot at 960x720, of {count} lines", f"{rate:.0f} fps", "30 fps", rate >= 30)

    def during(act):
        settle(window)
        QTimer.singleShot(0, act)
        return settle(window)

    lanes.canvas.show_span((0, 40))
    canvas, held = lanes.canvas.viewport(), lanes.canvas.point(lanes.tracks, 1.5, 10)
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=held)
    moves = [partial(QTest.mouseMove, canvas, held + QPoint(8 * step, 0)) for step in range(1, 9)]
    release = partial(QTest.mouseRelease, canvas, Qt.MouseButton.LeftButton, pos=held)
    stalls["dragging a clip"] = max(map(during, [*moves, release]))
    assert document.project.lines[0].start > 1
    steps = (partial(document.open_from_scene, document.project.lines[1].id), document.show_scene, document.undo)
    stalls["opening a line, going back and undoing"] = max(map(during, steps))
    dialog = window.export.dialog
    steps = (window.export.show, lambda: dialog.lines.setCurrentIndex(dialog.lines.count() - 1), dialog.reject)
    stalls["choosing to export every line"] = max(map(during, steps))
    for what, stall in stalls.items():
        timing(f"The longest stall with {count} lines: {what}", stall, LONGEST_STALL)
    document.saved = document.project
    window.project_controller.new()
