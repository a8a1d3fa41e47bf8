from itertools import combinations

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lipwright.engine.direction import EMOTIONS, Direction
from lipwright.engine.face.channels import HEAD, SHAPES
from lipwright.engine.face.reference import lip_gap, lip_width
from lipwright.engine.layers.idle import add_idle_motion
from lipwright.engine.layers.performance import Performance


def with_emotions(generated, **mix):
    return Performance(generated, Direction().with_emotions(mix)).baked()


def test_any_two_mean_faces_lie_apart(generated):
    faces = [with_emotions(generated, **mix)[SHAPES].mean(axis=0) for mix in ({}, *({name: 1} for name in EMOTIONS))]
    assert min(np.linalg.norm(one - other) for one, other in combinations(faces, 2)) > 0.6


@given(st.dictionaries(st.sampled_from(EMOTIONS), st.floats(0, 1) | st.just(1.0)))
@example(mix={"fear": 1.0})
def test_no_mix_opens_a_closure_or_shuts_a_narrow_vowel(make_sampled, mix):
    take = make_sampled(5)
    generated = add_idle_motion(take.with_curves({"jawOpen": 0.3 * take["jawOpen"], "mouthFunnel": 0}))
    plain, emotional = (lip_gap(with_emotions(generated, **emotions)[SHAPES]) for emotions in ({}, mix))
    assert emotional[generated["PP"] == 1].max() < 1.1  # At rest it is 0.7 mm, and fear parts the lips most.
    assert emotional[plain >= 4].min() >= 4
    assert emotional.min() > -0.01


def test_a_smile_gives_way_to_rounding(generated):
    width = lip_width(with_emotions(generated, joy=1)[SHAPES])
    assert width[generated["ou"] == 1].max() < width[generated["aa"] == 1].min() - 8


def test_an_emotion_swells_with_the_voice(generated):
    sneer = with_emotions(generated, anger=1)["noseSneerLeft"]
    assert sneer[50] > sneer[200] + 0.2 > 0.6


def test_a_jaw_hangs_between_phrases(generated):
    assert lip_gap(with_emotions(generated, amazement=1)[SHAPES])[200] > 8


def test_emotions_change_the_manner(make_sampled):
    generated = add_idle_motion(make_sampled(300))
    blinks = {name: len(Performance(generated, Direction().with_value(name, 1)).blinks()) for name in EMOTIONS}
    assert blinks["fear"] > 2 * blinks["amazement"]
    angry, sad, winded = (with_emotions(generated, **{name: 1}) for name in ("anger", "sadness", "out_of_breath"))
    assert angry["jawOpen"].max() > 1.4 * sad["jawOpen"].max()
    assert (angry[HEAD].std(axis=0) > 2 * sad[HEAD].std(axis=0)).all()
    assert sad["eyePitchLeft"].mean() < -3
    assert np.ptp(winded["jawOpen"][185:215]) > 0.04


def test_keys_and_strength_scale_an_emotion(generated):
    keyed = Direction().with_key("disgust", 2, 0).with_key("disgust", 3, 1).with_value("emotion_strength", 0.5)
    take = Performance(generated, keyed).baked()
    assert take.values[:100] == pytest.approx(with_emotions(generated).values[:100], abs=1e-5)
    assert take["noseSneerLeft"][150:] == pytest.approx(with_emotions(generated, disgust=0.5)["noseSneerLeft"][150:])
