import inspect
import re
import shutil
from pathlib import Path

import pytest

from lipwright import engine
from lipwright.assets import DEFAULT_HEAD
from lipwright.engine.jobs.options import SETTINGS

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"


def test_the_manuals_examples_run(tmp_path, monkeypatch, sample):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample, "line.wav")
    shutil.copy(DEFAULT_HEAD, "hero.glb")
    for example in re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL):
        exec(example, {})
    assert Path("line.fbx").read_bytes().startswith(b"Kaydara FBX Binary")
    assert Path("line.glb").read_bytes().startswith(b"glTF")
    assert Path("take-0.csv").read_bytes() != Path("take-1.csv").read_bytes()


def test_every_public_name_exists_and_is_in_the_manual():
    for name in engine.__all__:
        assert getattr(engine, name).__name__ == name
        assert f"`{name}" in MANUAL.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["Audio", "Direction", "Line", "Project"])
def test_every_public_method_has_help(name):
    members = inspect.getmembers(
        getattr(engine, name), lambda member: inspect.isroutine(member) or isinstance(member, property)
    )
    assert [method for method, member in members if not method.startswith("_") and not member.__doc__] == []


def test_the_help_of_animate_names_every_option():
    assert [name for name in SETTINGS if f"`{name.replace('-', '_')}" not in engine.animate.__doc__] == []


def test_animate_takes_a_folder_and_options_as_python_values(sample, tmp_path):
    shutil.copy(sample, tmp_path / "line.flac")
    [path] = engine.animate(tmp_path, tmp_path / "out", format="take", range=(0.5, 1.5), size=(64, 48), model="compact")
    assert (path.name, engine.read_take(path).duration) == ("line.take", 1)
    path.write_text("edited")
    engine.animate(tmp_path, tmp_path / "out", format="take", range=(0, 0.5), model="compact", force=True)
    assert engine.read_take(path).duration == 0.5


def test_a_misspelt_option_is_refused(sample, tmp_path):
    with pytest.raises(TypeError, match=r"no option 'sead'.* with_audio"):
        engine.animate(sample, tmp_path / "line.fbx", sead=1)
