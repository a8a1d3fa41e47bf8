"""What every command has in common: help, exit status, and errors in one sentence."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lipwright.app.cli import COMMANDS, main
from lipwright.assets import DEFAULT_HEAD
from lipwright.engine.jobs.runner import JobRunner

TAKE = Path(__file__).parents[1] / "saved" / "take-1.take"


@pytest.fixture
def refusal(capsys, monkeypatch, tmp_path, sample):
    """Runs a command that must fail before any model is loaded, and returns what it said."""
    monkeypatch.setattr(JobRunner, "performer", lambda *arguments: pytest.fail("the model was loaded"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "line.flac").write_bytes(sample.read_bytes())
    (tmp_path / "empty.wav").touch()

    def run(command):
        assert main(command.split()) == 1
        out, err = capsys.readouterr()
        assert not out and err.startswith("lipwright: ") and err.count("\n") == 1
        assert (tmp_path / "line.flac").read_bytes() == sample.read_bytes()
        assert len(list(tmp_path.iterdir())) == 2
        return err

    return run


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("animate gone.wav -o a.fbx", "gone.wav does not exist"),
        ("animate empty.wav -o a.fbx", "empty.wav is empty"),
        ("animate line.flac -o a.xyz", "names no format"),
        ("animate line.flac -o line.flac --format json", "inputs"),
        ("animate line.flac -o . --format json", "is a folder"),
        ("animate line.flac -o anim/ --format json", "not 'anim/'"),
        ("animate line.flac -o - --format json", "not '-'"),
        ("animate line.flac -o empty.wav/a.fbx", "empty.wav is a file"),
        ("animate line.flac -o a.fbx --style shouty", "no style 'shouty'"),
        ("animate line.flac -o a.fbx --seed 1.5", "whole number"),
        ("animate line.flac -o a.fbx --steps 5000", "steps"),
        ("animate line.flac -o a.fbx --channel 3", "no channel 3"),
        ("animate line.flac -o a.fbx --fps 0", "frame rate"),
        ("animate line.flac -o a.fbx --range 2:1", "range"),
        ("animate line.flac -o a.fbx --range 100:", "range holds no frame"),
        ("animate line.flac -o a.fbx --preset houdini", "no preset"),
        ("animate line.flac -o a.fbx --device tpu", "device"),
        ("animate line.flac -o a.fbx --model other", "no model 'other'"),
        ("animate line.flac -o a.fbx --encoder nowhere", "nowhere does not exist"),
        ("animate line.flac -o a.fbx --character empty.wav", "empty.wav is empty"),
        ("animate line.flac -o a.fbx --shard 1/2", "one line"),
        ("animate . -o out --shard 0/2", "from 1 to N"),
        ("animate . -o out --style shouty", "no style 'shouty'"),
        ("animate . -o empty.wav", "empty.wav is a file"),
        ("batch gone.csv -o out", "gone.csv does not exist"),
        ("batch line.flac -o out", "not text"),
        ("track line.flac -o a.xyz", "names no format"),
        ("train gone -o a.safetensors", "gone does not exist"),
        ("train . -o line.flac", ".safetensors"),
        ("evaluate gone", "not a folder"),
    ],
)
def test_bad_input_gets_one_sentence(refusal, command, message):
    assert message in refusal(command)


@pytest.mark.parametrize("command", ["animat a.wav -o a.fbx", "animate a.wav", "animate a.wav -o a.fbx --sty even"])
def test_a_command_line_that_makes_no_sense_exits_with_2(command):
    with pytest.raises(SystemExit, match="2"):
        main(command.split())


def test_help_imports_nothing_heavy():
    script = f"""
import contextlib, sys
from lipwright.app.cli import main
for command, heavy in [([], "numpy"), *(([name], "torch av PySide6") for name in {list(COMMANDS)})]:
    with contextlib.suppress(SystemExit):
        main([*command, "--help"])
    assert not sys.modules.keys() & heavy.split(), command
"""
    result = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.count("usage: lipwright") == 1 + len(COMMANDS)


@pytest.mark.parametrize("named", [False, True])
def test_with_no_command_the_window_opens(monkeypatch, sample, named):
    opened = []
    monkeypatch.setattr("lipwright.app.window.run", lambda path: opened.append(path) or 0)
    assert main([str(sample)] * named) == 0
    assert opened == [sample if named else None]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
@pytest.mark.parametrize(
    ("variables", "message"),
    [({}, "There is no display."), ({"QT_QPA_PLATFORM": "easel"}, 'Could not find the Qt platform plugin "easel"')],
)
def test_with_no_screen_the_window_says_why_and_does_not_abort(variables, message):
    script = "from lipwright.app.cli import main; main([])"
    headless = {name: value for name, value in os.environ.items() if not re.search("DISPLAY|QT_|XDG_SESSION", name)}
    result = subprocess.run([sys.executable, "-c", script], env=headless | variables, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1) and message in result.stderr


@pytest.mark.parametrize(
    "command",
    [
        "animate line.flac -o mine.glb",
        "track line.flac -o mine.glb",
        "dub line.flac line.flac -o mine.mp4",
        "portrait line.flac line.flac -o mine.mp4",
    ],
)
def test_a_file_of_the_users_is_refused_at_once_and_force_gets_past_it(command, capsys, monkeypatch, tmp_path):
    if not command.startswith("animate"):
        pytest.importorskip("cv2")
    monkeypatch.chdir(tmp_path)
    Path("line.flac").write_text("no sound")
    (mine := Path(command.split()[-1])).write_text("mine")
    assert main(command.split()) == 1 and "replace it with --force" in capsys.readouterr().err
    assert main([*command.split(), "--force"]) == 1 and "line.flac" in capsys.readouterr().err
    assert mine.read_text() == "mine"


def test_force_replaces_a_users_character(tmp_path):
    mine = Path(shutil.copy(DEFAULT_HEAD, tmp_path / "mine.glb"))
    assert main(["animate", str(TAKE), "-o", str(mine), "--force"]) == 0
    assert mine.read_bytes() != DEFAULT_HEAD.read_bytes()


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.parametrize(
    ("module", "command"),
    [("PySide6", ""), ("numpy", "styles"), ("lipwright.engine.formats.fbx.scene", "animate a.take -o a.fbx")],
)
def test_ctrl_c_inside_an_import_gets_one_line(module, command, tmp_path):
    script = f"""
import signal, sys, time
from lipwright.app.cli import main

class Library:
    def find_spec(name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
                time.sleep(0.1)
            except KeyboardInterrupt:
                raise RuntimeError("initialisation failed")

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Library)
sys.exit(main({command.split()}))
"""
    shutil.copy(TAKE, tmp_path / "a.take")
    result = subprocess.run([sys.executable, "-P", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (130, "lipwright: Stopped.\n")
