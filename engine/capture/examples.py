"""Captured examples to learn from: a video, or a take with its recording, as synchronised audio and motion."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Self

import numpy as np
from scipy.ndimage import binary_opening, gaussian_filter1d

from ..audio.recording import Recording, load_recording
from ..errors import LipwrightError
from ..face import reference
from ..face.channels import MOUTH, SHAPES, columns
from ..face.take import Take
from ..formats import is_take, read_take
from ..progress import Progress, silently
from .geometry import LANDMARKS, steady_points
from .mouth import SHUT, closed_mouth, measurements, solve_mouth
from .pairing import Pair
from .solver import BROWS, solve
from .tracker import Detections, find_face

RATE = Fraction(50)
LARGEST_OFFSET = 0.5
"""The largest offset in seconds between a video and its own audio. A separate recording may start anywhere."""
OFFSET_PENALTY = 0.3
"""The penalty on correlation at the largest offset. In a short line, one syllable can be mistaken for the next."""
LEAST_CORRELATION = 0.4
"""The least correlation between tracked and generated lips that shows that they say the same thing."""
STALL = 0.2
"""The seconds for which all of a take's curves must be straight lines to show that the face was lost."""


@dataclass(frozen=True, eq=False)
class Example:
    path: Path
    recording: Recording
    take: Take
    """At `RATE`, measured from the speaker's own rest, in the shapes that `solve_mouth` uses."""
    seen: np.ndarray
    """(T,): whether the face was found. The other frames are interpolated."""
    lopsided: float = 0
    """The millimetres by which the mouth's left corner is above its right one. The solved take is symmetrical."""
    slip: float = 0
    """The seconds by which `in_step_with` has moved the motion later."""

    def in_step_with(self, guide: Take) -> Self:
        """Shift the motion to match `guide`, a model's take of the recording at `RATE`, and cut or pad it to that."""
        reach = round(LARGEST_OFFSET * RATE) if self.path == self.recording.path else len(guide) + len(self.take)
        delay, correlation = _best_delay(_syllables(self.take), self.seen, _syllables(guide), reach)
        if correlation < LEAST_CORRELATION:
            sound = "its sound" if self.path == self.recording.path else self.recording.path
            raise LipwrightError(f"The lips in {self.path} do not follow {sound}: give a capture of the same speech.")
        frames = np.arange(len(guide)) - delay
        kept = frames.clip(0, len(self.take) - 1)
        take = Take(self.take.values[kept], RATE, guide.duration)
        return replace(self, take=take, seen=self.seen[kept] & (frames == kept), slip=float(delay / RATE))


def read_examples(
    pairs: Sequence[Pair], progress: Progress = silently, detect: Callable[[Path, Progress], Detections] = find_face
) -> list[Example]:
    """Read one speaker's examples, not yet synchronised: see `in_step_with`. `detect` tracks a video."""
    recordings = [load_recording(sound, progress=progress) for _, sound in pairs]
    takes = {path: read_take(path) for path, _ in pairs if is_take(path)}
    videos = {path: detect(path, progress) for path, _ in pairs if not is_take(path)}
    motion = dict(zip(takes, _captured(list(takes.values())), strict=True))
    motion |= zip(videos, _filmed(list(videos.values())), strict=True)
    return [Example(path, recording, *motion[path]) for (path, _), recording in zip(pairs, recordings, strict=True)]


def _filmed(clips: Sequence[Detections]) -> list[tuple[Take, np.ndarray, float]]:
    def seen(clip: Detections, times: np.ndarray) -> np.ndarray:
        bounds = np.r_[-1 / clip.rate, np.sort(clip.times), clip.duration, np.inf]
        return np.diff(bounds)[np.searchsorted(bounds, times, "right") - 1] < 2.5 / clip.rate

    takes = solve(clips, RATE) if clips else []
    return [
        (take, seen(clip, take.times), _lopsided(steady_points(clip.landmarks, clip.rotations)))
        for clip, take in zip(clips, takes, strict=True)
    ]


def _captured(takes: Sequence[Take]) -> list[tuple[Take, np.ndarray, float]]:
    """Solve phone captures again, as footage is solved, since they do not rest at 0 and use other shapes than ours."""
    if not takes:
        return []
    timed = [Take(take.at(Take.resting(take.duration, RATE).times), RATE, take.duration) for take in takes]
    points = [
        {name: reference.part(name)[0] + reference.offsets(name, take[SHAPES]) for name in LANDMARKS} for take in timed
    ]
    mouths = list(map(measurements, points))
    measured = np.concatenate(mouths)
    ajar = np.eye(measured.shape[1])[0] * max(np.percentile(measured[:, 0], 5) - SHUT, 0)
    resting_mouth = closed_mouth(measured - ajar) + ajar
    resting_brows = np.median(np.concatenate([take[BROWS] for take in timed]), axis=0)
    solved = []
    for take, mouth, paths in zip(timed, mouths, points, strict=True):
        straight = np.abs(np.diff(take.values, 2, axis=0)).max(1, initial=0) < 1e-5
        seen = ~binary_opening(np.pad(straight, 1)[: len(take)], np.ones(round(STALL * RATE)))
        take.values[:, columns(MOUTH)] = solve_mouth(mouth, resting_mouth)[:, columns(MOUTH)]
        take.values[:, columns(BROWS)] = np.maximum(take[BROWS] - resting_brows, 0)
        solved.append((take, seen, _lopsided(paths)))
    return solved


def _lopsided(points: Mapping[str, np.ndarray]) -> float:
    return float(np.median((points["left_corner"] - points["right_corner"])[:, 1]))


def _syllables(take: Take) -> np.ndarray:
    """Return the lip gap without its slow drift, such as a mouth left open in a pause."""
    gap = reference.lip_gap(take[SHAPES]).astype(float)
    return gap - gaussian_filter1d(gap, 0.25 * float(RATE))


def _best_delay(curve: np.ndarray, seen: np.ndarray, guide: np.ndarray, reach: int) -> tuple[int, float]:
    """Return the delay in frames at which `curve` best matches `guide`, and their correlation there."""

    def sliding(fixed: np.ndarray, moved: np.ndarray) -> np.ndarray:
        length = len(fixed) + len(moved) - 1
        return np.fft.irfft(np.fft.rfft(fixed, length) * np.fft.rfft(moved[::-1], length), length)

    curve, delays = curve * seen, np.arange(1 - len(curve), len(guide))
    shared = sliding(guide, curve)
    # Not divided by the overlap, so that an accidental match of two ends cannot beat a full one.
    distance = np.abs(delays) / reach
    best = int(np.where(distance <= 1, shared * (1 - OFFSET_PENALTY * distance), -np.inf).argmax())
    power = sliding(guide**2, 1.0 * seen)[best] * sliding(np.ones(len(guide)), curve**2)[best]
    return int(delays[best]), float(shared[best] / np.sqrt(abs(power) + 1e-6))
