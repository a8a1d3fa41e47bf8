"""The viewport, by real drags and by its pixels."""

from dataclasses import replace

import glcontext
import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from lipwright.assets import HEADS
from lipwright.engine.characters.gltf.document import GltfDocument
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.formats.glb.builder import Builder
from lipwright.engine.layers.variant_curves import VariantCurves
from lipwright.engine.project import Variant

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def user(user):
    """With a still head, and the view put back afterwards."""
    direct(user, head_motion=0, gaze_motion=0, blink_rate=0)
    yield user
    view = user.window.view
    view.tools.choose_orbit()
    view.close_up.setChecked(False)
    view.surfaces["shaded"].trigger()
    view.reframe.trigger()


def direct(user, **values):
    direction = user.document.direction
    for name, value in values.items():
        direction = direction.with_value(name, value)
    user.document.direct("set up", direction)


def angles(user, *names):
    return [user.document.direction.value(name, user.document.now) for name in names]


def on_ring(user, right, up):
    """A place, in radii of the handle from its middle."""
    handle = user.viewport.handle
    return (handle.centre + QPointF(right, -up) * handle.radius).toPoint()


def within(picture, area):
    return picture[area.top() : area.bottom() + 1, area.left() : area.right() + 1]


def unlike(one, other):
    return np.abs(one - other).max(axis=2) > 25


def around(picture, x, y, reach):
    return picture[int(y) - reach : int(y) + reach, int(x) - reach : int(x) + reach]


def middle(picture, reach):
    return around(picture, picture.shape[1] / 2, picture.shape[0] / 2, reach)


def held(user, name, **curves):
    """A variant that rests, but for some channels."""
    generated = user.document.variant.generated
    take = generated.take.resting(generated.duration, generated.rate).with_curves(curves)
    return Variant(name, user.document.variant.draw, VariantCurves.finished(take))


