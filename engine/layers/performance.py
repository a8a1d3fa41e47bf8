"""Applying a direction to a variant's curves."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar, NamedTuple

import numpy as np

from ..direction import Direction
from ..direction.controls import HAND_EDITS
from ..direction.retiming import shown_times, source_times
from ..face.channels import CHANNELS, COLUMN, GAZE, SIGNED, VISEMES, columns
from ..face.take import CustomCurves, Take, bake, between
from .blinks import blink_times, direct_lids
from .brows import pose_brows
from .consonants import shape_consonants
from .corrections import CORRECTED, correct
from .effort import add_effort
from .emotion_mix import EmotionMix
from .emphasis import emphasise
from .expression import adjust, express, scale, smooth
from .eyes import LOOKS, direct_gaze, look_weights
from .frames import Frames, setting
from .head import direct_head
from .learned_emotions import add_learned_emotions
from .lips import keep_contact, sealing
from .mouth_controls import apply_laziness, apply_rounding, apply_teeth
from .mouth_timing import mouth_taps
from .variant_curves import BLOCK, VariantCurves

SOURCE_LAYERS = (smooth, apply_laziness, add_learned_emotions)
"""The layers that read the variant's own curves, in order. They come before the mouth is retimed."""
SPEECH_LAYERS = (correct, add_effort, apply_rounding, shape_consonants, pose_brows, emphasise)
"""The layers that follow, up to the strengths and the emotions."""
LONGEST_VISEME = 2.0
"""The seconds each way that are searched for the ends of a viseme."""


class Viseme(NamedTuple):
    name: str
    span: tuple[float, float]
    """The seconds at which it starts and ends, after any retiming."""


@dataclass(frozen=True, eq=False)
class Performance:
    """An `Animation` that is free to construct: each frame is computed when it is asked for."""

    generated: VariantCurves
    direction: Direction
    used: range | None = None
    """The generated frames to use. Before and after them, the pose is held while the direction goes on."""
    origin: ClassVar = Fraction(0)

    @property
    def rate(self) -> Fraction:
        return self.generated.rate

    @property
    def duration(self) -> Fraction:
        return self.generated.duration

    @property
    def model(self) -> str:
        return self.generated.model

    def __len__(self) -> int:
        return len(self.generated)

    def rows(self, frames: range) -> np.ndarray:
        return self._directed(np.arange(frames.start, frames.stop))

    def retouch(self, values: np.ndarray, times: np.ndarray) -> None:
        retouch(self.direction, values, times)

    def custom_curves(self, times: np.ndarray) -> CustomCurves:
        return custom_curves(self.direction, times)

    def baked(self) -> Take:
        return bake(self, self.rows(range(len(self))))

    def at(self, times: np.ndarray, edited: bool = True) -> np.ndarray:
        """Interpolate (N, C) values at (N,) times, for drawing curves. Only the adjacent frames are computed."""
        before, after, blend = between(times, self.rate, len(self))
        numbers, places = np.unique(np.r_[before, after], return_inverse=True)
        earlier, later = np.split(self._directed(numbers)[places], 2)
        values = earlier * (1 - blend) + later * blend
        if edited:
            self.retouch(values, np.asarray(times, float))
        return values

    def blinks(self, start: float = 0, end: float = np.inf) -> np.ndarray:
        """List the blink times from `start` to `end`, in seconds."""
        return blink_times(self.generated, self.direction, start, end)

    def visemes(self, times: np.ndarray) -> np.ndarray:
        """Return the index of the likeliest of `VISEMES` at each time, after retiming and before corrections."""
        return self._likeliest(
            np.rint(source_times(self.direction.time_keys, times) * float(self.rate)).astype(np.intp)
        )

    def viseme_at(self, time: float) -> Viseme:
        """Return the viseme that the model detected at a time. Give its span to `Direction.with_retiming`."""
        keys, reach = self.direction.time_keys, round(LONGEST_VISEME * self.rate)
        middle = self.generated.frame_at(float(source_times(keys, np.array(float(time)))))
        found = self._likeliest(np.arange(middle - reach, middle + reach + 1))
        changes = np.flatnonzero(np.diff(found, prepend=-1, append=-1))
        edges = changes[np.searchsorted(changes, reach, "right") + np.array([-1, 0])] + middle - reach - 0.5
        start, end = shown_times(keys, edges / float(self.rate)).tolist()
        return Viseme(VISEMES[found[reach]], (start, end))

    def _likeliest(self, numbers: np.ndarray) -> np.ndarray:
        """Return the likeliest viseme of generated frames. Outside the recording it is silence."""
        inside = (numbers >= 0) & (numbers < len(self))
        return self.generated.values[(numbers * inside)[:, None], columns(VISEMES)].argmax(axis=1) * inside

    def _directed(self, numbers: np.ndarray) -> np.ndarray:
        values = np.empty((len(numbers), len(CHANNELS)), np.float32)
        for start in range(0, len(numbers), BLOCK):
            frames = Frames(self.generated, self.direction, numbers[start : start + BLOCK], self.used)
            _direct(frames)
            values[start : start + BLOCK] = frames.rows[: len(CHANNELS)].T
        return values


