"""What directing costs, on a line and on an hour."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

from lipwright.engine.audio.recording import load_recording
from lipwright.engine.characters import load_puppet
from lipwright.engine.direction import Direction, Gesture
from lipwright.engine.layers.generation import add_idle_motion, generate, resample
from lipwright.engine.layers.performance import Performance
from lipwright.engine.layers.variant_curves import VariantCurves
from lipwright.engine.models.draw import Draw
from lipwright.engine.models.speech import Speech

LENGTHS = {"line": 6, "hour": 3600}
MIX = Direction().with_emotions({"joy": 0.6, "amazement": 0.4})


@pytest.mark.parametrize("direction", [Direction(), MIX], ids=["plain", "two emotions"])
@pytest.mark.parametrize("length", LENGTHS)
def test_generate_and_direct_every_layer(benchmark, make_talking_take, length, direction):
    take = make_talking_take(LENGTHS[length])
    benchmark(lambda: Performance(add_idle_motion(take), direction).baked())


def test_a_slider_reaches_the_pose_of_a_heavily_keyed_hour(benchmark, make_talking_take):
    generated, puppet = add_idle_motion(make_talking_take(3600)), load_puppet()
    direction = MIX.with_value("lower_smoothing", 0.03)
    for time in range(0, 3600, 10):
        direction = direction.with_key("anger", time, time % 7 / 7).with_key("jawOpen", time, 0.1, "add")
        direction = direction.with_event(Gesture("nod", time, time + 1)).with_blink(time)
    values = itertools.cycle((0.2, 0.8))

    def slide():
        performance = Performance(generated, direction.with_value("anger", next(values), 1800))
        puppet.pose(performance, range(54_000, 54_001), Fraction(30))

    benchmark(slide)


@pytest.mark.parametrize("length", LENGTHS)
def test_resample_two_seconds(benchmark, performer, sample, length):
    line = performer.listen(load_recording(sample))
    variant, repeats = generate(performer, line, Draw()), LENGTHS[length] // 6
    duration = repeats * len(variant) / variant.rate
    speech = Speech(line.conditioning.repeat(1, repeats, 1), duration)
    generated = VariantCurves(np.tile(variant.values, (repeats, 1)), variant.rate, duration)
    benchmark(
        resample, performer, speech, generated, Draw(seed=1), MIX, float(duration / 2 - 1), float(duration / 2 + 1)
    )
