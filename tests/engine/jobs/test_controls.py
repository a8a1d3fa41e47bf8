"""Setting controls from a command, a sheet and Python."""

from dataclasses import replace

import numpy as np
import pytest

from lipwright import engine
from lipwright.app.cli import main
from lipwright.engine import Direction, LipwrightError, read_take
from lipwright.engine.direction import CONTROLS
from lipwright.engine.face.channels import SHAPES
from lipwright.engine.jobs import runner
from lipwright.engine.jobs.animate import keyword_options
from lipwright.engine.jobs.options import Options


@pytest.fixture
def folder(tmp_path, monkeypatch, performer):
    monkeypatch.setattr(runner.JobRunner, "performer", lambda *arguments: performer)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def line(performer, sample):
    recording = engine.load_recording(sample)
    curves = engine.generate(performer, performer.listen(recording), engine.Draw())
    return engine.Line.of(engine.Audio.of(recording)).with_new_variant(engine.Draw(), curves)


@pytest.mark.parametrize("name", CONTROLS)
def test_every_control_is_an_option_a_column_and_a_keyword(read, name):
    value = CONTROLS[name].high
    for options in (
        Options().updated({"set": f"{name}={value}"}),
        read(f"audio,set {name}\na.wav,{value}")[0].options,
        read(f"audio,set\na.wav,{name}={value}")[0].options,
        keyword_options("animate", {name: value}),
        keyword_options("animate", {"set": {name: value}}),
    ):
        assert options.with_controls(Direction()) == Direction().with_value(name, value)


def test_every_interface_gives_what_the_sliders_give(folder, sample, line):
    flags = ["--set", "head_yaw=-15", "--set", "effort=+0.5", "--set", "gain.jawOpen=0.5"]
    assert main(["animate", str(sample), "-o", "command.take", *flags]) == 0
    engine.animate(sample, "python.take", head_yaw=-15, effort=np.float32(0.5), set={"gain.jawOpen": 0.5})
    (folder / "sheet.csv").write_text(f"audio;output;head_yaw;Set Effort\n{sample};sheet.take;-15;0,5", "utf-8")
    assert main(["batch", "sheet.csv", "-o", ".", "--set", "gain.jawOpen=0.5", "--set", "effort=1"]) == 0
    sliders = Direction().with_value("head_yaw", -15).with_value("effort", 0.5).with_value("jawOpen", 0.5, layer="gain")
    engine.export(replace(line, direction=sliders).animation(), "window.take")
    for name in ("command", "python", "sheet"):
        np.testing.assert_allclose(read_take(f"{name}.take").values, read_take("window.take").values, atol=1e-4)


def test_a_control_changes_a_take(folder, talking_take):
    engine.export(talking_take, "plain.take")
    engine.animate("plain.take", "turned.take", head_yaw=10)
    np.testing.assert_allclose(read_take("turned.take")["headYaw"], talking_take["headYaw"] + 10, atol=0.01)


def test_a_control_changes_a_live_stream(folder, talking_take, receiver):
    engine.export(talking_take, "line.take")
    assert main(["live", "line.take", "--to", receiver.host, "--seconds", "0.3", "--set", "offset.cheekPuff=0.5"]) == 0
    assert receiver.packets[0].values[SHAPES.index("cheekPuff")] == pytest.approx(0.5)


def test_a_control_replaces_its_own_keys_in_a_project_and_no_others(folder, line):
    keyed = Direction().with_key("head_yaw", 0, -30).with_key("head_yaw", 1, 30).with_value("head_roll", 5)
    engine.save_project(engine.Project((replace(line, direction=keyed),)), "scene.lipwright")
    engine.animate("scene.lipwright", "line.take", head_yaw=10, head_motion=0)
    take = read_take("line.take")
    assert take["headYaw"] == pytest.approx(10) and take["headRoll"] == pytest.approx(5)


def test_a_control_replaces_a_detected_emotion(folder, sample, monkeypatch):
    monkeypatch.setattr(runner, "with_voice_emotions", lambda direction, *_: direction.with_value("joy", 1))
    engine.animate(sample, "plain.take")
    engine.animate(sample, "auto.take", emotion="auto", joy=0)
    np.testing.assert_array_equal(read_take("auto.take").values, read_take("plain.take").values)


def test_a_batch_repeats_a_line_only_when_a_value_changes(folder, talking_take):
    engine.export(talking_take, "line.take")
    (folder / "sheet.csv").write_text("audio,output\nline.take,a.take")

    def written(**controls):
        return engine.animate("sheet.csv", "out", **controls)[0].stat().st_mtime_ns

    assert written(head_yaw=1, effort=1) == written(effort=1, head_yaw=1) != written(effort=1, head_yaw=2)


@pytest.mark.parametrize(
    "text", ["head_yaw=-15 effort=0.5", "Head-Yaw: \N{MINUS SIGN}15; EFFORT = 0,5;", "head_yaw=-1.5E+01,effort=.5"]
)
def test_controls_as_people_and_spreadsheets_spell_them(text):
    assert Options().updated({"set": text}).controls == {"head_yaw": -15, "effort": 0.5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("jaw_strenght=1", "There is no control 'jaw_strenght': did you mean jaw_strength?"),
        ("speed=1", "There is no control 'speed': choose from emotion_strength, head_yaw"),
        ("jaw_strength=3", "jaw_strength must be a number from 0 to 2, not '3'."),
        ("effort=high", "effort must be a number from -1 to 1, not 'high'."),
        ("effort=nan", "not 'nan'"),
        ("effort=", "not ''"),
        ("effort", "NAME=VALUE"),
        ("", "NAME=VALUE"),
    ],
)
def test_a_bad_name_or_value_is_refused_in_a_sentence(folder, sample, capsys, text, message):
    assert main(["animate", str(sample), "-o", "line.take", "--set", text]) == 1
    assert message in capsys.readouterr().err and not list(folder.iterdir())


def test_python_refuses_a_bad_name_or_value(sample, tmp_path):
    with pytest.raises(LipwrightError, match="effort must be a number"):
        engine.animate(sample, tmp_path / "line.take", set={"effort": "high"})
    with pytest.raises(TypeError, match=r"no option 'efort'.* effort"):
        engine.animate(sample, tmp_path / "line.take", efort=1)
    with pytest.raises(TypeError, match="no option 'effort'"):
        engine.fit_style(sample, tmp_path / "Ann.style", effort=1)


def test_a_cell_sets_its_control_for_its_row_and_a_bad_one_fails_alone(read):
    first, bad, last = read("audio,jaw_strength\na.wav,0.5\nb.wav,high\nc.wav,", set="jaw_strength=2 effort=1")
    assert first.options.controls == {"effort": 1, "jaw_strength": 0.5}
    assert last.options.controls == {"effort": 1, "jaw_strength": 2}
    assert bad.error == "jaw_strength must be a number from 0 to 2, not 'high'."


def test_numbers_under_a_heading_like_a_control_are_not_ignored_silently(read, caplog):
    read("audio,Effort\na.wav,Grunt")
    assert not caplog.text
    read("audio,Effort,jaw_strenght\na.wav,0.5,1")
    assert "'set effort'" in caplog.text and "'set jaw_strength'" in caplog.text
    with pytest.raises(LipwrightError, match="did you mean 'set jaw_strength'"):
        read("audio,set jaw_strenght\na.wav,1")
