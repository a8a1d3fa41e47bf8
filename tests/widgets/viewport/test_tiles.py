from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QRect, QSize

from lipwright.widgets.viewport.tiles import grid


@given(st.integers(3, 9), st.integers(280, 4000), st.integers(220, 2200))
def test_tiles_are_equal_apart_and_inside_the_room(count, width, height):
    areas = grid(count, QSize(width, height))
    assert len(areas) == count
    assert all(
        area.size() == areas[0].size() and QRect(QPoint(), QSize(width, height)).contains(area) for area in areas
    )
    assert not any(one.intersects(other) for one, other in combinations(areas, 2))
    assert count * areas[0].width() * areas[0].height() > width * height * 0.5
