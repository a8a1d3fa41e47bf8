"""The real window with the real model, and a user to click and type in it."""

import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QListView,
    QMenu,
    QMessageBox,
    QTabBar,
)

from lipwright.app.window import MainWindow, application
from lipwright.app.window.performance.model_cache import ModelCache
from lipwright.app.window.worker import Worker
from lipwright.widgets.slider import KNOB

LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class GatedModel(ModelCache):
    """The real model, which a test can hold up or break."""

    def __init__(self):
        super().__init__()
        self.gate = threading.Event()
        self.error = None

    def performer(self, device, progress):
        while not self.gate.wait(0.01):
            progress("Held", 0.5)
        if self.error:
            raise self.error
        return super().performer(device, progress)


class User:
    def __init__(self, window, qtbot):
        self.window, self.document, self.viewport = window, window.document, window.view.viewport
        self.questions, self._answers = [], []
        self._timer = QTimer(window, interval=10, timeout=self._answer)
        self._timer.start()
        self._qtbot = qtbot

    def until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=40_000)

    def wait(self):
        """Until all work is done and drawn."""
        self.settle()
        self.until(lambda: not self.viewport.renderer.busy)

    def settle(self):
        """Until all work is done."""
        workers = self.window.findChildren(Worker)
        self.until(lambda: not any(worker.busy for worker in workers))

    def activate(self, window):
        window.activateWindow()
        self.until(window.isActiveWindow)

    def press(self, keys):
        self.activate(self.window)
        QTest.keySequence(self.window.focusWidget() or self.window, keys)
        for _ in range(3):  # A dock that the key opened is laid out over several turns of the event loop.
            QApplication.processEvents()

    def click(self, widget, point=None):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, NO_KEY, point or QPoint(8, widget.height() // 2))

    def click_row(self, rows, item, tick=False):
        QApplication.processEvents()  # A panel that has just been shown is not laid out yet.
        rows.scrollToItem(item)
        area = rows.visualItemRect(item)
        self.click(rows.viewport(), QPoint(area.left() + 12, area.center().y()) if tick else area.center())

    def show(self, dock):
        """Bring a panel to the front, by its tab if it has one."""
        for bar in self.window.findChildren(QTabBar):
            for tab in range(bar.count()):
                if bar.isVisible() and bar.tabText(tab) == self.window.docks[dock].windowTitle():
                    self.click(bar, bar.tabRect(tab).center())
        QApplication.processEvents()

    def pick(self, menu, text):
        """A menu's entry."""
        menu = self.window.menus[menu] if isinstance(menu, str) else menu
        menu.popup(self.window.pos())
        action = next(action for action in menu.actions() if action.text().replace("&", "").startswith(text))
        assert action.isEnabled()
        self.click(menu, menu.actionGeometry(action).center())

    def slide(self, slider, value):
        """Drag it there from its left end."""
        bar, limits = slider.bar, slider.control
        assert bar.isVisible() and bar.isEnabled()
        x = KNOB / 2 + (bar.width() - KNOB) * (value - limits.low) / (limits.high - limits.low)
        self.drag(bar, QPoint(3, 10), QPoint(round(x), 10))

    def choose(self, choice, text):
        self.click(choice)
        rows = choice.view()
        index = rows.model().index(choice.findText(text, Qt.MatchFlag.MatchStartsWith), 0)
        assert index.isValid()
        rows.setCurrentIndex(index)
        QTest.keyClick(rows, Qt.Key.Key_Return)

    def type(self, field, text):
        self.activate(field.window())
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, str(text))
        QTest.keyClick(field, Qt.Key.Key_Tab)

    def drag(self, widget, start, end, button=LEFT):
        QTest.mousePress(widget, button, NO_KEY, start)
        QTest.mouseMove(widget, (start + end) / 2)
        QTest.mouseMove(widget, end)
        QTest.mouseRelease(widget, button, NO_KEY, end)

    def drop(self, *paths, on=None):
        """As a file manager does it, proposing a move."""
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        target = on or self.viewport
        point = target.mapTo(target.window(), target.rect().center())
        offer = (Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.ShiftModifier)
        for event in (QDragEnterEvent(QPointF(point), *offer), QDropEvent(QPointF(point), *offer)):
            QApplication.sendEvent(target.window().windowHandle(), event)
            assert event.isAccepted() and event.dropAction() == Qt.DropAction.CopyAction

    def will_answer(self, *answers):
        """To the coming questions, in turn: a button's text, or what is typed in a dialog."""
        self._answers += answers

    def leave(self):
        self._timer.stop()
        assert not self._answers, "Some questions were never asked."

    def _answer(self):
        """A question that nobody expected fails the test, which it would otherwise hold up for ever."""
        box = QApplication.activeModalWidget()
        if not isinstance(box, QFileDialog | QInputDialog | QMessageBox) or not self._owns(box):
            return
        if not self._answers:
            box.reject()
            raise AssertionError(f"Unexpected: {box.text() if isinstance(box, QMessageBox) else box.windowTitle()}")
        if isinstance(box, QMessageBox):
            self.questions.append(box.text())
            self.click({button.text(): button for button in box.buttons()}[self._answers.pop(0)])
        else:
            for files in box.findChildren(QListView):
                files.clearSelection()
            box.findChild(QLineEdit).setText(str(self._answers.pop(0)))
            QTimer.singleShot(0, box.accept)

    def _owns(self, widget):
        return widget is self.window or (widget is not None and self._owns(widget.parent()))

    def picture(self):
        """What the viewport shows, as rows of RGB."""
        self.wait()
        image = self.viewport.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)

    def notice(self):
        return self.window.notice.sentence.text() if self.window.notice.isVisible() else ""


