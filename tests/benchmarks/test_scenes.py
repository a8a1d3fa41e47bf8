"""A half-hour scene of 500 lines and six speakers, and one of a tenth of that."""

import gc
import subprocess
import sys
import time
from fractions import Fraction

import pytest
import soundfile

from lipwright.engine import Scene, load_project, load_puppet
from lipwright.engine.scene import listening

LINES, SPEAKERS, SECONDS = 500, 6, 3.3
RUN = (
    "import sys, time; from lipwright.app.cli import main; status = main(sys.argv[1:]);"
    # getrusage would count the memory of the process that started this one.
    "peak = open('/proc/self/status').read().partition('VmHWM:')[2].split()[0];"
    "print(time.process_time(), peak); sys.exit(status)"
)


def run(*arguments):
    """Run a command, and return its seconds, its CPU seconds and its most GB of memory."""
    start = time.perf_counter()
    cpu, kilobytes = subprocess.check_output([sys.executable, "-c", RUN, *map(str, arguments)]).split()[-2:]
    return time.perf_counter() - start, float(cpu), int(kilobytes) / 1e6


def cpu_seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def least_cpu_seconds(function, *arguments):
    """The best of three, since a ratio of single runs swings by a fifth."""
    gc.collect()
    gc.freeze()  # As the window does. Or a sweep of all that pytest has imported would land in the longer run.
    return min(cpu_seconds(function, *arguments) for _ in range(3))


def write_sheet(folder, sample, count):
    speech, rate = soundfile.read(sample)
    folder.mkdir()
    rows = ["audio,speaker,character,emotion,text"]
    for number in range(count):
        soundfile.write(folder / f"{number}.wav", speech[37 * number :][: round(SECONDS * rate)], rate)
        speaker, emotion = number * 5 % 7 % SPEAKERS, ("joy", "anger", "neutral")[number % 3]
        rows.append(f"{number}.wav,Speaker {speaker},default,{emotion},Here are about as many words as fit in a line")
    (folder / "scene.csv").write_text("\n".join(rows))
    return folder / "scene.csv"


@pytest.mark.speed
@pytest.mark.skipif(sys.platform != "linux", reason="memory is read as Linux reports it")
def test_half_an_hour(benchmark, sample, model, tmp_path, figure, timing):
    head, costs = load_puppet(), []

    def first_frame(project, frame):
        scene = Scene(project)
        for speaker in project.speakers[:2]:
            head.pose(scene.animation(speaker.id), range(frame, frame + 1), Fraction(30))
        return scene

    def first_opening(path):
        listening._idle_block.cache_clear()
        first_frame(load_project(path), 0)

    def bake(project):
        listening._idle_block.cache_clear()
        for speaker in project.speakers:
            Scene(project).animation(speaker.id).baked()

    for count in (LINES // 10, LINES):
        sheet = write_sheet(tmp_path / str(count), sample, count)
        seconds, cpu, memory = run("scene", sheet, "-o", path := sheet.with_suffix(".lipwright"), "--model", model)
        opening = least_cpu_seconds(first_opening, path)
        costs.append((cpu, opening, least_cpu_seconds(bake, project := load_project(path))))

    timing("Build a half-hour scene of 500 lines and six speakers", seconds, 60)
    timing("The same, in CPU time", cpu)
    figure("Its most memory", f"{memory:.2f} GB", "1.5 GB", memory < 1.5)
    timing("Open it and pose a two-shot, in CPU time", opening, 2)
    scene = benchmark.pedantic(first_frame, (project, 27_000), rounds=9)
    timing("Pose a two-shot after an edit", benchmark.stats["median"], 0.05)
    animation = scene.animation(project.speakers[0].id)
    frames = [cpu_seconds(head.pose, animation, range(frame, frame + 1), Fraction(30)) for frame in range(3000, 6000)]
    timing("Pose one speaker's frame in playback: the mean CPU time", sum(frames) / len(frames))
    timing("The same: the longest", max(frames), 0.05)
    _, cpu, memory = run("animate", path, "-o", tmp_path / "out", "--by", "speaker", "--format", "take", "--with-audio")
    figure("Export it by speaker, with sound", f"{cpu:.0f} s of CPU, {memory:.2f} GB", "1.5 GB", memory < 1.5)
    for what, few, many in zip(("Building", "Opening", "Computing every frame"), *costs, strict=True):
        figure(f"{what}: ten times the lines", f"{many / few:.1f} times the CPU time", "10 times", many <= 10 * few)
    assert len(scene.lines) == LINES and len(project.speakers) == SPEAKERS and scene.duration > 1795
