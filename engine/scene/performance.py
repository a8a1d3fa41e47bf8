"""One speaker's performance, from a scene's first frame to its last.

The speaker's lines are crossfaded over a listening face that keeps their direction. Reactions are applied to the
result, and the aim of the eyes and head is added last.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import ClassVar

import numpy as np

from ..direction import EMOTIONS, Curve, Direction, Key, control
from ..direction.curve import smoothstep
from ..face.channels import CHANNELS, GAZE, HEAD, MOUTH, SHAPES, VISEMES, columns, sides
from ..face.reference import lip_gap
from ..face.take import CustomCurves, Take, bake, crossfaded
from ..layers.articulation import POSES
from ..layers.eyes import LOOKS, WIDEST, look_weights
from ..layers.filters import RATE, blurred, widened
from ..layers.lips import narrow, opening_of
from ..layers.performance import Performance, custom_curves, directed_excerpt, retouch
from ..layers.variant_curves import CURVES, ROW, VariantCurves, rows_of
from ..project import Line, Project, Speaker
from ..timing.rates import frame_count, frame_times, frames_within
from . import listening
from .aim import aim
from .conversation import Conversation, face_origin

BLOCK = listening.IDLE_BLOCK // 4
"""The frames that are computed at a time."""
SPEECH = [name for name in (*MOUTH, *VISEMES, "loudness") if not name[5:].startswith(("Smile", "Frown", "Dimple"))]
SLOW = (*HEAD, *GAZE, *LOOKS, "effort")
FADE, SHORTEST_FADE = np.array(
    [(0.3, 0.16) if name in SPEECH else (1.4, 1.0) if name in SLOW else (0.8, 0.7) for name in CURVES]
).T
"""The usual seconds of each curve's crossfade, and the fewest, for when two lines are close together."""
SLIDER_FADE = 2.5
"""The seconds before a line in which the last line's sliders change to its own."""
HEAD_EASE = 0.24
"""The seconds each way over which the head's motion is smoothed at a line's edge."""
BREATH_GAP = 1.8
"""The millimetres by which the lips part for a breath before answering."""
LISTENING_GAP = 3.0
"""The widest gap, in millimetres, that a held emotion may give. A listener's lips are nearly shut."""


@dataclass(frozen=True, eq=False)
class LineClip:
    """A line placed in the scene, on the nearest frame, so that its closures are not interpolated."""

    line: Line
    generated: VariantCurves
    direction: Direction
    origin: float
    start: float
    end: float
    last_end: float
    """The end of the speaker's previous line."""

    @cached_property
    def performance(self) -> Performance:
        """The line's performance, which holds its pose and does not blink outside the trim."""
        generated, direction, (start, end) = self.generated, self.direction, self.line.trim
        whole = Performance(generated, direction, frames_within(start, end, generated.rate, len(generated)))
        outside = (*whole.blinks(float(start) - 1, float(start)), *whole.blinks(float(end), float(end) + 1))
        return replace(whole, direction=replace(direction, removed_blinks=(*direction.removed_blinks, *outside)))

    def within_reach(self, times: np.ndarray) -> np.ndarray:
        """Return the indices of the times at which the line has any share."""
        return np.flatnonzero((times > self.start - FADE.max()) & (times < self.end + FADE.max()))

    def weights(self, times: np.ndarray, rows: list[int] | slice = slice(None)) -> np.ndarray:
        """Return the line's (T, N) share of some of `CURVES`, by default all."""
        room = np.clip(self.start - self.last_end, 0, FADE[rows])
        rise = 0.5 + (times[:, None] - self.start + room / 2) / np.maximum(room, SHORTEST_FADE[rows])
        return smoothstep(rise) * smoothstep(1 - (times[:, None] - self.end) / FADE[rows])

    def values(self, times: np.ndarray) -> np.ndarray:
        """Return (T, len(CURVES)) directed channels, with the cues that reactions need."""
        performance, rate = self.performance, float(self.generated.rate)
        used = performance.used or range(1)
        numbers = np.rint((times - self.origin) * rate).astype(np.intp)
        held = np.clip(numbers, used[0], used[-1])
        values = np.zeros((len(times), len(CURVES)), np.float32)
        values[:, : len(CHANNELS)] = performance.rows(range(numbers[0], numbers[-1] + 1))[numbers - numbers[0]]
        for cue in ("speaking", "voice"):
            values[:, ROW[cue]] = self.generated[cue][held]
        # The head slows near the edges, where a crossfade adds its own speed.
        head, inside = values[:, columns(HEAD)], np.minimum(times - self.start, self.end - times)
        change = smoothstep(2 - inside / HEAD_EASE)[:, None] * (blurred(head.T, HEAD_EASE).T - head)
        _turn(values, change, np.zeros((len(times), 2)))
        return values


