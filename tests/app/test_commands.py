"""The commands from end to end, with the real model."""

import json
import math
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import soundfile

from lipwright.app.cli import main
from lipwright.engine import export, read_take, styles
from lipwright.engine.jobs.runner import JobRunner

LIPWRIGHT = Path(sys.executable).with_name("lipwright")


@pytest.fixture
def lipwright(capsys, monkeypatch, tmp_path, performer):
    """Runs a command in the test's folder, with the model that is already loaded."""
    monkeypatch.setattr(JobRunner, "performer", lambda *arguments: performer)
    monkeypatch.chdir(tmp_path)

    def run(command, *paths, status=0):
        assert main([*command.split(), *map(str, paths)]) == status
        return capsys.readouterr()

    return run


@pytest.fixture
def lines(tmp_path, sample):
    """A folder of six short recordings."""
    sound, rate = soundfile.read(sample)
    (tmp_path / "lines").mkdir()
    for number, piece in enumerate(np.array_split(sound[: 4 * rate], 6)):
        soundfile.write(tmp_path / "lines" / f"{number}.wav", piece, rate)
    return tmp_path / "lines"


def test_styles_are_a_name_and_a_description_each(lipwright):
    assert [tuple(line.split(maxsplit=1)) for line in lipwright("styles").out.splitlines()] == list(styles())


def test_emotions_mix_alike_on_the_command_line_in_a_sheet_and_on_a_take(lipwright, lines):
    lipwright("animate lines/1.wav -o plain.take")
    lipwright("animate lines/1.wav -o mixed.take --emotion joy=0.8 --emotion amazement=0.5")
    lipwright("animate plain.take -o later.take --emotion joy")
    Path("sheet.csv").write_text('audio,output,emotion\nlines/1.wav,sheet.take,"Joy: 0,8; amazement=.5"')
    lipwright("batch sheet.csv -o out --emotion anger=1")
    plain, mixed, later = (read_take(f"{name}.take") for name in ("plain", "mixed", "later"))
    np.testing.assert_array_equal(read_take("out/sheet.take").values, mixed.values)
    for take, shape in ((mixed, "mouthSmileLeft"), (mixed, "browOuterUpLeft"), (later, "mouthSmileLeft")):
        assert take[shape].mean() > plain[shape].mean() + 0.1


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--emotion glee=1", "not one of the emotions amazement"),
        ("--emotion joy=1.5", "from 0 to 1"),
        ("--emotion joy=", "such as joy=0.6"),
        ("--variation 4", "from 0 to 3"),
        ("--start-frame 99999999999", "A start frame is from 0"),
    ],
)
def test_a_bad_performance_option_is_explained(lipwright, sample, option, message):
    assert message in lipwright(f"animate -o a.csv {option}", sample, status=1).err


def test_with_no_variation_the_seed_makes_no_difference(lipwright, lines):
    for seed in (1, 2):
        lipwright(f"animate lines/1.wav -o {seed}.take --variation 0 --seed {seed}")
    np.testing.assert_allclose(read_take("1.take").values, read_take("2.take").values, atol=1e-5)


def test_the_sample_line_speaks(lipwright, sample):
    out, err = lipwright("animate --fps 24 -o line.json", sample)
    assert not out and err.endswith("Wrote line.json\n")
    content = json.loads(Path("line.json").read_text())
    jaw = np.array(content["weightMat"])[:, content["facsNames"].index("jawOpen")]
    assert len(jaw) == math.ceil(soundfile.info(sample).duration * 24)
    assert np.ptp(jaw) > 0.15
    assert content["trackPath"] == sample.name


def test_the_options_reach_the_model(lipwright, lines, performer):
    style = styles()[1].name
    lipwright(f"animate lines/1.wav -o a.take --style {style.upper()} --seed 7 --steps 3")
    np.testing.assert_array_equal(read_take("a.take").values, performer.animate(lines / "1.wav", style, 7, 3).values)


def test_a_take_exports_as_its_recording_does(lipwright, lines):
    for source, output in (("lines/1.wav", "a.take"), ("lines/1.wav", "direct.csv"), ("a.take", "later.csv")):
        lipwright(f"animate {source} -o {output}")
    assert Path("direct.csv").read_bytes() == Path("later.csv").read_bytes()


def test_a_sequence_says_its_size_first(lipwright, lines):
    err = lipwright("animate lines/1.wav -o frames/a.obj --fps 10 --range 0.2:0.4").err
    assert err.index("will take about") < err.index("Wrote")
    assert sorted(path.name for path in Path("frames").glob("*.obj")) == ["a.0003.obj", "a.0004.obj"]


