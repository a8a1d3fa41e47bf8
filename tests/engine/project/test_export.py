"""`lipwright animate PROJECT`."""

import json
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from lipwright.app.cli import main
from lipwright.engine import LipwrightError, animate, read_take, save_project
from lipwright.engine.audio.media import recorded_at
from lipwright.engine.characters.fbx.nodes import parse
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.formats import FORMATS
from lipwright.engine.formats.fbx.document import TICKS_PER_SECOND
from lipwright.engine.jobs import runner
from lipwright.engine.jobs.file_names import file_names
from lipwright.engine.project import Media, Project
from lipwright.engine.timing.rates import frame_count


@pytest.fixture(autouse=True)
def head_loaded_once(head, monkeypatch):
    real = runner.load_puppet
    monkeypatch.setattr(
        runner, "load_puppet", lambda file, mapping: real(file) if file else Puppet(head.character, mapping)
    )


def test_the_export_is_what_the_window_shows_and_needs_neither_torch_nor_the_audio(project, saved, head, tmp_path):
    project.lines[0].audio.path.unlink()
    program = "import sys; from lipwright.app.cli import main; sys.exit(main() or 'torch' in sys.modules)"
    arguments = ["animate", saved, "-o", tmp_path / "out", "--format", "json"]
    run = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "hello.wav is missing" in run.stderr
    for line in project.lines:
        written = json.loads((tmp_path / "out" / f"{line.name}.json").read_text())
        frames = range(frame_count(line.duration, project.rate))
        shown = Puppet(head.character, project.mapping).pose(line.animation(), frames, project.rate)
        columns = [head.character.shape_names.index(name) for name in written["facsNames"]]
        assert written["exportFps"] == pytest.approx(29.97, abs=1e-3)
        np.testing.assert_allclose(written["weightMat"], shown.weights[:, columns], atol=1e-5)


@pytest.mark.parametrize("form", sorted(FORMATS.keys() - {"abc", "mp4", "obj"}))
def test_every_format_takes_a_line(saved, tmp_path, form):
    files = animate(saved, tmp_path / "out", format=form, line=1, range="0.4:0.6")
    assert files[0].stat().st_size


def test_the_sound_follows_trim_offset_and_handles_and_carries_the_timecode(project, saved, tmp_path):
    line = project.lines[0]
    _, wav = animate(saved, tmp_path / "a.csv", line=1, with_audio=True)
    samples = soundfile.read(line.audio.path, dtype="float32")[0]
    played = line.soundtrack.window(samples, 48_000, 0, round(line.duration * 48_000))
    np.testing.assert_allclose(soundfile.read(wav)[0], played, atol=1e-4)
    assert recorded_at(wav) * project.rate == pytest.approx(1001, abs=1e-3)


def test_an_mp4_has_the_lines_sound_and_timecode(project, saved, tmp_path):
    (path,) = animate(saved, tmp_path / "a.mp4", line=1, size="32x32", range=":0.7")
    with av.open(path) as container:
        assert container.streams.video[0].metadata["timecode"] == "00:00:33;11"
        sound = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    assert np.argmax(np.abs(sound) > 0.1) / 48_000 == pytest.approx(0.5 + 1 / 24, abs=0.005)


