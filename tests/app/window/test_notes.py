"""A director's notes that need the whole window. Those made on the timeline alone are in timeline/test_timeline.py."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from lipwright.engine import load_project, save_project
from lipwright.engine.direction import Direction
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.formats.common.movie import write_movie


def steps(user):
    return [step.label for step in user.document.history.done]


def test_a_named_slider_moves_both_sides_of_the_mouth(user, window):
    before = user.document.line.animation().baked()
    user.show("face")
    user.slide(window.controls.face.sliders["teeth", "control"], 1)
    after = user.document.line.animation().baked()
    assert all((after[name] - before[name]).max() > 0.3 for name in ("mouthUpperUpLeft", "mouthUpperUpRight"))
    assert steps(user) == ["teeth"]


def test_a_double_click_that_resets_a_slider_is_one_step(user, window):
    user.show("face")
    user.slide(slider := window.controls.face.sliders["snap", "control"], 1)
    user.click(slider.bar)
    QTest.mouseDClick(slider.bar, Qt.MouseButton.LeftButton)
    assert steps(user) == ["snap", "snap"] and user.document.direction.value("snap") == 0
    user.document.undo()
    assert user.document.direction.value("snap") == 1


def test_a_pasted_range_and_a_new_key_start_from_the_speakers_defaults(user, window):
    document = user.document
    project = document.project.with_value([document.line_id], "head_yaw", -10).as_scene()
    defaults = Direction().with_value("head_yaw", 20).with_value("head_roll", 5).with_value("joy", 0.8)
    project = project.with_speaker(replace(project.speakers[0], direction=defaults))
    document.begin(
        project.with_line(replace(project.lines[0], id="plain", direction=Direction())), None, None, document.line_id
    )
    document.selection = (0.5, 1)
    window.timeline.clipboard.copy.trigger()
    document.choose_line("plain")
    document.playhead = 2
    window.timeline.clipboard.paste.trigger()
    assert document.direction.curves["control"].keys() == {"head_yaw"}
    assert [document.direction.value("head_yaw", time) for time in (0, 2.2, 4)] == [20, -10, 20]
    window.controls.head.sliders["head_roll", "control"].key_toggled.emit()
    assert [key.value for key in document.direction.curve("head_roll").keys] == [5]


def test_a_retimed_p_stays_where_it_was_put_in_the_next_take(user, window):
    document, canvas, lane = user.document, window.timeline.widget.canvas, window.timeline.widget.visemes
    generated = document.variant.generated
    start, end = canvas.shown.performance.viseme_at(generated["PP"].argmax() / 50).span
    middle = (start + end) / 2
    canvas.show_span((start - 0.5, end + 0.5))
    user.drag(canvas.viewport(), canvas.point(lane, middle), canvas.point(lane, middle - 0.1))
    user.press("R")
    user.until(lambda: document.variant.generated is not generated)
    gap = lip_gap(canvas.shown.performance.at(np.linspace(start, end, 9) - 0.1))
    moved_from = lip_gap(canvas.shown.performance.at(np.array([end])))
    assert gap.min() < 2.5 < moved_from[0] and steps(user)[0] == "retime viseme"


def test_one_slider_changes_the_selected_lines_and_nothing_else(user, window):
    document, names = user.document, window.lines.names
    own = (Direction(), Direction().with_key("joy", 1, 1), Direction(), Direction().with_key("laziness", 1, -1))
    lines = tuple(replace(document.line, id=str(id), name=f"L{id}", direction=each) for id, each in enumerate(own))
    document.begin(replace(document.project, lines=lines), None)
    for row, keys in ((3, Qt.KeyboardModifier.ShiftModifier), (2, Qt.KeyboardModifier.ControlModifier)):
        QTest.mouseClick(
            names.viewport(), Qt.MouseButton.LeftButton, keys, names.visualItemRect(names.item(row)).center()
        )
    user.show("face")
    user.slide(window.controls.face.sliders["laziness", "control"], 1)
    lazy = [each.with_value("laziness", 1) for each in own[:2]]
    assert [line.direction for line in document.project.lines] == [*lazy, *own[2:]]
    assert "keep them: L3" in window.statusBar().currentMessage()

    user.show("line")
    user.choose(window.line_details.panel.modes[1], "Hold")
    assert [line.handle_modes[1] for line in document.project.lines] == ["hold", "hold", "ease", "hold"]
    assert steps(user) == ["laziness", "handle mode"]
    user.click_row(names, names.item(2))
    assert (document.line_id, document.other_lines) == ("2", frozenset())


def test_a_dropped_video_follows_the_playhead_beside_the_face(user, window, tmp_path, request):
    """Frame N of the video has the grey level 4 N."""
    write_movie(
        video := tmp_path / "take 2.mp4", (np.full((48, 64, 3), 4 * n, np.uint8) for n in range(60)), Fraction(30)
    )
    (tmp_path / "notes.mp4").write_text("not a video")
    reference, timeline = window.view.reference, window.timeline.widget
    request.addfinalizer(lambda: reference.action.setChecked(False))

    def scrub_to(time):
        user.drag(timeline.canvas.viewport(), QPoint(600, 8), timeline.canvas.point(timeline.ruler, time))
        user.settle()
        image = reference.pane.video.image
        return None if image.isNull() else round(image.pixelColor(32, 24).green() / 4)

    user.press("5")
    user.wait()
    assert reference.pane.isVisible() and "has no picture" in reference.pane.video.message
    user.drop(tmp_path / "notes.mp4", on=reference.pane)
    user.settle()
    assert "notes.mp4 is damaged" in user.notice() and not steps(user)
    user.drop(video, on=reference.pane)
    user.settle()
    assert [scrub_to(time) for time in (1.5, 0.2, 3, 1)] == [45, 6, None, 30] and steps(user) == ["reference video"]
    user.type(reference.pane.start, 0.5)
    assert scrub_to(1) == 45
    save_project(user.document.project, tmp_path / "scene.lipwright")
    assert load_project(tmp_path / "scene.lipwright").lines[0].reference.start == pytest.approx(0.5)
