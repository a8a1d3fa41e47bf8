import av
import numpy as np
import pytest

from lipwright.engine import LipwrightError, animate


def test_a_scenes_video_cuts_to_whoever_talks(saved, tmp_path):
    def film(**options):
        (path,) = animate(saved, tmp_path / "talk.mp4", fps=1, range=(1, 5), size=(64, 64), **options)
        with av.open(str(path)) as video:
            assert video.streams.audio
            return np.array([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)], int)

    differences = abs(film() - film(view="ben")).mean(axis=(1, 2, 3))
    assert differences[0] > 3 * differences[-1]


@pytest.mark.parametrize(
    ("name", "view", "message"),
    [("a.mp4", "Cy", "choose from cuts, two-shot, Ann, Ben"), ("a.fbx", "cuts", "a video"), ("a", "cuts", "one video")],
)
def test_a_view_that_cannot_be_filmed_is_refused(saved, tmp_path, name, view, message):
    with pytest.raises(LipwrightError, match=message):
        animate(saved, tmp_path / name, view=view)
