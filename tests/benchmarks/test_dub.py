"""Dubbing past tracking: decoding, drawing and encoding 100 frames. 25 frames a second leaves 4 s for them."""

import pytest

from lipwright.engine.capture.footage import Footage
from lipwright.engine.formats.common.movie import write_movie
from lipwright.engine.video.drive import DrivingSignal


@pytest.mark.parametrize("size", [(360, 288), (1280, 720), (1920, 1080)], ids=str)
def test_a_hundred_frames(benchmark, landmarker, shared, make_talking_take, tmp_path, size):
    """A GRID clip, enlarged: at 1080p its face is 550 pixels high."""
    cv2 = pytest.importorskip("cv2")
    from lipwright.engine.video.dub import Dubbing
    from lipwright.engine.video.writer import write_video

    clip, width = Footage(shared / "data/grid/s1/bbaf5a.mp4"), size[1] * 5 // 4
    margin = (size[0] - width) // 2
    enlarged = (cv2.resize(picture, (width, size[1]), interpolation=cv2.INTER_CUBIC) for picture in clip)
    framed = (cv2.copyMakeBorder(picture, 0, 0, margin, margin, cv2.BORDER_REPLICATE) for picture in enlarged)
    write_movie(tmp_path / "footage.mp4", framed, clip.rate)
    dubbing = Dubbing(tmp_path / "footage.mp4", device="cpu")
    benchmark.pedantic(write_video, (dubbing, DrivingSignal(make_talking_take(4)), tmp_path / "out.mp4"), rounds=2)


def test_adapting(benchmark, landmarker, shared, tmp_path):
    """On five clips of an unseen face. `extra_info` has the PSNR of a sixth, self-dubbed, before and after."""
    pytest.importorskip("cv2")
    from lipwright.engine.capture.solver import track
    from lipwright.engine.training.video.dub.adapt import adapted
    from lipwright.engine.training.video.dub.evaluate import self_dubbed
    from lipwright.engine.training.video.held_out import FilmedLine
    from lipwright.engine.video.dub import Dubbing

    *clips, held_out = sorted((shared / "data/grid/s33").glob("*.mp4"))[:6]
    write_movie(
        tmp_path / "footage.mp4", (picture for clip in clips for picture in Footage(clip)), Footage(held_out).rate
    )
    before, take = Dubbing(tmp_path / "footage.mp4", device="cpu"), track(held_out)
    after = benchmark.pedantic(adapted, (before,), rounds=1)
    other, line = Dubbing(held_out, device="cpu"), FilmedLine(None, take, take, (0.5, 2.5))
    for name, dubbing in {"before": before, "after": after}.items():
        benchmark.extra_info[name] = dict(self_dubbed(other, line, dubbing))["PSNR, from tracked take"]
