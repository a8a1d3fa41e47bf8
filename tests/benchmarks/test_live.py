"""From a sound at a PulseAudio source to its picture in the real window, and to its Live Link packet."""

import subprocess
import threading
import time

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from scipy.signal import correlate

from lipwright.app.cli import main
from lipwright.app.window import MainWindow, application
from lipwright.app.window.performance.model_cache import ModelCache
from lipwright.engine.audio.recording import load_recording
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.models.performer import Performer

SECONDS = 6


def run_until(condition):
    loop = QEventLoop()
    timer = QTimer(interval=20, timeout=lambda: loop.quit() if condition() else None)
    timer.start()
    loop.exec()
    timer.stop()


class Recorder:
    """A second listener to the source, which tells by the clock when a sound came, to within its 5 ms."""

    def __init__(self):
        command = ["parec", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=5"]
        self.process, self.blocks, self.times = subprocess.Popen(command, stdout=subprocess.PIPE), [], []
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self):
        while block := self.process.stdout.read(160):
            self.times.append(time.perf_counter())
            self.blocks.append(block)

    def start_of(self, sound):
        self.process.kill()
        place = correlate(np.frombuffer(b"".join(self.blocks), np.int16).astype(float), sound, "valid").argmax()
        origins = np.array(self.times) - np.arange(1, len(self.times) + 1) / 200
        return origins[place // 80 :].min() + place / 16_000


def cpu_times():
    """Of the threads that run the networks, and of the one that does the rest of following."""
    spent = [(each.name, time.clock_gettime(time.pthread_getcpuclockid(each.ident))) for each in threading.enumerate()]
    return np.array([sum(seconds for name, seconds in spent if name.startswith(kind)) for kind in ("core", "live")])


def delay(times, gaps, recorder, sample):
    """The shift at which what stood on show, from each time to the next, is most like the recording's own take."""
    recording, performer = load_recording(sample), Performer(device="cpu")
    start, take = recorder.start_of(recording.samples[: 3 * 16_000]), performer.perform(performer.listen(recording))
    instants, shifts = np.arange(0.5, SECONDS - 0.5, 0.001), np.arange(0, 0.5, 0.001)
    wanted = np.interp(instants, take.times, lip_gap(take.values))
    shown = (np.array(gaps)[np.searchsorted(times, start + instants + shift) - 1] for shift in shifts)
    correlations = [np.corrcoef(gap, wanted)[0, 1] for gap in shown]
    assert max(correlations) > 0.5
    return shifts[np.argmax(correlations)]


def test_sound_to_packet(benchmark, figure, timing, microphone, receiver, sample):
    recorder, shares = Recorder(), []

    def speak():
        while len(receiver.packets) < 30:
            time.sleep(0.05)
        began, before = time.perf_counter(), cpu_times()
        microphone.say(sample, SECONDS).wait()
        shares.extend((cpu_times() - before) / (time.perf_counter() - began))

    threading.Thread(target=speak, daemon=True).start()
    assert benchmark.pedantic(main, (["live", "--to", receiver.host, "--seconds", str(SECONDS + 1.5)],)) == 0
    times, values = zip(*((packet.time, packet.values) for packet in receiver.packets), strict=True)
    timing("Live: sound to packet", delay(times, lip_gap(np.array(values)), recorder, sample))
    figure("Live: inference, from levelling to weights", f"{shares[0]:.0%} of a core", "25%", shares[0] < 0.25)
    figure("Live: with resampling, styling and idle motion", f"{sum(shares):.0%} of a core")


def test_sound_to_picture(benchmark, figure, timing, qapp, microphone, sample):
    application()
    window, pictures = MainWindow(ModelCache()), []
    viewport, document = window.view.viewport, window.document

    def paint(shot, *_):
        viewport.repaint()
        pictures.append((time.perf_counter(), shot.tiles[0].pose))

    viewport.renderer._finished.connect(paint, Qt.ConnectionType.QueuedConnection)
    viewport.setFixedSize(960, 720)
    window.show()
    window.live.action.trigger()
    recorder = Recorder()
    run_until(lambda: document.moment and pictures and window.live.session.time > 0.5)
    before, speaking = len(pictures), microphone.say(sample, SECONDS)
    benchmark.pedantic(run_until, (lambda: speaking.poll() is not None,))
    window.close()

    times, gaps = zip(*((moment, document.puppet.lip_gap(pose)[0]) for moment, pose in pictures), strict=True)
    timing("Live: sound to picture at 960x720", delay(times, gaps, recorder, sample), 0.15)
    figure("Live: pictures a second", f"{(len(times) - before) / (times[-1] - times[before - 1]):.0f}")
