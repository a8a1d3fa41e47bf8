import shutil
from dataclasses import replace

import pytest
import soundfile

from lipwright.engine import Scene, import_scene, save_project

CUTS = ((0, 2.6), (2.6, 5), (1, 3.5), (3.2, 6))
"""Seconds of the sample line. Most cuts fall inside a word."""


@pytest.fixture(scope="session")
def recordings(tmp_path_factory, sample):
    """A folder of four lines, which Ann and Ben speak in turn."""
    folder, (speech, rate) = tmp_path_factory.mktemp("recordings"), soundfile.read(sample)
    for number, (start, end) in enumerate(CUTS):
        name = f"sc1_{10 * number + 5}_{('Ann', 'Ben')[number % 2]}.wav"
        soundfile.write(folder / name, speech[round(start * rate) : round(end * rate)], rate)
    return folder


@pytest.fixture(scope="session")
def build(performer):
    return lambda *arguments, **options: import_scene(*arguments, performer=lambda _: performer, **options)


@pytest.fixture(scope="session")
def talk(build, recordings):
    return build(recordings, cast={"ann": "bun", "Ben": "cropped"}).project


@pytest.fixture
def saved(talk, tmp_path):
    save_project(talk, tmp_path / "talk.lipwright")
    return tmp_path / "talk.lipwright"


@pytest.fixture(scope="session")
def cast_of():
    """Gives the speaker's name for each placed line, in the order in which they are spoken."""
    return lambda project: [project.speaker(line.speaker).name for line in Scene(project).lines]


@pytest.fixture(scope="session")
def starts():
    """Gives each line's start to the millisecond, or None if it is not placed."""
    return lambda project: [None if line.start is None else round(float(line.start), 3) for line in project.lines]


@pytest.fixture(scope="session")
def changed():
    """Changes some fields of one of a project's speakers or lines."""

    def change(project, thing, **fields):
        put = project.with_speaker if thing in project.speakers else project.with_line
        return put(replace(thing, **fields))

    return change


@pytest.fixture
def folder(recordings, tmp_path):
    for name, path in zip("abcd", sorted(recordings.iterdir(), key=lambda x: int(x.stem.split("_")[1])), strict=True):
        shutil.copy(path, tmp_path / f"{name}.wav")
    return tmp_path