def test_a_sheet_reports_its_bad_row_and_gives_each_line_as_if_alone(lipwright, lines):
    (lines / "sheet.csv").write_text("audio;output;seed\n0.wav;first.glb;\ngone.wav;;\n1.wav;act 2/b.take;3\n")
    out, err = lipwright("batch lines/sheet.csv -o out", status=1)
    assert [line["status"] for line in json.loads(out)["lines"]] == ["done", "failed", "done"]
    assert "row 3" in err and "gone.wav does not exist" in err
    assert Path("out/first.glb").read_bytes().startswith(b"glTF")
    lipwright("animate lines/1.wav -o alone.take --seed 3")
    assert Path("alone.take").read_bytes() == Path("out/act 2/b.take").read_bytes()


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_shards_at_once_that_are_stopped_or_killed_are_finished_by_a_later_run(lipwright, lines):
    batch = "animate lines -o out --format glb --model compact"

    def start(shard):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [LIPWRIGHT, *batch.split(), "--shard", shard]
        return subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, **pipes)

    def end_after_a_line(process, how):
        with process:
            next(line for line in process.stderr if line.startswith("Wrote"))
            process.send_signal(how)
            return process.stderr.read(), process.wait(), process.stdout.read()

    with ThreadPoolExecutor() as pool:
        stopped, _ = pool.map(end_after_a_line, [start("1/2"), start("2/2")], [signal.SIGTERM, signal.SIGKILL])
    assert stopped[0].endswith("lipwright: Stopped.\n") and "Traceback" not in stopped[0] and stopped[1] == 130
    assert json.loads(stopped[2])["done"] >= 1
    report = json.loads(lipwright(batch).out)
    assert report["skipped"] >= 2 and report["skipped"] + report["done"] == 6
    assert sorted(path.name for path in Path("out").iterdir()) == [
        ".lipwright",
        *(f"{number}.glb" for number in range(6)),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always name files in Unicode")
def test_a_sheet_names_any_file_in_an_ascii_locale(lipwright, lines, tmp_path):
    lipwright("animate lines/0.wav -o zwölf.take")
    (tmp_path / "sheet.csv").write_text("audio,output\nzwölf.take,日本.csv\n", "utf-8")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([LIPWRIGHT, "batch", "sheet.csv", "-o", "out"], env=ascii_only, check=True)
    assert (tmp_path / "out" / "日本.csv").read_text().startswith("Timecode,")


def test_a_long_log_ends_with_its_failures_and_a_terminal_is_spared_the_report(lipwright, lines, monkeypatch):
    monkeypatch.setattr("lipwright.app.commands.batch.MOST_REPEATED", 1)
    Path("sheet.csv").write_text("audio,character\nlines/0.wav,HERO\nlines/1.wav\nlines/2.wav")
    failure, counts = lipwright("batch sheet.csv -o out --format tsv", status=1).err.splitlines()[-2:]
    assert failure.startswith("Failed, row 2: HERO does not exist: a character is a rig's file")
    assert counts == "2 done, 0 skipped, 1 failed."
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out, err = lipwright("batch sheet.csv -o out --format tsv", status=1)
    assert not out and err.endswith("report.json.\n")


def test_a_folder_is_not_written_into_a_folder_named_like_a_file(lipwright, lines):
    assert "--format picks their format" in lipwright("animate lines -o anim.glb", status=1).err


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe in another way")
def test_a_closed_pipe_gives_no_traceback():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as pipe:
        ended = subprocess.run([LIPWRIGHT, "styles"], stdout=pipe, stderr=subprocess.PIPE, check=False)
    assert (ended.returncode, ended.stderr) == (141, b"")


@pytest.mark.parametrize(("rig", "note"), [("hero.fbx", "is kept in FBX"), ("hero.glb", "is kept in GLB exports")])
def test_a_characters_own_animation_is_not_dropped_silently(lipwright, talking_take, rig, note):
    export(talking_take, rig)
    export(talking_take.resting(talking_take.duration, talking_take.rate), "still.fbx")
    export(talking_take, "line.take")
    assert f"{rig}: Its own animation {note}" in lipwright(f"animate line.take -o a.json --character {rig}").err
    assert "animation" not in lipwright("animate line.take -o b.json --character still.fbx").err


def test_sheets_and_takes_are_told_apart_by_either_command(lipwright):
    Path("phone.csv").write_text("Source:,Phone\nTimecode,JawOpen,Ears\n00:00:00:00,0.5,1")
    Path("cues.csv").write_text("Timecode,File,Output\n01:00:00:00,phone.csv,cue")
    assert lipwright("batch phone.csv -o one --format take").err.count("dropped: Ears.") == 1
    lipwright("animate cues.csv -o two --format take")
    assert read_take("one/phone.take")["jawOpen"] == read_take("two/cue.take")["jawOpen"] == 0.5
