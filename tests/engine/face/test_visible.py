import pytest

from lipwright.engine.face.deformer import deformer_of
from lipwright.engine.face.mouth import Mouth
from lipwright.engine.face.visible import visible_gap


@pytest.mark.parametrize("amount", [0, 0.15, 0.3])
def test_the_hole_that_shows_is_as_tall_as_the_gap_between_the_lips(head, amount):
    deformer = deformer_of(head)
    mouth = Mouth.opened_by(deformer, opening := deformer.blend({"jawOpen": 1}))
    points = deformer.rest + amount * opening
    assert visible_gap(deformer, mouth, points) == pytest.approx(mouth.lips.gap(points[1]) / mouth.scale, abs=1)
