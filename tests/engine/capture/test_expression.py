import av
import pytest

from lipwright.engine.capture.expression import track_expression


@pytest.fixture
def clips(landmarker, shared):
    return {name: shared / "data/cremad/video" / f"1001_DFA_{name}_XX.flv" for name in ("HAP", "DIS")}


def test_a_smile_that_is_held_throughout_is_seen(clips):
    happy, disgusted = map(track_expression, clips.values())
    assert happy["mouthSmileLeft"].mean() > 0.5
    assert disgusted["browDownLeft"].mean() > 0.6 > 0.1 > happy["browDownLeft"].mean()


def test_a_photo_gives_its_expression_and_the_tilt_of_its_head(clips, tmp_path):
    with av.open(str(clips["HAP"])) as video:
        picture = [frame.to_image() for frame in video.decode(video=0)][28]
    picture.rotate(15).save(tmp_path / "photo.jpg")
    take = track_expression(tmp_path / "photo.jpg")
    assert take["headRoll"][0] == pytest.approx(15, abs=3)
    assert take["mouthSmileRight"][0] > 0.5
