"""Adding the idle motion of the head, eyes and brows to a sampled take or to silence, and replacing it in a range."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ..direction.curve import smoothstep
from ..face.channels import GAZE, HEAD, SHAPES, sides
from ..face.take import Take
from ..timing.runs import runs
from . import blinks
from .articulation import articulated, move_corners, swallow
from .brows import idle_brows
from .consonants import consonant_cues
from .eyes import LOOKS, STEADYING, fixations, idle_gaze, idle_glances, look_weights
from .filters import RATE, frames_in, plateaus, widened
from .habits import DEFAULT_HABITS, Habits
from .head import idle_head
from .noise import IdleNoise, SeededNoise
from .prosody import Prosody
from .variant_curves import BLINK_CUES, BROW_CUES, UPPER_CUES, VariantCurves, rows_of

BREATH = 4.2
"""The seconds that a breath takes at rest."""
BROW_PITCH = 5.0
"""The degrees by which a speaker's chin rises with a full raise of the brows."""
CORNERS = 0.08
"""The most smile or frown that comes and goes over a phrase."""


def add_idle_motion(
    take: Take,
    seed: int = 0,
    variation: float = 1,
    habits: Habits = DEFAULT_HABITS,
    pitch: np.ndarray | None = None,
    start: int | None = None,
) -> VariantCurves:
    """Add idle motion to a sampled take. `pitch` is the voice's, from `pitch_track`.

    The noise depends on the take, so that lines differ. For a part of a stream, give its first frame's number as
    `start`: the noise then depends only on the frames' numbers.
    """
    prosody, seed = Prosody.of(take, pitch), seed if variation else 0
    seeded_noise = SeededNoise.of(take, seed) if start is None else SeededNoise.of_stream(seed)
    noise = IdleNoise(seeded_noise, range(start or 0, (start or 0) + len(take)), variation, habits.noise_key)
    starts = fixations(noise)
    glances = idle_glances(prosody, noise, habits, starts)
    head = idle_head(prosody, noise, habits, glances)
    breath, swallowing = _at_rest(prosody, noise)
    brows = idle_brows(prosody, noise, habits)
    head[1] += 0.5 * breath - 1.5 * swallowing + BROW_PITCH * prosody.engaged * (brows[0] - brows[1])
    gaze = idle_gaze(noise, habits, starts, glances, head)
    curves = {
        "speaking": prosody.speaking,
        "voice": prosody.voice,
        "lidDroop": blinks.idle_lids(prosody, noise, gaze[1]),
        **dict(zip(BLINK_CUES, blinks.blink_cues(prosody, noise, habits, glances, head), strict=True)),
        **{name: np.maximum(take[name], 0.05 * breath) for name in sides("noseSneer")},
        **consonant_cues(prosody),
        **dict(zip((*HEAD, *GAZE, *LOOKS), (*head, *gaze, *look_weights(gaze)), strict=True)),
        **dict(zip(BROW_CUES, brows, strict=True)),
    }
    generated = VariantCurves.of(take, curves)
    swallow(generated.values[:, : len(SHAPES)], swallowing)
    move_corners(generated.values, CORNERS * prosody.speaking * np.tanh(noise.drift("corners", 0.7)[0]))
    return generated


def silent_motion(frames: range, seed: int = 0, variation: float = 1, habits: Habits = DEFAULT_HABITS) -> VariantCurves:
    """Generate some frames, at `RATE`, of an endless take of a face that is not speaking.

    A frame's curves do not depend on the range that is asked for. A `Performance` draws only the blinks whose middle
    is in the range, so ask for half a second more at each end than is shown.
    """
    margin, rate = frames_in(blinks.MOST_ROOM + 4), Fraction(RATE)
    rest = articulated(Take.resting(1 / rate, rate), habits)
    take = Take(rest.values.repeat(len(frames) + 2 * margin, axis=0), rate, (len(frames) + 2 * margin) / rate)
    generated = add_idle_motion(take, seed, variation, habits, start=frames.start - margin)
    return replace(generated, values=generated.values[margin:-margin], duration=len(frames) / rate)


def _at_rest(prosody: Prosody, noise: IdleNoise) -> tuple[np.ndarray, np.ndarray]:
    """Generate (T,) curves in 0..1 of breathing and of swallowing, which happen only away from speech."""
    resting = smoothstep(1 - 1.05 * prosody.engaged)
    if not resting.any():
        return resting, resting
    phase = np.arange(noise.frames.start, noise.frames.stop) / frames_in(BREATH) + 0.2 * noise.timing("breath", 5)[0]
    swallows = noise.impulses("swallow", 4) * (1 - widened(prosody.speaking, 1.2) > 0.99)
    return resting * np.sin(np.pi * phase) ** 2, plateaus(swallows, 0.4, 0.5)


def splice(excerpt: VariantCurves, fresh: VariantCurves, free: np.ndarray, part: str) -> None:
    """Blend one part's idle motion from `fresh` into the `free` frames of `excerpt`, in place."""
    old, new = excerpt.values, fresh.values
    head, gaze, upper = rows_of(HEAD), rows_of(GAZE), rows_of(UPPER_CUES)
    for run, since, until in free_runs(free):
        change = new[run] - old[run]
        turn = (part in ("face", "head")) * _blended_in(change[:, head], since, until)
        old[run, head] += turn
        if part in ("face", "upper"):
            old[run, upper] = np.clip(old[run, upper] + _blended_in(change[:, upper], since, until), (0, 0, -1, -1), 1)
            # The eyes keep their old target next to fixed frames, and move only if there is time for a fixation.
            darted = (smoothstep((np.minimum(since, until) - 0.14) / 0.06) * (since + until > 0.6))[:, None]
            aim = change[:, gaze] + STEADYING * np.tile(change[:, head[:2]], 2)
            old[run, gaze] += darted * aim - STEADYING * np.tile(turn[:, :2], 2)
            old[run, rows_of(LOOKS)] = look_weights(old[run, gaze].T).T
    if part in ("face", "upper"):
        clear = np.ix_(clear_of_held(free), rows_of(BLINK_CUES))
        old[clear] = new[clear]


def _blended_in(change: np.ndarray, since: np.ndarray, until: np.ndarray) -> np.ndarray:
    """Fade a change in and out, after subtracting its offset at both ends, which would cause a jerk."""
    leaving, arriving = smoothstep(1 - since)[:, None], smoothstep(1 - until)[:, None]
    posture = (leaving * change[0] + arriving * change[-1]) / np.maximum(leaving + arriving, 1)
    return (smoothstep(since / 0.5) * smoothstep(until / 0.5))[:, None] * (change - posture)


def free_runs(free: np.ndarray) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """Yield each run of free frames, with their seconds since and until a fixed frame (inf if there is none)."""
    for first, stop in runs(free):
        since = np.arange(1, stop - first + 1) / RATE
        yield (
            slice(first, stop),
            since + (np.inf if first == 0 else 0),
            since[::-1] + (np.inf if stop == len(free) else 0),
        )


def clear_of_held(free: np.ndarray) -> np.ndarray:
    """Return a (T,) mask of the frames where a blink would change no fixed frame."""
    return ~widened(~free, blinks.REACH)