@pytest.fixture(scope="session")
def app(qapp):
    return application()


@pytest.fixture(scope="session")
def loaded_model():
    return GatedModel()


@pytest.fixture
def model(loaded_model):
    loaded_model.gate.set()
    loaded_model.error = None
    return loaded_model


@pytest.fixture
def no_portaudio(monkeypatch):
    """Also keeps the tests from speaking through this machine's loudspeakers."""

    class Missing:
        def find_spec(self, name, *_):
            if name == "sounddevice":
                raise OSError("PortAudio library not found")

    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    monkeypatch.setattr(sys, "meta_path", [Missing(), *sys.meta_path])


def shut(window):
    for worker in window.findChildren(Worker):
        worker.drop()
    window.document.commit()
    window.document.saved = window.document.project  # Or closing would ask.
    assert window.close() and window.finish(60)
    window.settings.clear()
    window.settings.sync()
    window.deleteLater()


def opened(model):
    window = MainWindow(model)
    window.setWindowState(Qt.WindowState.WindowNoState)
    window.resize(1366, 730)
    window.show()
    return window


@pytest.fixture
def welcome(app, qtbot, model, no_portaudio):
    """Makes users, each with a window of their own in which nothing is open yet."""
    users = []

    def welcome():
        users.append(User(opened(model), qtbot))
        return users[-1]

    yield welcome
    for user in users:
        shut(user.window)
        user.leave()


@pytest.fixture
def newcomer(welcome):
    return welcome()


@pytest.fixture(scope="session")
def shared_window(app, loaded_model):
    """Setting up a window's renderer takes seconds, so most tests share one. Also holds the project it began with."""
    shared_window = SimpleNamespace(window=opened(loaded_model), project=None)
    yield shared_window
    shut(shared_window.window)


@pytest.fixture
def user(shared_window, qtbot, model, no_portaudio):
    """A user of the shared window as it starts: the sample line on the default head."""
    window, user = shared_window.window, User(shared_window.window, qtbot)
    if shared_window.project:
        window.document.saved = window.document.project
        window.project_controller.new()
        window.document.begin(shared_window.project, shared_window.project)
    else:
        window.opener.start([])
    window.mapping.edit.setChecked(False)
    window.timeline.widget.requests.curves_wanted.emit([("jawOpen", "add")])
    window.timeline.menus.curves.setChecked(False)
    window.dock_layout.reset.trigger()
    user.wait()
    assert user.document.variant and user.document.sound and user.document.puppet, user.notice()
    shared_window.project = user.document.project
    user.activate(window)
    user.viewport.setFocus()
    yield user
    window.document.playing = False
    window.document.commit()
    for worker in window.findChildren(Worker):
        worker.drop()
    for dialog in (*window.findChildren(QDialog), *window.findChildren(QMenu)):
        dialog.close()
    user.leave()


@pytest.fixture
def window(user):
    return user.window


@pytest.fixture
def record(sample, tmp_path):
    """Writes the start of the sample line, after some silence, as a new recording."""

    def record(name, seconds=2, silence=0):
        speech, rate = soundfile.read(sample)
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        soundfile.write(path, np.r_[np.zeros(round(silence * rate)), speech[: round(seconds * rate)]], rate)
        return path

    return record
