import pytest
from PySide6.QtGui import QIcon

from lipwright.widgets.theme import COLORS, apply_theme, icon


@pytest.mark.parametrize("color", [None, COLORS.accent])
def test_a_disabled_icon_is_as_faint_as_disabled_text(qapp, color):
    apply_theme(qapp)
    image = icon("remove", color).pixmap(48, QIcon.Mode.Disabled).toImage()
    pixels = [image.pixelColor(x, y) for x in range(image.width()) for y in range(image.height())]
    assert {pixel.name() for pixel in pixels if pixel.alpha() == 255} == {COLORS.faint}
