"""Live mode in the window, with a PulseAudio server for a microphone and a listener on loopback."""

import os
import socket

import numpy as np
import pytest
import soundfile

from lipwright.app.window.live import recording
from lipwright.app.window.live.streamer import REPEAT_MS
from lipwright.engine.formats import livelink
from lipwright.engine.live.recovery import note_recording, take_cut_short
from lipwright.widgets.dialogs.stream import StreamDialog

JAW_OPEN, SMILE = 17, 23


@pytest.fixture
def live(window, monkeypatch, tmp_path):
    monkeypatch.setattr(recording, "documents", lambda: tmp_path)
    monkeypatch.setattr(window.view.viewport.renderer, "request", lambda shot: None)  # Drawing would starve the rest.
    yield window.live
    window.live.stop()
    window.streamer.stop.trigger()


def stream(user, host, protocol="Live Link"):
    user.pick("Live", "Stream")
    dialog = user.window.findChildren(StreamDialog)[-1]
    user.choose(dialog.protocol, protocol)
    user.type(dialog.host, host)
    user.click(dialog.start)
    user.settle()


def test_a_performance_becomes_a_line_even_if_the_microphone_is_unplugged(
    user, live, microphone, receiver, sample, tmp_path
):
    document, window, before = user.document, user.window, user.document.project
    user.press("Ctrl+Shift+L")
    user.until(lambda: document.moment and live.record.isEnabled())
    stream(user, receiver.host)
    user.choose(window.takes.panel.styles, window.take_generator.styles[1].name)
    assert live.session.follower.draw.style == window.take_generator.styles[1].name

    user.press("Ctrl+R")
    speaking = microphone.say(sample, 1.2)
    user.until(lambda: speaking.poll() is not None)
    user.slide(window.controls.emotion.sliders["joy", "control"], 0.9)
    user.until(lambda: receiver.packets[-1].values[SMILE] > 0.3)
    assert np.ptp([packet.values[JAW_OPEN] for packet in receiver.packets]) > 0.1
    assert document.project is before and not document.history.done

    microphone.unplug()
    user.until(lambda: document.project is not before and document.variant)
    line = document.line
    assert not document.live and "unplugged" in user.notice() and str(line.audio.path.parent) in user.notice()
    assert line.audio.path.parent == tmp_path / "Lipwright recordings" and line.audio.duration > 1.1
    assert line.direction.value("joy", 0) == 0 and line.direction.value("joy", 99) == pytest.approx(0.9, abs=0.03)
    assert line.variant.draw.style == window.take_generator.styles[1].name and window.docks["timeline"].isVisible()
    user.press("Ctrl+Z")
    assert document.project == before and not document.history.done and line.audio.path.exists()
    window.take_generator.revise("style", style=window.take_generator.styles[0].name)


def test_a_played_line_is_sent_only_while_streaming_is_on(user, live, receiver, welcome, qtbot):
    stream(user, "127.1")
    assert "is not a host" in user.notice() and not user.window.streamer.stop.isEnabled()
    stream(user, receiver.host)
    user.document.playhead = 1.0
    expected = livelink.curves(user.document.puppet, *user.document.shown().arguments)[0, :52]
    user.until(lambda: len(receiver.packets) > 3)  # A still face is repeated.
    assert expected.any() and np.allclose(receiver.packets[-1].values[:52], expected)
    user.pick("Live", "Stop streaming")
    assert not welcome().window.streamer.stop.isEnabled()
    sent = len(receiver.packets)
    user.document.playhead = 2.0
    qtbot.wait(3 * REPEAT_MS)
    assert len(receiver.packets) == sent


def test_the_dialog_can_stream_vmc(user, live):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(20)
        stream(user, f"127.0.0.1:{listener.getsockname()[1]}", "VMC")
        assert b"/VMC/Ext/Blend/Apply" in listener.recv(9000)


def test_no_portaudio_gets_a_sentence(user, live, monkeypatch, tmp_path):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), os.pathsep)
    user.pick("Live", "Follow")
    user.until(lambda: not live.action.isChecked())
    assert "needs PortAudio" in user.notice() and not user.document.live and user.window.docks["timeline"].isVisible()


def test_a_recording_is_offered_only_once_it_has_outlived_its_window(welcome, tmp_path):
    soundfile.write(tmp_path / "Recording.wav", np.zeros(4800), 48_000)
    running = note_recording(tmp_path / "Recording.wav")
    assert take_cut_short() == []
    running.release()
    user = welcome()
    user.settle()
    user.press("Ctrl+N")  # As when the window starts on a project.
    assert "interrupted" in user.notice()
    user.click(user.window.notice.offer)
    user.until(lambda: user.document.line)
    assert user.document.line.audio.path == tmp_path / "Recording.wav"