def test_the_start_frame_numbers_the_frames(saved, tmp_path):
    from pxr import Usd

    def export(name, **options):
        return animate(saved, tmp_path / name, line="bye", fps=24, range="0.5:0.6", **options)[0]

    assert export("a.obj").name == "a.1013.obj"
    assert export("b.obj", start_frame=0).name == "b.0012.obj"
    assert export("a.dat").read_text().splitlines()[1].startswith("1013 ")
    assert export("a.csv", start_frame=86_400).read_text().splitlines()[1].startswith("01:00:00:30.000,")
    stage = Usd.Stage.Open(str(export("a.usda", animation_only=True)))
    keyed = {time for prim in stage.Traverse() for each in prim.GetAttributes() for time in each.GetTimeSamples()}
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode(), sorted(keyed)) == (1013, 1015, [1013, 1014, 1015])
    curves = parse(export("a.fbx", animation_only=True).read_bytes())["Objects"].all("AnimationCurve")
    ticks = np.unique(np.concatenate([curve["KeyTime"].values[0] for curve in curves]))
    assert (ticks * 24 // TICKS_PER_SECOND).tolist() == [1013, 1014, 1015]


def test_only_an_edited_line_is_exported_again(project, saved, tmp_path, capsys):
    def statuses():
        assert main(["animate", str(saved), "-o", str(tmp_path / "out"), "--format", "csv"]) == 0
        return [line["status"] for line in json.loads(capsys.readouterr().out)["lines"]]

    assert statuses() == ["done", "done"]
    line = project.lines[1]
    for edited in (line.choosing(line.variants[0].id), replace(line, direction=line.direction.with_blink(0.5))):
        save_project(project.with_line(edited), saved)
        assert statuses() == ["skipped", "done"]


def test_a_sheet_can_name_a_projects_line(saved, tmp_path):
    (tmp_path / "s.csv").write_text("audio,project line,line,output\nscene.lipwright,bye,Goodbye!,b.take\n")
    assert main(["batch", str(tmp_path / "s.csv"), "-o", str(tmp_path / "out")]) == 0
    assert read_take(tmp_path / "out/b.take").duration == 1


def test_an_emotion_takes_the_place_of_the_lines_own(saved, tmp_path):
    plain, angry = (
        read_take(animate(saved, tmp_path / "a.take", line=1, emotion=mix)[0]) for mix in (None, {"anger": 1})
    )
    assert angry["browDownLeft"].mean() > plain["browDownLeft"].mean() + 0.2
    assert angry["mouthSmileLeft"].max() < plain["mouthSmileLeft"].max() - 0.2


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.fbx", {}, "has 2 lines"),
        ("a.fbx", {"line": "nobody"}, "no lines called 'nobody'"),
        ("out", {"seed": 4}, "change the seed in the window"),
        ("audio/bye.wav", {"line": 1, "format": "csv"}, "inputs"),
        ("scene.lipwright", {"line": 1, "format": "csv"}, "inputs"),
        ("a.csv", {"line": 1, "with_audio": True}, "has changed since it was animated"),
    ],
)
def test_refusals(saved, make_line, tmp_path, name, options, message):
    make_line(seed=99)
    with pytest.raises(LipwrightError, match=message):
        animate(saved, tmp_path / name, **options)


def test_exported_sound_that_has_become_another_lines_audio_is_spared(project, saved, tmp_path):
    _, wav = animate(saved, tmp_path / "out", format="csv", line="bye", with_audio=True, range=":0.5")
    first = project.lines[0]
    save_project(project.with_line(replace(first, audio=replace(first.audio, file=Media.of(wav)))), saved)
    files = animate(saved, tmp_path / "out", format="csv", line="bye", with_audio=True)
    assert (files[1].name, soundfile.info(wav).duration) == ("bye-2.wav", pytest.approx(0.5, abs=0.01))


def test_a_missing_character_is_named_and_another_can_be_given(project, tmp_path, head):
    save_project(replace(project, character=Media(tmp_path / "gone.glb", 1, "")), saved := tmp_path / "a.lipwright")
    with pytest.raises(LipwrightError, match=r"gone\.glb does not exist"):
        animate(saved, tmp_path / "a.csv", line=1)
    assert animate(saved, tmp_path / "a.csv", line=1, character=head.character.source)


NAMES = st.sampled_from(["a", "A", "a_2", "a.", "../a", "", "CON", "nul.x", "é", "e\u0301", "語" * 200]) | st.text()


@given(names=st.lists(NAMES, max_size=12))
def test_file_names_are_safe_and_distinct(line, names):
    lines = tuple(replace(line, name=name, id=str(number)) for number, name in enumerate(names))
    files = list(file_names(Project(lines, rate=Fraction(24))).values())
    assert len({file.casefold() for file in files}) == len(names)
    for file in files:
        assert 0 < len(file.encode()) < 200
        assert not set(file) & set('/\\:*?"<>|\0\n')
        assert not file.startswith(".") and file.split(".")[0].lower() not in ("con", "nul")


def test_a_project_replaces_its_own_lines_under_any_name_and_no_other_projects(project, saved, tmp_path):
    out, other = tmp_path / "out", tmp_path / "other.lipwright"
    first, *_ = animate(saved, out, format="take")
    before = first.read_bytes()
    edited = replace(project.lines[0], direction=project.lines[0].direction.with_emotions({"pain": 1}))
    save_project(replace(project, lines=(replace(edited, id="another"),)), other)
    with pytest.raises(LipwrightError, match="made from another source"):
        animate(other, out, format="take")
    assert first.read_bytes() == before
    save_project(replace(project, lines=(edited,)), other)
    animate(other, out, format="take")
    assert first.read_bytes() != before
