from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile

from lipwright.app.cli import main
from lipwright.engine.capture import landmarker as landmarking
from lipwright.engine.capture.geometry import LANDMARKS
from lipwright.engine.capture.mouth import closed_mouth, measurements, solve_mouth
from lipwright.engine.capture.solver import track
from lipwright.engine.characters import load_puppet
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face import reference
from lipwright.engine.face.channels import COLUMN, HEAD, SHAPES
from lipwright.engine.formats import ExportOptions, export, read_take
from lipwright.engine.formats.common.movie import write_movie


def measured(weights):
    return measurements({name: reference.part(name)[0] + reference.offsets(name, weights) for name in LANDMARKS})


def follows(one, other):
    return np.corrcoef(one, other)[0, 1]


def test_the_solver_gives_back_the_gap_and_the_width(talking_take):
    weights = talking_take[SHAPES]
    solved = solve_mouth(measured(weights), closed_mouth(measured(weights)))
    assert np.abs(reference.lip_gap(solved) - reference.lip_gap(weights)).max() < 0.5
    assert np.abs(reference.lip_width(solved) - reference.lip_width(weights)).max() < 0.5
    assert 0 <= solved.min() <= solved.max() <= 1
    assert (solved[:, COLUMN["mouthClose"]] <= solved[:, COLUMN["jawOpen"]]).all()


def test_a_mouth_that_never_closes_is_not_taken_for_closed():
    weights = np.zeros((10, len(SHAPES)))
    weights[:, COLUMN["jawOpen"]] = 0.4
    solved = solve_mouth(measured(weights), closed_mouth(measured(weights)))
    assert solved[:, COLUMN["jawOpen"]] == pytest.approx(0.4, abs=0.04)


def test_a_film_of_our_own_head_is_tracked_with_the_right_sides_and_signs(landmarker, talking_take, tmp_path):
    times = talking_take.times
    acted = talking_take.with_curves(
        {"eyeBlinkRight": 0, "eyeYaw": 20 * np.sin(4 * times), "headRoll": 8 * np.sin(5 * times)}
    )
    export(acted, tmp_path / "film.mp4", load_puppet(), ExportOptions(fps=15))
    tracked = track(tmp_path / "film.mp4").at(times)
    for name in (*HEAD, "eyeYawLeft"):
        assert follows(tracked[:, COLUMN[name]], acted[name]) > 0.6, name
    assert follows(reference.lip_gap(tracked[:, : len(SHAPES)]), reference.lip_gap(acted[SHAPES])) > 0.85
    wink = tracked[acted["eyeBlinkLeft"].argmax()]
    assert wink[COLUMN["eyeBlinkLeft"]] > wink[COLUMN["eyeBlinkRight"]]


def test_a_real_face_shuts_and_opens(landmarker, shared, capfd):
    gap = reference.lip_gap(track(shared / "data" / "grid" / "s1" / "bbaf2n.mp4")[SHAPES])
    assert gap[:10].max() < 1.5 < 8 < gap.max()
    assert not capfd.readouterr().err


def test_a_small_face_in_a_wide_shot_of_wide_pixels_is_tracked_as_a_close_one(landmarker, shared, tmp_path):
    from lipwright.engine.capture.footage import Footage

    close = list(Footage(shared / "data/grid/s1/bbaf2n.mp4").frames(range(20, 36)))
    write_movie(tmp_path / "close.mp4", close, Fraction(25))
    with av.open(tmp_path / "wide.mp4", "w") as container:
        stream = container.add_stream("libx264", 25, {"preset": "ultrafast"})
        stream.width, stream.height, stream.codec_context.sample_aspect_ratio = 960, 720, Fraction(4, 3)
        for picture in close:
            wide = np.pad(picture, ((200, 232), (700, 220), (0, 0)), "edge")
            container.mux(stream.encode(av.VideoFrame.from_ndarray(wide, "rgb24").reformat(960, 720)))
        container.mux(stream.encode())
    gaps = [reference.lip_gap(track(tmp_path / name)[SHAPES]) for name in ("close.mp4", "wide.mp4")]
    assert follows(*gaps) > 0.95 and gaps[1].std() == pytest.approx(gaps[0].std(), rel=0.1)


def test_a_damaged_tracker_file_is_named(monkeypatch, sample):
    pytest.importorskip("mediapipe")
    monkeypatch.setenv("LIPWRIGHT_FACE_LANDMARKER", str(sample))
    with pytest.raises(LipwrightError, match="is not the face tracker"), landmarking.landmarker():
        pass


def test_the_command_writes_the_take_and_its_sound(landmarker, shared, tmp_path):
    assert main(["track", str(shared / "data/grid/s1/bbaf2n.mp4"), "-o", str(tmp_path / "a.take"), "--with-audio"]) == 0
    take = read_take(tmp_path / "a.take")
    assert float(take.duration) == pytest.approx(soundfile.info(tmp_path / "a.wav").duration, abs=0.1)
    assert np.ptp(take["jawOpen"]) > 0.1


def test_a_recording_has_no_picture(landmarker, sample):
    with pytest.raises(LipwrightError, match="no picture"):
        track(sample)
