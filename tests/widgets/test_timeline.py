import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from lipwright.widgets.timeline import Timeline, clock_text
from lipwright.widgets.waveform import Waveform


@pytest.fixture
def timeline(qtbot):
    """An hour long."""
    timeline = Timeline()
    qtbot.addWidget(timeline)
    timeline.resize(800, 120)
    timeline.set_waveform(Waveform(np.ones(360_000, np.float32), 100))
    with qtbot.waitExposed(timeline):
        timeline.show()
    return timeline


def test_zoom_holds_the_point_under_the_pointer_and_pan_follows_it(timeline, qtbot):
    under = timeline.time_at(200)
    QTest.wheelEvent(timeline.windowHandle(), QPoint(200, 60), QPoint(0, 960))
    qtbot.waitUntil(lambda: np.ptp(timeline.span()) < 250)
    assert timeline.time_at(200) == pytest.approx(under)

    QTest.mousePress(timeline.viewport(), Qt.MouseButton.RightButton, pos=QPoint(200, 60))
    QTest.mouseMove(timeline.viewport(), QPoint(500, 60))
    QTest.mouseRelease(timeline.viewport(), Qt.MouseButton.RightButton, pos=QPoint(500, 60))
    assert timeline.time_at(500) == pytest.approx(under)

    timeline.zoom(1e9)
    assert np.ptp(timeline.span()) == pytest.approx(0.1)
    timeline.zoom(1e-9)
    assert timeline.span() == pytest.approx((0, 3600), abs=30)


def test_the_view_follows_the_playhead(timeline):
    timeline.zoom(100)
    for seconds in (10, 50, 3000, 0):
        timeline.set_playhead(seconds)
        assert timeline.span()[0] <= seconds <= timeline.span()[1] < timeline.span()[0] + 37


@pytest.mark.parametrize(("seconds", "text"), [(0, "0:00.00"), (59.999, "1:00.00"), (3723.5, "1:02:03.50")])
def test_clock_text(seconds, text):
    assert clock_text(seconds) == text
