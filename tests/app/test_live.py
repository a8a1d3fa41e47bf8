"""`lipwright live`, with a PulseAudio server for a microphone and a listener on loopback."""

import math
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from lipwright.app.cli import main
from lipwright.engine.audio.recording import load_recording
from lipwright.engine.characters import load_puppet
from lipwright.engine.formats import export
from lipwright.engine.live import stream
from lipwright.engine.live.link import Address

JAW_LEFT, JAW_RIGHT, JAW_OPEN, SMILE, HEAD_YAW = 15, 16, 17, 23, 52


def until(condition):
    deadline = time.monotonic() + 40
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def holds(path, seconds):
    return path.exists() and path.stat().st_size > 3 * 48_000 * seconds


def test_a_take_is_sent_in_unreals_order_and_in_time(receiver, make_talking_take, tmp_path):
    take = make_talking_take(0.5, 60).with_curves({"jawLeft": 0.25})
    export(take, tmp_path / "line.take", load_puppet())
    assert (
        main(["live", str(tmp_path / "line.take"), "--to", receiver.host, "--subject", "Zoë", "--range", "0.1:"]) == 0
    )
    until(lambda: receiver.packets and receiver.packets[-1].values[HEAD_YAW] > -math.radians(take["headYaw"][-2]))
    first, last = receiver.packets[0], receiver.packets[-1]
    assert (first.subject, first.size, first.rate) == ("Zoë", 306 + 4, (60, 1)) and first.device == last.device
    assert first.values[[JAW_LEFT, JAW_RIGHT, HEAD_YAW]] == pytest.approx([0.25, 0, -math.radians(take["headYaw"][6])])
    assert len(receiver.packets) <= 24 and 20 <= (last.frame - first.frame) % (60 * 86_400) <= 60


def test_a_loop_ends_after_its_seconds_with_nobody_listening(make_talking_take, tmp_path, monkeypatch):
    sleeps = []
    monkeypatch.setattr(stream, "time", SimpleNamespace(perf_counter=lambda: sum(sleeps), sleep=sleeps.append))
    export(make_talking_take(0.04), tmp_path / "line.take", load_puppet())
    with socket.socket(type=socket.SOCK_DGRAM) as unused:
        unused.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unused.getsockname()[1]}"
    assert main(["live", str(tmp_path / "line.take"), "--to", host, "--loop", "--seconds", "0.3"]) == 0
    assert 0.25 < sum(sleeps) <= 0.3


def test_a_projects_line_is_sent_though_its_audio_is_missing(receiver, capsys):
    project = Path(__file__).parents[1] / "saved" / "project-1.lipwright"
    assert main(["live", str(project), "--line", "1", "--to", receiver.host, "--seconds", "0.05"]) == 0
    assert "hello.wav is missing" in capsys.readouterr().err
    until(lambda: receiver.packets)


def test_an_unplugged_microphone_loses_nothing(microphone, receiver, sample, tmp_path, capsys):
    def speak():
        until(lambda: receiver.packets and holds(tmp_path / "a.wav", 0.1))
        microphone.say(sample, 1.5).wait()
        microphone.unplug()

    threading.Thread(target=speak, daemon=True).start()
    assert main(["live", "--to", receiver.host, "--record", str(tmp_path / "a.wav"), "--emotion", "joy"]) == 1
    said = capsys.readouterr().err
    assert f"Wrote {tmp_path / 'a.wav'}" in said and "unplugged" in said
    spoken, recorded = load_recording(sample).samples[:22_000], load_recording(tmp_path / "a.wav").samples
    assert np.square(recorded).sum() > 0.9 * np.square(spoken).sum()
    values = np.array([packet.values for packet in receiver.packets])
    assert np.ptp(values[:, JAW_OPEN]) > 0.1 and values[:, SMILE].min() > 0.2


def test_a_kill_loses_nothing(microphone, tmp_path):
    path = tmp_path / "a.wav"
    command = [sys.executable, "-c", "from lipwright.app.cli import main; main()", "live", "--record", path]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        until(lambda: holds(path, 0.3))
        process.kill()
    assert 0 <= (path.stat().st_size - 44) / 3 - soundfile.info(path).frames <= 480
    assert load_recording(path).duration > 0.28
    until(lambda: not microphone.is_open())


def test_an_input_is_chosen_by_name(microphone, tmp_path, capsys):
    assert main(["live", "--inputs"]) == 0 and capsys.readouterr().out.startswith("default\n")
    assert main(["live", "--input", "kazoo", "--record", str(tmp_path / "a.wav")]) == 1
    assert "no input 'kazoo': choose from 'default'" in capsys.readouterr().err and not list(tmp_path.iterdir())
    assert (
        main(["live", "--input", "DEFAU", "--channel", "2", "--record", str(tmp_path / "a.wav"), "--seconds", "1"]) == 0
    )
    assert soundfile.info(tmp_path / "a.wav").frames


@pytest.mark.parametrize(
    ("library", "message"),
    [
        ("raise OSError('PortAudio library not found')", "needs PortAudio"),
        ("query_devices = list", "No microphone was found"),
        ("print('A driver says hello.', flush=True); query_devices = list", "No microphone was found"),
        ("import os; os._exit(134)", "did not answer"),
    ],
)
def test_no_microphone_gets_a_sentence(library, message, monkeypatch, tmp_path, capsys):
    (tmp_path / "sounddevice.py").write_text(library)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), os.pathsep)
    assert main(["live", "--record", str(tmp_path / "a.wav")]) == 1
    said = capsys.readouterr().err
    assert message in said and said.count("\n") == 1 and not (tmp_path / "a.wav").exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("live", "until you name a host"),
        ("live old.wav", "until you name a host"),
        ("live gone.wav --to localhost", "not a file"),
        ("live old.wav --to localhost --record new.wav", "--record is not for a file"),
        ("live --to localhost --loop", "--loop is not for a microphone"),
        ("live --record new.wav --emotion auto", "not for a microphone"),
        ("live --record old.wav", "never written over"),
        ("live --record new.mp3", "must end in .wav"),
        ("live --record new.wav --seconds nan", "more than 0"),
        *((f"live --to {host}", "is not a host") for host in ("127.1", "11111", "localhost:0", "localhost:x", ":1")),
        ("live --to udp://localhost", "is not a host"),
    ],
)
def test_refusals_open_no_socket(command, message, monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("a host was looked up"))
    (tmp_path / "old.wav").write_text("precious")
    assert main(command.split()) == 1 and message in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_addresses():
    assert Address.parse(" Stage.local ") == ("stage.local", 11111)
    assert str(Address.parse("[::1]:5000")) == "[::1]:5000"
