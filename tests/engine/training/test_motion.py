import numpy as np
import pytest

from lipwright.engine.audio.recording import load_recording
from lipwright.engine.capture.motion_statistics import motion_statistics
from lipwright.engine.progress import silently
from lipwright.engine.training.evaluation import references
from lipwright.engine.training.evaluation.evaluate import basis
from lipwright.engine.training.evaluation.motion import motion_figures


@pytest.mark.parametrize("rate", [50, 60])
def test_the_statistics_of_a_known_motion(make_talking_take, rate):
    take = make_talking_take(30, rate)
    take = take.with_curves({"headYaw": 10 * np.sin(2 * np.pi * take.times / 3), "headPitch": 5, "headRoll": 0})
    statistics = motion_statistics(take)
    assert statistics[:4] == pytest.approx((10 / 2**0.5, 0, 0, 40 / 3), rel=0.02, abs=1e-4) and statistics.blinks == 30


def test_the_figures_tell_a_still_speaker_from_ours(performer, sample, make_talking_take):
    recording = load_recording(sample)
    still = make_talking_take(6).with_curves(dict.fromkeys(("headYaw", "headPitch", "headRoll"), 0))
    figures = dict(motion_figures(performer, [references.FilmedClip(recording, still)], silently))
    assert figures["tracked face: head speed (deg/s)"] == 0 and figures["motion: head speed (deg/s)"] > 4
    assert np.isfinite(list(figures.values())).all() and set(map(basis, figures)) == {"baseline", "made by a rule"}


def test_the_head_and_the_eyes_move_as_peoples_do(performer, shared):
    film = references.film(shared / "data", "validation")
    figures = dict(motion_figures(performer, film, silently))
    head = ("yaw deviation (deg)", "pitch deviation (deg)", "roll deviation (deg)", "head speed (deg/s)")
    lengths = (f"blink length, {share}th percentile (ms)" for share in (10, 50, 90))
    coupled = ("roll with yaw", "head speed at blinks over its mean")
    for name in (*head, *lengths, *coupled, "lid deviation", "brow deviation"):
        assert figures[f"motion: {name}"] == pytest.approx(figures[f"tracked face: {name}"], rel=0.25), name
