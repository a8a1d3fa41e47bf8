"""Whole commands, from the start of the process to its end."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

LIPWRIGHT = Path(sys.executable).with_name("lipwright")
LINES = 30


def lipwright(*arguments):
    subprocess.run([LIPWRIGHT, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize("command", ["--help", "animate --help", "styles"])
def test_start_up(benchmark, command):
    benchmark(lipwright, *command.split())


def test_the_sample_line_to_fbx(benchmark, sample, tmp_path):
    benchmark.pedantic(lipwright, ("animate", sample, "-o", tmp_path / "line.fbx"), rounds=3, warmup_rounds=1)


@pytest.mark.parametrize("finished", [False, True], ids=["fresh", "finished"])
@pytest.mark.parametrize("form", ["json", "fbx"])
def test_a_folder_of_30_lines_of_3_seconds(benchmark, sample, tmp_path, form, finished):
    sound, rate = soundfile.read(sample)
    for number in range(LINES):
        soundfile.write(tmp_path / f"{number}.wav", np.roll(sound, number * rate // 5)[: 3 * rate], rate)
    command = ("animate", tmp_path, "-o", tmp_path / "out", "--format", form)
    benchmark.pedantic(lipwright, command if finished else (*command, "--force"), rounds=2, warmup_rounds=int(finished))
