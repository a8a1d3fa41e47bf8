from fractions import Fraction

import numpy as np
import pytest

from lipwright.engine.face import reference
from lipwright.engine.face.channels import MOUTH, SHAPES
from lipwright.engine.face.reference import lip_gap, lip_width
from lipwright.engine.face.take import Take
from lipwright.engine.layers.articulation import articulated
from lipwright.engine.layers.habits import Habits
from lipwright.engine.layers.prosody import Prosody
from lipwright.engine.models.draw import Draw
from lipwright.engine.models.styling.habits import TABLE, habits_named


@pytest.fixture(scope="module")
def sampled(performer, speech):
    return performer.sample(speech, Draw())


def moved(part, take, axis):
    return reference.offsets(part, take[SHAPES])[:, axis]


@pytest.mark.parametrize("style", TABLE)
def test_the_gap_stays_the_models_in_every_style(sampled, style):
    take, spoken = articulated(sampled, habits_named(style)), Prosody.of(sampled).inhaling < 1e-3
    before, after = lip_gap(sampled.values), lip_gap(take.values)
    parted, pressed = spoken & (before > 2), spoken & (before < 0.8) & (sampled["PP"] > 0.9)
    assert after[parted] == pytest.approx(before[parted], abs=0.05)
    assert np.median(after[pressed]) < 0.05 and after.min() > -0.01
    assert 0 <= take[SHAPES].min() <= take[SHAPES].max() <= 1 and (take["mouthClose"] <= take["jawOpen"] + 1e-6).all()
    assert not articulated(Take.resting(Fraction(1), Fraction(50)), habits_named(style))[MOUTH].any()


def test_only_protrusion_changes_the_width(sampled):
    wider = lip_width(articulated(sampled, Habits())[SHAPES]) - lip_width(sampled[SHAPES])
    assert np.median(np.abs(wider)) < 0.05 and -3.2 < wider.min() < -1 and wider.max() < 0.5


def test_lips_press_on_a_closure_and_protrude_on_oo(make_sampled):
    before = make_sampled(3)
    take, shut = articulated(before, Habits()), before["PP"] > 0.9
    assert (moved("upper_border", take, 1) - moved("lower_border", take, 1))[shut].max() < -1
    assert take["cheekPuff"][shut].min() > 0.05 and not take["mouthPressLeft"][[50, 75]].any()
    assert take["mouthFunnel"][75] > 0.45 and moved("lower_lip", take, 2)[75] > moved("lower_lip", before, 2)[75] + 2


def test_the_upper_lip_covers_more_of_the_teeth(sampled):
    unrounded = (lip_gap(sampled.values) > 5) & (sampled["mouthPucker"] < 0.2)
    takes = (sampled, articulated(sampled, habits_named("natural")))
    before, after = (moved("upper_lip", take, 1)[unrounded].mean() for take in takes)
    assert after < 0.6 * before


def test_the_jaw_rises_on_s_so_that_the_teeth_meet(sampled):
    take, hissed, open_vowel = articulated(sampled, Habits()), sampled["SS"] > 0.9, sampled["aa"] > 0.9
    assert take["jawOpen"][hissed].mean() < 0.7 * sampled["jawOpen"][hissed].mean()
    assert take["jawOpen"][open_vowel].mean() > 0.95 * sampled["jawOpen"][open_vowel].mean()


@pytest.mark.parametrize("lopsided", [-2, 1])
def test_one_corner_is_higher_by_the_habit(sampled, lopsided):
    take = articulated(sampled, Habits(lopsided=lopsided))
    tilt = moved("left_corner", take, 1) - moved("right_corner", take, 1)
    assert np.median(tilt[sampled["sil"] < 0.5]) == pytest.approx(lopsided, rel=0.25)


@pytest.mark.parametrize(("pause", "breathes"), [(1, True), (0.14, False)])
def test_the_lips_part_for_a_breath_before_a_phrase_but_not_in_a_closure(pause, breathes):
    take = Take.resting(Fraction(3), Fraction(50))
    silent = (take.times >= 2 - pause) & (take.times < 2)
    gap = lip_gap(articulated(take.with_curves({"sil": silent, "aa": ~silent}), Habits()).values)
    assert (gap[85:100].max() > 3) == breathes and gap[:83].max() < 1.5 and gap[99:].max() < 1.5
