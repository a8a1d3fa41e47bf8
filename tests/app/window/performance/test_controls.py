"""The emotion, head and face panels, through clicks, drags and keys."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from lipwright.engine.direction.presets import load_presets, presets_file
from lipwright.engine.face.channels import HEAD
from lipwright.engine.face.reference import lip_gap


def curves(document):
    return document.line.animation().baked()


def test_a_drag_reaches_the_picture_and_is_one_step(user):
    document, sliders = user.document, user.window.controls.emotion.sliders
    neutral = user.picture()
    user.slide(sliders["joy", "control"], 0.8)
    assert document.direction.emotions() == {"joy": pytest.approx(0.8, abs=0.01)} and len(document.history.done) == 1
    assert np.abs(user.picture() - neutral).max() > 60 and user.window.undo.text() == "&Undo joy"

    user.type(sliders["fear", "control"].number, "0.25")
    user.slide(sliders["anger", "control"], 0)
    assert document.direction.emotions().keys() == {"joy", "fear"} and len(document.history.done) == 2

    user.slide(sliders["emotion_strength", "control"], 0)
    assert np.abs(user.picture() - neutral).max() <= 1
    QTest.mouseDClick(sliders["emotion_strength", "control"].bar, Qt.MouseButton.LeftButton)
    assert document.direction.value("emotion_strength") == 1


def test_the_arrows_move_a_slider_that_has_the_focus(user):
    user.window.controls.emotion.sliders["pain", "control"].bar.setFocus()
    user.press("Right")
    assert (user.document.direction.value("pain"), user.document.frame) == (0.01, 0)


def test_keys_go_on_the_syllable_under_the_playhead_and_sliders_follow_them(user):
    document, joy = user.document, user.window.controls.emotion.sliders["joy", "control"]
    document.edit_line("trim", document.line.with_trim(1))
    user.click(joy.key)
    document.playhead = 2.0
    user.slide(joy, 1)
    assert [(key.time, key.value) for key in document.direction.curve("joy").keys] == [(1, 0), (3, 1)]
    document.playhead = 1.0
    assert joy.number.value() == 0.5

    for document.playhead in (0.0, 2.0):
        user.click(joy.key)
    assert not document.direction.curve("joy").keys and joy.number.value() == 1


def test_presets_are_saved_applied_keyed_and_deleted(user):
    document, controls = user.document, user.window.controls
    panel = controls.emotion
    user.type(panel.sliders["grief", "control"].number, "0.5")
    user.will_answer("Wake")
    user.click(panel.buttons[controls.presets.save])
    assert load_presets() == {"Wake": {"grief": 0.5}} and panel.presets.currentText() == "Wake"

    user.choose(panel.presets, "Neutral")
    user.click(panel.buttons[controls.key_emotions])
    document.playhead = 3.0
    user.choose(panel.presets, "Wake")
    assert (document.direction.emotions(0), document.direction.emotions(3)) == ({}, {"grief": 0.5})

    user.will_answer("Delete")
    user.click(panel.buttons[controls.presets.delete])
    assert load_presets() == {} and panel.presets.currentIndex() == -1

    presets_file().write_text("{")
    user.will_answer("Other")
    user.click(panel.buttons[controls.presets.save])
    assert "damaged" in user.notice() and presets_file().read_text() == "{"
    presets_file().unlink()


def test_a_fixed_head_holds_its_angle_and_still_blinks(user):
    document, controls = user.document, user.window.controls
    user.show("head")
    user.click(controls.head.still)
    user.type(controls.head.sliders["head_yaw", "control"].number, "20")
    assert np.allclose(curves(document)[HEAD], (20, 0, 0), atol=1e-4)

    document.playhead = 2.0
    shut = []
    for _ in range(2):
        user.click(controls.head.buttons[controls.blink])
        shut.append(curves(document)["eyeBlinkLeft"][90:111].max() > 0.8)
    assert sorted(shut) == [False, True]


def test_each_shape_has_its_own_gain_and_offset(user):
    document, panel = user.document, user.window.controls.face
    user.show("face")
    user.choose(panel.shape, "cheekPuff")
    user.type(panel.sliders["cheekPuff", "offset"].number, "0.4")
    assert curves(document)["cheekPuff"].min() == pytest.approx(0.4) and panel.shape.currentText().endswith("•")
    user.choose(panel.shape, "jawOpen")
    assert panel.sliders["jawOpen", "offset"].number.value() == 0

    before = curves(document)["jawOpen"].max()
    user.slide(panel.sliders["jaw_strength", "control"], 0.5)
    assert curves(document)["jawOpen"].max() < 0.7 * before
    calm = lip_gap(curves(document).values).max()
    user.slide(panel.sliders["effort", "control"], 1)
    assert lip_gap(curves(document).values).max() > 1.5 * calm


def test_the_head_and_the_expression_come_from_a_photo(user, landmarker, tmp_path):
    document, controls = user.document, user.window.controls
    directed = document.direction.with_value("head_motion", 0).with_value("head_yaw", 20).with_value("joy", 1)
    document.direct("pose", directed)
    user.wait()
    user.viewport.grab().save(str(photo := tmp_path / "photo.png"))
    document.undo()

    for dock, action in (("head", controls.borrowing.head), ("emotion", controls.borrowing.expression)):
        user.show(dock)
        user.will_answer(photo)
        user.click(controls.panels[dock].buttons[action])
        user.settle()
    assert document.direction.value("head_yaw") > 10, user.notice()
    assert document.direction.value("mouthSmileLeft", layer="expression") > 0.1
    user.click(controls.emotion.buttons[controls.borrowing.remove])
    assert "expression" not in document.direction.curves


def test_an_emotion_raised_late_in_an_arc_leaves_the_start_alone(user):
    document, sliders = user.document, user.window.controls.emotion.sliders
    user.type(sliders["joy", "control"].number, "0.7")
    user.click(sliders["joy", "control"].key)
    document.playhead = 4.0
    user.type(sliders["anger", "control"].number, "0.9")
    assert [document.direction.emotions(time) for time in (0, 4)] == [{"joy": 0.7}, {"joy": 0.7, "anger": 0.9}]


def test_a_new_frame_rate_moves_neither_keys_nor_sound_and_a_key_gets_no_twin(user):
    document, timeline, joy = (
        user.document,
        user.window.timeline,
        user.window.controls.emotion.sliders["joy", "control"],
    )
    canvas, time = timeline.widget.canvas, 101 / 24

    def lanes():
        user.wait()
        return canvas.grab(canvas.rect().adjusted(0, timeline.widget.sound.top, 0, 0)).toImage()

    user.choose(timeline.bar.rate, "24")
    document.direct("keys", keyed := document.direction.with_key("joy", 1, 0).with_key("joy", time, 1))
    before = lanes()
    user.choose(timeline.bar.rate, "29.97")
    assert document.direction == keyed and lanes() == before
    assert timeline.bar.length.text() == "/ 182" and user.window.line_details.panel.rate.currentText() == "29.97 fps"

    for _ in range(2):
        user.press(".")
    user.type(joy.number, "0.5")
    assert document.frame == 126 and document.direction == keyed.with_key("joy", time, 0.5)
