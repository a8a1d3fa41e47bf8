from pathlib import Path

import numpy as np
import pytest
import soundfile

from lipwright.app.cli import main
from lipwright.engine import LipwrightError, animate, export, load_project, read_take


@pytest.fixture
def take(make_talking_take, tmp_path):
    """A second of speech that starts and ends with the mouth wide open."""
    export(make_talking_take(1), tmp_path / "line.take")
    return tmp_path / "line.take"


def test_a_sheet_gives_each_line_its_handles(take, tmp_path):
    (sheet := tmp_path / "lines.csv").write_text(
        'audio,output,handles\nline.take,a,\nline.take,b,"0,2:1=Hold"\nline.take,c,:0.2\n'
    )
    assert main(["batch", str(sheet), "-o", str(tmp_path / "out"), "--format", "take", "--handles", "0.5:0.5"]) == 0
    takes = [read_take(tmp_path / "out" / f"{name}.take") for name in "abc"]
    assert [float(each.duration) for each in takes] == pytest.approx([2, 2.2, 1.2])
    assert np.array([each["jawOpen"][[0, -1]] for each in takes]) == pytest.approx(
        np.array([[0, 0], [0, 0.55], [0.55, 0]])
    )


def test_the_sound_starts_after_the_head_handle(sample, tmp_path):
    animate(sample, tmp_path / "line.csv", model="compact", handles=(0.5, 1), with_audio=True)
    (sound, rate), length = soundfile.read(tmp_path / "line.wav"), soundfile.info(sample).duration
    assert len(sound) / rate == pytest.approx(length + 1.5, abs=0.02)
    assert not sound[: rate // 2].any() and sound[rate // 2 : rate].any()


def test_a_projects_line_keeps_the_handle_that_is_left_out(tmp_path):
    path = Path(__file__).parents[2] / "saved" / "project-3.lipwright"
    (line,) = load_project(path).lines
    animate(path, tmp_path / "line.take", handles=(None, 2))
    assert read_take(tmp_path / "line.take").duration == pytest.approx(line.duration - line.after + 2, abs=0.02)


@pytest.mark.parametrize("text", ["0.5", "-1:0", "0:61", "0:1=freeze", "00:01:00"])
def test_bad_handles_are_refused(take, text):
    with pytest.raises(LipwrightError, match="The handles must be HEAD:TAIL"):
        animate(take, take.with_suffix(".csv"), handles=text)
