"""The main job, through clicks, drags and keys."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.renderer import offscreen


def x_of(timeline, seconds):
    start, end = timeline.time_at(0), timeline.time_at(timeline.width())
    return QPoint(round((seconds - start) / (end - start) * timeline.width()), 50)


def mouth_area(user):
    """The rows and columns of the viewport in which the lips meet, from the character's own geometry."""
    puppet, viewport = user.document.puppet, user.view.viewport
    skin = max(range(len(puppet.character.meshes)), key=lambda index: len(puppet.character.meshes[index].vertices))
    rest, puckered = (puppet.deform(pose, 0)[skin] for pose in (puppet.rest(), puppet.preview("mouthPucker")))
    motion = np.linalg.norm(puckered - rest, axis=1)
    lips = puppet.deform(user.document.pose(), 0)[skin][motion > motion.max() / 2]
    clip = np.c_[lips, np.ones(len(lips))] @ viewport.camera.matrix(viewport.width() / viewport.height()).T
    x, y = ((clip[:, :2] / clip[:, 3:] * (1, -1) + 1) / 2 * (viewport.width(), viewport.height())).astype(int).T
    return slice(y.min(), y.max()), slice(x.min(), x.max())


def test_the_model_opens_and_closes_the_mouth_on_screen(user):
    take = user.document.take
    gap, speaking = lip_gap(take.values[:, :52]), take["loudness"] > 0.1
    inside = slice(speaking.argmax(), len(take) - speaking[::-1].argmax())
    dark = {}
    for mouth, frame in {"open": gap[inside].argmax(), "closed": gap[inside].argmin()}.items():
        user.click(user.view.timeline.viewport(), x_of(user.view.timeline, take.times[inside][frame]))
        brightness = user.picture()[mouth_area(user)].max(axis=2)
        dark[mouth] = np.mean(brightness < 0.4 * np.percentile(brightness, 75))
    assert dark["closed"] < 0.01
    assert dark["open"] > 0.02  # Teeth and tongue fill most of the opening.


def test_orbit_pan_zoom_and_reframe(user):
    viewport, framed = user.view.viewport, user.picture()
    centre, start = viewport.rect().center(), viewport.camera

    user.drag(viewport, centre, centre + QPoint(120, 0), Qt.MouseButton.MiddleButton)
    panned = user.picture()
    assert np.abs(panned[:, 320:520] - framed[:, 200:400]).mean() < np.abs(panned - framed)[:, 320:520].mean() / 2

    user.drag(viewport, centre, centre + QPoint(-100, 0))
    assert viewport.camera.yaw == pytest.approx(35)
    assert np.abs(user.picture() - panned).mean() > 2

    QTest.wheelEvent(user.window.windowHandle(), viewport.mapTo(user.window, centre), QPoint(0, 600))
    user.until(lambda: viewport.camera.distance == pytest.approx(start.distance / 2))

    user.press("F")
    assert np.array_equal(user.picture(), framed)


def test_scrubbing_stepping_and_playing(user):
    document, timeline = user.document, user.view.timeline
    user.drag(timeline.viewport(), x_of(timeline, 0.5), x_of(timeline, 2))
    assert (document.frame, user.view.bar.time.text()) == (60, "0:02.00")
    for keys, frame in [("Right", 61), ("Shift+Left", 31), ("Left", 30), ("Home", 0), ("Left", 0)]:
        user.press(keys)
        assert document.frame == frame

    user.press("Space")
    user.until(lambda: document.playhead > 0.2)
    assert user.notice() == "No sound device is working, so this plays silently."
    user.press("S")
    user.until(lambda: document.take)
    assert document.playing and document.shown.style == user.window.director.styles[1].name

    user.click(timeline.viewport(), x_of(timeline, float(document.duration) - 0.3))
    assert document.playing
    user.until(lambda: not document.playing)
    assert document.frame == document.last_frame

    user.click(user.view.bar.buttons[user.window.commands.play])
    assert document.playing and document.frame < 10
    user.press("End")
    assert not document.playing and document.frame == document.last_frame

    user.click(timeline.viewport(), x_of(timeline, 2))
    user.choose(user.view.bar.rate, "23.976")
    assert (document.rate, document.playhead, document.frame) == (Fraction(24000, 1001), 2, 48)


def test_no_take_is_ever_lost(user, performer, sample):
    document, panel = user.document, user.view.panel
    first = document.take
    user.click(panel.resample)
    user.wait()
    second = document.take
    assert panel.seed.value() == 1 and not np.array_equal(first.values, second.values)

    user.press("Ctrl+Z")
    assert document.take is first and panel.seed.value() == 0
    user.press("Ctrl+Shift+Z")
    assert document.take is second

    user.press("Ctrl+Z")
    user.press("R")
    user.click_row(panel.styles, panel.styles.item(2))
    user.wait()
    style = user.window.director.styles[2].name
    assert np.array_equal(document.take.values, performer.animate(sample, style=style, seed=2).values)

    user.click_row(panel.takes, panel.takes.item(1))
    assert document.take is second and panel.styles.currentRow() == 0


