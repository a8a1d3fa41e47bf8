"""A scene's lines and their audio, through clicks, drags and drops."""

from fractions import Fraction

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from lipwright.engine.face.reference import lip_gap

LEFT = Qt.MouseButton.LeftButton


def names(document):
    return [line.name for line in document.project.lines]


def test_lines_are_dropped_renamed_reordered_and_removed(user, record, tmp_path):
    document, lines = user.document, user.window.lines
    rows = lines.names
    (broken := tmp_path / "broken.wav").write_text("not sound")
    user.drop(record("a.wav", 1), broken, record("<b>zwölf.wav", 0.8))
    user.settle()
    assert names(document) == ["a", "<b>zwölf"] and all(line.variant for line in document.project.lines)
    assert user.notice() == f"{broken} is damaged, or is not a sound or video file."

    animated = document.project
    user.press("Ctrl+Z")
    assert names(document) == ["sample"] and not document.modified
    user.press("Ctrl+Y")
    assert document.project is animated

    user.will_answer(record("c.wav", 0.6))
    user.click(lines.buttons[lines.add])
    user.settle()
    last, first = (rows.visualItemRect(rows.item(row)).center() for row in (2, 0))
    user.drag(rows.viewport(), last, first)
    assert names(document) == ["c", "a", "<b>zwölf"] and len(document.history.done) == 3

    user.press("PgDown")
    user.pick("Line", "Rename")
    QTest.keyClicks(QApplication.focusWidget(), "Act 1")
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    user.until(lambda: document.line.name == "Act 1")
    user.click(lines.buttons[lines.remove])
    assert names(document) == ["c", "<b>zwölf"]
    user.click_row(rows, rows.item(0))
    user.press("Ctrl+Z")
    assert document.line.name == "Act 1" and rows.currentRow() == 1


def test_the_cut_and_the_project_s_frames_are_typed(user):
    document, panel = user.document, user.window.line_details.panel
    user.show("line")
    for field, seconds in ((panel.trim_start, 1), (panel.trim_end, 3), (panel.before, 0.5), (panel.offset, -0.25)):
        user.type(field, seconds)
    assert document.line.trim == (1, 3) and document.duration == Fraction(11, 4)

    user.choose(panel.rate, "29.97")
    user.click(panel.drop_frame)
    user.type(panel.start, "01:00:00;00")
    assert document.timebase.timecode(0) == "01:00:00;00" and panel.start.text() == "107892"
    user.type(panel.start, "soon")
    assert "neither a frame number" in user.notice() and panel.start.text() == "107892"

    while user.window.undo.isEnabled():
        user.click(user.window.toolbar.widgetForAction(user.window.undo))
    assert not document.modified and (panel.trim_start.value(), panel.rate.currentText()) == (0, "30 fps")


def test_a_transcript_gets_its_words_and_is_saved_even_while_it_is_typed(user, sample, tmp_path):
    document, panel, text = user.document, user.window.line_details.panel, soundfile.SoundFile(sample).title
    assert [word.text for word in document.line.words] == text.split()
    text = text.upper()
    user.show("line")
    user.click(panel.transcript.viewport())
    panel.transcript.selectAll()
    QTest.keyClicks(panel.transcript, text)
    assert not document.modified
    user.will_answer(tmp_path / "scene")
    user.press("Ctrl+S")
    user.settle()
    assert document.saved.lines[0].transcript == text and len(document.history.done) == 1
    assert [word.text for word in document.line.words] == text.split()


def test_a_channel_is_chosen(user, sample, tmp_path):
    document, panel = user.document, user.window.line_details.panel
    speech, rate = soundfile.read(sample, frames=30_000)
    soundfile.write(path := tmp_path / "three.wav", np.c_[0 * speech, speech, 0 * speech], rate)
    user.show("line")
    assert not panel.channel.isVisible()
    user.drop(path)
    user.settle()
    assert np.ptp(lip_gap(document.variant.generated.values[:, :52])) > 3
    user.choose(panel.channel, "Channel 3")
    user.settle()
    assert np.ptp(lip_gap(document.variant.generated.values[:, :52])) < 1.5
    user.press("Ctrl+Z")
    assert panel.channel.value() is None


