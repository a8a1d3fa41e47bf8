"""`pytest tests/benchmarks --benchmark-only -m speed` prints the tables in docs/speed.md.

A benchmark marked `speed(what, limit)` is a row, with its median against a limit in seconds. `what` may name the
benchmark's parameters in braces. One that takes `scale` is run at two sizes, and is a row of the second table.
"""

import os

import numpy as np
import pytest
import soundfile
import soxr

FIGURES, SCALED = pytest.StashKey[list](), pytest.StashKey[dict]()


def pytest_configure(config):
    config.addinivalue_line("markers", "speed(what, limit): a row of the tables of speed")
    config.stash[FIGURES], config.stash[SCALED] = [], {}


def pytest_terminal_summary(terminalreporter, config):
    tables = {
        ("What", "Result", "Target"): config.stash[FIGURES],
        ("What", "Result", "At ten times the size"): [(what, *times) for what, times in config.stash[SCALED].items()],
    }
    for headings, rows in tables.items():
        if rows:
            lines = [f"| {' | '.join(row)} |".replace("|  |", "| |") for row in (headings, *rows)]
            terminalreporter.write_line("\n".join(["", lines[0], "|---|---|---|", *lines[1:]]))


def duration(seconds):
    return f"{float(f'{seconds:.3g}'):g} s" if seconds >= 0.995 else f"{float(f'{1000 * seconds:.2g}'):g} ms"


@pytest.fixture
def figure(request):
    """Adds a row that is not a plain median."""

    def add(what, result, target="", met=True):
        request.config.stash[FIGURES].append((what, result if met else f"**{result}**", target))

    return add


@pytest.fixture
def timing(figure):
    """Adds a row for some seconds."""
    return lambda what, seconds, limit=None: figure(
        what, duration(seconds), duration(limit) if limit else "", not limit or seconds <= limit
    )


@pytest.fixture(autouse=True)
def _row(request, benchmark, timing):
    yield
    marker = request.node.get_closest_marker("speed")
    if marker and marker.args and benchmark.stats:
        parameters = request.node.callspec.params if hasattr(request.node, "callspec") else {}
        what, median = marker.args[0].format_map(parameters), benchmark.stats["median"]
        if "scale" in parameters:
            request.config.stash[SCALED].setdefault(what, []).append(duration(median))
        else:
            timing(what, median, *marker.args[1:])


@pytest.fixture(params=[1, 10], ids=["usual", "tenfold"])
def scale(request):
    return request.param


@pytest.fixture(scope="session")
def model():
    """The one that the targets are for, unless another is named."""
    return os.environ.get("LIPWRIGHT_TEST_MODEL", "compact")


@pytest.fixture(scope="session")
def write_speech(sample):
    """Writes the sample line over and over, from a place in it that `variant` picks."""
    line, own_rate = soundfile.read(sample, dtype="float32")
    at_rate = {rate: soxr.resample(line, own_rate, rate) for rate in (16_000, 44_100, 48_000)}

    def write(path, seconds, rate=16_000, channels=1, variant=0, **options):
        speech = np.resize(np.roll(at_rate[rate], variant * 997), seconds * rate)
        with soundfile.SoundFile(path, "w", rate, channels, **options) as file:
            for second in speech.reshape(seconds, rate, 1):
                file.write(second.repeat(channels, axis=1))
        return path

    return write
