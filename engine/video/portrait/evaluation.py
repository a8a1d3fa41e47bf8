"""`lipwright evaluate --video portrait`. docs/measurements.md defines each figure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...audio.recording import load_recording
from ...capture import solver
from ...capture.tracker import Y_UP, Sightings
from ...direction import Direction
from ...face.channels import HEAD, columns
from ...face.take import Take
from ...layers.generation import generate
from ...layers.performance import Performance
from ...models.draw import Draw
from ...progress import Progress, silently
from ...timing import frame_count
from ...training.corpus.labels import sightings_of, tracks_of
from ...training.corpus.sources import Source, Split
from ...training.evaluation.measures import spoken_span
from ..drive import Drive
from ..footage import Footage
from ..mesh import LIPS
from ..opencv import cv2
from ..rig import Placement
from ..training.measures import flicker, judged_faces, lip_likeness, psnr, retracked
from .painter import SHIPPED, Painter
from .sketch import Sketcher, view_of
from .subject import HEAD_RANGE, RATE, Animator

if TYPE_CHECKING:
    from ...models.performer import Performer

CLIPS = {"test": 4, "validation": 1}
"""Of each face. The first frame of each is a portrait."""
SWINGS = np.r_[np.eye(3), [(0.7, -0.7, 0.7)]]
"""The head swings to each of these shares of its range and to the opposite, in turn."""
SWING = 16
"""Frames."""
VIEW = 96
AXES = ("yaw", "pitch", "roll")

Figures = Iterator[tuple[str, float]]


class Clip(NamedTuple):
    animator: Animator
    footage: Footage
    seen: Sightings
    filmed: Take
    heard: Performance
    """What the model makes of its sound."""
    span: tuple[float, float]


def evaluate(
    data: Path,
    performer: Performer,
    work: Path,
    split: Split = "test",
    weights: Path | None = None,
    progress: Progress = silently,
) -> dict[str, float]:
    """Each figure over all clips, then over those of each face. It is their mean, unless it is a worst case."""
    painter = Painter.load(weights or SHIPPED).to(performer.device)

    def prepared(sources: list[Source]) -> Iterator[Clip]:
        for source, filmed in tracks_of(sources, work, solver.RATE, progress).items():
            footage, seen, recording = Footage(source.path), sightings_of(source, work), load_recording(source.path)
            [picture] = footage.frames([round(seen.times[0] * footage.rate)])
            animator = Animator(Sketcher(picture, seen.landmarks[0] * Y_UP), painter)
            heard = Performance(generate(performer, performer.listen(recording), Draw()), Direction())
            yield Clip(animator, footage, seen, filmed, heard, spoken_span(recording.samples))

    faces = {name: list(prepared(sources[: CLIPS[split]])) for name, sources in judged_faces(data, split).items()}
    overall, by_face = defaultdict(list), defaultdict(list)
    for done, (name, clips) in enumerate(faces.items()):
        strangers = [others for other, others in faces.items() if other != name]
        for index, clip in enumerate(clips):
            progress("Animating", (done + index / len(clips)) / len(faces))
            lines = strangers[(done + index) % len(strangers)]
            line = lines[index % len(lines)]
            for figure, value in (*speaking(clip, line), *turning(clip, line), *against_film(clip)):
                overall[figure].append(value)
                if split == "test":
                    by_face[f"{name}: {figure}"].append(value)
    return {name: float((max if "worst" in name else np.mean)(values)) for name, values in (overall | by_face).items()}


def speaking(clip: Clip, line: Clip) -> Figures:
    """The portrait says another speaker's line, from its sound alone."""
    drive = Drive(line.heard)
    drawn = retracked(clip.animator.frames(drive, range(frame_count(drive.duration, RATE)), RATE), RATE)
    yield "likeness", lip_likeness(drawn, line.filmed, line.span)
    yield "likeness to the take", lip_likeness(drawn, line.heard.baked(), line.span)
    errors = np.abs(_angles(drawn, clip) - line.heard.at(drawn.times)[:, columns(HEAD)])
    yield "head error in speech, mean", errors.mean()
    yield "head error in speech, worst", errors.max()


