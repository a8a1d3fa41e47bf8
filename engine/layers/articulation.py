"""The detail that a model's mouth lacks: pressing, protrusion, the cheeks and chin, lopsidedness and a breath in."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import COLUMN, MOUTH, SHAPES, columns, sides
from ..face.reference import lip_gap, width_terms
from ..face.take import Take
from .filters import blurred, delayed
from .habits import Habits
from .lips import closing, narrow, opening_of
from .prosody import Prosody

POSES: dict[str, dict[str, float]] = {
    "press": {"mouthPress": 0.14, "mouthRollLower": 0.45, "mouthRollUpper": 0.35, "mouthShrugLower": 0.12},
    "puff": {"cheekPuff": 0.15, "cheekSquint": 0.1, "eyeSquint": 0.1},
    "release": {"mouthFunnel": 0.14, "mouthLowerDown": 0.15},
    "protrude": {"mouthFunnel": 0.52, "mouthShrugLower": 0.35, "jawForward": 0.1},
    "postalveolar": {"mouthFunnel": 0.26, "jawForward": 0.06},
    "spread": {"cheekSquint": 0.25, "eyeSquint": 0.14},
    "inhale": {"noseSneer": 0.12, "browInnerUp": 0.06},
    "swallow": {"mouthPress": 0.16, "mouthShrugLower": 0.3, "mouthRollUpper": 0.1, "mouthFrown": 0.1},
}
"""The weights that each action reaches. A model that already gives more is left as it is."""
BREATH_GAP = 3.5
"""The millimetres by which the lips part for a breath, where the model has not parted them."""
SEALED, NARROWED = 0.9, 2.0
"""The widest gaps, in millimetres, that pressing seals and narrows. Teeth glint through the resting gap."""
LIP_COVER = 0.35
"""The share of the jaw's opening that is added to jawOpen and mouthClose alike, so that the lips cover the teeth."""
LOWER_LIP = 0.55
"""The most mouthLowerDown that stands in for the jaw on S and SH, so that the teeth meet."""
JAW, CLOSE, PUCKER = columns(("jawOpen", "mouthClose", "mouthPucker"))


def articulated(take: Take, habits: Habits) -> Take:
    """Add the detail to a sampled take.

    The lip gap stays the model's, except in a breath or a press. So does the width, unless the lips protrude
    or smile.
    """
    prosody, shapes = Prosody.of(take), np.ascontiguousarray(take.values[:, : len(SHAPES)].T)
    gap = lip_gap(take.values)
    shut = closing(gap)
    bilabial = np.minimum(2.5 * blurred(take["PP"], 0.04), 1)
    pressed = np.minimum(1.25 * blurred(shut * bilabial, 0.02), 1)
    # Lips round before a vowel begins, and only as far as the model agrees.
    rounded = np.minimum(1.4 * blurred(delayed(take["ou"] + 0.45 * take["oh"], -0.02), 0.08), 1)
    rounded *= smoothstep(take["mouthPucker"] / 0.4) * (1 - pressed)

    held = _pose(habits.expression)
    shapes += held[:, None] * (1 - shapes) * np.where(_in_mouth()[:, None], prosody.engaged * (1 - rounded), 1)
    _reach(shapes, protrude=rounded * (0.7 + 0.3 * smoothstep(gap / 5)))
    width = _width(shapes)

    # The teeth nearly meet on S and SH, and everyone shows them.
    sibilant = np.minimum(1.3 * blurred(take["SS"] + take["CH"], 0.06), 1)
    hidden = (1 - habits.teeth) * (1 - sibilant)
    shapes[columns(sides("mouthUpperUp"))] *= (1 - hidden) * (1 - rounded)
    _reach(
        shapes,
        press=pressed * prosody.firmness,
        puff=blurred(delayed(bilabial, 0.02), 0.04),
        release=blurred(np.maximum(delayed(pressed, 0.04) - pressed, 0), 0.04) * (1 - shut),
        postalveolar=blurred(take["CH"] + 0.4 * take["RR"], 0.06) * (1 - shut),
        spread=blurred(take["E"] + take["ih"] + 0.5 * (take["SS"] + take["aa"]), 0.14) * (0.4 + prosody.syllables / 2),
        inhale=prosody.inhaling,
    )
    _raise_jaw(shapes, LOWER_LIP * np.maximum(sibilant, 0.45 * blurred(take["ih"], 0.1)) * (1 - shut))
    _lean(shapes, habits.lopsided * prosody.speaking * (0.8 + 0.06 * gap))
    covering = hidden * LIP_COVER * shapes[JAW] * (1 - shut)
    shapes[[JAW, CLOSE]] += covering
    slit = np.interp(gap, (0, SEALED, NARROWED), (0, SEALED, 0)).astype(np.float32)
    _restore(shapes, gap - pressed * slit + prosody.inhaling * np.maximum(BREATH_GAP - gap, 0), width)
    return replace(take, values=np.hstack([shapes.T, take.values[:, len(SHAPES) :]]))


