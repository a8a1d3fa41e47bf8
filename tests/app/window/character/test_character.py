"""Opening characters, and the mapping editor."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from lipwright.assets import DEFAULT_HEAD
from lipwright.engine.characters import load_puppet
from lipwright.engine.face.mapping import Mapping
from lipwright.engine.formats.glb import write_character
from lipwright.engine.project import Media
from lipwright.engine.project.file import save_project


@pytest.fixture(scope="module")
def unmapped_rig(tmp_path_factory):
    """The default head with two shapes whose names say nothing: the second opens its mouth.

    Both are mostly on at rest, so they pass for a part of its design and are not mapped automatically.
    """
    character = load_puppet().character
    names = {"browInnerUp": "key1", "jawOpen": "key2"}
    meshes = tuple(
        replace(
            mesh,
            shapes={new: replace(mesh.shapes[old], default=0.55) for old, new in names.items() if old in mesh.shapes},
        )
        for mesh in character.meshes
    )
    path = tmp_path_factory.mktemp("rig") / "stranger.glb"
    write_character(replace(character, meshes=meshes), path)
    return path


def part(editor, name):
    return editor.parts.findItems(name, Qt.MatchFlag.MatchExactly)[0]


def test_the_window_says_what_a_character_cannot_do(user, tmp_path):
    head = load_puppet().character
    weak = {"jawOpen": 1, "mouthPucker": 1, "eyeBlinkLeft": 0.3, "eyeBlinkRight": 0.3}
    meshes = tuple(
        replace(mesh, shapes={n: replace(s, offsets=weak[n] * s.offsets) for n, s in mesh.shapes.items() if n in weak})
        for mesh in head.meshes
    )
    write_character(replace(head, meshes=meshes), tmp_path / "sleepless.glb")
    user.drop(tmp_path / "sleepless.glb")
    user.wait()
    assert user.notice().startswith("The lids cover only") and not user.window.mapping.editor.isVisible()


def test_a_rig_with_strange_names_is_mapped_by_hand(user, unmapped_rig, tmp_path):
    document, editor = user.document, user.window.mapping.editor
    user.drop(unmapped_rig)
    resting = user.picture()
    assert editor.isVisible() and user.notice().startswith("No mouth was found")
    assert editor.rows["jawOpen"].text(1) == "unmapped"

    user.click_row(editor.parts, part(editor, "key2"))
    opened = user.picture()
    assert np.abs(opened - resting).mean() > 0.3 and not document.project.mapping

    user.click_row(editor.parts, part(editor, "key2"), tick=True)
    user.type(editor.gain, "0.8")
    user.wait()
    assert document.puppet.mapping.shapes == {"jawOpen": {"key2": 0.8}}
    assert editor.rows["jawOpen"].text(1) == "key2 at 0.8"
    assert not user.notice()

    user.press("Ctrl+Z")
    user.wait()
    assert document.puppet.mapping.shapes == {"jawOpen": {"key2": 1}}

    path = tmp_path / "mine.json"
    user.will_answer(path)
    user.click(editor.buttons[user.window.mapping.save])
    assert load_puppet(unmapped_rig, path).mapping == document.project.mapping

    user.click(editor.buttons[user.window.mapping.reset])
    user.wait()
    assert not document.puppet.speaks
    user.drop(path)
    user.wait()
    user.click(editor.buttons[user.window.mapping.done])
    assert document.preview is None and user.window.takes.panel.isVisible()
    assert (
        np.ptp(document.puppet.lip_gap(document.puppet.pose(document.line.animation(), range(90), document.rate))) > 3
    )


def test_a_project_keeps_its_character_and_mapping_even_while_that_is_missing(user, unmapped_rig, tmp_path):
    document, window = user.document, user.window
    (tmp_path / "project").mkdir()
    (rig := tmp_path / "rig.glb").write_bytes(unmapped_rig.read_bytes())
    mapping = Mapping({"jawOpen": {"key2": 0.7}})
    project = replace(document.project, character=Media.of(rig), mapping=mapping)
    save_project(project, path := tmp_path / "project" / "scene.lipwright")
    moved = rig.rename(tmp_path / "moved.glb")

    user.drop(path)
    user.settle()
    assert user.notice().endswith("The default head is shown instead.") and document.project == project
    window.export.show()
    assert not window.export.dialog.start.isEnabled()
    window.export.dialog.close()
    user.will_answer(moved)
    user.click(window.notice.offer)
    user.settle()
    assert document.puppet.character.source == moved and window.character_loader.puppet.mapping == mapping


def test_bad_characters_and_mappings_change_nothing(user, unmapped_rig, tmp_path):
    cut, foreign = tmp_path / "cut.glb", tmp_path / "foreign.json"
    cut.write_bytes(unmapped_rig.read_bytes()[:5000])
    Mapping({"jawOpen": {"key2": 1}}).save(foreign)
    for path, reason in ((cut, "is damaged"), (foreign, "another character")):
        user.drop(path)
        user.settle()
        assert reason in user.notice() and not user.document.modified and user.document.puppet.speaks


def test_the_face_of_a_full_body_is_framed(user, shared):
    user.drop(shared / "characters" / "rocketbox_Male_Adult_03_facial.fbx")
    user.wait()
    camera = user.viewport.camera
    assert camera.target[1] > 1.5 and camera.subject_size < 0.45
    user.press("Ctrl+Z")
    user.wait()
    assert user.document.puppet.character.source.name == "default.glb"


def test_tabbed_panels_come_back_from_the_editor_with_no_second_title(user):
    dock = user.window.docks["emotion"]
    user.show("emotion")
    for _ in range(2):
        user.press("Ctrl+M")
        user.wait()
    assert dock.isVisible() and not dock.titleBarWidget().findChild(QLabel).isVisible()


def test_the_window_names_what_a_mapping_has_lost(user, unmapped_rig, tmp_path):
    mapping = Mapping({"jawOpen": {"key2": 1}, "mouthPucker": {"kiss": 1}})
    project = replace(user.document.project, character=Media.of(unmapped_rig), mapping=mapping)
    save_project(project, path := tmp_path / "scene.lipwright")
    user.drop(path)
    user.settle()
    assert "these parts of your mapping: kiss." in user.notice() and user.document.project.mapping == mapping


def test_a_missing_character_is_looked_for_again_when_its_project_is_opened_again(user, unmapped_rig, tmp_path):
    project = replace(user.document.project, character=replace(Media.of(unmapped_rig), path=tmp_path / "rig.glb"))
    user.document.begin(project, project)
    user.settle()
    assert user.window.character_loader.puppet is None
    project.character.path.write_bytes(unmapped_rig.read_bytes())
    user.document.begin(project, project)
    user.settle()
    assert user.document.puppet.character.source == project.character.path


def test_a_changed_character_is_read_again_when_its_project_is_opened_again(user, unmapped_rig, tmp_path):
    (path := tmp_path / "rig.glb").write_bytes(unmapped_rig.read_bytes())
    project = replace(user.document.project, character=Media.of(path))
    shapes = []
    for _ in range(2):
        user.document.begin(project, project)
        user.settle()
        shapes.append(user.window.character_loader.puppet.character.shape_names)
        path.write_bytes(DEFAULT_HEAD.read_bytes())
    assert "key2" in shapes[0] and "jawOpen" in shapes[1]
