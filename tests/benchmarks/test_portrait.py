"""Drawing and encoding 50 frames of a portrait. 5 frames a second leaves 10 s for them."""

import pytest
from PIL import Image

from lipwright.engine.capture.footage import Footage
from lipwright.engine.video.drive import DrivingSignal


@pytest.mark.parametrize("size", [(360, 288), (1280, 1024), (1920, 1536)], ids=str)
def test_fifty_frames(benchmark, landmarker, shared, make_talking_take, tmp_path, size):
    """A GRID frame, enlarged."""
    pytest.importorskip("cv2")
    from lipwright.engine.video.portrait import Portrait
    from lipwright.engine.video.writer import write_video

    [picture] = Footage(shared / "data/grid/s1/bbaf5a.mp4").frames([3])
    Image.fromarray(picture).resize(size).save(tmp_path / "photo.png")
    drive = DrivingSignal(make_talking_take(2).with_curves({"headYaw": 8}))
    benchmark.pedantic(
        write_video, (Portrait(tmp_path / "photo.png", device="cpu"), drive, tmp_path / "out.mp4"), rounds=2
    )
