"""Saving, opening and autosaving, up to a feature's dialogue and an hour's recording."""

from dataclasses import replace
from pathlib import Path

import pytest

from lipwright.engine import Audio, Draw, Line, Project, load_project, save_project
from lipwright.engine.layers.idle import add_idle_motion
from lipwright.engine.project import Media
from lipwright.engine.project.store import ProjectStore

SHAPES = {"50 lines of 5 s": lambda scale: (50 * scale, 5), "a line of six minutes": lambda scale: (1, 360 * scale)}
VARIANTS, KEYS = 4, 40

pytestmark = pytest.mark.parametrize("holding", SHAPES)


@pytest.fixture
def project(make_talking_take, holding, scale):
    count, seconds = SHAPES[holding](scale)
    generated = add_idle_motion(make_talking_take(seconds))
    # As many curves move as in a take from the model.
    generated.values[:, :52] += generated.values[:, 17:18] / 100
    line = Line("line", Audio(Media(Path("line.wav").absolute(), 0, ""), generated.duration))
    for key in range(KEYS):
        line = replace(line, direction=line.direction.with_key("joy", key * seconds / KEYS, key % 2))
    lines = [replace(line, id=str(number)) for number in range(count)]
    for seed in range(VARIANTS):
        lines = [each.with_new_variant(Draw(seed=seed), replace(generated)) for each in lines]
    return Project(tuple(lines))


@pytest.mark.speed("Save {holding}, with four takes each")
def test_save(benchmark, project, tmp_path):
    benchmark.pedantic(save_project, (project, tmp_path / "a.lipwright"), rounds=3)
    benchmark.extra_info["MB"] = (tmp_path / "a.lipwright").stat().st_size / 1e6


@pytest.mark.speed("Open {holding}")
def test_open(benchmark, project, tmp_path):
    save_project(project, tmp_path / "a.lipwright")
    assert benchmark.pedantic(load_project, (tmp_path / "a.lipwright",), rounds=3) == project


@pytest.mark.speed("Autosave {holding} after an edit")
def test_autosave_after_an_edit(benchmark, project):
    store = ProjectStore()
    store.autosave(project)
    benchmark.pedantic(store.autosave, (replace(project, start_frame=1),), rounds=5)
    store.close()
