"""Emphasising or softening a word, with the jaw, lips, brows and head together."""

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import HEAD, UPPER_FACE, sides
from .effort import apply_effort
from .expression import SPREADING
from .frames import Frames
from .mouth_controls import ROUNDING
from .variant_curves import rows_of

EFFORT, LIP_GAIN = 0.8, 0.4
"""What full emphasis adds to the effort, and to the factor on rounding and spreading."""
BROWS = {"browInnerUp": 0.3, "browOuterUp": 0.45, "eyeWide": 0.2}
LIFT, DIP = 2.0, 5.0
"""The degrees by which the chin rises before the word, and falls on it."""
MOUTH_FADE, REACH = 0.08, 0.3
"""The seconds of the mouth's fade at each end of the word, and those for which the brows and head move outside it."""


def emphasise(frames: Frames) -> None:
    emphases = list(frames.during(frames.direction.emphases, REACH))
    if not emphases:
        return
    generated, upper, head = frames.generated, rows_of(UPPER_FACE), rows_of(HEAD)
    mouth, raised, dip = np.zeros((3, len(frames.times)), np.float32)
    for word, span in emphases:
        since, until = frames.times[span] - word.start, word.end - frames.times[span]
        mouth[span] += word.amount * smoothstep(0.5 + since / MOUTH_FADE) * smoothstep(0.5 + until / MOUTH_FADE)
        held = abs(word.amount) * smoothstep((since + 0.15) / 0.2) * smoothstep(1 + until / REACH)
        if word.amount > 0:
            raised[span] = np.maximum(raised[span], held)
            beat = (1 + LIFT / DIP) * smoothstep((since + 0.06) / 0.2) - LIFT / DIP * smoothstep(1 + since / REACH)
            dip[span] += word.amount * DIP * beat * smoothstep(1 + until / REACH)
        else:
            middle = generated.values.take(generated.frame_at((word.start + word.end) / 2), axis=0, mode="clip")
            frames.rows[upper, span] *= 1 - held
            frames.rows[head, span] += 0.7 * held * (middle[head, None] - frames.rows[head, span])
    mouth = np.clip(mouth, -1, 1)
    frames.rows[np.r_[ROUNDING, SPREADING]] *= 1 + LIP_GAIN * mouth * frames["speaking"]
    apply_effort(frames, EFFORT * mouth)
    for name, weight in BROWS.items():
        frames.rows[rows_of(sides(name))] += weight * raised
    frames["headPitch"] -= dip
