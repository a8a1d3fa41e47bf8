"""The timeline and the transport, worked with real clicks, drags and keys in a window that holds nothing else."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from lipwright.app.window.lines.sound import Sound
from lipwright.app.window.shell import Shell
from lipwright.app.window.timeline.audio_output import AudioOutput
from lipwright.app.window.timeline.dock import TimelineDock
from lipwright.engine.direction import Direction, Gesture
from lipwright.engine.face.channels import COLUMN
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.layers.idle import add_idle_motion
from lipwright.engine.layers.performance import Performance
from lipwright.engine.models.draw import Draw
from lipwright.engine.project import Audio, Doubt, Line, Marker, Media, Project, Word
from lipwright.widgets.theme import apply_theme
from lipwright.widgets.timeline.waveform import Waveform

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
NONE, SHIFT, CONTROL = (getattr(Qt.KeyboardModifier, f"{key}Modifier") for key in ("No", "Shift", "Control"))
SECONDS, RATE = 8, 8000
WORDS = (Word("one", 1.0, 1.5), Word("two", 1.5, 2.2, sure=False), Word("three", 3.0, 3.6))


class Animator:
    def __init__(self, qtbot):
        self.shell = Shell()
        self.shell.setCentralWidget(QWidget())
        self.timeline_dock = TimelineDock(self.shell)
        self.document, self.transport = self.shell.document, self.timeline_dock.transport
        self.timeline, self.bar, self.menus = (
            self.timeline_dock.widget,
            self.timeline_dock.bar,
            self.timeline_dock.menus,
        )
        self.canvas = self.timeline.canvas
        self.until = qtbot.waitUntil
        self.shell.resize(1000, 700)
        self.shell.show()
        self.shell.activateWindow()
        self.until(self.shell.isActiveWindow)

    line = property(lambda self: self.document.line)
    direction = property(lambda self: self.document.direction)
    steps = property(lambda self: [step.label for step in self.document.history.done])

    def at(self, lane, time, y=None):
        """Once the lanes have settled, and been drawn."""
        for _ in range(3):
            QApplication.processEvents()
        assert lane in self.canvas.visible
        return self.canvas.point(lane, time, y)

    def press(self, *sequences):
        for keys in sequences:
            self.shell.activateWindow()
            self.until(self.shell.isActiveWindow)
            QTest.keySequence(self.shell.focusWidget() or self.canvas, keys)

    def enter(self, text, field=None):
        field = field or self.shell.focusWidget()
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)

    def click(self, *place, keys=NONE, button=LEFT):
        QTest.mouseClick(self.canvas.viewport(), button, keys, self.at(*place))

    def double_click(self, *place):
        point = self.at(*place)
        QTest.mouseClick(self.canvas.viewport(), LEFT, NONE, point)
        QTest.mouseDClick(self.canvas.viewport(), LEFT, NONE, point)
        QTest.mouseRelease(self.canvas.viewport(), LEFT, NONE, point)

    def drag(self, lane, start, end, ys=(None, None), keys=NONE, button=LEFT, release=True):
        first, last = self.at(lane, start, ys[0]), self.at(lane, end, ys[1])
        QTest.mousePress(self.canvas.viewport(), button, keys, first)
        for share in (0.3, 0.6, 1):
            QTest.mouseMove(self.canvas.viewport(), first + (last - first) * share)
        if release:
            QTest.mouseRelease(self.canvas.viewport(), button, keys, last)

    def pick(self, *texts):
        """From the menu that is open, and then from those below it."""
        menu = QApplication.activePopupWidget()
        for text in texts:
            action = next(action for action in menu.actions() if action.text().split("\t")[0] == text)
            QTest.mouseClick(menu, LEFT, NONE, menu.actionGeometry(action).center())
            if menu := action.menu():
                self.until(menu.isVisible)

    def final(self, channel, time, edited=True):
        performance = Performance(self.line.variant.generated, self.direction)
        return performance.at(np.array([time]), edited)[0, COLUMN[channel]]

    def height_of(self, value):
        return float(self.timeline.curves.active.y(np.array(value)))


@pytest.fixture(scope="module")
def line(make_talking_take):
    audio = Audio(Media(Path("line.wav"), 0, ""), Fraction(SECONDS))
    return Line.of(audio).with_new_variant(Draw(), add_idle_motion(make_talking_take(SECONDS)))


@pytest.fixture
def playbacks(monkeypatch):
    """What would have gone to the loudspeaker."""
    playbacks = []
    monkeypatch.setattr(AudioOutput, "play", lambda _, playback: (playbacks.append(playback), playback.fall_silent()))
    return playbacks


@pytest.fixture
def animator(qapp, qtbot, line, playbacks):
    if not qapp.styleSheet():
        apply_theme(qapp)
    animator = Animator(qtbot)
    samples = np.linspace(0, 1, SECONDS * RATE, dtype=np.float32)
    animator.document.begin(Project((line,)), None)
    animator.document.sounds = {line.audio: Sound(None, 1, samples, RATE, Waveform(samples, RATE))}
    animator.canvas.setFocus()
    yield animator
    animator.transport.close()
    animator.shell.settings.remove("timeline")
    animator.shell.close()
    animator.shell.deleteLater()


def begin_with(animator, **fields):
    animator.document.begin(Project((replace(animator.line, **fields),)), None)


def test_scrubbing_and_stepping_are_heard(animator, playbacks):
    animator.drag(animator.timeline.ruler, 0.5, 2)
    assert (animator.document.frame, animator.bar.time.text()) == (60, "60")
    assert [playback.path.start for playback in playbacks[::3]] == [0.5, 2]
    for keys, frame in [("Right", 61), ("Shift+Left", 31), ("Left", 30), ("Home", 0), ("Left", 0), ("End", 239)]:
        animator.press(keys)
        assert animator.document.frame == frame
    assert playbacks[4].source(round(playbacks[4].path.start * RATE), 1) == pytest.approx(61 / 240, abs=1e-3)

    animator.menus.audible.trigger()
    playbacks.clear()
    animator.press("Left")
    assert not playbacks and not animator.steps


def test_playing_shuttling_and_half_speed(animator):
    document, transport = animator.document, animator.transport
    animator.press("Space")
    animator.until(lambda: document.frame > 2)
    assert animator.shell.notice.sentence.text() == "No sound device is working, so playback has no sound."
    animator.click(animator.timeline.sound, 6)
    assert document.playing and 180 <= document.frame < 190
    for keys, speed in [("H", 0.5), ("H", 1), ("L", 2), ("L", 4), ("J", -1), ("J", -2), ("K", 0), ("J", -1)]:
        animator.press(keys)
        assert transport.speed == speed
    animator.until(lambda: document.frame < 178)
    animator.press("L", "L", "L", "L")
    animator.until(lambda: not document.playing)
    assert document.frame == 239
    QTest.mouseClick(animator.bar.buttons[animator.menus.play], LEFT)
    assert document.playing and document.frame == 0


def test_in_and_out_points_bound_the_loop(animator):
    document, seen = animator.document, []
    animator.click(animator.timeline.sound, 2)
    animator.press("I", *["Right"] * 5, "O", "Home")
    assert (animator.bar.range.text(), animator.bar.range.toolTip()) == ("6 frames selected", "In 60, out 65")
    document.events.playhead.connect(lambda _: seen.append(document.frame))
    animator.press("Ctrl+L", "Space")
    animator.until(lambda: (np.diff(seen) < 0).sum() >= 2)
    assert document.playing and set(seen) <= set(range(60, 66))

    animator.press("Ctrl+L", "Shift+Space")
    animator.until(lambda: not document.playing)
    assert document.frame == 65
    animator.press("Shift+I", "Alt+X")
    assert (document.frame, document.selection) == (60, None)


def test_latency_holds_the_picture_back_and_is_remembered(animator, playbacks, qtbot):
    animator.enter("400", animator.menus.output.latency)
    animator.press("Space")
    animator.until(lambda: animator.document.frame > 0)
    assert playbacks[0].elapsed() > 0.4
    animator.shell.settings.sync()
    next_time = Animator(qtbot)
    qtbot.addWidget(next_time.shell)
    assert next_time.transport.latency == 0.4


def test_typing_a_frame_or_a_timecode(animator):
    document = animator.document
    document.edit("rate", replace(document.project, rate=Fraction(30_000, 1001), start_frame=1700, drop_frame=True))
    for text, frame in [("1750", 50), ("+10", 60), ("-5", 55), ("00:01:00;02", 100), ("00:01:00;00", 100), ("3", 0)]:
        animator.press("Ctrl+G")
        animator.enter(text)
        assert document.frame == frame and animator.canvas.hasFocus()
    assert "There is no timecode 00:01:00;00" in animator.shell.notice.sentence.text()
    QTest.mouseClick(animator.bar.buttons[animator.menus.timecode], LEFT)
    assert animator.bar.time.text() == "00:00:56;20"


def test_zoom_holds_the_point_under_the_pointer_and_the_view_follows_the_playhead(animator):
    canvas, point = animator.canvas, animator.at(animator.timeline.sound, 2)
    under = canvas.axis.time(point.x())
    QTest.wheelEvent(animator.shell.windowHandle(), canvas.mapTo(animator.shell, point), QPoint(0, 720))
    animator.until(lambda: canvas.axis.length < 1.1)
    assert canvas.axis.time(point.x()) == pytest.approx(under)
    animator.drag(animator.timeline.sound, 2, 2.25, button=Qt.MouseButton.MiddleButton)
    assert canvas.axis.time(point.x()) == pytest.approx(under - 0.25, abs=0.01)
    start, scroll_bar = canvas.axis.start, animator.timeline.scroll_bar
    QTest.mouseClick(scroll_bar, LEFT, NONE, QPoint(scroll_bar.width() - 20, 5))
    assert canvas.axis.start == pytest.approx(start + canvas.axis.length)
    animator.press("End")
    assert canvas.axis.start < canvas.playhead < canvas.axis.end
    animator.press("A")
    assert canvas.axis.start < 0 < SECONDS < canvas.axis.end


def test_a_range_is_dragged_out_and_resized_and_a_word_is_clicked(animator):
    document, timeline = animator.document, animator.timeline
    begin_with(animator, words=WORDS)
    animator.drag(timeline.sound, 3, 2)
    animator.drag(timeline.sound, 3, 4)
    assert document.selection == pytest.approx((2, 4))
    animator.click(timeline.words, 1.8)
    assert (document.selected, document.frame) == ((1.5, 2.2), 45)
    animator.click(timeline.words, 3.3, keys=SHIFT)
    assert document.selected == (1.5, 3.6)

    picture = animator.canvas.grab().toImage()
    sure, unsure = (
        picture.pixelColor(animator.at(timeline.words, t) * picture.devicePixelRatio()) for t in (3.05, 1.55)
    )
    assert unsure.lightness() < sure.lightness()
    animator.press("Z")
    assert animator.canvas.axis.length == pytest.approx(2.1, abs=0.1)
    animator.press("Escape")
    assert document.selection is None and not animator.steps


def test_trim_handles_and_offset_are_dragged_on_the_waveform(animator, playbacks):
    sound = animator.timeline.sound
    animator.drag(sound, 5, 6.8)
    bottom = [sound.height - 5] * 2
    animator.drag(sound, 0, 1, bottom)
    animator.drag(sound, 8, 7, bottom)
    animator.drag(sound, 1, 0.5, (5, 5))
    animator.drag(sound, 5, 5.2, keys=CONTROL)
    line = animator.line
    assert (line.trim, line.before, line.offset) == ((1, 7), 0.5, Fraction(1, 5))
    assert animator.steps == ["trim", "trim", "handle", "offset"]
    assert animator.document.selected == pytest.approx((5, 6.8))

    animator.press("Space", "K")
    assert not playbacks[-1].source(0, int(0.7 * RATE)).any()
    assert playbacks[-1].source(int(1.7 * RATE), 1) == pytest.approx(2 / SECONDS, abs=1e-3)

    animator.click(sound, 2)
    animator.press("[", "Shift+Right", "]")
    assert animator.line.trim == (2, 3 + Fraction(1, 30))


def test_markers_are_added_named_moved_and_deleted(animator):
    markers = animator.timeline.markers
    animator.click(animator.timeline.sound, 2)
    animator.press("M", "M")
    animator.enter("<b>J, K & L")
    assert animator.line.markers == (Marker(2, "<b>J, K & L"),) and not animator.document.playing
    animator.drag(markers, 2, 3)
    animator.double_click(markers, 5)
    animator.press("Home", ".", ".", ",")
    assert animator.document.frame == 90
    animator.click(markers, 5)
    animator.press("Delete")
    assert animator.line.markers == (Marker(3, "<b>J, K & L"),)
    assert animator.steps == ["add marker", "change marker", "move marker", "add marker", "delete marker"]


def test_visemes_are_corrected(animator):
    visemes = animator.timeline.visemes
    assert animator.final("jawOpen", 2) > 0.2
    animator.click(visemes, 2, button=RIGHT)
    animator.pick("Close the lips here")
    assert animator.final("jawOpen", 2) < 0.1
    animator.double_click(visemes, 4)
    animator.pick("Change aa to", "ou")
    assert animator.final("mouthPucker", 4) > 0.7
    animator.click(animator.timeline.sound, 6)
    animator.press("X", "Delete", "X")
    animator.click(visemes, 2)
    animator.press("Delete")
    ou, closed = animator.direction.corrections
    assert (
        (ou.kind, closed.kind) == ("ou", "PP") and 3.7 < ou.start < 4 < ou.end < 4.3 and closed.start < 6 < closed.end
    )


def test_emotions_are_keyed_moved_and_deleted(animator):
    emotions = animator.timeline.emotions
    for seconds, name in ((2, "Joy"), (5, "Anger")):
        animator.double_click(emotions, seconds)
        animator.pick(name)
    assert [animator.direction.emotions(time) for time in (1, 2, 5)] == [{}, {"joy": 1}, {"anger": 1}]
    animator.drag(emotions, 5, 3)
    assert animator.direction.emotions(3) == {"anger": 1} and len(animator.steps) == 3
    animator.press("Delete")
    assert animator.direction.emotions(3) == {"joy": 1}


def test_a_gesture_is_laid_moved_stretched_scaled_and_deleted(animator):
    gestures = animator.timeline.gestures
    animator.double_click(gestures, 1)
    animator.pick("Tilt")
    animator.drag(gestures, 1.5, 3.5)
    animator.drag(gestures, 4.49, 6)
    animator.drag(gestures, 4, 4, (10, -30), SHIFT)
    assert animator.direction.gestures == (Gesture("tilt", 3, 6, 1.5),)
    animator.click(gestures, 4, button=RIGHT)
    animator.pick("Strength", "50%")
    assert animator.direction.gestures[0].amount == 0.5
    animator.press("Delete")
    assert animator.direction == Direction()
    assert animator.steps == [f"{verb} gesture" for verb in ("add", "move", "stretch", "scale", "change", "delete")]


def test_escape_or_an_undo_ends_a_drag(animator):
    document, gestures = animator.document, animator.timeline.gestures
    document.direct("nod", laid := Direction().with_event(Gesture("nod", 1, 2)))
    for interrupt in (lambda: QTest.keyClick(animator.canvas, Qt.Key.Key_Escape), document.undo):
        animator.drag(gestures, 1.5, 4, release=False)
        assert animator.direction != laid
        interrupt()
        QTest.mouseMove(animator.canvas.viewport(), animator.at(gestures, 6))
        QTest.mouseRelease(animator.canvas.viewport(), LEFT, NONE, animator.at(gestures, 6))
        assert animator.direction == laid and animator.steps == ["nod"]


def test_blinks_are_removed_added_and_moved(animator):
    blinks = animator.timeline.blinks
    generated = blinks.items[0].start
    animator.double_click(blinks, generated)
    assert animator.final("eyeBlinkLeft", generated) < 0.3
    animator.double_click(blinks, 0.2)
    animator.drag(blinks, 0.2, 7.8)
    assert animator.final("eyeBlinkLeft", 7.8) > 0.95 > 0.1 > animator.final("eyeBlinkLeft", 0.2)


def test_lanes_appear_with_their_first_item_and_can_be_hidden(animator):
    timeline, visible = animator.timeline, lambda: animator.canvas.visible
    assert not {timeline.head, timeline.gaze, timeline.pins, timeline.doubts} & set(visible())
    animator.at(timeline.sound, 0)
    height = animator.timeline_dock.dock.height()
    keyed = Direction().with_key("head_yaw", 1, 20).with_key("head_pitch", 1, -5).with_key("gaze_yaw", 2, 9)
    doubts = (Doubt(3, "The nod may be late."), Doubt(5, "So may the key."))
    begin_with(animator, direction=keyed.with_event(animator.line.variant.generated.pin(4)), doubts=doubts)

    animator.drag(timeline.head, 1, 1.5)
    assert [animator.direction.curve(name).keys[0].time for name in ("head_yaw", "head_pitch")] == [1.5, 1.5]
    animator.double_click(timeline.gaze, 2)
    assert timeline.curves in visible() and timeline.curves.active.name == "gaze_yaw"
    animator.double_click(timeline.pins, 6)
    animator.double_click(timeline.pins, 4)
    assert [pin.time for pin in animator.direction.pins] == [6]
    animator.click(timeline.doubts, 5)
    assert animator.document.frame == 150
    animator.click(timeline.doubts, 3, button=RIGHT)
    animator.pick("Dismiss")
    assert animator.line.doubts == doubts[1:]

    animator.click(timeline.sound, 1, button=RIGHT)
    animator.pick("L&anes", "Blinks")
    assert timeline.blinks not in visible()
    begin_with(animator, direction=Direction(), doubts=())
    animator.press("G")
    animator.until(lambda: animator.timeline_dock.dock.height() == height - timeline.blinks.least_height - 1)


def test_the_keyboard_alone_reaches_a_lane(animator):
    animator.press("Shift+Right", *["Down"] * 4, "Return")
    animator.pick("Nod")
    assert animator.direction.gestures == (Gesture("nod", 1, 1.9),)


def test_a_key_that_adds_to_the_motion_stays_under_the_pointer(animator):
    curves = animator.timeline.curves
    animator.press("G")
    animator.at(curves, 0)
    before = animator.final("jawOpen", 2)
    animator.drag(curves, 2, 2, (animator.height_of(before), animator.height_of(0.8)))
    assert animator.final("jawOpen", 2) == pytest.approx(0.8, abs=0.02) and animator.steps == ["add key"]
    assert animator.document.frame == 60
    animator.drag(curves, 2, 2.5, (animator.height_of(0.8), animator.height_of(0.7)))
    assert animator.final("jawOpen", 2.5) == pytest.approx(0.7, abs=0.03)
    assert animator.final("jawOpen", 2) == before

    animator.double_click(curves, 6, animator.height_of(0.9))
    assert animator.final("jawOpen", 6) == pytest.approx(0.9, abs=0.02)
    assert animator.final("jawOpen", 4.25) == animator.final("jawOpen", 4.25, edited=False)
    animator.drag(curves, 1, 7, (2, animator.height_of(0.6)))
    animator.press("Delete")
    assert animator.direction == Direction() and animator.steps == ["add key", "move keys", "add key", "delete keys"]


def test_keys_override_any_channel(animator):
    curves, picker = animator.timeline.curves, animator.timeline.picker
    animator.press("G")
    QTest.keyClick(picker.layer, Qt.Key.Key_Down)
    picker.curve.menu().popup(QPoint())
    animator.pick("Head and eye angles", "headRoll")
    for seconds in (1, 6):
        animator.at(curves, 0)
        animator.double_click(curves, seconds, animator.height_of(10))
    assert [animator.final("headRoll", time) for time in (1, 3, 6)] == pytest.approx([10] * 3, abs=0.5)
    animator.click(curves, 1, animator.height_of(10), button=RIGHT)
    animator.pick("No edit until the next key")
    assert animator.final("headRoll", 3) == animator.final("headRoll", 3, edited=False)
    animator.drag(animator.timeline.edits, 6, 7)
    assert [key.time for key in animator.direction.curve("headRoll", "override").keys] == [1, 7]


def test_the_playhead_repaints_no_lane_and_an_edit_only_its_own(animator, monkeypatch):
    painted = []
    animator.at(animator.timeline.sound, 0)
    for lane in animator.canvas.lanes:
        monkeypatch.setattr(lane, "paint", lambda _, lane=lane: painted.append(lane))
    animator.press("Space")
    animator.until(lambda: animator.document.frame > 5)
    assert not painted
    animator.document.direct("nod", Direction().with_event(Gesture("nod", 1, 2)))
    animator.at(animator.timeline.sound, 0)
    assert painted == [animator.timeline.gestures]


def test_with_no_line_nothing_happens(animator):
    animator.press("G", "Space")
    animator.document.begin(Project(), None)
    animator.press("Space", "I", "M", "X", "Right", ".", "+", "A", "Delete", "Return")
    QTest.mouseDClick(animator.canvas.viewport(), LEFT)
    animator.canvas.grab()
    assert not (animator.document.playing or animator.canvas.visible or animator.steps)


def test_the_open_curve_editor_follows_a_slider_unless_that_cannot_be_keyed(animator):
    animator.document.curve = ("joy", "control")
    animator.press("G")
    assert animator.timeline.curves.active.name == "jawOpen"
    for name in ("fear", "lower_smoothing"):
        animator.document.curve = (name, "control")
    assert animator.timeline.curves.active.name == "fear"


def closures(animator):
    """The middle of each run of closed lips, in seconds."""
    take = animator.line.animation().baked()
    edges = np.flatnonzero(np.diff(lip_gap(take.values) < 2, prepend=False, append=False)).reshape(-1, 2)
    return (edges.sum(axis=1) - 1) / 2 / float(take.rate)


def test_a_late_p_is_dragged_earlier_and_then_stretched(animator):
    visemes, before = animator.timeline.visemes, closures(animator)
    animator.canvas.show_span((1.5, 3))
    animator.drag(visemes, 2.25, 2.15)
    assert closures(animator) == pytest.approx(np.where(before == 2.25, 2.15, before), abs=0.011)
    name, (start, end) = animator.canvas.shown.performance.viseme_at(2.15)
    animator.drag(visemes, end - 0.004, end + 0.096)
    assert animator.canvas.shown.performance.viseme_at(2.15) == ("PP", pytest.approx((start, end + 0.1)))
    assert len(closures(animator)) == len(before) and animator.steps == ["retime viseme"] * 2
    animator.click(visemes, 2.2, button=RIGHT)
    animator.pick("Restore the timing here")
    assert name == "PP" and animator.direction == Direction()


def test_a_word_is_dragged_up_to_hit_it_and_down_to_soften_it(animator):
    begin_with(animator, words=(Word("ba", 1.8, 2.2), Word("boo", 2.3, 2.7)))
    words, moved = animator.timeline.words, ("jawOpen", "mouthUpperUpLeft", "browOuterUpLeft", "headPitch")
    plain = np.array([animator.final(name, 2.05) for name in moved])
    animator.drag(words, 2, 2, (10, -40))
    assert ((np.array([animator.final(name, 2.05) for name in moved]) - plain) / (0.1, 0.1, 0.3, -3) > 1).all()
    animator.drag(words, 2, 2, (10, 100))
    assert [each.amount for each in animator.direction.emphases] == [-0.8] and animator.final("jawOpen", 2) < 0.4
    animator.drag(words, 2, 2.6)
    assert animator.document.selected == pytest.approx((2, 2.6)) and animator.steps == ["emphasis"] * 2
    animator.click(words, 2, button=RIGHT)
    animator.pick("Normal")
    assert animator.direction == Direction()


def played(animator, channel, time):
    return animator.line.animation().baked().at(np.array([animator.line.to_line(time)]))[0, COLUMN[channel]]


def test_the_last_pose_is_held_and_a_blink_plays_in_its_handle(animator):
    animator.click(animator.timeline.sound, 7.5, button=RIGHT)
    animator.pick("Hold the last pose")
    assert played(animator, "jawOpen", 8.49) == played(animator, "jawOpen", 8) > 0.5
    assert animator.steps == ["handle mode"]
    animator.double_click(animator.timeline.blinks, 8.2)
    animator.click(animator.timeline.sound, 7.5, button=RIGHT)
    animator.pick("Ease to rest")
    assert played(animator, "jawOpen", 8.49) == 0 and played(animator, "eyeBlinkLeft", 8.2) > 0.95
    animator.press("G")
    animator.at(animator.timeline.curves, 0)
    animator.double_click(animator.timeline.curves, 8.4, animator.height_of(0.3))
    assert played(animator, "jawOpen", 8.4) == pytest.approx(0.3, abs=0.02)


def test_an_older_projects_handle_begins_to_play_when_it_is_edited(animator):
    begin_with(animator, before=Fraction(1), after=Fraction(1), handle_modes=("fade", "fade"))
    animator.double_click(animator.timeline.blinks, 0.5)
    assert animator.line.handle_modes == ("fade", "fade")
    animator.double_click(animator.timeline.blinks, 8.5)
    assert animator.line.handle_modes == ("fade", "ease") and played(animator, "eyeBlinkLeft", 8.5) > 0.95


def test_a_key_a_range_and_a_pose_are_pasted_here_and_in_another_line(animator):
    timeline, document = animator.timeline, animator.document
    direction = Direction().with_key("head_yaw", 1, 20).with_key("head_yaw", 2, 0).with_value("joy", 0.5)
    first = replace(animator.line, direction=direction.with_event(Gesture("nod", 1.2, 1.8)))
    document.begin(Project((first, replace(animator.line, id="other"))), None)
    animator.click(timeline.head, 1)
    animator.press("Ctrl+C")
    animator.click(timeline.sound, 5)
    animator.press("Ctrl+V")
    assert [(key.time, key.value) for key in animator.direction.curve("head_yaw").keys] == [(1, 20), (2, 0), (5, 20)]

    animator.drag(timeline.sound, 1, 2)
    animator.press("Ctrl+C")
    document.choose_line("other")
    animator.click(timeline.sound, 3)
    animator.press("Ctrl+V")
    assert [animator.direction.value("joy", time) for time in (2, 3.5, 5)] == [0, 0.5, 0]
    assert animator.direction.value("head_yaw", 3) == 20 and animator.direction.gestures == (Gesture("nod", 3.2, 3.8),)

    animator.click(timeline.sound, 3.5)
    animator.press("Ctrl+C")
    animator.drag(timeline.sound, 6, 7)
    animator.click(timeline.sound, 6.5)
    animator.press("Ctrl+V")
    for name in ("mouthPucker", "mouthSmileLeft", "headYaw"):
        assert [animator.final(name, time) for time in (6, 6.75)] == pytest.approx([animator.final(name, 3.5)] * 2)
    assert animator.steps == ["paste keys", "paste range", "paste pose"]


def test_a_copied_pose_has_the_speakers_default_sliders(animator):
    project = Project((animator.line,)).as_scene()
    speaker = replace(project.speakers[0], direction=Direction().with_value("head_yaw", 40))
    animator.document.begin(project.with_speaker(speaker), None, line_id=project.lines[0].id)
    animator.press("Ctrl+Shift+C")
    animator.press("Ctrl+V")
    assert animator.direction.value("headYaw", 0, "override") > 25


def test_keys_of_several_curves_are_boxed_and_moved_and_a_tangent_is_turned(animator):
    curves, direction = animator.timeline.curves, Direction()
    for name, high in (("head_yaw", 30), ("joy", 0.6)):
        direction = direction.with_key(name, 1, 0).with_key(name, 3, high)
    begin_with(animator, direction=direction)
    animator.double_click(animator.timeline.head, 3)
    animator.timeline.picker.more.menu().popup(QPoint())
    animator.pick("Joy")
    animator.drag(curves, 2.5, 3.5, (3, curves.height - 3))
    animator.drag(curves, 3, 4, [animator.height_of(0.6)] * 2)
    assert [animator.direction.curve(name).keys[1].time for name in ("head_yaw", "joy")] == [4, 4]

    animator.click(curves, 6, 3)
    animator.click(curves, 4, animator.height_of(0.6))
    ((dot, side, end),), early = curves.tangent_handles(), animator.direction.value("joy", 3.5)
    animator.drag(curves, animator.canvas.axis.time(end.x()), 3, (dot.y, animator.height_of(0.2)))
    assert side == -1 and animator.direction.curve("joy").keys[1].tangents == pytest.approx((0.4, 0.4), abs=0.03)
    assert animator.direction.value("joy", 3.5) < early - 0.1 and animator.steps == ["move keys", "tangents"]
