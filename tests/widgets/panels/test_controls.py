from functools import partial

import pytest
from PySide6.QtGui import QFont

from lipwright.widgets.panels.controls import FacePanel
from lipwright.widgets.slider import PADDING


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
