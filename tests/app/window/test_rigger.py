"""Opening characters, and the mapping editor."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from lipwright.engine.characters import load_puppet
from lipwright.engine.face.mapping import Mapping
from lipwright.engine.formats.glb import write_character


@pytest.fixture(scope="module")
def stranger(tmp_path_factory):
    """The default head with two shapes whose names say nothing: the second opens its mouth."""
    character = load_puppet().character
    names = {"browInnerUp": "key1", "jawOpen": "key2"}
    meshes = tuple(
        replace(mesh, shapes={new: mesh.shapes[old] for old, new in names.items() if old in mesh.shapes})
        for mesh in character.meshes
    )
    path = tmp_path_factory.mktemp("rig") / "stranger.glb"
    write_character(replace(character, meshes=meshes), path)
    return path


def part(editor, name):
    return editor.parts.findItems(name, Qt.MatchFlag.MatchExactly)[0]


def test_a_rig_with_strange_names_is_mapped_by_hand(user, stranger, tmp_path):
    document, editor = user.document, user.view.editor
    user.drop(stranger)
    resting = user.picture()
    assert editor.isVisible() and user.notice().startswith("No mouth was found")
    assert editor.rows["jawOpen"].text(1) == "unmapped"

    user.click_row(editor.parts, part(editor, "key2"))
    opened = user.picture()
    assert np.abs(opened - resting).mean() > 0.3 and not document.mapping_unsaved

    user.click_row(editor.parts, part(editor, "key2"), tick=True)
    user.type(editor.gain, "0.8")
    user.wait()
    assert document.puppet.mapping.shapes == {"jawOpen": {"key2": 0.8}}
    assert editor.rows["jawOpen"].text(1) == "key2 at 0.8" and editor.state.text() == "Not saved"
    assert not user.notice()

    user.press("Ctrl+Z")
    user.wait()
    assert document.puppet.mapping.shapes == {"jawOpen": {"key2": 1}}

    path = tmp_path / "mine.json"
    user.will_answer(path)
    user.click(editor.buttons[user.window.commands.save_mapping])
    assert load_puppet(stranger, path).mapping == document.rig.mapping and not editor.state.text()

    user.click(editor.buttons[user.window.commands.reset_mapping])
    user.wait()
    assert not document.puppet.speaks
    user.drop(path)
    user.wait()
    user.click(editor.buttons[user.window.commands.leave_mapping])
    assert document.preview is None and user.view.panel.isVisible()
    assert np.ptp(document.puppet.lip_gap(document.puppet.pose(document.take, range(90), document.rate))) > 3


def test_unsaved_edits_are_not_lost_without_a_question(user, stranger, tmp_path):
    document, editor = user.document, user.view.editor
    user.press("Ctrl+M")
    user.click_row(editor.channels, editor.rows["head"])
    user.click_row(editor.parts, editor.parts.topLevelItem(0), tick=True)
    edited = document.rig
    assert "head" not in edited.mapping.joints

    user.will_answer("Cancel")
    user.drop(stranger)
    user.wait()
    user.will_answer("Cancel")
    assert not user.window.close() and document.rig is edited and len(user.questions) == 2

    user.will_answer("Save…", tmp_path / "kept")
    assert user.window.close()
    assert Mapping.load(tmp_path / "kept.json") == edited.mapping


def test_bad_characters_and_mappings_change_nothing(newcomer, stranger, tmp_path):
    cut, foreign = tmp_path / "cut.glb", tmp_path / "foreign.json"
    cut.write_bytes(stranger.read_bytes()[:5000])
    newcomer.window.opener.open([cut], or_sample=True)
    newcomer.wait()
    assert newcomer.notice().startswith(f"{cut} is damaged") and newcomer.document.puppet.speaks

    rig = newcomer.document.rig
    Mapping({"jawOpen": {"key2": 1}}).save(foreign)
    newcomer.drop(foreign)
    newcomer.wait()
    assert "another character" in newcomer.notice() and newcomer.document.rig is rig


def test_the_face_of_a_full_body_is_framed(user, shared):
    user.drop(shared / "characters" / "rocketbox_Male_Adult_03_facial.fbx")
    user.wait()
    camera = user.view.viewport.camera
    assert camera.target[1] > 1.5 and camera.subject_size < 0.45
    user.press("Ctrl+Z")
    user.wait()
    assert user.document.puppet.character.source.name == "default.glb"
