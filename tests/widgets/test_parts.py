import pytest
from PySide6.QtCore import Qt, QTimer

from lipwright.widgets.parts import ask


@pytest.mark.parametrize(
    ("key", "safe", "answer"),
    [(Qt.Key.Key_Return, True, "Save"), (Qt.Key.Key_Return, False, None), (Qt.Key.Key_Escape, True, None)],
)
def test_return_gives_only_an_answer_that_loses_nothing(qapp, qtbot, key, safe, answer):
    QTimer.singleShot(0, lambda: qtbot.keyClick(qapp.activeModalWidget(), key))
    assert ask(None, "Save the changes?", "Save", "Discard", safe=safe) == answer
