"""Animating a sound again for the Blender add-on keeps what was saved in Lipwright's window."""

import shutil
from collections import defaultdict
from dataclasses import replace

import pytest

from lipwright.assets import DEFAULT_HEAD
from lipwright.engine.characters import load_puppet
from lipwright.engine.jobs.blender import BlenderNode, LineRequest, Request, SoundStrip, answer
from lipwright.engine.jobs.runner import JobRunner
from lipwright.engine.progress import silently
from lipwright.engine.project import Media
from lipwright.engine.project.file import load_project, save_project

PANEL = {"style": "broad", "seed": 0, "emotion": {"joy": 0.5}, "mapping": None, "fps": 24}


@pytest.fixture
def animate(tmp_path, sample, performer):
    """Animates the sample with some changes to the panel, in place of an earlier project's line."""
    runner = JobRunner(lambda *_: performer)
    nodes = defaultdict(lambda: BlenderNode("QUATERNION", (0, 0, 0, 1), 1))
    character = shutil.copy(DEFAULT_HEAD, tmp_path)

    def run(earlier=None, **changes):
        line = LineRequest(
            str(tmp_path / "new.lipwright"), SoundStrip("line", str(sample), 0, 2), options=PANEL | changes
        )
        if earlier:
            save_project(earlier, path := tmp_path / "earlier.lipwright")
            line = replace(line, earlier=str(path), id=earlier.lines[0].id, earlier_options=PANEL)
        answer(Request(character, nodes, [line]), runner, silently)
        return load_project(line.project)

    return run


def test_changing_one_emotion_keeps_the_keys_of_the_others(animate):
    project = animate()
    line = project.lines[0]
    line = replace(line, direction=line.direction.with_value("anger", 0.75, 1.0))
    direction = animate(project.with_line(line), emotion={"fear": 0.25}).lines[0].direction
    assert direction.emotions(1) == {"anger": 0.75, "fear": 0.25}
    assert direction.curve("anger") == line.direction.curve("anger")


def test_changing_the_seed_or_the_style_keeps_the_rest_of_the_chosen_take(animate, performer):
    first, second = [style.name for style in performer.styles if style.name != PANEL["style"]][:2]
    project = animate()
    line = project.lines[0]
    draw = replace(line.variant.draw, style=first, seed=7, steps=3, variation=0.5)
    project = project.with_line(line.with_new_variant(draw, line.variant.generated))
    assert animate(project, seed=1).lines[0].variant.draw == replace(draw, seed=1)
    assert animate(project, style=second).lines[0].variant.draw == replace(draw, style=second)


def test_an_edited_mapping_is_kept_for_a_changed_rig_if_it_fits(animate, sample):
    automatic = load_puppet().mapping
    edited = replace(automatic, shapes=automatic.shapes | {"jawOpen": {"jawOpen": 0.5}})
    project = replace(animate(), character=Media.of(sample), mapping=edited)
    assert animate(project).mapping.shapes["jawOpen"] == {"jawOpen": 0.5}
    unfit = replace(automatic, shapes=automatic.shapes | {"jawOpen": {"deleted": 1}})
    for dropped in (unfit, replace(edited, is_automatic=True)):
        assert animate(replace(project, mapping=dropped)).mapping.shapes == automatic.shapes
