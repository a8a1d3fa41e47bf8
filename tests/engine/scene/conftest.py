import shutil
from dataclasses import replace

import pytest
import soundfile

from lipwright.engine import import_scene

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
