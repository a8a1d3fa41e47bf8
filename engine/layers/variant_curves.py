"""A variant's own curves: all that was left to the model or to chance."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from typing import Self

import numpy as np

from ..direction import EMOTIONS, Pin
from ..direction.curve import smoothstep
from ..errors import LipwrightError
from ..face.channels import CHANNELS, GAZE, HEAD, SHAPES
from ..face.reference import lip_gap
from ..face.take import Take
from ..timing.rates import frame_count
from .filters import RATE, blurred, widened

BROW_CUES = ("browLift", "browKnit", "browSide")
CUES = ("speaking", "voice", "lipOnTeeth", "tongueOnTeeth", *BROW_CUES, "blinkRoom", "emoted")
"""What the layers work from besides a take. `blinkRoom` is 0 except where a blink may fall: see `blinks`.

`emoted` is 1 where the face comes from a model that consumes emotion, and so may already wear one.
"""

CURVES = (*CHANNELS, *CUES)
ROW = {name: row for row, name in enumerate(CURVES)}
POSE = (*SHAPES, *HEAD, *GAZE, *BROW_CUES)
"""What a pin holds."""
OFFSET_CURVES = {f"{emotion}.{shape}": (emotion, column) for emotion in EMOTIONS for column, shape in enumerate(SHAPES)}
"""The names under which the curves of learned emotions are saved."""

BLOCK = 2048
"""Frames worked on at a time, so that they stay in the processor's cache."""


@cache
def rows_of(names: tuple[str, ...]) -> np.ndarray:
    return np.array([ROW[name] for name in names], np.intp)


@dataclass(frozen=True, eq=False)
class VariantCurves:
    values: np.ndarray
    """Frames by `CURVES`, float32."""
    rate: Fraction
    duration: Fraction
    emotion_offsets: Mapping[str, np.ndarray] = field(default_factory=dict)
    """For each emotion that its model has learned, what that adds at full strength: frames by `SHAPES`."""
    model: str = ""
    """As a `Take`'s."""

    @classmethod
    def of(cls, take: Take, curves: Mapping[str, np.ndarray]) -> Self:
        values = np.zeros((len(take), len(CURVES)), np.float32)
        values[:, : len(CHANNELS)] = take.values
        for start in range(0, len(take), BLOCK):
            for name, curve in curves.items():
                values[start : start + BLOCK, ROW[name]] = curve[start : start + BLOCK]
        return cls(values, take.rate, take.duration, model=take.model)

    @classmethod
    def finished(cls, take: Take) -> Self:
        """A filmed or imported take, to which only a direction adds. Its mouth tells when it speaks."""
        stretch = float(take.rate) / RATE
        parted = smoothstep(lip_gap(take.values) / 2 - 1)
        speaking = blurred(widened(parted, 0.3 * stretch), 0.16 * stretch)
        return cls.of(take, {"speaking": speaking, "voice": blurred(parted, 0.4 * stretch)})

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], rate: Fraction, duration: Fraction, model: str = "") -> Self:
        """The reverse of `arrays`."""
        frames = frame_count(duration, rate)
        whole = all(curve.shape == (frames,) and np.isfinite(curve).all() for curve in arrays.values())
        if not (frames > 0 and arrays and whole and arrays.keys() <= ROW.keys() | OFFSET_CURVES.keys()):
            raise LipwrightError("A variant's curves are damaged.")
        offsets: dict[str, np.ndarray] = {}
        for key in filter(OFFSET_CURVES.get, arrays):
            emotion, column = OFFSET_CURVES[key]
            offsets.setdefault(emotion, np.zeros((frames, len(SHAPES)), np.float32))[:, column] = arrays[key]
        take = Take(np.zeros((frames, len(CHANNELS)), np.float32), rate, duration, model)
        return replace(
            cls.of(take, {name: arrays[name] for name in arrays.keys() & ROW.keys()}), emotion_offsets=offsets
        )

    def arrays(self) -> dict[str, np.ndarray]:
        """Each curve that is not 0 throughout, by name."""
        used = np.flatnonzero(self.values.any(axis=0))
        arrays = dict(zip((CURVES[row] for row in used), np.ascontiguousarray(self.values[:, used].T), strict=True))
        offsets = {
            key: self.emotion_offsets[emotion][:, column]
            for key, (emotion, column) in OFFSET_CURVES.items()
            if emotion in self.emotion_offsets
        }
        return arrays | {key: curve for key, curve in offsets.items() if curve.any()}

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.values[:, ROW[name]]

    @property
    def take(self) -> Take:
        """The sampled face, the idle head and gaze, and what was heard. It shares this one's memory."""
        return Take(self.values[:, : len(CHANNELS)], self.rate, self.duration, self.model)

    @cached_property
    def blink_chances(self) -> tuple[np.ndarray, np.ndarray]:
        """The times at which a blink may fall, and the `blinkRoom` of each."""
        frames = np.flatnonzero(self["blinkRoom"])
        return frames / float(self.rate), self["blinkRoom"][frames]

    def frame_at(self, time: float) -> int:
        return round(time * self.rate)

    def pin(self, time: float) -> Pin:
        """The pose on the frame nearest to a time."""
        frame = min(max(self.frame_at(time), 0), len(self) - 1)
        pose = self.values[frame, rows_of(POSE)].tolist()
        return Pin(float(frame / self.rate), {name: value for name, value in zip(POSE, pose, strict=True) if value})
