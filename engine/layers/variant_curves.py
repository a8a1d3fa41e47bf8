"""The curves that a variant stores: everything that was sampled or is random."""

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
from ..timing.runs import runs
from .filters import RATE, blurred, widened
from .prosody import SPEAKING_REACH

BROW_CUES = ("browLift", "browKnit", "browSide")
UPPER_CUES = (*BROW_CUES, "lidDroop")
BLINK_CUES = ("blinkRoom", "blinkLength")
CUES = ("speaking", "voice", "lipOnTeeth", "tongueOnTeeth", *UPPER_CUES, *BLINK_CUES, "emoted")
"""The curves that the layers use besides the channels. `BLINK_CUES` are 0 except at blink candidates: see `blinks`.

`emoted` is 1 where the face comes from a model conditioned on emotion, and so may already show one.
"""

CURVES = (*CHANNELS, *CUES)
ROW = {name: row for row, name in enumerate(CURVES)}
POSE = (*SHAPES, *HEAD, *GAZE, *UPPER_CUES)
"""The curves that a pin stores."""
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
    """(T, len(CURVES)) float32."""
    rate: Fraction
    duration: Fraction
    emotion_offsets: Mapping[str, np.ndarray] = field(default_factory=dict)
    """The (T, 52) offsets that each emotion learned by the model adds at full strength."""
    model: str = ""
    """NAME@CHECKSUM of the model that made the curves, if known."""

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
        """Wrap a tracked or imported take, without adding idle motion. Its lip gap tells when it speaks."""
        stretch = float(take.rate) / RATE
        parted = smoothstep(lip_gap(take.values) / 2 - 1)
        speaking = blurred(widened(parted, 0.3 * stretch), 0.16 * stretch)
        return cls.of(take, {"speaking": speaking, "voice": blurred(parted, 0.4 * stretch)})

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], rate: Fraction, duration: Fraction, model: str = "") -> Self:
        """Rebuild the curves from the result of `arrays`. Raises `LipwrightError` if they are damaged."""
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
        """Return each curve that is not all zeros, by name."""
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
        """A view of the channels: the model's output, with the idle head and gaze."""
        return Take(self.values[:, : len(CHANNELS)], self.rate, self.duration, self.model)

    @cached_property
    def blink_candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """The times of the blink candidates, and the `blinkRoom` of each."""
        frames = np.flatnonzero(self["blinkRoom"])
        return frames / float(self.rate), self["blinkRoom"][frames]

    @cached_property
    def phrases(self) -> np.ndarray:
        """The (N, 2) seconds at which each stretch of speech starts and ends."""
        edges = runs(self["speaking"] > 0.5)
        spans = edges / float(self.rate) + SPEAKING_REACH * np.c_[edges[:, 0] > 0, -1 * (edges[:, 1] < len(self))]
        return spans[spans[:, 0] < spans[:, 1]]

    def frame_at(self, time: float) -> int:
        return round(time * self.rate)

    def pin(self, time: float) -> Pin:
        """Return a pin of the pose on the frame nearest to a time."""
        frame = min(max(self.frame_at(time), 0), len(self) - 1)
        pose = self.values[frame, rows_of(POSE)].tolist()
        return Pin(float(frame / self.rate), {name: value for name, value in zip(POSE, pose, strict=True) if value})