def turning(clip: Clip, line: Clip) -> Figures:
    """The head swings through its whole range: speaking with joy, and then with an idle face, which is FLAP's test."""
    asked = np.concatenate([np.outer(np.sin(2 * np.pi * np.arange(SWING) / SWING), way * HEAD_RANGE) for way in SWINGS])
    idle = Take.resting(len(asked) / RATE, RATE)
    joyful = Performance(line.heard.generated, Direction().with_emotions({"joy": 1})).at(idle.times)
    found = []
    for take in (Take(joyful, RATE, idle.duration), idle):
        drive = Drive(take.with_curves(dict(zip(HEAD, asked.T, strict=True))))
        drawn = retracked(clip.animator.frames(drive, range(len(asked)), RATE), RATE)
        found.append(solver.retimed(_angles(drawn, clip), drawn.times, idle.times))
    errors = np.abs(np.array(found) - asked)
    yield "head error in swings, mean", errors.mean()
    yield "head within 3 degrees, share of frames", (errors.max(2) <= 3).mean()
    for axis, name in enumerate(AXES):
        yield f"{name} error in swings, worst", errors[..., axis].max()
        yield f"{name} range, share of that asked", np.ptp(found[0][:, axis]) / np.ptp(asked[:, axis])
    changes = np.abs(np.ptp(found[1], axis=0) / np.ptp(found[0], axis=0) - 1)
    for name, change in zip(AXES, changes, strict=True):
        yield f"{name} range changed by idling", change
    yield "head range changed by idling, worst", changes.max()


def against_film(clip: Clip) -> Figures:
    """The portrait follows its own clip's tracked take, and its mouth is compared with the filmed one."""
    sketcher, rate = clip.animator.sketcher, clip.footage.rate
    spoken = (clip.seen.times >= clip.span[0]) & (clip.seen.times <= clip.span[1])
    times, landmarks = clip.seen.times[spoken], clip.seen.landmarks[spoken] * Y_UP
    placements = [Placement.fitted(each, sketcher.rig.seen) for each in landmarks]
    rows = clip.filmed.at(times)
    rows[:, columns(HEAD)] = _angles(clip.seen, clip)[spoken]
    drive, numbers = Drive(Take(rows, rate, Fraction(len(rows)) / rate)), range(len(rows))
    stances = clip.animator.stances(drive, numbers, rate)

    views = [view_of(each, VIEW) for each in placements]
    film = clip.footage.frames([round(time * rate) for time in times])
    real = np.array([view.cut(picture) for view, picture in zip(views, film, strict=True)])
    mouth = np.array([_lips(view.place(each)) for view, each in zip(views, landmarks, strict=True)])
    drawings = {
        "warp alone": map(sketcher.warped, stances),
        "warp and drawn teeth": map(sketcher.whole, stances),
        "painted": clip.animator.frames(drive, numbers, rate),
    }
    for name, pictures in drawings.items():
        pairs = zip(stances, pictures, strict=True)
        drawn = np.array([view_of(stance.placement, VIEW).cut(picture) for stance, picture in pairs])
        yield f"mouth PSNR, {name}", psnr(drawn, real, mouth)
    yield "flicker", flicker(drawn, mouth) / flicker(real, mouth)


def _angles(drawn: Sightings, clip: Clip) -> np.ndarray:
    """From the portrait's own pose, by the tracker's rotations."""
    return solver.head_angles(clip.seen.rotations[0].T @ drawn.rotations, from_mean=False)


def _lips(landmarks: np.ndarray) -> np.ndarray:
    """The lips and what is between them."""
    border = np.r_[LIPS.corners[0], LIPS.above[3], LIPS.corners[1], LIPS.below[3, ::-1]]
    return cv2.fillPoly(np.zeros((VIEW, VIEW), np.uint8), [landmarks[border, :2].astype(np.int32)], 1) > 0
