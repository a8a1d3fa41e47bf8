"""The window as a whole: its start, its layout, its keys and its end."""

import subprocess
import sys
from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QScrollBar, QToolButton

from lipwright.engine.errors import LipwrightError


def test_it_starts_on_the_sample_with_nothing_to_save_and_fits_a_laptop(user):
    window = user.window
    assert [line.name for line in user.document.project.lines] == ["sample"]
    assert not (window.isWindowModified() or window.undo.isEnabled() or window.welcome.isVisible())
    assert window.minimumSizeHint().width() <= 1366 and window.minimumSizeHint().height() <= 730


def test_an_empty_project_says_what_to_do(user):
    window = user.window
    user.press("Ctrl+N")
    assert window.welcome.isVisible() and not window.export_button.isEnabled()
    for action in window.findChildren(QAction):
        if len(action.shortcut().toString()) == 1 and not action.isCheckable():
            action.trigger()
    assert not user.document.modified

    user.click(window.welcome.buttons[window.lines.sample])
    user.settle()
    assert user.document.variant and not window.welcome.isVisible()


def test_no_key_does_two_things_and_no_control_is_nameless(window):
    keys = Counter(key.toString() for action in window.findChildren(QAction) for key in action.shortcuts())
    assert [key for key, count in keys.items() if count > 1] == []
    for name in ("lines", "takes", "emotion", "head", "face", "line"):
        for kind in (QToolButton, QAbstractSlider, QComboBox):
            for control in window.docks[name].widget().findChildren(kind):
                assert isinstance(control, QScrollBar) or control.toolTip()
                named = control.accessibleName() or (isinstance(control, QAbstractButton) and control.text())
                assert isinstance(control, QScrollBar) or (named and control.focusPolicy() & Qt.FocusPolicy.TabFocus)


def test_docks_remember_their_place(welcome):
    first = welcome()
    first.pick(first.window.panels_menu, "Lines")
    first.window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, first.window.docks["head"])
    assert first.window.close()

    second = welcome()
    docks = second.window.docks
    assert docks["lines"].isHidden() and docks["mapping"].isHidden()
    assert second.window.dockWidgetArea(docks["head"]) == Qt.DockWidgetArea.LeftDockWidgetArea
    second.pick("View", "Reset the layout")
    assert docks["lines"].isVisible() and docks["head"] in second.window.tabifiedDockWidgets(docks["emotion"])


def test_a_model_that_fails_can_be_tried_again(user, model, record):
    model.error = LipwrightError("wav2vec 2.0 could not be downloaded.")
    user.drop(record("a.wav", 1))
    user.settle()
    assert user.notice() == "wav2vec 2.0 could not be downloaded." and not user.document.variant

    model.error = None
    user.click(user.window.notice.offer)
    user.settle()
    assert user.document.variant and not user.notice()
    assert user.window.model_choice.device.currentText().startswith("Automatic, on ")


CLOSE_WHILE_BUSY = """
import sys, time
from PySide6.QtCore import QTimer
from lipwright.app import window
from lipwright.app.window.performance.model_cache import ModelCache

def build(self, build=window.MainWindow.__init__):
    print(*sorted({"torch", "scipy", "av", "OpenGL", "sounddevice"} & set(sys.modules)), end="shown", flush=True)
    build(self)
    self.first_takes.animating.progressed.connect(lambda task: task == "Busy" and QTimer.singleShot(50, self.close))

def encode(self, audio, sound, device, progress):
    progress("Busy", 0)
    BUSY
    while True:  # As real encoding does, until it is cancelled.
        progress("Analysing the audio", 0)
        time.sleep(0.01)

window.MainWindow.__init__, ModelCache.encode = build, encode
sys.exit(window.run())
"""


@pytest.mark.parametrize("busy", ["time.sleep(600)", "self.performer(device, progress)"], ids=["stalled", "loading"])
def test_it_starts_without_heavy_imports_and_closes_while_busy(busy, qapp):
    script = CLOSE_WHILE_BUSY.replace("BUSY", busy)
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stdout) == (0, "shown"), result.stderr
    assert "Traceback" not in result.stderr


def test_news_goes_with_the_next_edit_but_a_problem_stays_and_neither_widens_the_window(user):
    notice, width = user.window.notice, user.window.minimumSizeHint().width()
    for say, stays in ((notice.tell, False), (notice.warn, True)):
        say("long_" * 60)
        user.press("B")
        user.settle()
        assert notice.isVisible() == stays and user.window.minimumSizeHint().width() < width + 100


def test_all_the_lanes_and_the_curve_editor_fit_a_laptop(user):
    document, window = user.document, user.window
    direction = document.direction.with_event(document.variant.generated.pin(1)).with_key("jawOpen", 1, 0.2, "add")
    for name in ("head_yaw", "gaze_yaw", "jaw_strength"):
        direction = direction.with_key(name, 1, 0.5)
    document.direct("keys", direction)
    for key in "MG":
        user.press(key)
    user.wait()
    height = window.minimumSizeHint().height()
    user.press("G")
    assert height <= 700


def test_the_tab_key_goes_round_what_is_on_screen_and_nothing_else(user):
    user.show("face")
    visited = []
    while (control := user.window.focusWidget()) not in visited:
        visited.append(control)
        QTest.keyClick(control, Qt.Key.Key_Tab)
    assert user.window.controls.face.shape in visited and user.window.timeline.widget.canvas in visited
    assert not [control for control in visited if control.visibleRegion().isEmpty()]