def retouch(direction: Direction, values: np.ndarray, times: np.ndarray) -> None:
    """Apply a direction's hand edits to (T, C) values, in place."""
    edits = [(layer, *edit) for layer in HAND_EDITS for edit in direction.curves.get(layer, {}).items()]
    if not edits:
        return
    gaze = values[:, columns(GAZE)].T
    for layer, name, curve in edits:
        keyed, hold = curve.edit_at(times)
        channel = values[:, COLUMN[name]]
        channel += hold * (keyed if layer == "add" else keyed - channel)
        if name not in SIGNED:
            np.clip(channel, 0, 1, out=channel)
    # Some rigs turn their eyes with joints and some with shapes, and a key must reach both.
    turned = look_weights(values[:, columns(GAZE)].T) - look_weights(gaze)
    values[:, columns(LOOKS)] = np.clip(values[:, columns(LOOKS)] + turned.T, 0, 1)


def custom_curves(direction: Direction, times: np.ndarray) -> CustomCurves:
    """Evaluate a direction's emotions, its snap and its curves on a rig's own shapes."""
    curves = {("control", name): amount for name, amount in EmotionMix(direction, times).amounts.items()}
    if "snap" in direction.curves.get("control", ()):
        curves["control", "snap"] = setting(direction, "snap", times)
    curves |= {("rig", name): setting(direction, name, times, "rig") for name in direction.curves.get("rig", ())}
    return {key: np.full(len(times), curve, np.float32) for key, curve in curves.items()}


def directed_excerpt(generated: VariantCurves, direction: Direction, start: float) -> np.ndarray:
    """Direct a part of a longer take, which begins at `start` seconds, and return its (T, C) values.

    The edits that read other frames are left out, so a frame does not depend on the part that it is in.
    """
    direction = replace(direction, emphases=(), time_keys=())
    for name in ("snap", "laziness", "lower_smoothing", "upper_smoothing"):
        direction = direction.with_curve(name, Direction().curve(name))
    _direct(frames := Frames(generated, direction, np.arange(len(generated)), delay=start))
    return frames.rows[: len(CHANNELS)].T


def _time_mouth(frames: Frames) -> None:
    """Replace the mouth with a mix of other frames' mouths, for retimed visemes and snap."""
    if taps := mouth_taps(frames):
        numbers, places = np.unique(taps.numbers, return_inverse=True)
        sources, places = Frames(frames.generated, frames.direction, numbers), places.reshape(taps.numbers.shape)
        for layer in SOURCE_LAYERS:
            layer(sources)
        frames.rows[CORRECTED] = (sources.rows[CORRECTED][:, places] * taps.weights).sum(axis=1)
        frames.spoken[:] = (sources.spoken[places] * taps.weights).sum(axis=0)


def _direct(frames: Frames) -> None:
    """Apply the layers in order."""
    mix = EmotionMix(frames.direction, frames.times)
    for layer in (*SOURCE_LAYERS, _time_mouth, *SPEECH_LAYERS):
        layer(frames)
    scale(frames, frames.shapes)

    sealed, plain = sealing(frames), frames.gap
    offsets = frames.generated.emotion_offsets
    express(frames, EmotionMix(frames.direction, frames.times, without=offsets) if offsets else mix, sealed)
    moved = frames.gap - plain
    direct_gaze(frames, mix, direct_head(frames, mix))
    direct_lids(frames)
    apply_teeth(frames)
    adjust(frames, sealed)

    np.clip(frames.shapes, 0, 1, out=frames.shapes)
    keep_contact(frames, frames.gap - moved)
    np.clip(frames.shapes, 0, 1, out=frames.shapes)
