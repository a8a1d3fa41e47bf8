"""Audio to JSON past start-up, beside HeadAudio and the paper's own inference."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

pytestmark = [pytest.mark.speed, pytest.mark.skipif(sys.platform != "linux", reason="pins cores, and reads /proc")]

HERE = Path(__file__).parent
PEER, PEER_VERSION = "@met4citizen/headaudio", "0.1.0"
LONG, HOUR = 360, 3600


@contextmanager
def running(command, cores, **variables):
    """A function that has the process convert a file, and returns the seconds that took and the number it answered."""
    chosen = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(cores))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        ["taskset", "-c", chosen, *command], env=os.environ | threads | variables, **pipes
    ) as process:

        def convert(path):
            start = time.perf_counter()
            print(path, file=process.stdin, flush=True)
            answer = int(process.stdout.readline())
            return time.perf_counter() - start, answer

        yield convert


@pytest.fixture
def lipwright(model, tmp_path):
    def start(cores=2, model=model, **variables):
        return running([sys.executable, HERE / "to_json.py", model, tmp_path / "out.json"], cores, **variables)

    return start


@pytest.fixture(scope="module")
def long(write_speech, tmp_path_factory):
    return write_speech(tmp_path_factory.mktemp("long") / "long.wav", LONG)


@pytest.fixture
def headaudio(tmp_path):
    """None of it is in the repository: npm fetches it, or takes it from its own cache."""
    if not (npm := shutil.which("npm")):
        pytest.skip("HeadAudio needs node and npm")
    install = [npm, "install", "--prefer-offline", "--ignore-scripts", "--prefix", tmp_path, f"{PEER}@{PEER_VERSION}"]
    subprocess.run(install, check=True, capture_output=True)
    with running(["node", HERE / "headaudio.mjs", tmp_path / "node_modules" / PEER, tmp_path / "peer.json"], 2) as peer:
        yield peer


def throughput(seconds, taken):
    return f"{seconds / taken:,.0f} times real time"


def median_time(benchmark, convert, path, **options):
    benchmark.pedantic(convert, (path,), **{"rounds": 3, "warmup_rounds": 1} | options)
    return benchmark.stats["median"]


def test_beside_headaudio(benchmark, figure, lipwright, headaudio, long):
    """They take turns, so that whatever else the machine does slows both."""
    turns = []
    with lipwright() as convert:
        ours = median_time(benchmark, convert, long, rounds=5, setup=lambda: turns.append(headaudio(long)))
    assert all(visemes > LONG for _, visemes in turns)
    theirs = statistics.median(seconds for seconds, _ in turns[1:])
    figure("Six minutes of 16 kHz WAV to JSON, past start-up", throughput(LONG, ours))
    figure(f"HeadAudio {PEER_VERSION}, from the same file to its visemes", throughput(LONG, theirs))
    figure("Our throughput over HeadAudio's", f"{theirs / ours:.2f} times", "2 times", theirs / ours >= 2)


@pytest.mark.parametrize(
    ("how", "settings"),
    [("on one core", {"cores": 1}), ("in float32", {"LIPWRIGHT_PRECISION": "float32"})],
    ids=["one core", "float32"],
)
def test_on_one_core_or_in_float32(benchmark, figure, lipwright, long, how, settings):
    with lipwright(**settings) as convert:
        figure(f"Ours {how}", throughput(LONG, median_time(benchmark, convert, long)))


def test_from_a_studio_file(benchmark, figure, lipwright, write_speech, tmp_path):
    path = write_speech(tmp_path / "studio.wav", LONG, 48_000, channels=2, subtype="PCM_24")
    with lipwright() as convert:
        figure("Ours from 48 kHz 24-bit stereo", throughput(LONG, median_time(benchmark, convert, path)))


def test_with_wav2vec2(benchmark, figure, lipwright, write_speech, tmp_path):
    path = write_speech(tmp_path / "line.wav", 30)
    with lipwright(model="wav2vec2") as convert:
        figure("Ours with `--model wav2vec2`, on 30 s", throughput(30, median_time(benchmark, convert, path)))


def test_an_hour(benchmark, figure, lipwright, write_speech, long, tmp_path):
    hour = write_speech(tmp_path / "hour.wav", HOUR)
    with lipwright() as convert:
        tenth = statistics.median([convert(long)[0] for _ in range(4)][1:])
        seconds, peak = benchmark.pedantic(convert, (hour,))
    figure("An hour to JSON: peak memory", f"{peak * 1024 / 1e9:.2f} GB", "1 GB", peak * 1024 < 1e9)
    ratio = round(seconds / tenth, 1)
    figure("Its time over that of six minutes", f"{ratio} times ({seconds:.1f} s)", "10 times", ratio <= 10)