def test_the_newest_request_wins_and_a_cancel_goes_back(user, model):
    document, first = user.document, user.document.recipe
    model.gate.clear()
    for _ in range(3):
        user.press("R")
    assert document.shown == first
    model.gate.set()
    user.wait()
    assert [recipe.seed for recipe in document.takes] == [0, 3]

    model.gate.clear()
    user.press("R")
    activity = user.window.activities[user.window.director.animating]
    user.until(lambda: activity.isVisible() and activity.task.text() == "Held")
    user.click(activity.cancel)
    assert document.take and user.view.panel.seed.value() == 3 and not activity.isVisible()


def test_a_model_that_fails_can_be_tried_again(newcomer, model):
    model.error = LipwrightError("wav2vec 2.0 could not be downloaded.")
    newcomer.window.opener.open([], or_sample=True)
    newcomer.wait()
    assert newcomer.notice() == "wav2vec 2.0 could not be downloaded." and newcomer.document.line

    model.error = None
    newcomer.click(newcomer.view.notice.offer)
    newcomer.wait()
    assert newcomer.document.take and not newcomer.notice()

    assert newcomer.view.device.currentText().startswith("Automatic, on ")
    newcomer.choose(newcomer.view.device, "CPU")
    newcomer.wait()
    assert newcomer.view.device.currentText() == "CPU" and model.devices.in_use == "cpu"


def test_opening_lines_and_choosing_a_channel(user, sample, tmp_path):
    document, first = user.document, user.document.take
    speech, rate = soundfile.read(sample, frames=30_000)
    path = tmp_path / "<b>zwölf.wav"
    soundfile.write(path, np.c_[np.zeros_like(speech), speech, np.zeros_like(speech)], rate)
    assert not user.view.panel.channel.isVisible()

    user.drop(path, on=user.view.timeline)
    user.wait()
    assert user.view.panel.line.text() == path.name and document.take["jawOpen"].max() > 0.1
    user.choose(user.view.panel.channel, "Channel 3")
    user.wait()
    assert np.ptp(lip_gap(document.take.values[:, :52])) < 1.5

    silent, broken = document.take, tmp_path / "broken.wav"
    broken.write_text("not sound")
    user.will_answer(broken)
    user.press("Ctrl+O")
    user.wait()
    assert user.notice() == f"{broken} is damaged, or is not a sound or video file." and document.take is silent

    user.press("Ctrl+Z")
    assert user.view.panel.channel.value() is None
    user.press("Ctrl+Z")
    assert document.take is first and user.view.panel.line.text() == sample.name
    user.press("R")
    user.click_row(user.view.panel.takes, user.view.panel.takes.item(2))
    assert document.take is silent and user.view.panel.channel.value() == 3


def test_without_opengl_the_rest_works(newcomer, monkeypatch):
    def refuse(*_, **__):
        raise Exception("no context")

    monkeypatch.setattr(offscreen.glcontext, "get_backend_by_name", refuse)
    monkeypatch.setattr(offscreen.glcontext, "default_backend", refuse)
    newcomer.window.opener.open([], or_sample=True)
    newcomer.wait()
    assert "OpenGL 3.3" in newcomer.view.viewport.message
    newcomer.press("Space")
    newcomer.until(lambda: newcomer.document.playhead > 0.1)
    assert newcomer.document.take


CLOSE_WHILE_BUSY = """
import sys, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from lipwright.app import window

def show(self, show=window.MainWindow.show):
    show(self)
    print(*sorted({"torch", "scipy", "av", "OpenGL", "sounddevice"} & set(sys.modules)), end="shown", flush=True)
    self.director.animating.progressed.connect(lambda task: task == "Busy" and QTimer.singleShot(50, self.close))

def perform(self, recipe, device, progress):
    progress("Busy", 0)
    BUSY

window.MainWindow.show, window.model.Model.perform = show, perform
sys.exit(window.run())
"""


@pytest.mark.parametrize("busy", ["time.sleep(600)", "self.performer(device, progress)"], ids=["stalled", "loading"])
def test_it_shows_before_heavy_imports_and_closes_while_busy(busy, qapp):
    script = CLOSE_WHILE_BUSY.replace("BUSY", busy)
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stdout) == (0, "shown"), result.stderr
    assert "Traceback" not in result.stderr
