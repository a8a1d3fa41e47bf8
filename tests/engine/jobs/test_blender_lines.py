"""Animating a sound again for the Blender add-on keeps what was saved in Lipwright's window."""

import shutil
from collections import defaultdict
from dataclasses import replace

import pytest
import soundfile

from lipwright.assets import DEFAULT_HEAD
from lipwright.engine.audio.recording import load_recording
from lipwright.engine.characters import load_puppet
from lipwright.engine.errors import LipwrightError
from lipwright.engine.jobs.blender import BlenderNode, LineRequest, Request, SoundStrip, answer
from lipwright.engine.jobs.runner import JobRunner
from lipwright.engine.progress import silently
from lipwright.engine.project import Audio, Media
from lipwright.engine.project.file import load_project, save_project
from lipwright.engine.project.rerecord import rerecord

PANEL = {"style": "broad", "seed": 0, "emotion": {"joy": 0.5}, "mapping": None, "fps": 24}
NODES = defaultdict(lambda: BlenderNode("QUATERNION", (0, 0, 0, 1), 1))


@pytest.fixture
def animate(tmp_path, sample, performer):
    """Animates the sample with some changes to the panel, in place of an earlier project's line."""
    runner = JobRunner(lambda *_: performer)
    character = shutil.copy(DEFAULT_HEAD, tmp_path)

    def run(earlier=None, **changes):
        line = LineRequest(
            str(tmp_path / "new.lipwright"), SoundStrip("line", str(sample), 0, 2), options=PANEL | changes
        )
        if earlier:
            save_project(earlier, path := tmp_path / "earlier.lipwright")
            line = replace(line, earlier=str(path), id=earlier.lines[0].id, earlier_options=PANEL)
        answer(Request(character, NODES, [line]), runner, silently)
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


def test_a_new_take_of_a_rerecorded_line_is_of_its_new_recording(animate, performer, sample, tmp_path, caplog):
    samples, rate = soundfile.read(sample)
    soundfile.write(pickup := tmp_path / "pickup.wav", samples[rate // 2 : 3 * rate], rate)
    project, recording = animate(), load_recording(pickup)
    project = project.with_line(rerecord(project.lines[0], Audio.of(recording), performer.listen(recording), performer))
    line = animate(project, seed=1).lines[0]
    assert line.audio.path == pickup and line.variant.draw.seed == 1
    assert line.variant.generated.values.shape == project.lines[0].variant.generated.values.shape
    assert "follows pickup.wav" in caplog.text

    soundfile.write(pickup, samples[:rate], rate)
    with pytest.raises(LipwrightError, match=r"pickup\.wav has changed"):
        animate(project, seed=1)


@pytest.mark.parametrize("is_missing", [False, True])
def test_a_speaker_is_warned_of_their_lines_and_not_of_their_own_character(animate, tmp_path, caplog, is_missing):
    scene = animate().as_scene()
    character = Media(tmp_path / "gone.glb", 1, "0" * 64) if is_missing else None
    scene = scene.with_speaker(speaker := replace(scene.speakers[0], character=character))
    save_project(scene.with_line(replace(scene.lines[0], id="second")), path := tmp_path / "scene.lipwright")
    request = Request(shutil.copy(DEFAULT_HEAD, tmp_path), NODES, [LineRequest(str(path), speaker=speaker.id)])
    answer(request, JobRunner(), silently)
    assert ["overlap" in message for message in caplog.messages] == [True]


def test_an_edited_mapping_is_kept_for_a_changed_rig_if_it_fits(animate, sample):
    automatic = load_puppet().mapping
    edited = replace(automatic, shapes=automatic.shapes | {"jawOpen": {"jawOpen": 0.5}})
    project = replace(animate(), character=Media.of(sample), mapping=edited)
    assert animate(project).mapping.shapes["jawOpen"] == {"jawOpen": 0.5}
    unfit = replace(automatic, shapes=automatic.shapes | {"jawOpen": {"deleted": 1}})
    for dropped in (unfit, replace(edited, is_automatic=True)):
        assert animate(replace(project, mapping=dropped)).mapping.shapes == automatic.shapes


def test_a_new_seed_meets_the_lines_pins(animate):
    project = animate()
    line = project.lines[0]
    pin = line.variant.generated.pin(1)
    variant = (
        animate(project.with_line(replace(line, direction=line.direction.with_event(pin))), seed=1).lines[0].variant
    )
    assert variant.draw.seed == 1 and variant.generated.pin(1).pose == pytest.approx(pin.pose, abs=1e-5)
