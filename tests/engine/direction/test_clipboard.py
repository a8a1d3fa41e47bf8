from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipwright.engine import Draw
from lipwright.engine.direction import Curve, Direction, Key
from lipwright.engine.direction.clipboard import copy_keys, copy_pose, copy_range, paste
from lipwright.engine.face.channels import VISEMES
from lipwright.engine.layers.generation import generate
from lipwright.engine.layers.performance import Performance

TIMES = np.arange(0.005, 10, 0.01)
KEYS = st.builds(
    Key, st.integers(0, 20).map(lambda n: n / 2), st.floats(-20, 20), st.sampled_from(["smooth", "linear", "step"])
)
CURVES = st.lists(KEYS, min_size=1, max_size=6).map(lambda keys: Curve(tuple(keys)))


@given(source=CURVES, target=CURVES)
def test_a_pasted_range_has_its_shape_and_the_rest_keeps_its_own(source, target):
    copied = copy_range(Direction().with_curve("head_yaw", source), 1.25, 3)
    pasted = paste(Direction().with_curve("head_yaw", target), copied, 5.25).curve("head_yaw")
    inside, outside = TIMES[(TIMES > 5.25) & (TIMES < 7)], TIMES[(TIMES < 5.05) | (TIMES > 7.2)]
    assert pasted.at(inside) == pytest.approx(source.at(inside - 4), abs=1e-6)
    assert pasted.at(outside) == pytest.approx(target.at(outside), abs=1e-6)


def test_a_pasted_hand_edit_is_not_joined_to_distant_ones():
    direction = Direction().with_key("jawOpen", 1, 0.5, "override").with_key("jawOpen", 1.2, 0.2, "override")
    pasted = paste(direction, copy_keys(direction), 5).curve("jawOpen", "override")
    values, weights = pasted.edit_at(np.array([1.1, 3, 5.1]))
    assert weights.tolist() == [1, 0, 1] and values[2] == pytest.approx(values[0])


def test_a_pasted_mix_replaces_the_emotions_there():
    pasted = paste(Direction().with_value("anger", 1), copy_range(Direction().with_value("joy", 1), 0, 1), 3)
    assert [pasted.emotions(time) for time in (2, 3.5, 5)] == [{"anger": 1}, {"joy": 1}, {"anger": 1}]


def test_a_held_pose_holds_its_viseme_and_the_head_turns_to_it_slowly(performer, speech):
    curves = generate(performer, speech, Draw())
    turned, plain = (Performance(curves, Direction().with_value("head_yaw", yaw)) for yaw in (25, 0))
    pose = copy_pose(turned, curves["ou"].argmax() / 50)
    take = Performance(curves, paste(Direction(), pose, 3, 4, partial(copy_pose, plain))).baked()
    assert {VISEMES[index] for index in take[VISEMES][150:200].argmax(axis=1)} == {"ou"}
    assert take["headYaw"][175] > 15 and np.abs(np.diff(take["headYaw"])).max() < 2.5
