import numpy as np
import pytest

from lipwright.engine import Draw
from lipwright.engine.face.channels import COLUMN, SHAPES, columns, sides
from lipwright.engine.face.effort import with_effort
from lipwright.engine.face.reference import lip_gap, lip_width
from lipwright.engine.face.sampling import CLOSURE
from lipwright.engine.layers.corrections import POSES

JAW, PUCKER, RAISE = (COLUMN[name] for name in ("jawOpen", "mouthPucker", "mouthUpperUpLeft"))
EFFORTS = (-1, -0.4, 0.5, 1, 1.3)


@pytest.fixture(scope="module")
def spoken(performer, speech):
    take = performer.sample(speech, Draw())
    return take[SHAPES][take["sil"] < 0.5]


def pose(viseme):
    shapes = np.zeros(len(SHAPES), np.float32)
    for name, weight in POSES[viseme].items():
        shapes[columns(sides(name))] = weight
    return shapes


def travel(curve):
    return np.ptp(np.percentile(curve, [5, 95]))


def test_a_shout_opens_wide_and_a_whisper_works_the_lips(spoken):
    shout, whisper = with_effort(spoken, 1), with_effort(spoken, -1)
    assert travel(lip_gap(shout)) / travel(lip_gap(spoken)) == pytest.approx(1.8, abs=0.2)
    assert travel(whisper[:, JAW]) / travel(spoken[:, JAW]) == pytest.approx(0.6, abs=0.12)
    assert travel(lip_width(whisper)) > 1.1 * travel(lip_width(spoken))


def test_a_shout_bares_the_teeth_on_open_vowels_and_not_on_rounded_ones():
    assert with_effort(pose("aa"), 1)[RAISE] > 0.5
    assert with_effort(pose("oh"), 1)[RAISE] == 0


@pytest.mark.parametrize("effort", EFFORTS)
def test_closures_rounding_and_rest_are_kept(spoken, effort):
    closed, changed = lip_gap(spoken) <= CLOSURE, with_effort(spoken, effort)
    assert closed.any() and (changed[closed] == spoken[closed]).all()
    assert lip_gap(changed[~closed]).min() > CLOSURE
    assert not with_effort(pose("sil"), effort).any()
    for vowel in map(pose, ("oh", "ou")):
        assert with_effort(vowel, effort)[PUCKER] >= vowel[PUCKER]
        assert lip_width(with_effort(vowel, effort)) < lip_width(vowel) + 0.5


def test_efforts_add_up(spoken):
    assert (with_effort(spoken, 0) == spoken).all()
    for first, second, weight in ((0.5, 0.5, 0.01), (-0.5, -0.5, 0.05), (1, -0.5, 0.2), (-0.8, 0.8, 0.2)):
        twice, once = with_effort(with_effort(spoken, first), second), with_effort(spoken, first + second)
        assert lip_gap(twice) == pytest.approx(lip_gap(once), abs=0.5)
        assert twice == pytest.approx(once, abs=weight)


def test_any_batch_keeps_its_range_and_its_other_shapes():
    random = np.random.default_rng(0)
    shapes, efforts = random.random((3, 200, len(SHAPES)), np.float32), random.uniform(-2, 2.5, (3, 1))
    before, changed = shapes.copy(), with_effort(shapes, efforts)
    assert (shapes == before).all() and changed.dtype == np.float32 and 0 <= changed.min() <= changed.max() <= 1
    assert changed[1, 7] == pytest.approx(with_effort(shapes[1, 7], efforts[1, 0]), abs=1e-6)
    moved = {SHAPES[column] for column in np.flatnonzero((changed != shapes).any(axis=(0, 1)))}
    assert moved <= {"jawOpen", "mouthPucker", *sides("mouthSmile"), *sides("mouthStretch"), *sides("mouthUpperUp")}
