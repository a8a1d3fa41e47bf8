"""What the procedural motion of a new ten-second line costs."""

import itertools

import numpy as np

from lipwright.engine.audio.pitch import pitch_track
from lipwright.engine.audio.recording import load_recording
from lipwright.engine.layers.articulation import articulated
from lipwright.engine.layers.idle import add_idle_motion, silent_motion
from lipwright.engine.models.styling.habits import habits_named


def test_pitch(benchmark, sample):
    benchmark(pitch_track, np.resize(load_recording(sample).samples, 160_000), 500, 50)


def test_articulation_and_idle_motion(benchmark, make_talking_take):
    take, habits, seeds = make_talking_take(10), habits_named("lively"), itertools.count()
    benchmark(lambda: add_idle_motion(articulated(take, habits), next(seeds), habits=habits))


def test_silence(benchmark):
    benchmark(silent_motion, range(180_000, 180_500))
