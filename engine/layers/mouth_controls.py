"""The sliders that change how the mouth speaks: laziness, rounding and teeth."""

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import MOUTH, sides
from ..face.sampling import CLOSURE
from .expression import SPREADING
from .frames import Amount, Frames
from .lips import READABLE, closing, opening_of
from .variant_curves import rows_of

LOWER = rows_of(MOUTH)
ROUNDING = rows_of(("mouthPucker", "mouthFunnel"))
BARING = rows_of((*sides("mouthUpperUp"), *sides("mouthLowerDown"), "mouthShrugUpper"))
ROUNDED_VISEMES = {"aa": "oh", "E": "oh", "ih": "ou"}
SYLLABLE = 0.12
"""The seconds each way over which a lazy mouth averages its poses."""


def apply_laziness(frames: Frames) -> None:
    """Make the mouth smaller and less distinct from one sound to the next, or the reverse. Closures are kept."""
    if not np.any(laziness := frames.setting("laziness")):
        return
    generated = frames.generated
    reach = round(SYLLABLE * generated.rate)
    nearby = np.clip(frames.numbers + np.arange(-reach, reach + 1)[:, None], 0, len(generated) - 1)
    average = generated.values[nearby[..., None], LOWER].mean(axis=0).T
    amount = laziness * frames["speaking"] * (1 - closing(frames.spoken))
    frames.rows[LOWER] += 0.35 * amount * (average - frames.rows[LOWER])
    frames.rows[LOWER] = np.clip(frames.rows[LOWER] * (1 - 0.3 * amount), 0, 1)


def apply_rounding(frames: Frames) -> None:
    """Round or spread the lips during speech, with the same opening."""
    if not np.any(rounding := frames.setting("rounding")):
        return
    gap, amount = frames.gap, rounding * frames["speaking"]
    more, less = np.maximum(amount, 0), np.maximum(-amount, 0)
    frames.rows[SPREADING] *= 1 - 0.7 * more
    frames.rows[ROUNDING] *= 1 - 0.8 * less
    frames["mouthPucker"] += 0.5 * more * (1 - frames["mouthPucker"])
    frames["mouthFunnel"] += 0.12 * more * _parted(gap)
    frames.rows[rows_of(sides("mouthStretch"))] += 0.15 * less
    for spread, rounded in ROUNDED_VISEMES.items():
        moved = 0.6 * more * frames[spread] - 0.4 * less * frames[rounded]
        frames[spread] -= moved
        frames[rounded] += moved
    _keep_opening(frames, gap)


def apply_teeth(frames: Frames) -> None:
    """Bare or cover the teeth while the lips are parted, with the same opening. F and V keep theirs."""
    if not np.any(teeth := frames.setting("teeth")):
        return
    gap = frames.gap
    amount = teeth * _parted(gap) * (1 - frames["lipOnTeeth"])
    more, less = np.maximum(amount, 0), np.maximum(-amount, 0)
    frames.rows[BARING] *= 1 - less
    frames.rows[SPREADING] *= 1 - 0.3 * less
    frames["mouthRollUpper"] += 0.45 * less * (1 - frames["mouthRollUpper"])
    frames["mouthRollLower"] += 0.25 * less * (1 - frames["mouthRollLower"])
    lips = BARING[:-1]
    frames.rows[lips] += 0.6 * more * (1 - frames["mouthPucker"]) * (1 - frames.rows[lips])
    _keep_opening(frames, gap)


def _parted(gap: np.ndarray) -> Amount:
    return smoothstep((gap - CLOSURE / 2) / READABLE)


def _keep_opening(frames: Frames, gap: np.ndarray) -> None:
    """Move the jaw so that the lip gap is `gap` again, as far as it can."""
    jaw = frames["jawOpen"]
    frames["jawOpen"] = np.maximum(
        jaw + (gap - frames.gap) / opening_of("jawOpen"), np.minimum(jaw, frames["mouthClose"])
    )
