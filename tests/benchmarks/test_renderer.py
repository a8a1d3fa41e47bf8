"""Drawing the default head. On software GL, 30 frames a second leaves 33 ms for each."""

from fractions import Fraction
from itertools import cycle

import pytest

from lipwright.engine.characters import load_puppet
from lipwright.engine.renderer import shadows
from lipwright.engine.renderer.camera import Camera
from lipwright.engine.renderer.look import Look
from lipwright.engine.renderer.offscreen import Offscreen


@pytest.mark.parametrize("draft", [True, False], ids=["draft", "smooth"])
@pytest.mark.parametrize("size", [(160, 220), (960, 720), (1920, 1080)], ids=str)
def test_deform_draw_and_read_back_a_frame(benchmark, talking_take, size, draft):
    puppet = load_puppet()
    camera, look = Camera.framing(puppet.face_bounds), Look(draft=draft)
    poses, frames = puppet.pose(talking_take, range(60), Fraction(30)), cycle(range(60))
    with Offscreen(puppet, *size) as screen:
        benchmark.pedantic(lambda: screen.raw(poses, next(frames), camera, look), rounds=60, warmup_rounds=3)


@pytest.mark.parametrize("seen_before", [False, True])
def test_first_frame(benchmark, monkeypatch, tmp_path_factory, seen_before):
    puppet = load_puppet()

    def first_frame():
        with Offscreen(puppet, 960, 720) as screen:
            screen.render(puppet.rest(), 0)

    def forget():
        monkeypatch.setattr(shadows, "FOLDER", tmp_path_factory.mktemp("shadows"))

    benchmark.pedantic(first_frame, setup=None if seen_before else forget, rounds=3, warmup_rounds=1)
