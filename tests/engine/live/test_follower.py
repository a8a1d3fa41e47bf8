"""The live face, from sound that arrives in pieces."""

from fractions import Fraction

import numpy as np
import pytest

from lipwright.engine.audio.recording import load_recording
from lipwright.engine.characters import load_puppet
from lipwright.engine.direction import EMOTIONS, Direction
from lipwright.engine.direction.emotions import emotion
from lipwright.engine.face.channels import COLUMN, HEAD, columns
from lipwright.engine.face.reference import lip_gap
from lipwright.engine.face.take import Take
from lipwright.engine.layers.idle import add_idle_motion
from lipwright.engine.live.follower import DELAY, Follower
from lipwright.engine.live.plan import BUFFER, Plan
from lipwright.engine.live.slider_keys import keyed
from lipwright.engine.models.draw import Draw

RATE = Fraction(50)
PLAIN = Direction()


def row(moment, direction=PLAIN):
    take, number, _ = moment.frame(direction, RATE)
    return take.rows(range(number, number + 1))[0]


def test_the_live_mouth_is_the_one_that_the_whole_line_gets(performer, sample):
    follower, recording, gaps = Follower(performer, Draw()), load_recording(sample), []
    for frame in range(120):
        follower.hear(recording.samples[320 * frame : 320 * (frame + 1)])
        gaps.append(row(follower.show((frame - 4) / 50 + DELAY)))
    take = performer.perform(performer.listen(recording))
    live, whole = lip_gap(np.array(gaps))[4:], lip_gap(take.values)
    spoken = 5 + np.flatnonzero(take["sil"][5:111] < 0.5)  # Live, a pause cannot be told from the end of the line.
    by_lag = {lag: np.corrcoef(live[spoken], whole[spoken - lag])[0, 1] for lag in (-2, 0, 2)}
    assert by_lag[0] == max(by_lag.values()) > 0.8 and live.min() >= 0


def test_hiss_leaves_the_lips_shut_and_a_direction_acts_at_once(performer):
    follower = Follower(performer, Draw())
    follower.hear(0.01 * np.random.default_rng(0).standard_normal(70 * 16_000))  # As after the machine has slept.
    plain, glad = row(follower.show(70)), row(follower.show(70), Direction().with_emotions({"joy": 1}))
    assert lip_gap(plain[None])[0] < 1.5 and glad[COLUMN["mouthSmileLeft"]] > plain[COLUMN["mouthSmileLeft"]] + 0.3
    assert len(load_puppet().pose(*follower.show(70).frame(PLAIN, RATE).arguments)) == 1


def test_a_style_acts_on_the_next_frames(performer, sample):
    sound, shown = load_recording(sample).samples, []
    for style in performer.styles[:2]:
        follower = Follower(performer, Draw())
        follower.hear(sound[:16_000])
        follower.draw = Draw(style.name)
        follower.hear(sound[16_000:22_400])
        shown.append(lip_gap(np.array([row(follower.show(time + DELAY)) for time in (0.8, 1.1, 1.2, 1.3)])))
    assert shown[0][0] == shown[1][0] and np.abs(shown[0] - shown[1]).max() > 0.3


def test_idle_motion_goes_on_smoothly_as_time_starts_again(make_talking_take):
    speech, plan, shown = make_talking_take(70), Plan(), []
    for frames in range(BUFFER - 1100, BUFFER + 100, 4):
        plan.revise(Take(speech.values[frames - 24 : frames], RATE, 24 / RATE), frames, Draw())
        shown += [row(plan.show(frame / 50)) for frame in range(frames - 6, frames - 2)]
    shown = np.array(shown)
    assert np.allclose(shown[:, COLUMN["aa"]], speech["aa"][BUFFER - 1106 : BUFFER + 94])
    head = shown[:, columns(HEAD)]
    offline = add_idle_motion(speech, start=0).take[HEAD][BUFFER - 1106 : BUFFER + 94]
    jerk, usual = (np.abs(np.diff(angles, 2, axis=0)).max() for angles in (head, offline))
    assert np.ptp(head, axis=0).min() > 1.5 and jerk < 1.1 * usual
    assert np.abs(np.diff(shown[:, COLUMN["eyeYawLeft"]])).max() > 0.5


def test_the_predicted_effort_reaches_the_face(make_talking_take):
    whisper, plan = make_talking_take(0.48).with_curves({"effort": -0.8}), Plan()
    plan.revise(whisper, 24, Draw())
    assert row(plan.show(0.4))[COLUMN["effort"]] == pytest.approx(-0.8)


def test_a_silent_face_blinks_with_lids_that_never_jump():
    plan, lids = Plan(), []
    for frames in range(24, 1500, 4):
        plan.revise(Take.resting(24 / RATE, RATE), frames, Draw())
        take, last, _ = plan.show((frames - 2) / 50).frame(PLAIN, RATE)
        lids.extend(take.rows(range(last - 4, last))[:, COLUMN["eyeBlinkLeft"]])
    assert 5 <= np.sum(np.diff(np.array(lids) > 0.9, prepend=False)) / 2 <= 15
    assert np.abs(np.diff(lids)).max() < 0.5


def test_no_breath_is_cut_when_time_starts_again():
    assert all(emotion(name).manner.breath_rate * BUFFER / 50 % 60 == 0 for name in EMOTIONS)


def test_sliders_moved_while_recording_become_keys():
    start = Direction().with_key("anger", 0, 0).with_key("anger", 2, 1).with_key("jawOpen", 1, 1, "add").held_at(1)
    assert start == Direction().with_value("anger", 0.5) == keyed([(0, start)])
    drag = [(2 + step / 60, start.with_value("joy", step / 60)) for step in range(61)]
    direction = keyed([(0, start), *drag, (5, start)])
    values = [direction.value("joy", time) for time in (0, 1.9, 2.5, 4.8, 5.2)]
    assert values == pytest.approx([0, 0, 0.5, 1, 0], abs=0.03) and len(direction.curve("joy").keys) < 9
    assert not direction.curve("anger").keys and direction.value("anger") == 0.5
