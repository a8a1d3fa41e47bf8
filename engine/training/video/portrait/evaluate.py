"""`lipwright evaluate --video portrait`. docs/measurements.md defines each figure."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....capture import solver
from ....capture.footage import Footage
from ....capture.opencv import cv2
from ....capture.tracker import Y_UP, Sightings
from ....direction import Direction
from ....face.channels import HEAD, columns
from ....face.take import Take
from ....layers.performance import Performance
from ....models.performer import Performer
from ....progress import Progress
from ....timing.rates import frame_count
from ....video.drive import Drive
from ....video.mesh import LIPS
from ....video.portrait.network import SHIPPED, Painter
from ....video.portrait.sketch import Sketcher, view_of
from ....video.portrait.subject import HEAD_RANGE, RATE, Animator
from ....video.rig import Placement
from ...corpus.labels import sightings_of
from ...corpus.sources import Split
from ..held_out import Figures, Line, lines_by_face, tallied
from ..measures import flicker, lip_likeness, psnr, retracked

CLIPS = {"test": 4, "validation": 1}
"""Of each face. The first frame of each is a portrait."""
SWINGS = np.r_[np.eye(3), [(0.7, -0.7, 0.7)]]
"""The head swings to each of these shares of its range and to the opposite, in turn."""
SWING = 16
"""Frames."""
VIEW = 96
AXES = ("yaw", "pitch", "roll")


class Sitter(NamedTuple):
    """A portrait, and the clip whose first frame it is."""

    animator: Animator
    footage: Footage
    seen: Sightings


def evaluate(
    data: Path, performer: Performer, work: Path, split: Split, weights: Path | None, progress: Progress
) -> dict[str, float]:
    painter = Painter.load(weights or SHIPPED).to(performer.device)
    faces = lines_by_face(data, split, CLIPS[split], performer, work, progress)

    def clips() -> Iterator[tuple[str, Figures]]:
        for done, (face, own) in enumerate(faces.items()):
            strangers = [lines for other, lines in faces.items() if other != face]
            for index, line in enumerate(own):
                progress("Animating", (done + index / len(own)) / len(faces))
                footage, seen = Footage(line.source.path), sightings_of(line.source, work)
                [picture] = footage.frames([round(seen.times[0] * footage.rate)])
                sitter = Sitter(Animator(Sketcher(picture, seen.landmarks[0] * Y_UP), painter), footage, seen)
                others = strangers[(done + index) % len(strangers)]
                other = others[index % len(others)]
                yield face, chain(speaking(sitter, other), turning(sitter, other), against_film(sitter, line))

    return tallied(clips(), by_face=split == "test")


def speaking(sitter: Sitter, line: Line) -> Figures:
    """The portrait says another speaker's line, from its sound alone."""
    drive = Drive(line.heard)
    drawn = retracked(sitter.animator.frames(drive, range(frame_count(drive.duration, RATE)), RATE), RATE)
    yield "likeness", lip_likeness(drawn, line.filmed, line.span)
    yield "likeness to the take", lip_likeness(drawn, line.heard.baked(), line.span)
    errors = np.abs(_angles(drawn, sitter) - line.heard.at(drawn.times)[:, columns(HEAD)])
    yield "head error in speech, mean", errors.mean()
    yield "head error in speech, worst", errors.max()


def turning(sitter: Sitter, line: Line) -> Figures:
    """The head swings through its whole range: speaking with joy, and then with an idle face, which is FLAP's test."""
    asked = np.concatenate([np.outer(np.sin(2 * np.pi * np.arange(SWING) / SWING), way * HEAD_RANGE) for way in SWINGS])
    idle = Take.resting(len(asked) / RATE, RATE)
    joyful = Performance(line.heard.generated, Direction().with_emotions({"joy": 1})).at(idle.times)
    found = []
    for take in (Take(joyful, RATE, idle.duration), idle):
        drive = Drive(take.with_curves(dict(zip(HEAD, asked.T, strict=True))))
        drawn = retracked(sitter.animator.frames(drive, range(len(asked)), RATE), RATE)
        found.append(solver.retimed(_angles(drawn, sitter), drawn.times, idle.times))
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


def against_film(sitter: Sitter, line: Line) -> Figures:
    """The portrait follows its own clip's tracked take, and its mouth is compared with the filmed one."""
    sketcher, rate = sitter.animator.sketcher, sitter.footage.rate
    spoken = (sitter.seen.times >= line.span[0]) & (sitter.seen.times <= line.span[1])
    times, landmarks = sitter.seen.times[spoken], sitter.seen.landmarks[spoken] * Y_UP
    placements = [Placement.fitted(each, sketcher.rig.seen) for each in landmarks]
    rows = line.filmed.at(times)
    rows[:, columns(HEAD)] = _angles(sitter.seen, sitter)[spoken]
    drive, numbers = Drive(Take(rows, rate, Fraction(len(rows)) / rate)), range(len(rows))
    stances = sitter.animator.stances(drive, numbers, rate)

    views = [view_of(each, VIEW) for each in placements]
    film = sitter.footage.frames([round(time * rate) for time in times])
    real = np.array([view.cut(picture) for view, picture in zip(views, film, strict=True)])
    mouth = np.array([_lips(view.place(each)) for view, each in zip(views, landmarks, strict=True)])
    drawings = {
        "warp alone": map(sketcher.warped, stances),
        "warp and drawn teeth": map(sketcher.whole, stances),
        "painted": sitter.animator.frames(drive, numbers, rate),
    }
    for name, pictures in drawings.items():
        pairs = zip(stances, pictures, strict=True)
        drawn = np.array([view_of(stance.placement, VIEW).cut(picture) for stance, picture in pairs])
        yield f"mouth PSNR, {name}", psnr(drawn, real, mouth)
    yield "flicker", flicker(drawn, mouth) / flicker(real, mouth)


def _angles(drawn: Sightings, sitter: Sitter) -> np.ndarray:
    """From the portrait's own pose, by the tracker's rotations."""
    return solver.head_angles(sitter.seen.rotations[0].T @ drawn.rotations, from_mean=False)


def _lips(landmarks: np.ndarray) -> np.ndarray:
    """The lips and what is between them."""
    border = np.r_[LIPS.corners[0], LIPS.above[3], LIPS.corners[1], LIPS.below[3, ::-1]]
    return cv2.fillPoly(np.zeros((VIEW, VIEW), np.uint8), [landmarks[border, :2].astype(np.int32)], 1) > 0