class SpeakerPerformance:
    """An `Animation` of the scene's whole length. Frames are computed when they are asked for."""

    rate: ClassVar = Fraction(RATE)
    origin: ClassVar = Fraction(0)

    def __init__(
        self, project: Project, speaker: Speaker, lines: Sequence[Line], conversation: Conversation, duration: Fraction
    ) -> None:
        self.duration = duration
        self._project, self._speaker, self._conversation = project, speaker, conversation
        self._clips: list[LineClip] = []
        animated = [(line, line.variant.generated) for line in lines if line.variant]
        for index, (line, generated) in enumerate(animated, 1):
            origin, last_end = round(face_origin(line) * RATE) / RATE, self._clips[-1].end if self._clips else -9.0
            start, end = (origin + float(time) for time in line.trim)
            before, after = map(float, project.holds(line))
            if after and index < len(animated):
                after = min(after, max(float(animated[index][0].span[0] - line.span[1]), 0))
            start = max(start - before, min(last_end, start))
            direction = line.direction.over(speaker.direction)
            if (direction.blinks or direction.gestures) and project.listening_version > 1:
                direction = _without_events_outside(direction, start - origin, end + after - origin)
            self._clips.append(LineClip(line, generated, direction, origin, start, end + after, last_end))
        self._starts, self._ends = np.array([(clip.start, clip.end) for clip in self._clips]).reshape(-1, 2).T
        self._block = lru_cache(4)(self._computed)

    @property
    def model(self) -> str:
        return self._clips[0].generated.model if self._clips else ""

    def __len__(self) -> int:
        return frame_count(self.duration, self.rate)

    def rows(self, frames: range) -> np.ndarray:
        first, skipped = divmod(frames.start, BLOCK)
        blocks = range(first, max(frames.stop - 1, frames.start) // BLOCK + 1)
        return np.concatenate([self._block(block) for block in blocks])[skipped : skipped + len(frames)]

    def retouch(self, values: np.ndarray, times: np.ndarray) -> None:
        if not len(times):
            return
        for clip in self._near(times):
            if {"add", "override"} & clip.line.direction.curves.keys():
                near = clip.within_reach(times)
                clip.performance.retouch(edited := values[near], times[near] - clip.origin)
                values[near] += clip.weights(times[near])[:, : len(CHANNELS)] * (edited - values[near])
        retouch(self._speaker.reactions, values, times)

    def custom_curves(self, times: np.ndarray) -> CustomCurves:
        if not len(times):
            return {}
        # From a whole second, so that the keys of `_held_sliders` do not depend on the range.
        around = frame_times(range(math.floor(times.min()) * RATE, math.ceil(times.max() + 1) * RATE), self.rate)
        curves = {key: curve.astype(float) for key, curve in custom_curves(self._held_sliders(around), times).items()}
        for clip in self._near(times):
            near = clip.within_reach(times)  # Or the cost would grow with the square of the scene's length.
            own = clip.performance.custom_curves(times[near] - clip.origin)
            share = clip.weights(times[near], [ROW["browInnerUp"]])[:, 0]
            for key, mixed in crossfaded({key: curve[near] for key, curve in curves.items()}, own, share).items():
                if key not in curves:
                    curves[key] = np.zeros(len(times))
                curves[key][near] = mixed
        reactions = custom_curves(self._speaker.reactions, times)
        return curves | {key: curves.get(key, 0) + curve for key, curve in reactions.items()}

    def baked(self) -> Take:
        return bake(self, self.rows(range(len(self))))

    def _near(self, times: np.ndarray) -> list[LineClip]:
        is_near = (self._starts < times.max() + FADE.max()) & (self._ends > times.min() - FADE.max())
        return [self._clips[index] for index in np.flatnonzero(is_near)]

    def _computed(self, block: int) -> np.ndarray:
        speaker, margin = self._speaker, listening.IDLE_MARGIN
        frames = range(block * BLOCK - margin, (block + 1) * BLOCK + margin)
        times = frame_times(frames, self.rate)
        clips = {clip: clip.weights(times) for clip in self._near(times)}
        responses = listening.responses(speaker, self._conversation, times)

        idle = listening.idle(speaker, frames)
        for clip, weights in clips.items():
            # Swallows and glances would add to a crossfade's speed, and a blink would close only half way.
            near = smoothstep(2 - 2 * np.maximum(clip.start - times, times - clip.end) / FADE.max())[:, None]
            idle[:, rows_of(MOUTH)] *= 1 - near
            _turn(idle, np.zeros((len(times), 3)), -near * _sight(idle))
            idle[widened(weights[:, ROW["eyeBlinkLeft"]] > 0.02, 0.2), ROW["blinkRoom"]] = 0
        _inhale(idle, responses[:, listening.BREATH])
        values = np.zeros_like(idle)
        values[:, : len(CHANNELS)] = self._directed(idle, held := self._held_sliders(times), times)
        if held.has_emotions and self._project.listening_version > 1:
            narrow(values[:, : len(SHAPES)].T, np.maximum(lip_gap(values) - LISTENING_GAP, 0))
        sight = _sight(values)  # Eyes do not drift with the head, so it is crossfaded with the eyelids.
        for clip, weights in clips.items():
            spoken = clip.values(times)
            values += weights * (spoken - values)
            sight += weights[:, [ROW["eyeBlinkLeft"]]] * (_sight(spoken) - sight)
        _turn(values, np.zeros((len(times), 3)), sight - _sight(values))

        rows = values[:, : len(CHANNELS)]
        if speaker.reactions != Direction():
            rows = self._directed(values, speaker.reactions, times)
        aimed_sight, aimed_head = aim(self._project, speaker, self._conversation, times)
        responses[:, :2] += aimed_head.T
        _turn(rows, responses[:, listening.HEAD], responses[:, listening.SIGHT] + aimed_sight.T)
        return rows[margin:-margin]

    def _directed(self, values: np.ndarray, direction: Direction, times: np.ndarray) -> np.ndarray:
        return directed_excerpt(VariantCurves(values, self.rate, len(values) / self.rate), direction, times[0])

    def _held_sliders(self, times: np.ndarray) -> Direction:
        """Key the sliders around some times, so that each line's last values hold until the next line is near."""
        first, stop = np.searchsorted(self._starts, (times[0], times[-1]))
        clips = self._clips[max(first - 1, 0) : stop + 1]
        poses = []
        opens = bool(clips) and clips[0] is self._clips[0] and self._project.listening_version > 1
        if not clips or (opens and clips[0].start > SLIDER_FADE):
            poses.append((clips[0].start - SLIDER_FADE if clips else 0.0, self._speaker.direction.held_at(0)))
        for clip, following in zip(clips, [*clips[1:], None], strict=False):
            start, end = (clip.performance.direction.held_at(float(time)) for time in clip.line.trim)
            until = following.start if following else math.inf
            poses += [(clip.start, start), (max(min(clip.end, until - 0.1), clip.start + 0.001), end)]
            if following and until - SLIDER_FADE > poses[-1][0]:
                poses.append((until - SLIDER_FADE, end))

        held = Direction(removed_blinks=self._speaker.reactions.removed_blinks)
        used = {(layer, name) for _, pose in poses for layer, named in pose.curves.items() for name in named}
        for layer, name in sorted(used):
            if control(name, layer).keyable:
                keys = (Key(time, pose.curve(name, layer).value, tangents=(0, 0)) for time, pose in poses)
                held = held.with_curve(name, Curve(tuple(keys)), layer)
        return _weakened_by_reactions(held, self._speaker.reactions, times)


def _without_events_outside(direction: Direction, start: float, end: float) -> Direction:
    """Leave out the blinks and gestures of a handle that the scene does not use, which a crossfade would half play."""
    gestures = tuple(gesture for gesture in direction.gestures if gesture.start < end and gesture.end > start)
    return replace(
        direction, gestures=gestures, blinks=tuple(time for time in direction.blinks if start <= time <= end)
    )


def _weakened_by_reactions(held: Direction, reactions: Direction, times: np.ndarray) -> Direction:
    """Weaken the emotion that is held between lines, by the strength of any reaction's emotion."""
    if not (reactions.has_emotions and held.has_emotions):
        return held
    times = times[::5]
    left = 1 - np.clip(sum(reactions.curve(name).at(times) for name in EMOTIONS), 0, 1)
    strength = left * held.curve("emotion_strength").at(times)
    return held.with_curve(
        "emotion_strength", Curve(tuple(Key(*key, "linear") for key in zip(times, strength, strict=True)))
    )


def _inhale(values: np.ndarray, breath: np.ndarray) -> None:
    """Add a (T,) breath to (T, len(CURVES)) values, in place."""
    for name, weight in {**POSES["inhale"], "jawOpen": BREATH_GAP / opening_of("jawOpen")}.items():
        values[:, rows_of(sides(name))] += weight * breath[:, None]


def _sight(values: np.ndarray) -> np.ndarray:
    """Return the (T, 2) yaw and pitch of the line of sight, in degrees from the body's front."""
    return values[:, columns(HEAD[:2])] + values[:, columns(GAZE)].reshape(-1, 2, 2).mean(axis=1)


def _turn(values: np.ndarray, head: np.ndarray, sight: np.ndarray) -> None:
    """Turn the head by (T, 3) degrees and the line of sight by (T, 2), in place."""
    before = values[:, columns(GAZE)]
    after = np.clip(before + np.tile(sight - head[:, :2], 2), np.minimum(before, -WIDEST), np.maximum(before, WIDEST))
    values[:, columns(HEAD)] += head
    values[:, columns(GAZE)] = after
    change = (look_weights(after.T) - look_weights(before.T)).T
    values[:, columns(LOOKS)] = (values[:, columns(LOOKS)] + change).clip(0, 1)
