"""Generating a variant, and resampling a range of one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Protocol, Self, TypeVar

import numpy as np

from ..direction import EMOTIONS, Direction, Pin
from ..direction.curve import smoothstep
from ..direction.retiming import source_times
from ..errors import LipwrightError
from ..face.channels import GAZE, HEAD, MOUTH, UPPER_FACE, sides
from ..face.take import Take
from ..progress import Progress, silently
from .articulation import articulated
from .expression import smoothing_reach
from .eyes import LOOKS
from .filters import RATE, frames_in, widened
from .habits import Habits
from .idle import add_idle_motion, clear_of_held, free_runs, splice
from .variant_curves import POSE, UPPER_CUES, VariantCurves, rows_of

PARTS = {"face": "Whole face", "mouth": "Mouth", "upper": "Upper face", "head": "Head"}
UPPER = (*UPPER_FACE, *sides("eyeBlink"), *sides("eyeSquint"), *sides("eyeWide"))
LEARNED = {
    "face": (*MOUTH, *UPPER),
    "mouth": MOUTH,
    "upper": tuple(name for name in UPPER if name != "cheekPuff"),
    "head": (),
}
"""The channels that the model generates in each part. Puffed cheeks move the lips, which "upper" must not."""

CONTEXT = 6.0
"""The seconds of context on each side of a range that is resampled."""
APPROACH = {name: 0.12 if name in MOUTH else 0.5 for name in POSE}
"""The seconds over which each curve blends into a pinned pose."""


class SpeechLike(Protocol):
    """What this module needs of a `Speech`. It may not import `models`, which imports it."""

    @property
    def pitch(self) -> np.ndarray | None: ...

    def during(self, frames: slice) -> Self: ...


class DrawLike(Protocol):
    """What it needs of a `Draw`."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def seed(self) -> int: ...

    @property
    def variation(self) -> float: ...


SpeechT = TypeVar("SpeechT", bound=SpeechLike, contravariant=True)
DrawT = TypeVar("DrawT", bound=DrawLike, contravariant=True)
StyleT = TypeVar("StyleT", contravariant=True)


class Sampler(Protocol[SpeechT, DrawT, StyleT]):
    """What it needs of a `Performer`."""

    model_id: str
    consumes: frozenset[str]

    def sample(self, speech: SpeechT, draw: DrawT, progress: Progress) -> Take: ...

    def sample_styles(
        self, speech: SpeechT, draw: DrawT, styles: Sequence[StyleT], progress: Progress
    ) -> list[Take]: ...

    def inpaint(self, speech: SpeechT, take: Take, free: np.ndarray, draw: DrawT, progress: Progress) -> Take: ...

    def emotion_offsets(self, speech: SpeechT, draw: DrawT) -> dict[str, np.ndarray]: ...

    def habits(self, draw: DrawT) -> Habits: ...


def generate(
    performer: Sampler[SpeechT, DrawT, StyleT],
    speech: SpeechT,
    draw: DrawT,
    direction: Direction | None = None,
    progress: Progress = silently,
) -> VariantCurves:
    """Generate the curves of one take of a line: sample the model, and add articulation and idle motion.

    Args:
        performer: The `Performer` whose model is sampled.
        speech: The encoded recording, from `performer.listen`.
        draw: The `Draw` that gives the style, seed, steps and variation.
        direction: A `Direction` whose pinned poses the curves must pass through. Its other edits are not applied here.
        progress: A function that receives the task's name and the fraction done.

    Returns:
        The curves to pass to `Line.with_new_variant`.

    Raises:
        LipwrightError: The draw is not valid for the model, as with an unknown style or a negative seed.
        CancelledError: `progress` raised it.
    """
    return _finished(performer, speech, performer.sample(speech, draw, progress), draw, direction)


def generate_styles(
    performer: Sampler[SpeechT, DrawT, StyleT],
    speech: SpeechT,
    draw: DrawT,
    styles: Sequence[StyleT],
    direction: Direction | None = None,
    progress: Progress = silently,
) -> list[VariantCurves]:
    """Generate the same draw in several styles, faster than calling `generate` for each."""
    takes = zip(styles, performer.sample_styles(speech, draw, styles, progress), strict=True)
    return [_finished(performer, speech, take, replace(draw, style=style), direction) for style, take in takes]


def _finished(
    performer: Sampler[SpeechT, DrawT, StyleT], speech: SpeechT, take: Take, draw: DrawT, direction: Direction | None
) -> VariantCurves:
    habits = performer.habits(draw)
    generated = add_idle_motion(articulated(take, habits), draw.seed, draw.variation, habits, speech.pitch)
    generated = replace(generated, model=performer.model_id)
    generated["emoted"][:] = "emotion" in performer.consumes
    if not performer.consumes.isdisjoint(EMOTIONS):
        generated = replace(generated, emotion_offsets=performer.emotion_offsets(speech, draw))
    pins = _pins(generated, direction or Direction(), range(len(generated)))
    free = np.ones(len(generated), bool)
    free[list(pins)] = False
    _meet_pins(generated.values, pins, POSE)
    generated["blinkRoom"][~clear_of_held(free)] = 0
    for frame in pins:
        span, excerpt = _around(generated, range(frame, frame + 1))
        near = np.abs(np.arange(span.start, span.stop) - frame) <= frames_in(0.3)
        _inpaint(performer, speech.during(span), excerpt, free[span] & near, draw, LEARNED["face"], silently)
    return generated


