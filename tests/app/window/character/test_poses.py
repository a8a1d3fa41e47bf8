"""The animator's own poses and keys, made with real clicks."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from lipwright.engine.characters import load_character
from lipwright.engine.face.mapping import Transform
from lipwright.engine.formats.glb import write_character


def open_rig(user, folder, **shapes):
    head = load_character("default")
    own = {new: head.meshes[0].shapes[old] for new, old in shapes.items()}
    # A renamed shape moves forward and not up, or it would be mapped by its motion.
    own |= {new: replace(own[new], offsets=np.roll(own[new].offsets, 1, axis=1)) for new in own if new != shapes[new]}
    skin = replace(head.meshes[0], shapes=own)
    write_character(replace(head, meshes=(skin,), mapping=None), path := folder / "rig.glb")
    user.drop(path)
    user.settle()
    return path


def weight(user, name):
    return user.document.pose().weights[0, user.document.puppet.character.shape_names.index(name)]


def test_an_emotion_gets_a_pose_of_shapes_and_joints(user, tmp_path):
    open_rig(user, tmp_path, jawOpen="jawOpen", Scared="browInnerUp")
    window, editor, panel = user.window, user.window.mapping.editor, user.window.controls.emotion
    user.show("emotion")
    assert panel.unmapped.isVisible() and "any emotion" in panel.unmapped.text()

    user.press("Ctrl+M")
    user.click_row(editor.channels, editor.rows["fear"])
    for name in ("Scared", "neck"):
        user.click_row(editor.parts, editor.parts.findItems(name, Qt.MatchFlag.MatchExactly)[0], tick=True)
    editor.turn[0].selectAll()
    QTest.keyClicks(editor.turn[0], "x -12")
    user.settle()  # The ticks are applied while the number is half typed.
    QTest.keyClick(editor.turn[0], Qt.Key.Key_Return)
    user.type(editor.shift[2], "z -20")
    user.settle()
    assert user.document.puppet.mapping.transforms["fear"] == {"neck": Transform((-12, 0, 0), (0, 0, -0.02))}
    assert editor.rows["fear"].text(1) == "Scared, 1 joint" and weight(user, "Scared") == 1
    user.click(editor.buttons[window.mapping.done])

    user.show("emotion")
    assert "Anger" in panel.unmapped.text() and "Fear" not in panel.unmapped.text() and weight(user, "Scared") == 0
    user.slide(panel.sliders["fear", "control"], 0.5)
    assert weight(user, "Scared") == pytest.approx(0.5, abs=0.03)
    assert np.linalg.norm(user.document.pose().shifts) == pytest.approx(0.01, abs=0.001)


def test_a_shape_of_the_rig_is_keyed_in_the_curve_editor(user, tmp_path):
    open_rig(user, tmp_path, jawOpen="jawOpen", Ears="browInnerUp", **{"R&D": "browInnerUp"})
    timeline = user.window.timeline.widget
    user.press("G")
    user.pick(menu := timeline.picker.curve.menu(), "The rig's own shapes")
    shapes = next(action.menu() for action in menu.actions() if action.text().startswith("The rig"))
    assert "R&&D" in [action.text() for action in shapes.actions()]  # Qt shows two ampersands as one.
    user.pick(shapes, "Ears")
    menu.close()
    user.wait()
    pictures, canvas = [], timeline.canvas
    for seconds, value in ((1, 0.8), (0.1, 0.1)):
        point = canvas.point(timeline.curves, seconds, float(timeline.curves.active.y(np.array(value))))
        QTest.mouseDClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=point)
        QTest.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=point)
        assert weight(user, "Ears") == pytest.approx(value, abs=0.03)
        user.until(lambda: timeline.face in canvas.visible)
        pictures.append(user.picture())
    assert np.abs(pictures[1] - pictures[0]).mean() > 0.1


@pytest.mark.parametrize("in_scene", [False, True])
def test_a_character_that_cannot_speak_is_offered_a_rig(user, tmp_path, in_scene):
    if in_scene:
        user.document.edit("add speaker", user.document.project.as_scene())
    path = open_rig(user, tmp_path, browInnerUp="browInnerUp")
    assert user.window.mapping.editor.isVisible() and user.notice().endswith("or rig it.")
    user.click(user.window.notice.offer)
    assert user.window.rigging.dialog.isVisible() and user.window.rigging.dialog.source.path() == path


def test_the_editor_that_a_character_opened_closes_when_another_speaks(user, tmp_path):
    open_rig(user, tmp_path, browInnerUp="browInnerUp")
    assert user.window.mapping.editor.isVisible()
    (tmp_path / "other").mkdir()
    open_rig(user, tmp_path / "other", jawOpen="jawOpen")
    assert not user.window.mapping.editor.isVisible()
