"""Adding the idle motion of the head, eyes and brows to a sampled take, and replacing it in a range."""

from collections.abc import Iterator

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import GAZE, HEAD
from ..face.take import Take
from . import blinks
from .brows import idle_brows
from .consonants import consonant_cues
from .eyes import LOOKS, STEADYING, idle_aim, idle_gaze, look_weights
from .filters import RATE, widened
from .head import idle_head
from .noise import IdleNoise, SeededNoise
from .prosody import Prosody
from .variant_curves import BROW_CUES, ROW, VariantCurves, rows_of


def add_idle_motion(
    take: Take, seed: int = 0, variation: float = 1, awake: float | None = None, seeded_noise: SeededNoise | None = None
) -> VariantCurves:
    """Add idle motion to a sampled take.

    `awake`, in 0..1, scales that motion. By default it is 0 for a line with no speech. `seeded_noise` is derived from
    the take by default. Pass it for a take that is still growing, whose noise must not change.
    """
    prosody = Prosody.of(take)
    awake = wakefulness(prosody.speaking) if awake is None else awake
    noise = IdleNoise(seeded_noise or SeededNoise.of(take, seed if variation else 0), len(take), variation)
    head = awake * idle_head(prosody, noise)
    gaze = idle_gaze(awake * idle_aim(prosody, noise), head)
    curves = {
        "speaking": prosody.speaking,
        "voice": prosody.voice,
        "blinkRoom": awake * blinks.blink_room(prosody, noise),
        **consonant_cues(take),
        **dict(zip((*HEAD, *GAZE, *LOOKS), (*head, *gaze, *look_weights(gaze)), strict=True)),
        **dict(zip(BROW_CUES, awake * idle_brows(prosody, noise), strict=True)),
    }
    return VariantCurves.of(take, curves)


def wakefulness(speaking: np.ndarray) -> float:
    """Return the scale of idle motion: 1 if the line has any speech, and 0 if it has none."""
    return float(smoothstep(2 * speaking.max() - 0.6))


def splice(excerpt: VariantCurves, fresh: VariantCurves, free: np.ndarray, part: str) -> None:
    """Blend one part's idle motion from `fresh` into the `free` frames of `excerpt`, in place."""
    old, new = excerpt.values, fresh.values
    head, gaze, brows = rows_of(HEAD), rows_of(GAZE), rows_of(BROW_CUES)
    for run, since, until in runs(free):
        change = new[run] - old[run]
        turn = (part in ("face", "head")) * _blended_in(change[:, head], since, until)
        old[run, head] += turn
        if part in ("face", "upper"):
            old[run, brows] = np.clip(old[run, brows] + _blended_in(change[:, brows], since, until), (0, 0, -1), 1)
            # The eyes keep their old target next to fixed frames, and move only if there is time for a fixation.
            darted = (smoothstep((np.minimum(since, until) - 0.14) / 0.06) * (since + until > 0.6))[:, None]
            aim = change[:, gaze] + STEADYING * np.tile(change[:, head[:2]], 2)
            old[run, gaze] += darted * aim - STEADYING * np.tile(turn[:, :2], 2)
            old[run, rows_of(LOOKS)] = look_weights(old[run, gaze].T).T
    if part in ("face", "upper"):
        clear = clear_of_held(free)
        old[clear, ROW["blinkRoom"]] = new[clear, ROW["blinkRoom"]]


def _blended_in(change: np.ndarray, since: np.ndarray, until: np.ndarray) -> np.ndarray:
    """Fade a change in and out, after subtracting its offset at both ends, which would cause a jerk."""
    leaving, arriving = smoothstep(1 - since)[:, None], smoothstep(1 - until)[:, None]
    posture = (leaving * change[0] + arriving * change[-1]) / np.maximum(leaving + arriving, 1)
    return (smoothstep(since / 0.26) * smoothstep(until / 0.26))[:, None] * (change - posture)


def runs(free: np.ndarray) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """Yield each run of free frames, with their seconds since and until a fixed frame (inf if there is none)."""
    for first, stop in np.flatnonzero(np.diff(free, prepend=False, append=False)).reshape(-1, 2):
        since = np.arange(1, stop - first + 1) / RATE
        yield (
            slice(first, stop),
            since + (np.inf if first == 0 else 0),
            since[::-1] + (np.inf if stop == len(free) else 0),
        )


def clear_of_held(free: np.ndarray) -> np.ndarray:
    """Return a (T,) mask of the frames where a blink would change no fixed frame."""
    return ~widened(~free, blinks.SHUT + blinks.OPENING)