def resample(
    performer: Sampler[SpeechT, DrawT, StyleT],
    speech: SpeechT,
    generated: VariantCurves,
    draw: DrawT,
    direction: Direction,
    start: float,
    end: float,
    part: str = "face",
    progress: Progress = silently,
) -> VariantCurves:
    """Return a copy of a variant's curves with one part of the face generated again in a range.

    Args:
        performer: The `Performer` whose model is sampled.
        speech: The encoded recording, from `performer.listen`.
        generated: The curves to start from.
        draw: The `Draw` for the new range. Give it another seed to get other motion.
        direction: The line's `Direction`. Its pins are kept, and under it no frame outside the range changes.
        start: The start of the range, in seconds.
        end: The end of the range, in seconds.
        part: "face", "mouth", "upper" or "head".
        progress: A function that receives the task's name and the fraction done.

    Raises:
        LipwrightError: The part is unknown, or the range is too short.
    """
    if part not in PARTS:
        raise LipwrightError(f"'{part}' is not one of the parts {', '.join(PARTS)}.")
    if part in ("face", "mouth"):  # A retimed mouth is shown at other times than it was generated.
        earliest, latest = source_times(direction.time_keys, np.array([start, end], float)).tolist()
        start, end = (earliest, latest) if part == "mouth" else (max(start, earliest), min(end, latest))
    # Neither smoothing nor sampling at another rate may carry the change out of the range or onto a pin.
    reach = smoothing_reach(max(direction.value("lower_smoothing"), direction.value("upper_smoothing")))
    margin = int(np.ceil(reach * RATE))
    first = 0 if start <= 0 else int(np.ceil(start * RATE - 1e-6)) + 2 + margin
    stop = len(generated) if end >= generated.duration else int(end * RATE + 1e-6) - 1 - margin
    if first >= stop:
        raise LipwrightError("The selection is too short to resample: select more of the line.")

    again = replace(generated, values=generated.values.copy())
    span, excerpt = _around(again, range(first, stop))
    inside = slice(first - span.start, stop - span.start)
    pins = _pins(generated, direction, range(first, stop))
    pinned, free = np.zeros((2, len(excerpt)), bool)
    pinned[inside][list(pins)] = True
    # A retimed mouth on a pin is mixed from two other frames.
    times = np.array([generated.frame_at(pin.time) / RATE for pin in direction.pins])
    mouths = np.round(source_times(direction.time_keys, times) * RATE, 4) - span.start
    pinned |= np.isin(np.arange(len(pinned)), [np.floor(mouths), np.ceil(mouths)])
    free[inside] = ~widened(pinned, margin / RATE)[inside]

    idle = {"face": POSE, "mouth": (), "upper": (*UPPER_CUES, *GAZE, *LOOKS), "head": HEAD}[part]
    unmet = {frame: pin for frame, pin in pins.items() if pin.pose != generated.pin(pin.time).pose}
    _meet_pins(excerpt.values[inside], unmet, tuple(dict.fromkeys((*idle, *LEARNED[part]))))
    nearby = speech.during(span)
    _inpaint(performer, nearby, excerpt, free, draw, LEARNED[part], progress)
    fresh = add_idle_motion(excerpt.take, draw.seed, draw.variation, performer.habits(draw), nearby.pitch)
    splice(excerpt, fresh, free, part)
    return again


def _around(generated: VariantCurves, frames: range) -> tuple[slice, VariantCurves]:
    """Return a slice of the frames with their context, and a view of those frames as `VariantCurves`."""
    margin = frames_in(CONTEXT)
    span = slice(max(frames.start - margin, 0), min(frames.stop + margin, len(generated)))
    return span, VariantCurves(generated.values[span], generated.rate, (span.stop - span.start) / generated.rate)


def _pins(generated: VariantCurves, direction: Direction, frames: range) -> dict[int, Pin]:
    """Return the pins within `frames`, keyed by their offset from its start."""
    placed = {generated.frame_at(pin.time): pin for pin in direction.pins}
    return {frame - frames.start: pin for frame, pin in placed.items() if frame in frames}


def _meet_pins(values: np.ndarray, pins: dict[int, Pin], names: tuple[str, ...]) -> None:
    """Blend the named curves through the pinned poses, in place. No blend extends to another pin or past the ends."""
    rows, approach = rows_of(names), np.array([frames_in(APPROACH[name]) for name in names])
    bounds = [-1, *sorted(pins), len(values)]
    for before, frame, after in zip(bounds, bounds[1:], bounds[2:], strict=False):
        near = np.arange(max(before + 1, frame - approach.max()), min(after, frame + approach.max()))
        reach = np.minimum(approach, np.where(near < frame, frame - before, after - frame)[:, None])
        pull = smoothstep(1 - np.abs(near - frame)[:, None] / reach)
        pose = [pins[frame].pose.get(name, 0) for name in names]
        values[np.ix_(near, rows)] = values[np.ix_(near, rows)] * (1 - pull) + pull * pose


def _inpaint(
    performer: Sampler[SpeechT, DrawT, StyleT],
    speech: SpeechT,
    excerpt: VariantCurves,
    free: np.ndarray,
    draw: DrawT,
    names: tuple[str, ...],
    progress: Progress,
) -> None:
    if not names:
        return
    sampled = performer.inpaint(speech, excerpt.take, free, draw, progress)
    plain, detailed = sampled[names], articulated(sampled, performer.habits(draw))[names]
    emoted = excerpt["emoted"]
    for run, since, until in free_runs(free):
        # The fixed frames have their articulation already, and the model's crossfade carries it some way in.
        eased = smoothstep(np.minimum(since, until) / 0.12)
        excerpt.values[run, rows_of(names)] = plain[run] + eased[:, None] * (detailed[run] - plain[run])
        emoted[run] += eased * (("emotion" in performer.consumes) - emoted[run])
