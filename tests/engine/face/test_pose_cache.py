from fractions import Fraction

import numpy as np

from lipwright.engine.characters import load_puppet
from lipwright.engine.face.pose_cache import PoseCache


def test_frames_in_any_order_are_those_of_the_puppet(talking_take):
    puppet, rate = load_puppet(), Fraction(30)
    whole, cache = puppet.pose(talking_take, range(60), rate), PoseCache(puppet, talking_take, rate)
    for frame in (5, 6, 8, 37, 38, 59, 40, 0, 1):
        np.testing.assert_allclose(cache[frame].weights[0], whole.weights[frame], atol=1e-6)
        np.testing.assert_allclose(cache[frame].rotations[0], whole.rotations[frame], atol=1e-6)
    assert cache[1] is cache[1]
