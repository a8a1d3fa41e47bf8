"""A variant that never ends: what a live face has done, and what it will do unless it hears otherwise."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..chance import Chance
from ..direction import Direction
from ..direction.curve import smoothstep
from ..face.channels import CHANNELS, GAZE, HEAD, MOUTH, UPPER_FACE, VISEMES, sides
from ..face.take import Take
from ..layers.blinks import CLOSING, SHUT
from ..layers.consonants import consonant_cues
from ..layers.eyes import LOOKS
from ..layers.filters import RATE, frames_in
from ..layers.generated import BROW_CUES, CURVES, ROW, Generated, rows_of
from ..layers.generation import enliven
from ..layers.performance import Performance
from ..layers.prosody import Prosody
from ..models.draw import Draw
from .frame import Frame

UNSETTLED = 2
"""The newest frames are heard again when they have more of a future."""
PAST, FUTURE = frames_in(3), frames_in(4)
"""The least that idle motion is worked out among. A blink must be the strongest for seconds each way."""
LAP = frames_in(10)
"""Idle motion keeps to one noise for this long, so that working it out again changes only what speech has."""
REEL = frames_in(60)
"""The frames after which time starts again. Every emotion takes a whole number of breaths in it."""

IDLING = frames_in(0.16)
"""The frames from one plan of idle motion to the next."""

LIDS = (*sides("eyeBlink"), *sides("eyeSquint"), *sides("eyeWide"))
SPOKEN = {
    (*MOUTH, *VISEMES, "loudness", "lipOnTeeth", "tongueOnTeeth"): 0.02,
    ("speaking",): 0.06,
    (*UPPER_FACE, *LIDS): 0.24,
}
IDLE = {(*HEAD, *GAZE, *LOOKS): 0.5, (*BROW_CUES, "voice"): 0.24, ("blinkRoom",): 0.02}
"""The curves that each part of the plan decides, and the seconds in which they go over from the old plan to a new."""


class Moment(NamedTuple):
    generated: Generated
    time: float

    def frame(self, direction: Direction, rate: Fraction) -> Frame:
        """The direction should have no keys, since the time runs in a loop."""
        return Frame(Performance(self.generated, direction), round(self.time * rate), rate)


class Plan:
    """One thread may revise it while others read it."""

    def __init__(self, emoted: bool = False) -> None:
        """`emoted` is for a model that consumes emotion."""
        self._frames = 0
        self._spoken, self._idle = _adoption(SPOKEN), _adoption(IDLE)
        # Lids that have begun to fall go through with it, and no blink is called too late to begin.
        self._idle[: frames_in(CLOSING + SHUT) + UNSETTLED, ROW["blinkRoom"]] = 0
        rest = Take.resting(Fraction(PAST + REEL + FUTURE, RATE), Fraction(RATE))
        self._reel = 0, Generated.of(rest, {"emoted": np.full(len(rest), emoted)})
        """Its number, and its curves."""

    def at(self, time: float) -> Moment:
        """`time` is seconds of the stream."""
        number, reel = self._reel
        return Moment(reel, max(time + (PAST - number * REEL) / RATE, 0))

    def revise(self, sampled: Take, frames: int, draw: Draw) -> None:
        """`sampled` is the model's take of the last of the stream's `frames`."""
        number, reel = self._reel
        values = np.roll(reel.values, -REEL, axis=0) if frames // REEL > number else reel.values
        lap = values[frames % REEL // LAP * LAP : PAST + frames % REEL + FUTURE]
        cues = {"speaking": Prosody.of(sampled).speaking, **consonant_cues(sampled)}
        news = Generated.of(sampled, cues).values[self._frames - UNSETTLED - frames :]
        # The speaker is expected to go on as they are, but to stress nothing.
        expected = np.concatenate([news, news[-1:].repeat(FUTURE, axis=0)])
        expected[-FUTURE:, ROW["loudness"]] = 0
        unsettled = lap[-len(expected) :]
        unsettled += self._spoken[: len(unsettled)] * (expected - unsettled)

        if frames // IDLING > self._frames // IDLING:
            take = Take(lap[:, : len(CHANNELS)], reel.rate, len(lap) / reel.rate)
            chance = Chance.of(Take.resting(Fraction(1), reel.rate), draw.seed + frames // LAP)
            idle = enliven(take, draw, awake=1, chance=chance).values[-len(unsettled) :]
            unsettled += self._idle[: len(unsettled)] * (idle - unsettled)
        self._frames, self._reel = frames, (frames // REEL, Generated(values, reel.rate, reel.duration))


def _adoption(easing: dict[tuple[str, ...], float]) -> np.ndarray:
    """Frames from the first unsettled one on, by `CURVES`: how far each takes a new plan for the old."""
    ahead = np.arange(1, PAST + FUTURE + 1)[:, None] / RATE
    shares = np.zeros((len(ahead), len(CURVES)), np.float32)
    for names, seconds in easing.items():
        shares[:, rows_of(names)] = smoothstep(ahead / seconds)
    return shares
