from functools import partial

import pytest
from PySide6.QtGui import QAction, QFont

from lipwright.engine.direction import CONTROLS
from lipwright.widgets.panels.controls import EmotionPanel, FacePanel, HeadPanel
from lipwright.widgets.slider import PADDING


def test_every_control_has_one_slider(qtbot):
    action = QAction()
    panels = (
        EmotionPanel(save=action, delete=action, detect=action, key=action, borrow=action, unborrow=action),
        HeadPanel(borrow=action, blink=action),
        FacePanel(),
    )
    for panel in panels:
        qtbot.addWidget(panel)

    shown = [name for panel in panels for name, layer in panel.sliders if layer == "control"]
    assert sorted(shown) == sorted(CONTROLS)


@pytest.mark.parametrize("points", [10, 14])
def test_no_title_is_cut_off_in_the_narrowest_panel_with_a_scroll_bar(qapp, qtbot, request, points):
    request.addfinalizer(partial(qapp.setFont, qapp.font()))
    qapp.setFont(QFont(qapp.font().family(), points))
    qtbot.addWidget(panel := FacePanel())
    panel.resize(1, 100)
    panel.show()
    qapp.processEvents()

    for slider in panel.sliders.values():
        title = slider.control.title
        assert slider.bar.width() >= PADDING + slider.bar.fontMetrics().horizontalAdvance(title), title
        assert slider.mapTo(panel, slider.rect().topRight()).x() < panel.width(), title
