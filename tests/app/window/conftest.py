"""The real window with the real model, and a user to click and type in it."""

import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from lipwright.app.window import MainWindow, application
from lipwright.app.window.model import Model
from lipwright.app.window.worker import Worker

LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class GatedModel(Model):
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
        self.window, self.document, self.view = window, window.document, window.view
        self.questions = []
        self._qtbot = qtbot

    def until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    def wait(self):
        """Until all work is done and drawn."""
        self.until(
            lambda: not any(job.busy for job in [*self.window.findChildren(Worker), self.view.viewport.renderer])
        )

    def activate(self, window):
        window.activateWindow()
        self.until(window.isActiveWindow)

    def press(self, keys):
        self.activate(self.window)
        QTest.keySequence(self.window.focusWidget(), keys)

    def click(self, widget, point=None):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, NO_KEY, point or QPoint(8, widget.height() // 2))

    def click_row(self, rows, item, tick=False):
        rows.scrollToItem(item)
        area = rows.visualItemRect(item)
        self.click(rows.viewport(), QPoint(area.left() + 12, area.center().y()) if tick else area.center())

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
        target = on or self.view.viewport
        point = target.mapTo(target.window(), target.rect().center())
        offer = (Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.ShiftModifier)
        for event in (QDragEnterEvent(QPointF(point), *offer), QDropEvent(QPointF(point), *offer)):
            QApplication.sendEvent(target.window().windowHandle(), event)
            assert event.isAccepted() and event.dropAction() == Qt.DropAction.CopyAction

    def will_answer(self, *answers):
        """To the coming questions, in turn: a button's text, or the path that a file dialog gets."""
        answers, timer = list(answers), QTimer(self.window)

        def answer():
            if (box := QApplication.activeModalWidget()) is None:
                return
            if isinstance(box, QFileDialog):
                box.findChild(QLineEdit).setText(str(answers.pop(0)))
                box.accept()
            else:
                self.questions.append(box.text())
                self.click({button.text(): button for button in box.buttons()}[answers.pop(0)])
            if not answers:
                timer.stop()

        timer.timeout.connect(answer)
        timer.start(10)

    def picture(self):
        """What the viewport shows, as rows of RGB."""
        self.wait()
        image = self.view.viewport.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)

    def notice(self):
        return self.view.notice.sentence.text() if self.view.notice.isVisible() else ""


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


@pytest.fixture
def newcomer(app, qtbot, model, no_portaudio):
    """Sits before a window in which nothing is open yet."""
    window = MainWindow(model)
    window.resize(1100, 720)
    window.show()
    user = User(window, qtbot)
    yield user
    if rig := window.document.rig:
        window.document.keep_mapping(Path(), rig.mapping)  # Or closing would ask about it.
    for worker in window.findChildren(Worker):
        worker.drop()
    assert window.close() and window.finish(60)
    window.deleteLater()


@pytest.fixture
def user(newcomer):
    """Sits before the window as it starts: the sample line on the default head."""
    newcomer.window.opener.open([], or_sample=True)
    newcomer.wait()
    assert newcomer.document.take and newcomer.document.puppet, newcomer.notice()
    return newcomer
