"""Drawing the default head. On software GL, 30 frames a second leaves 33 ms for each."""

from fractions import Fraction
from itertools import cycle

import pytest

from lipwright.engine.characters import load_puppet
from lipwright.engine.renderer.offscreen import Offscreen


@pytest.mark.parametrize("size", [(960, 720), (1920, 1080)], ids=str)
def test_deform_draw_and_read_back_a_frame(benchmark, talking_take, size):
    puppet = load_puppet()
    poses, frames = puppet.pose(talking_take, range(60), Fraction(30)), cycle(range(60))
    with Offscreen(puppet, *size) as screen:
        benchmark.pedantic(lambda: screen.render(poses, next(frames)), rounds=60, warmup_rounds=3)


def test_first_frame(benchmark):
    puppet = load_puppet()

    def first_frame():
        with Offscreen(puppet, 960, 720) as screen:
            screen.render(puppet.rest(), 0)

    benchmark.pedantic(first_frame, rounds=3)
