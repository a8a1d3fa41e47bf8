"""`lipwright evaluate --video portrait`. docs/video-quality.md defines each figure."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....capture import solver
from ....capture.footage import Footage
from ....capture.opencv import cv2
from ....capture.tracker import Y_UP, Detections
from ....direction import Direction
from ....face.channels import HEAD, columns
from ....face.take import Take
from ....layers.performance import Performance
from ....models.performer import Performer
from ....progress import Progress
from ....timing.rates import frame_count
from ....video.drive import DrivingSignal
from ....video.mesh import LIPS
from ....video.portrait.network import SHIPPED, PortraitNetwork
from ....video.portrait.subject import HEAD_RANGE, RATE, Animator
from ....video.portrait.warper import Warper, view_of
from ....video.rig import Placement
from ...corpus.labels import detections_of
from ...corpus.sources import Split
from ...evaluation.measures import Figures
from ..held_out import FilmedLine, lines_by_face, tallied
from ..measures import flicker, lip_correlation, psnr, retracked

CLIPS = {"test": 4, "validation": 1}
"""The most clips of each face. The first frame of each is a portrait."""
SWINGS = np.r_[np.eye(3), [(0.7, -0.7, 0.7)]]
"""The head swings in turn to each of these fractions of its range, and to its opposite."""
SWING = 16
"""The frames in one swing."""
VIEW = 96
AXES = ("yaw", "pitch", "roll")


class HeldOutPortrait(NamedTuple):
    """A portrait, and the clip whose first frame it is."""

    animator: Animator
    footage: Footage
    seen: Detections


def evaluate(
    data: Path, performer: Performer, work: Path, split: Split, weights: Path | None, progress: Progress
) -> dict[str, float]:
    network = PortraitNetwork.load(weights or SHIPPED).to(performer.device)
    faces = lines_by_face(data, split, CLIPS[split], performer, work, progress)

    def clips() -> Iterator[tuple[str, Figures]]:
        for done, (face, own) in enumerate(faces.items()):
            strangers = [lines for other, lines in faces.items() if other != face]
            for index, line in enumerate(own):
                progress("Animating", (done + index / len(own)) / len(faces))
                footage, seen = Footage(line.source.path), detections_of(line.source, work)
                [picture] = footage.frames([round(seen.times[0] * footage.rate)])
                held_out = HeldOutPortrait(Animator(Warper(picture, seen.landmarks[0] * Y_UP), network), footage, seen)
                others = strangers[(done + index) % len(strangers)]
                other = others[index % len(others)]
                yield face, chain(speaking(held_out, other), turning(held_out, other), against_film(held_out, line))

    return tallied(clips(), by_face=split == "test")


def speaking(held_out: HeldOutPortrait, line: FilmedLine) -> Figures:
    """Animate the portrait with another speaker's line, from its audio alone."""
    drive = DrivingSignal(line.generated_take)
    drawn = retracked(held_out.animator.frames(drive, range(frame_count(drive.duration, RATE)), RATE), RATE)
    yield "correlation", lip_correlation(drawn, line.filmed, line.span)
    yield "correlation with the take", lip_correlation(drawn, line.generated_take.baked(), line.span)
    errors = np.abs(_angles(drawn, held_out) - line.generated_take.at(drawn.times)[:, columns(HEAD)])
    yield "head error in speech, mean", errors.mean()
    yield "head error in speech, worst", errors.max()


def turning(held_out: HeldOutPortrait, line: FilmedLine) -> Figures:
    """Swing the head through its whole range: speaking with joy, and then with an idle face, which is FLAP's test."""
    asked = np.concatenate([np.outer(np.sin(2 * np.pi * np.arange(SWING) / SWING), way * HEAD_RANGE) for way in SWINGS])
    idle = Take.resting(len(asked) / RATE, RATE)
    joyful = Performance(line.generated_take.generated, Direction().with_emotions({"joy": 1})).at(idle.times)
    found = []
    for take in (Take(joyful, RATE, idle.duration), idle):
        drive = DrivingSignal(take.with_curves(dict(zip(HEAD, asked.T, strict=True))))
        drawn = retracked(held_out.animator.frames(drive, range(len(asked)), RATE), RATE)
        found.append(solver.retimed(_angles(drawn, held_out), drawn.times, idle.times))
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


def against_film(held_out: HeldOutPortrait, line: FilmedLine) -> Figures:
    """Animate the portrait with its own clip's tracked take, and compare its mouth with the filmed one."""
    warper, rate = held_out.animator.warper, held_out.footage.rate
    spoken = (held_out.seen.times >= line.span[0]) & (held_out.seen.times <= line.span[1])
    times, landmarks = held_out.seen.times[spoken], held_out.seen.landmarks[spoken] * Y_UP
    placements = [Placement.fitted(each, warper.rig.seen) for each in landmarks]
    rows = line.filmed.at(times)
    rows[:, columns(HEAD)] = _angles(held_out.seen, held_out)[spoken]
    drive, numbers = DrivingSignal(Take(rows, rate, Fraction(len(rows)) / rate)), range(len(rows))
    poses = held_out.animator.poses(drive, numbers, rate)

    views = [view_of(each, VIEW) for each in placements]
    film = held_out.footage.frames([round(time * rate) for time in times])
    real = np.array([view.cut(picture) for view, picture in zip(views, film, strict=True)])
    mouth = np.array([_lips(view.place(each)) for view, each in zip(views, landmarks, strict=True)])
    drawings = {
        "warp alone": map(warper.warped, poses),
        "warp and drawn teeth": map(warper.whole, poses),
        "painted": held_out.animator.frames(drive, numbers, rate),
    }
    for name, pictures in drawings.items():
        pairs = zip(poses, pictures, strict=True)
        drawn = np.array([view_of(pose.placement, VIEW).cut(picture) for pose, picture in pairs])
        yield f"mouth PSNR, {name}", psnr(drawn, real, mouth)
    yield "flicker", flicker(drawn, mouth) / flicker(real, mouth)


def _angles(drawn: Detections, held_out: HeldOutPortrait) -> np.ndarray:
    """Return (T, 3) head angles relative to the portrait's pose, from the tracker's rotations."""
    return solver.head_angles(held_out.seen.rotations[0].T @ drawn.rotations, from_mean=False)


def _lips(landmarks: np.ndarray) -> np.ndarray:
    """Return a mask of the lips and the opening between them."""
    border = np.r_[LIPS.corners[0], LIPS.above[3], LIPS.corners[1], LIPS.below[3, ::-1]]
    return cv2.fillPoly(np.zeros((VIEW, VIEW), np.uint8), [landmarks[border, :2].astype(np.int32)], 1) > 0