def test_keys_follow_a_new_reading_and_a_file_that_has_changed(user, record):
    document, lines = user.document, user.window.lines
    user.drop(record("first.wav", 2.5))
    user.settle()
    document.direct("key", document.direction.with_key("joy", 1.5, 1))
    user.show("line")
    user.will_answer(record("second.wav", 2.5, silence=0.5))
    user.click(user.window.line_details.panel.buttons[lines.rerecord])
    user.settle()
    assert document.direction.curve("joy").keys[0].time == pytest.approx(2, abs=0.05) and document.sound

    record("second.wav", 2.5, silence=1)
    QApplication.instance().applicationStateChanged.emit(Qt.ApplicationState.ApplicationActive)
    user.settle()
    assert (
        user.notice() == "second.wav has changed since it was animated."
        and user.window.line_details.panel.problem.isVisible()
    )
    user.click(user.window.notice.offer)
    user.settle()
    assert document.direction.curve("joy").keys[0].time == pytest.approx(2.5, abs=0.05)
    assert not user.window.line_details.panel.problem.isVisible()


def test_a_starred_take_outlasts_a_new_reading(user, record):
    document, lines = user.document, user.window.lines
    user.drop(record("first.wav", 1))
    user.settle()
    user.pick("Direct", "Star or unstar the take")
    approved = document.project
    user.show("line")
    user.will_answer(record("second.wav", 1, silence=0.5))
    user.click(user.window.line_details.panel.buttons[lines.rerecord])
    user.settle()
    new, old = document.project.lines
    assert names(document) == ["first", "first (old)"] and "old line is kept" in user.notice()
    assert document.line is new and new.audio.path.name == "second.wav"
    assert (old.audio, old.variants) == (approved.lines[0].audio, approved.lines[0].variants)
    user.press("Ctrl+Z")
    assert document.project is approved


def test_missing_audio_loses_no_take_and_one_file_finds_the_rest(user, record, tmp_path):
    document, path = user.document, tmp_path / "project" / "scene.lipwright"
    user.drop(record("old/a.wav", 0.9), record("old/b.wav", 0.7))
    user.settle()
    path.parent.mkdir()
    user.will_answer(path)
    user.press("Ctrl+S")
    user.settle()
    saved = document.project
    user.press("Ctrl+N")
    (tmp_path / "old").rename(tmp_path / "new")
    document.sounds = {}

    user.drop(path)
    user.settle()
    assert document.project == saved and user.notice().startswith("a.wav is missing") and not document.sound
    user.will_answer(tmp_path / "new" / "a.wav")
    user.click(user.window.notice.offer)
    user.settle()
    assert [line.audio.path.parent.name for line in document.project.lines] == ["new", "new"] and document.sound
    assert document.line.variants == saved.lines[0].variants and not user.notice()


def test_no_field_keeps_the_keyboard_and_scrolling_past_a_list_changes_nothing(user):
    document, window, panel = user.document, user.window, user.window.line_details.panel
    for text, leave in {
        "one": lambda: QTest.keyClick(panel.transcript, Qt.Key.Key_Return),
        "two": lambda: QTest.keyClick(panel.transcript, Qt.Key.Key_Escape),
        "three": lambda: QTest.mouseClick(window.windowHandle(), LEFT, pos=panel.file.mapTo(window, QPoint(5, 5))),
    }.items():
        window.timeline.widget.requests.transcript_wanted.emit()
        panel.transcript.selectAll()
        QTest.keyClicks(QApplication.focusWidget(), text)
        leave()
        assert document.line.transcript == text and not panel.transcript.hasFocus()

    panel.before.setFocus()
    panel.before.selectAll()
    QTest.keyClicks(panel.before, "2")
    QTest.keyClick(panel.before, Qt.Key.Key_Escape)
    QTest.wheelEvent(window.windowHandle(), panel.rate.mapTo(window, QPoint(9, 9)), QPoint(0, 120))
    user.press("Right")
    assert (document.line.before, document.rate, document.frame) == (0, 30, 1)


def test_a_file_that_is_overwritten_unnoticed_is_not_taken_for_the_old_one(user, record):
    document = user.document
    user.drop(record("a.wav", 0.5), record("b.wav", 0.6))
    user.settle()
    record("b.wav", 0.6, silence=0.3)
    user.press("PgDown")
    user.until(user.notice)
    assert user.notice() == "b.wav has changed since it was animated." and not document.sound


def test_a_second_line_is_re_recorded_while_the_first_still_is(user, record, model):
    document = user.document
    user.drop(record("a.wav", 0.6), record("b.wav", 0.7))
    user.settle()
    model.gate.clear()
    for line, name in zip(document.project.lines, ("a2.wav", "b2.wav"), strict=True):
        user.window.relinker.rerecord(line, record(name, float(line.duration), silence=0.2))
    model.gate.set()
    user.settle()
    assert [line.audio.path.name for line in document.project.lines] == ["a2.wav", "b2.wav"]
    document.undo()
    assert document.line.audio.path.name == "b.wav"