def test_the_model_opens_and_closes_the_mouth_on_screen(user):
    take, viewport = user.document.variant.generated.take, user.viewport
    gap, speaking = lip_gap(take.values[:, :52]), take["loudness"] > 0.1
    inside = slice(speaking.argmax(), len(take) - speaking[::-1].argmax())
    user.press("4")
    dark = {}
    for mouth, frame in {"open": gap[inside].argmax(), "closed": gap[inside].argmin()}.items():
        user.document.playhead = float(take.times[inside][frame])
        brightness = middle(user.picture(), viewport.height() // 5).max(axis=2)
        dark[mouth] = np.mean(brightness < 0.4 * np.percentile(brightness, 75))
    assert dark["closed"] < 0.01
    assert dark["open"] > 0.02  # Teeth and tongue fill most of the opening.


def test_orbiting_panning_zooming_and_framing_again(user):
    viewport, framed, steps = user.viewport, user.picture(), len(user.document.history.done)
    centre, start = viewport.rect().center(), viewport.camera
    user.drag(viewport, centre, centre + QPoint(120, 0), Qt.MouseButton.MiddleButton)
    panned = user.picture()
    shift = min(range(200), key=lambda x: unlike(middle(np.roll(panned, -x, axis=1), 60), middle(framed, 60)).sum())
    assert 120 <= shift <= 135  # The face is nearer than the middle of the head, which goes with the pointer.
    user.drag(viewport, centre, centre + QPoint(-100, 0))
    assert viewport.camera.yaw == pytest.approx(35)
    QTest.wheelEvent(user.window.windowHandle(), viewport.mapTo(user.window, centre), QPoint(0, 600))
    user.until(lambda: viewport.camera.distance == pytest.approx(start.distance / 2))
    user.press("F")
    assert np.array_equal(user.picture(), framed)
    assert len(user.document.history.done) == steps


def test_clay_is_grey_and_a_wireframe_is_lined(user):
    shaded = middle(user.picture(), 50)
    user.press("2")
    clay = middle(user.picture(), 50)
    user.press("3")
    wired = middle(user.picture(), 50)
    assert np.median(np.ptp(shaded, axis=2)) > 50 and np.median(np.ptp(clay, axis=2)) < 15
    assert ((clay - wired).min(axis=2) > 15).mean() > 0.2
    user.press("1")
    assert np.array_equal(middle(user.picture(), 50), shaded)


def test_the_close_up_stays_on_the_mouth_as_the_head_turns(user):
    def lips(picture):
        red, green, _ = np.moveaxis(picture, 2, 0)
        return middle((red > 1.5 * green) & (red > 110), 90)

    user.document.adopt(held(user, "rest"))
    user.press("4")
    straight = lips(user.picture())
    direct(user, head_yaw=-30, head_pitch=12)
    turned = lips(user.picture())
    assert straight.mean() > 0.2
    assert (straight & turned).sum() / (straight | turned).sum() > 0.6


def test_dragging_the_face_turns_the_head_in_one_step_and_dragging_beside_it_orbits(user):
    viewport, history, before = user.viewport, user.document.history, user.document.project
    user.press("W")
    straight, camera, steps = user.picture(), viewport.camera, len(history.done)
    user.drag(viewport, on_ring(user, 0, 0), on_ring(user, 0.4, 0.2))
    assert angles(user, "head_yaw", "head_pitch", "head_roll") == pytest.approx([26, 13, 0], abs=0.6)
    assert (viewport.camera, len(history.done)) == (camera, steps + 1)
    lips = user.document.puppet.mouth_bounds.mean(axis=0)
    moved = (user.document.puppet.head_movement(user.document.pose(), 0) @ (*lips, 1))[:3]
    (x, y), (x_now, y_now) = (camera.pixel(point, viewport.width(), viewport.height()) for point in (lips, moved))
    assert x_now > x + 40 and y_now < y - 15
    red, green, _ = around(user.picture(), x_now, y_now, 6).mean(axis=(0, 1))
    assert red > 1.45 * green

    user.press("Ctrl+Z")
    assert user.document.project is before
    assert np.array_equal(user.picture(), straight)
    user.drag(viewport, on_ring(user, 1.4, 0), on_ring(user, 1.2, 0))
    assert viewport.camera.yaw > 5 and user.document.project is before


def test_the_ring_tilts_escape_abandons_and_a_double_click_straightens(user):
    viewport = user.viewport
    user.press("W")
    user.drag(viewport, on_ring(user, 1, 0), on_ring(user, np.cos(0.35), np.sin(0.35)))
    assert angles(user, "head_yaw", "head_roll") == pytest.approx([0, 20], abs=0.6)
    top = user.document.puppet.head_movement(user.document.pose(), 0)[:3, 1]
    assert top[0] < -0.3  # Anticlockwise, as the pointer went.

    tilted = user.document.project
    QTest.mousePress(viewport, LEFT, pos=on_ring(user, 0, 0))
    QTest.mouseMove(viewport, on_ring(user, 3, 0))
    assert angles(user, "head_yaw") == [60]
    QTest.keyClick(viewport, Qt.Key.Key_Escape)
    QTest.mouseMove(viewport, on_ring(user, 0.5, 0))
    QTest.mouseRelease(viewport, LEFT, pos=on_ring(user, 0.5, 0))
    assert user.document.project is tilted and viewport.camera.yaw == 0

    QTest.mouseDClick(viewport, LEFT, pos=on_ring(user, 0, 0))
    assert angles(user, "head_roll") == [0]


def test_a_drag_on_a_keyed_head_keys_the_playhead(user):
    document = user.document
    document.direct("key", document.direction.with_key("head_yaw", 0, -10))
    document.playhead = 2.0
    user.press("W")
    user.drag(user.viewport, on_ring(user, 0, 0), on_ring(user, 0.4, 0))
    keys = document.direction.curve("head_yaw").keys
    assert [(key.time, round(key.value)) for key in keys] == [(0, -10), (2, 16)]


def test_aiming_moves_the_eyes_and_nothing_else(user):
    viewport = user.viewport
    user.press("E")
    user.click(viewport, on_ring(user, -0.5, -0.5))
    left, steps = user.picture(), len(user.document.history.done)
    user.drag(viewport, on_ring(user, 0, 0), on_ring(user, 0.5, -0.5))
    assert angles(user, "gaze_yaw", "gaze_pitch", "head_yaw") == pytest.approx([20, -20, 0], abs=0.5)
    assert len(user.document.history.done) == steps + 1
    changed = unlike(left, user.picture())
    character = user.document.puppet.character
    eye = character.world_rest[character.joint_names.index("eyeLeft"), :3, 3]
    at_eye, at_mouth = (
        around(changed, *viewport.camera.pixel(point, viewport.width(), viewport.height()), 16)
        for point in (eye, user.document.puppet.mouth_bounds.mean(axis=0))
    )
    assert at_eye.sum() > 40 and not at_mouth.any()

    direct(user, head_yaw=15)
    user.click(viewport, on_ring(user, 0, 0))
    assert angles(user, "gaze_yaw") == pytest.approx([-15], abs=0.5)  # At the camera.


def test_compared_faces_have_a_heat_map_and_a_click_chooses_one(user):
    document, viewport = user.document, user.viewport
    shut, opened = held(user, "<b>shut</b>"), held(user, "open", jawOpen=0.4)
    document.playhead = 1.0
    user.press("W")
    document.compared = (shut, opened, replace(shut, id="twin"))
    picture = user.picture()
    first, second, third, heat = (within(picture, area)[30:-30] for area in viewport.areas)
    assert not unlike(first, third).any() and unlike(first, second).sum() > 100
    assert viewport.handle is None
    assert [face.label for face in viewport.faces] == [
        f"{name}: Natural" for name in ("<b>shut</b>", "open", "<b>shut</b>")
    ]
    assert viewport.heat_map.diversity > 0.5
    hot_rows, _ = np.nonzero(heat[..., 0] > heat[..., 2] + 100)
    assert len(hot_rows) > 100 and hot_rows.min() > len(heat) / 2

    area, chosen = viewport.areas[1], document.variant
    user.drag(viewport, area.center(), area.center() + QPoint(30, 0))
    user.click(viewport, viewport.areas[3].center())
    assert document.variant is chosen and viewport.camera.yaw != 0
    user.click(viewport, area.center())
    assert document.variant.id == opened.id
    assert [face.chosen for face in viewport.faces] == [False, True, False]
    assert within(user.picture(), area)[40, 1, 0] > 200
    user.press("Esc")
    assert (document.compared, len(viewport.faces), viewport.heat_map) == ((), 1, None)


def test_eight_faces_follow_the_playhead_together(user):
    times = user.document.variant.generated.take.times
    user.document.compared = tuple(held(user, str(number), jawOpen=0.5 * (times > 1)) for number in range(8))
    before = user.picture()
    user.document.playhead = 0.5
    user.document.playhead = 2.0
    changed = unlike(before, user.picture())
    *faces, heat = (within(changed, area).sum() for area in user.viewport.areas)
    assert len(faces) == 8 and min(faces) == max(faces) > 50 and heat == 0
    assert user.viewport.heat_map.diversity == 0


def test_a_built_in_head_is_chosen_from_the_menu(user):
    before = user.picture()
    user.pick(user.window.menus["Character"].findChild(QMenu), "Silver")
    assert unlike(before, user.picture()).mean() > 0.1
    assert user.document.project.character.path == HEADS["silver"]


def test_without_opengl_the_rest_works(welcome, monkeypatch):
    def refuse(*_, **__):
        raise Exception("no context")

    monkeypatch.setattr(glcontext, "get_backend_by_name", refuse)
    monkeypatch.setattr(glcontext, "default_backend", refuse)
    newcomer = welcome()
    newcomer.window.opener.start([])
    newcomer.wait()
    assert "OpenGL 3.3" in newcomer.viewport.message
    newcomer.press("Space")
    newcomer.until(lambda: newcomer.document.playhead > 0.1)
    assert newcomer.document.variant


def test_a_body_clip_plays_under_the_face_and_is_offered_for_export(user, tmp_path):
    source = GltfDocument.open(user.document.puppet.character.source)
    gltf, root = Builder(source.json, bytearray(source.buffer(0))), user.document.puppet.character.joints[0].node
    times = gltf.accessor(np.array([0, 1], "f4"), bounded=True)
    tracks = {"translation": [(0, 0, 0), (3, 0, 0)], "rotation": [(0, 0, 0, 1), (0, 0.28, 0, 0.96)]}
    samplers = [{"input": times, "output": gltf.accessor(np.array(keys, "f4"))} for keys in tracks.values()]
    channels = [{"sampler": n, "target": {"node": root, "path": path}} for n, path in enumerate(tracks)]
    gltf.add("animations", {"name": "Walk", "samplers": samplers, "channels": channels})
    gltf.save(tmp_path / "walker.glb")
    user.drop(tmp_path / "walker.glb")
    user.document.playhead = 2.0
    standing, menu = user.picture(), user.window.view.body.menu

    def choose(name):
        menu.popup(user.window.pos())
        user.settle()
        user.pick(menu, name)

    choose("Walk")
    walked, (face,), puppet = user.picture(), user.viewport.faces, user.document.puppet
    assert puppet.head_movement(face.pose, 0)[0, 3] == pytest.approx(3, abs=0.05)
    assert (face.pose.weights == user.document.pose().weights).all()
    # It has turned, and the camera has gone with it: the middle is still skin.
    middle = around(walked, user.viewport.width() / 2, user.viewport.height() / 2, 20).mean(axis=(0, 1))
    assert unlike(walked, standing).mean() > 0.03 and middle[0] > middle[2] + 20

    export = user.window.export
    export.show()
    user.choose(export.dialog.form.format, "glTF")
    user.settle()
    assert export.dialog.form.options().body_clip == "Walk"
    export.dialog.close()
    choose("None")
    assert not unlike(user.picture(), standing).any()
    export.dialog.form.body_clip.set_value(None)
