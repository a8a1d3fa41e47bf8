"""A live face's curves in a rolling buffer: the frames already shown, and a prediction that new audio revises."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..direction import Direction
from ..direction.curve import smoothstep
from ..face.channels import CHANNELS, GAZE, HEAD, MOUTH, VISEMES
from ..face.take import Take
from ..layers.articulation import articulated
from ..layers.blinks import CLOSING, SHUT
from ..layers.consonants import consonant_cues
from ..layers.eyes import LOOKS
from ..layers.filters import RATE, frames_in
from ..layers.generation import UPPER
from ..layers.habits import DEFAULT_HABITS, Habits
from ..layers.idle import add_idle_motion
from ..layers.performance import Performance
from ..layers.prosody import Prosody
from ..layers.variant_curves import BLINK_CUES, CURVES, ROW, UPPER_CUES, VariantCurves
from ..models.draw import Draw
from .frame import Frame

PAST, FUTURE = frames_in(7), frames_in(4)
"""The context that idle motion needs, since a blink must be the strongest cue for seconds each way."""
BUFFER = frames_in(60)
"""The frames after which the buffer's time wraps. Every emotion's breathing period divides it."""
IDLE_INTERVAL = frames_in(0.16)
"""The frames from one plan of idle motion to the next."""


def _by_curve(seconds: dict[tuple[str, ...], float], otherwise: float = np.inf) -> np.ndarray:
    named = {name: value for names, value in seconds.items() for name in names}
    return np.array([named.get(name, otherwise) for name in CURVES], np.float32)


SPEECH_FADE = _by_curve(
    {(*MOUTH, *VISEMES, "loudness", "effort", "lipOnTeeth", "tongueOnTeeth", "speaking"): 0.04, UPPER: 0.24}
)
"""The seconds of crossfade from the old plan to a new one, for each curve of speech."""
IDLE_FADE = _by_curve({(*HEAD, *GAZE, *LOOKS): 0.5, (*UPPER_CUES, "voice"): 0.24, BLINK_CUES: 0.02})
"""The same for each curve of idle motion."""
FADE_DELAY = _by_curve({BLINK_CUES: CLOSING + SHUT}, 0)
"""The seconds before each crossfade starts, so that a blink in progress finishes and none starts too late."""


class Moment(NamedTuple):
    generated: VariantCurves
    time: float

    def frame(self, direction: Direction, rate: Fraction) -> Frame:
        """Apply a direction, and return the nearest frame at `rate`.

        The direction should have no keys, as time wraps.
        """
        return Frame(Performance(self.generated, direction), round(self.time * rate), rate)


class Plan:
    """The rolling buffer. Another thread may revise it. A revision starts at the last time shown, so nothing jumps."""

    def __init__(self, emoted: bool = False) -> None:
        """Start at rest. `emoted` says that the model's output already includes emotion."""
        self._frames, self._shown = 0, -1.0
        self._pitch = np.full(PAST + FUTURE, np.nan, np.float32)
        """The voice's pitch on the frames that idle motion is planned for."""
        rest = Take.resting(Fraction(PAST + BUFFER + FUTURE, RATE), Fraction(RATE))
        self._buffer = 0, VariantCurves.of(rest, {"emoted": np.full(len(rest), emoted)})
        """How often time has wrapped, and the curves."""

    def show(self, time: float) -> Moment:
        """Return the face at `time` seconds into the stream, or at the end of the audio so far if that is earlier."""
        self._shown = min(time, self._frames / RATE)
        number, buffer = self._buffer
        return Moment(buffer, max(self._shown + (PAST - number * BUFFER) / RATE, 0))

    def revise(
        self, sampled: Take, frames: int, draw: Draw, habits: Habits = DEFAULT_HABITS, pitch: np.ndarray | None = None
    ) -> None:
        """Blend in `sampled`, the model's take of the end of a stream that now has `frames` frames, and its `pitch`."""
        number, buffer = self._buffer
        values = np.roll(buffer.values, -BUFFER, axis=0) if frames // BUFFER > number else buffer.values
        idle_window = values[frames % BUFFER :][: PAST + FUTURE]
        recent = idle_window[-len(sampled) - FUTURE :]

        def adopt(curves: np.ndarray, fade: np.ndarray) -> None:
            ahead = (np.arange(frames - len(sampled), frames + FUTURE) / RATE - self._shown).astype(np.float32)
            recent[:] += smoothstep((ahead[:, None] - FADE_DELAY) / fade) * (curves[-len(recent) :] - recent)

        self._pitch[:PAST] = np.r_[self._pitch[frames - self._frames : PAST], np.full(PAST, np.nan)][:PAST]
        if pitch is not None:
            self._pitch[PAST - len(pitch) : PAST] = pitch
        sampled = articulated(sampled, habits)
        prosody = Prosody.of(sampled)
        spoken = VariantCurves.of(sampled, {"speaking": prosody.speaking, **consonant_cues(prosody)}).values
        # Predict that the current pose holds, with no stressed syllables.
        expected = np.concatenate([spoken, spoken[-1:].repeat(FUTURE, axis=0)])
        expected[-FUTURE:, ROW["loudness"]] = 0
        adopt(expected, SPEECH_FADE)
        if frames // IDLE_INTERVAL > self._frames // IDLE_INTERVAL:
            take = Take(idle_window[:, : len(CHANNELS)], buffer.rate, len(idle_window) / buffer.rate)
            idle = add_idle_motion(take, draw.seed, draw.variation, habits, self._pitch, start=frames - PAST)
            adopt(idle.values, IDLE_FADE)
        self._buffer, self._frames = ((frames // BUFFER, VariantCurves(values, buffer.rate, buffer.duration)), frames)
