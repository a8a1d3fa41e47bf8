"""Whole commands, from the start of the process to its end."""

import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pytest

LIPWRIGHT = Path(sys.executable).with_name("lipwright")
LINES = 1000


def lipwright(*arguments):
    return subprocess.run([LIPWRIGHT, *arguments], check=True, capture_output=True).stdout


@pytest.mark.speed("`lipwright --help`", 0.2)
def test_help(benchmark):
    benchmark(lipwright, "--help")


@pytest.mark.parametrize("command", ["animate --help", "styles"])
def test_start_up(benchmark, command):
    benchmark(lipwright, *command.split())


@pytest.mark.speed
def test_a_cold_line_to_fbx(benchmark, timing, model, write_speech, tmp_path):
    imports = []

    def import_torch():
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", "import torch"], check=True)
        imports.append(time.perf_counter() - start)

    line = write_speech(tmp_path / "line.wav", 5, 48_000)
    command = ("animate", line, "-o", tmp_path / "line.fbx", "--model", model)
    benchmark.pedantic(lipwright, command, setup=import_torch, rounds=3, warmup_rounds=1)
    torch = statistics.median(imports[1:])
    timing(f"A cold 5 s line to FBX, beyond the {torch:.1f} s of importing torch", benchmark.stats["median"] - torch, 1)


@pytest.fixture(scope="module")
def lines(write_speech, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lines")
    for number in range(LINES):
        write_speech(folder / f"{number}.wav", 3, 48_000, variant=number)
    yield folder
    shutil.rmtree(folder)


@pytest.mark.speed("A batch of 1,000 lines of 3 s at 48 kHz to {form}, from a cold start", 30)
@pytest.mark.parametrize("form", ["JSON", "FBX"])
def test_a_batch(benchmark, model, lines, tmp_path, form):
    command = ("animate", lines, "-o", tmp_path / "out", "--format", form.lower(), "--model", model)
    assert json.loads(benchmark.pedantic(lipwright, command))["done"] == LINES
    shutil.rmtree(tmp_path / "out")
