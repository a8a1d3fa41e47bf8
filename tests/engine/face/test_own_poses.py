"""An animator's poses for emotions, and keys on a rig's own shapes."""

import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from lipwright.engine import Draw, ExportOptions, Scene, animate, export, read_take
from lipwright.engine.direction import EMOTIONS, Direction
from lipwright.engine.direction.emotions import moves_face
from lipwright.engine.face.channels import COLUMN
from lipwright.engine.face.character import Declared
from lipwright.engine.face.mapping import Mapping, Transform
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.formats.common.avatar import avatar_curves
from lipwright.engine.formats.glb import write_character
from lipwright.engine.layers.idle import add_idle_motion
from lipwright.engine.layers.performance import Performance
from lipwright.engine.project import Audio, Line, Media, Project

RATE = Fraction(10)
SPEAKING = Mapping({"aa": {"A": 1}, "ou": {"U": 1}})
KEYED = Direction().with_key("Ears", 0.5, 0, "rig", "linear").with_key("Ears", 1.5, 0.8, "rig")


@pytest.fixture(scope="module")
def rig(rerig):
    shapes = {"A": {"jawOpen": 0.6}, "U": {"jawOpen": 0.2, "mouthPucker": 1}, "Ears": {"cheekPuff": 1}}
    made = rerig(shapes | {"Sculpt": {"browDownLeft": 1}, "Other": {"browInnerUp": 1}})
    return replace(made, source=None, mapping=None, meshes=made.meshes[:1])


@pytest.fixture(scope="module")
def generated(make_talking_take):
    return add_idle_motion(make_talking_take(2))


def weights(puppet, animation, name, frames=range(20)):
    return puppet.pose(animation, frames, RATE).weights[:, puppet.character.shape_names.index(name)]


def line_of(generated, direction):
    line = Line("one", Audio(Media(Path("one.wav"), 0, ""), Fraction(2)), direction=direction)
    return line.with_new_variant(Draw(), generated)


@pytest.mark.parametrize("name", EMOTIONS)
def test_an_emotion_drives_its_pose_and_no_other(rig, generated, name):
    shapes = {other: {"Sculpt" if other == name else "Other": 1} for other in EMOTIONS}
    mapping = Mapping(SPEAKING.shapes | shapes, transforms={name: {"neck": Transform(shift=(0, 0.01, 0))}})
    puppet, directed = Puppet(rig, mapping), Performance(generated, Direction().with_value(name, 0.7))
    for animation in (directed, directed.baked()):
        assert weights(puppet, animation, "Sculpt") == pytest.approx(0.7, abs=0.02)
        assert weights(puppet, animation, "Other").max() < 0.02
    assert np.linalg.norm(puppet.pose(directed, range(1), RATE).shifts) == pytest.approx(0.007, abs=2e-4)
    assert not moves_face(name, SPEAKING.channels) and moves_face(name, {name})


def test_lips_close_through_an_open_mouthed_pose(rig, generated):
    puppet = Puppet(rig, SPEAKING.with_shapes("fear", {"U": 1}))
    poses = puppet.pose(Performance(generated, Direction().with_value("fear", 1)), range(8), Fraction(4))
    assert puppet.lip_gap(poses)[1::2].max() < 2


def test_keys_follow_a_trim_its_handles_and_a_scene(rig, generated):
    puppet, line = (
        Puppet(rig, SPEAKING.with_shapes("pain", {"Sculpt": 1})),
        line_of(generated, KEYED.with_value("pain", 1)),
    )
    cut = weights(puppet, line.with_trim(1, 2).with_handles(0, 1).animation(), "Ears")
    assert cut[[0, 5, 19]] == pytest.approx([0.4, 0.8, 0], abs=0.01)
    project = Project((line,)).as_scene()
    scene = Scene(replace(project, lines=(project.lines[0].with_start(3),))).animation(project.speakers[0].id)
    assert weights(puppet, scene, "Ears", range(40, 41)) == pytest.approx(0.4, abs=0.01)
    assert weights(puppet, scene, "Sculpt", range(40, 41)) == pytest.approx(1)


@pytest.mark.parametrize("extension", ["glb", "fbx", "usda", "anim", "json", "pc2", "take"])
def test_keys_reach_the_exports(rig, generated, tmp_path, extension):
    def written(direction):
        options = ExportOptions(fps=None if extension == "take" else 2)
        path = export(Performance(generated, direction), tmp_path / f"a.{extension}", Puppet(rig, SPEAKING), options)[0]
        return path.read_bytes()

    assert written(KEYED) == written(KEYED) != written(KEYED.with_key("Ears", 1.5, 0.3, "rig"))


def test_a_take_file_keeps_the_keys_when_it_is_directed_again(rig, generated, tmp_path):
    puppet = Puppet(rig, SPEAKING)
    (path,) = export(Performance(generated, KEYED), tmp_path / "line.take", puppet)
    assert weights(puppet, read_take(path), "Ears")[10] == pytest.approx(0.4)
    write_character(rig, tmp_path / "rig.glb")
    SPEAKING.save(mapping := tmp_path / "mapping.json")
    animate(path, tmp_path / "line.json", character=tmp_path / "rig.glb", mapping=mapping, emotion="joy", fps=10)
    content = json.loads((tmp_path / "line.json").read_text())
    assert content["weightMat"][10][content["facsNames"].index("Ears")] == pytest.approx(0.4, abs=0.01)


def test_formats_with_fixed_names_get_the_keys_that_they_can_name(rig, generated):
    avatar = replace(rig, declared=Declared({"Wiggle": {"Ears": 0.8}}))
    puppet, keyed = Puppet(avatar, SPEAKING.with_shapes("tongueOut", {"Ears": 1})), Performance(generated, KEYED)
    assert puppet.curves(keyed, range(20), RATE)[10, COLUMN["tongueOut"]] == pytest.approx(0.4)
    assert avatar_curves(puppet, keyed, range(20), RATE, ["upper"]).expressions["Wiggle"][10] == pytest.approx(0.5)


def test_a_keyed_shape_that_the_rig_lacks_is_reported(head_puppet, generated, tmp_path, caplog):
    export(Performance(generated, KEYED), tmp_path / "line.json", head_puppet)
    assert "has no shape 'Ears'" in caplog.text


def test_snap_holds_visemes_as_long_as_it_holds_the_jaw(rig, generated):
    puppet, snapped = Puppet(rig, SPEAKING), Performance(generated, Direction().with_value("snap", 1))
    held = np.diff(snapped.baked()["jawOpen"]) == 0
    moved = np.abs(np.diff(puppet.pose(snapped, range(len(snapped)), snapped.rate).weights, axis=0)).max(axis=1)
    assert held.mean() > 0.5 and moved[held].max() < 1e-4
