"""The manual's examples. Those of docs/python.md are in engine/test_api.py."""

import argparse
import importlib
import re
import shlex
import shutil
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import soundfile

from lipwright import engine
from lipwright.app.cli import COMMANDS, main
from lipwright.assets import DEFAULT_HEAD
from lipwright.engine.face.mapping import Mapping
from lipwright.engine.jobs.runner import JobRunner

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
COMMAND = re.compile(
    rf"^    (?:lipwright|python packaging/dev.py run) ((?:{'|'.join(COMMANDS)})(?!\S).*?)(?: > \S+|  .*)?$",
    re.MULTILINE,
)
SYNOPSIS = PAGES["command-line.md"].split("\n\n")[1]
EXAMPLES = sorted({
    example
    for text in PAGES.values()
    for example in COMMAND.findall(re.sub(r"\\\n *", "", text.replace(SYNOPSIS, "")))
})  # fmt: skip
RUNNABLE = [example for example in EXAMPLES if re.match("(animate|batch|styles)(?!.*safetensors)", example)]
"""The rest need footage, a training run or a receiver."""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, sample, make_talking_take):
    """Writes each file that the examples name."""
    folder = tmp_path_factory.mktemp("manual")
    speech, rate = soundfile.read(sample)
    for name in ("line.wav", "dialogue/line.wav", "vo/0010.wav", "vo/0020.wav"):
        (folder / name).parent.mkdir(exist_ok=True)
        soundfile.write(folder / name, speech[:rate], rate)
    soundfile.write(folder / "interview.mov", np.resize(speech, (2, round(10.1 * rate))).T, rate, format="WAV")

    take = make_talking_take(0.1)
    for name in ("line.take", "hero.fbx", "rigs/hero.fbx"):
        engine.export(take, folder / name)
    engine.export(take, folder / "Walk.fbx")[0].rename(folder / "walker.fbx")
    for name in ("hero.glb", "rigs/guard.vrm"):
        shutil.copy(DEFAULT_HEAD, folder / name)
    Mapping({"jawOpen": {"jawOpen": 1}}).save(folder / "hero.json")
    shutil.copy(ROOT / "tests" / "saved" / "style-1.style", folder / "Ann.style")

    performer, recording = engine.Performer("compact"), engine.load_recording(folder / "line.wav")
    variant = engine.generate(performer, performer.listen(recording), engine.Draw())
    lines = tuple(engine.Line.of(engine.Audio.of(recording)).with_new_variant(engine.Draw(), variant) for _ in range(3))
    engine.save_project(engine.Project(lines), folder / "scene.lipwright")

    table = re.search(r"^\| audio \|.*?\n\n", PAGES["batch.md"], re.MULTILINE | re.DOTALL)[0]
    rows = [row.split("|")[1:-1] for row in table.splitlines() if row.startswith("| ")]
    (folder / "episode4.csv").write_text("\n".join(map(",".join, rows)), encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def models(performer):
    return cache(lambda name: performer if name == "auto" else engine.Performer(name))


@pytest.fixture
def folder(inputs, models, tmp_path, monkeypatch):
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(JobRunner, "performer", lambda runner, options, *_: models(options.model))
    return tmp_path


def test_the_examples_are_found():
    """Pytest would only skip the tests of an empty list."""
    assert set() < set(RUNNABLE) < set(EXAMPLES)


@pytest.mark.parametrize("example", sorted(set(EXAMPLES) - set(RUNNABLE)))
def test_a_command_takes_its_examples_arguments(example):
    name, *arguments = shlex.split(example)
    parser = argparse.ArgumentParser(allow_abbrev=False)
    importlib.import_module(f"lipwright.app.commands.{name}").add_arguments(parser)
    assert parser.parse_known_args(arguments)[1] == []


@pytest.mark.parametrize("example", RUNNABLE)
def test_a_commands_example_runs(folder, example):
    small = ["--size", "64x48", "--fps", "2"] if ".mp4" in example else []  # Drawing is slow without a GPU.
    assert main([*shlex.split(example), *small]) == 0


def test_the_example_sheet_gives_the_files_that_it_names(folder):
    written = {path.as_posix() for path in engine.animate("episode4.csv", "anim")}
    assert written == {"anim/act1/0010.fbx", "anim/act1/0010.wav", "anim/act1/0020.fbx"}


def test_the_example_mapping_loads(tmp_path):
    (tmp_path / "hero.json").write_text(*blocks("characters.md", "json"))
    assert Mapping.load(tmp_path / "hero.json").joints["head"] == "Skull"


@pytest.mark.parametrize(
    ("page", "result"),
    [
        ("README.md", "line.fbx"),
        ("characters.md", None),
        ("directing.md", "line.fbx"),
        ("heads.md", "head.png"),
        ("scenes.md", "speaker.fbx"),
        ("styles.md", "Ann.style"),
    ],
)
def test_a_pages_python_runs(folder, sample, performer, monkeypatch, talking_take, page, result):
    speech, rate = soundfile.read(sample)
    for name in ("line.wav", "ann.wav"):
        soundfile.write(name, np.tile(speech, 2 if name == "ann.wav" else 1), rate)
    if page == "styles.md":
        engine.export(performer.animate("ann.wav"), "ann.csv")
        Path("Ann.style").unlink()
    monkeypatch.setattr(engine, "Performer", lambda: performer)
    [example], names = blocks(page, "python"), {"take": talking_take}
    exec(example, names)
    assert Path(result).stat().st_size if result else len(names["gaps"]) == 240


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file_and_a_heading(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", PAGES[page]):
        file, _, anchor = target.partition("#")
        assert (folder / file).exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[Path(file).name or page], re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings}, target