def swallow(weights: np.ndarray, amount: np.ndarray) -> None:
    """Add a swallow to (T, 52) weights in place, by a (T,) amount. The lips keep their gap and their width."""
    if len(frames := np.flatnonzero(amount)):
        shapes = weights[frames].T
        gap, width = lip_gap(shapes.T), _width(shapes)
        _reach(shapes, swallow=amount[frames])
        _restore(shapes, gap, width)
        weights[frames] = shapes.T


def move_corners(weights: np.ndarray, lift: np.ndarray) -> None:
    """Raise the mouth's corners in (T, 52) weights, in place, or lower them where the (T,) `lift` is negative.

    The lips keep their gap, and rounded ones keep their width.
    """
    lift = lift * np.maximum(1 - 2 * weights[:, PUCKER], 0)
    smile, frown = np.maximum(lift, 0), np.maximum(-lift, 0)
    for side in ("Left", "Right"):
        weights[:, COLUMN[f"mouthSmile{side}"]] += smile
        weights[:, COLUMN[f"mouthFrown{side}"]] += frown
    opened = smile * opening_of("mouthSmile") + frown * opening_of("mouthFrown")
    jaw = weights[:, JAW]
    jaw[:] = np.maximum(jaw - opened / opening_of("jawOpen"), np.minimum(jaw, weights[:, CLOSE]))


def _pose(weights: Mapping[str, float]) -> np.ndarray:
    """Convert weights by the name of a shape or a pair to a (52,) array."""
    pose = np.zeros(len(SHAPES), np.float32)
    for name, weight in weights.items():
        pose[columns(sides(name))] += weight
    return pose


def _reach(shapes: np.ndarray, **amounts: np.ndarray) -> None:
    """Raise (52, T) weights to at least each of `POSES` times its (T,) amount, in place."""
    for action, amount in amounts.items():
        amount = 1.02 * amount - 0.02  # No viseme's probability is ever quite 0.
        for name, weight in POSES[action].items():
            for side in sides(name):
                np.maximum(shapes[COLUMN[side]], weight * amount, out=shapes[COLUMN[side]])


def _raise_jaw(shapes: np.ndarray, lowered: np.ndarray) -> None:
    """Add up to a (T,) weight of mouthLowerDown, and raise the jaw by as much as keeps the gap."""
    exchange = opening_of("mouthLowerDown") / opening_of("jawOpen")
    raised = np.clip(0.8 * (shapes[JAW] - shapes[CLOSE]), 0, lowered * exchange)
    shapes[JAW] -= raised
    shapes[columns(sides("mouthLowerDown"))] += raised / exchange


def _lean(shapes: np.ndarray, tilt: np.ndarray) -> None:
    """Pull the mouth to one side, so that its left corner is (T,) millimetres above its right."""
    for side, pull in (("Left", tilt), ("Right", -tilt)):
        shapes[COLUMN[f"mouthUpperUp{side}"]] *= 1 + 0.4 * np.tanh(pull)
        pull = np.maximum(pull, 0)
        shapes[COLUMN[f"mouth{side}"]] += 0.1 * pull
        shapes[COLUMN[f"mouthSmile{side}"]] += 0.025 * pull
        shapes[COLUMN[f"cheekSquint{side}"]] += 0.06 * pull
        shapes[COLUMN[f"jaw{side}"]] += 0.3 * pull * shapes[JAW]


def _restore(shapes: np.ndarray, gap: np.ndarray, width: np.ndarray) -> None:
    """Give (52, T) weights a width, as far as mouthPucker can, and then a gap, in place."""
    np.clip(shapes, 0, 1, out=shapes)
    narrow(shapes, lip_gap(shapes.T) - gap)
    shapes[PUCKER] = np.clip(shapes[PUCKER] + (width - _width(shapes)) / width_terms()[1 + PUCKER], 0, 1)
    narrow(shapes, lip_gap(shapes.T) - gap)
    np.clip(shapes, 0, 1, out=shapes)


def _width(shapes: np.ndarray) -> np.ndarray:
    """Return the (T,) millimetres that weights add to the mouth's width."""
    return np.einsum("s,sf->f", width_terms()[1:], shapes)


@cache
def _in_mouth() -> np.ndarray:
    return np.isin(SHAPES, MOUTH)
