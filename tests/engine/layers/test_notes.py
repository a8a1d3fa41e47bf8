"""Retiming, snap, emphasis and the mouth's sliders."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipwright.engine.characters import load_puppet
from lipwright.engine.direction import Direction
from lipwright.engine.errors import LipwrightError
from lipwright.engine.face.channels import HEAD, MOUTH, SHAPES, UPPER_FACE, VISEMES
from lipwright.engine.face.mapping import Mapping
from lipwright.engine.face.puppet import Puppet
from lipwright.engine.face.reference import lip_gap, lip_width
from lipwright.engine.layers.idle import add_idle_motion
from lipwright.engine.layers.performance import Performance

PLAIN = Direction()


@pytest.fixture(scope="module")
def flowing(make_talking_take):
    """A mouth that never holds still. Each closure lasts one frame, at 0.2, 0.6, 1.0 and so on."""
    take = make_talking_take(4)
    parted = np.abs(np.cos(2.5 * np.pi * take.times))
    curves = {"jawOpen": 0.6 * parted, "mouthPucker": 0.3 * parted, "mouthFunnel": 0, "mouthUpperUp": 0.3 * parted}
    shut = parted < 0.1
    return add_idle_motion(take.with_curves(dict.fromkeys(VISEMES, 0) | curves | {"PP": shut, "aa": ~shut}))


def baked(generated, direction):
    return Performance(generated, direction).baked()


def closures(take):
    closed = lip_gap(take.values) < 2.5
    return take.times[np.flatnonzero(closed & ~np.roll(closed, 1))]


@settings(max_examples=30)
@given(by=st.floats(-0.25, 0.25), smoothing=st.sampled_from([0, 0.05]))
def test_a_moved_closure_stays_one_closure_and_moves_no_other(flowing, by, smoothing):
    plain = PLAIN.with_value("lower_smoothing", smoothing)
    name, (start, end) = Performance(flowing, plain).viseme_at(1.8)
    before, after = baked(flowing, plain), baked(flowing, plain.with_retiming((start, end), (start + by, end + by)))
    assert name == "PP" and closures(after) == pytest.approx(closures(before) + by * (np.arange(10) == 4), abs=0.041)
    assert (after[(*HEAD, *UPPER_FACE)] == before[(*HEAD, *UPPER_FACE)]).all()
    assert after.values[:70] == pytest.approx(before.values[:70], abs=1e-6)


def test_a_viseme_that_is_moved_back_leaves_no_trace():
    assert PLAIN.with_retiming((1, 1.1), (0.9, 1)).with_retiming((0.9, 1), (1, 1.1)) == PLAIN
    with pytest.raises(LipwrightError, match="must end after it starts"):
        PLAIN.with_retiming((1, 1.1), (1, 0.9))


@pytest.mark.parametrize("mapping", [None, Mapping({"aa": {"jawOpen": 0.6}})], ids=["shapes", "visemes"])
def test_snap_holds_poses_and_keeps_every_syllable(flowing, mapping):
    puppet, held = Puppet(load_puppet().character, mapping), []
    for snap in (0, 0.5, 1):
        poses = puppet.pose(Performance(flowing, PLAIN.with_value("snap", snap)), range(96), Fraction(24))
        gap = puppet.lip_gap(poses)
        held.append(np.median(np.abs(np.diff(gap))))
        assert (np.diff((gap < 2.5).astype(int)) == 1).sum() == 10
    assert held[2] < 0.1 * held[0] and held[1] < 0.8 * held[0]


def test_snap_is_the_same_on_both_sides_of_a_blocks_end(make_talking_take):
    jaw = baked(add_idle_motion(make_talking_take(45), variation=0), PLAIN.with_value("snap", 1))["jawOpen"]
    assert jaw[2000:2100] == pytest.approx(jaw[500:600], abs=1e-5)


def test_each_mouth_slider_does_what_it_says_and_lips_still_close(flowing):
    plain = baked(flowing, PLAIN)
    for name, measure in (
        ("teeth", lambda take: take["mouthUpperUpLeft"].mean() - take["mouthRollUpper"].mean()),
        ("rounding", lambda take: -lip_width(take[SHAPES]).mean() / 20),
        ("laziness", lambda take: -np.ptp(lip_gap(take.values)) / 50),
    ):
        less, more = (baked(flowing, PLAIN.with_value(name, value)) for value in (-1, 1))
        assert measure(less) + 0.08 < measure(plain) < measure(more) - 0.08, name
        assert len(closures(less)) == len(closures(more)) == 10


def test_emphasis_changes_only_its_word_and_keeps_its_closure(flowing):
    plain, hit = baked(flowing, PLAIN), baked(flowing, PLAIN.with_emphasis(1.7, 2.1))
    assert not (hit.values != plain.values)[np.abs(hit.times - 1.9) > 0.51].any()
    assert not (hit[MOUTH] != plain[MOUTH])[np.abs(hit.times - 1.9) > 0.25].any()
    assert lip_gap(hit.values)[100] > 1.4 * lip_gap(plain.values)[100] and (closures(hit) == closures(plain)).all()
