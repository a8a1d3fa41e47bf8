"""Variants made without the model, so that these tests say nothing about its weights."""

import numpy as np
import pytest
from hypothesis import strategies as st

from lipwright.engine.direction import CONTROLS, GESTURES, Correction, Direction, Gesture, control
from lipwright.engine.face.channels import CHANNELS, SHAPES, VISEMES
from lipwright.engine.layers.idle import add_idle_motion


@pytest.fixture(scope="session")
def make_sampled(make_talking_take):
    """Imitate a model's take: "ba boo" at uneven loudness, resting from 3.25 s to 4.75 s of every five."""

    def make(seconds):
        take = make_talking_take(seconds)
        speaking = np.abs(take.times % 5 - 4) > 0.75
        spoken = ("jawOpen", "mouthPucker", "mouthFunnel", "PP", "aa", "ou")
        curves = {name: take[name] * speaking * (name in spoken) for name in CHANNELS}
        loudness = take["loudness"] * speaking * (0.8 + 0.2 * np.sin(2.2 * take.times))
        return take.with_curves(curves | {"sil": ~speaking, "loudness": loudness})

    return make


@pytest.fixture(scope="session")
def generated(make_sampled):
    return add_idle_motion(make_sampled(10))


@pytest.fixture(scope="session")
def directions():
    """A strategy for any direction of a ten-second line, with keys on the layers that it is given."""
    times, shares = st.floats(-1, 11), st.floats(0, 1)
    names = {"control": CONTROLS, "add": CHANNELS, "override": CHANNELS}

    @st.composite
    def build(draw, layers=("control", "expression", "gain", "offset", "add", "override")):
        direction = Direction()
        for layer in draw(st.lists(st.sampled_from(("control", "control", *layers)), max_size=10)):
            name = draw(st.sampled_from(tuple(names.get(layer, SHAPES))))
            limits = control(name, layer)
            values = shares.map(lambda share, limits=limits: limits.high - share * (limits.high - limits.low))
            direction = direction.with_value(name, draw(values), layer=layer)
            for time in draw(st.lists(times, max_size=3 * limits.keyable)):
                direction = direction.with_key(name, time, draw(values), layer)
        for time in draw(st.lists(times, max_size=2)):
            direction = direction.with_event(Gesture(draw(st.sampled_from(tuple(GESTURES))), time, time + 1))
            direction = direction.with_blink(time + 0.5).without_blink(10 - time)
        for time in draw(st.lists(times, max_size=2)):
            direction = direction.with_emphasis(time, time + 0.4, 2 * draw(shares) - 1)
        if "override" in layers and draw(st.booleans()):
            time, by = draw(times), draw(shares) - 0.5
            direction = direction.with_retiming((time, time + 0.1), (time + by, time + by + 0.2))
        if "override" in layers and draw(st.booleans()):
            time = draw(times)
            direction = direction.with_event(Correction(draw(st.sampled_from(VISEMES)), time, time + 0.1))
        return direction

    return build
