"""`lipwright evaluate --video dub`. docs/video-quality.md defines each figure."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from ....capture.geometry import EYE_SPAN, eye_span
from ....capture.opencv import cv2
from ....capture.tracker import Y_UP
from ....models.performer import Performer
from ....progress import Progress
from ....timing.rates import frame_count
from ....video.drive import DrivingSignal
from ....video.dub.canvas import CANVAS, outline
from ....video.dub.face_track import TrackedFace
from ....video.dub.network import SHIPPED
from ....video.dub.references import SURROUNDINGS
from ....video.dub.subject import Dubbing, back_and_forth
from ....video.mesh import OUTLINE
from ...corpus.sources import Split
from ...evaluation.measures import Figures
from ..held_out import FilmedLine, lines_by_face, tallied
from ..measures import flicker, lip_correlation, psnr, retracked

CLIPS = {"test": None, "validation": 2}
"""The most clips of each face."""
NECK = 15
"""Millimetres under the jaw that count as the face's, since the neck must give way to a chin that moves."""


def evaluate(
    data: Path, performer: Performer, work: Path, split: Split, weights: Path | None, progress: Progress
) -> dict[str, float]:
    faces = lines_by_face(data, split, CLIPS[split], performer, work, progress)
    lines = [line for own in faces.values() for line in own]
    # Shifting by a whole speaker's clips uses every line once, and on another speaker's face.
    shift = max(map(len, faces.values()))
    spoken = enumerate(lines[shift:] + lines[:shift])

    def clips() -> Iterator[tuple[str, Figures]]:
        for face, own in faces.items():
            dubbings = [Dubbing(line.source.path, weights=weights or SHIPPED, device=performer.device) for line in own]
            for index, (line, dubbing) in enumerate(zip(own, dubbings, strict=True)):
                done, other = next(spoken)
                progress("Dubbing", done / len(lines))
                yield face, chain(cross_dubbed(dubbing, other), self_dubbed(dubbing, line, dubbings[index - 1]))

    return tallied(clips(), by_face=split == "test")


def cross_dubbed(dubbing: Dubbing, line: FilmedLine) -> Figures:
    """Dub the footage with another speaker's line, from its audio alone."""
    numbers = range(frame_count(line.generated_take.duration, dubbing.rate))
    drawn = list(dubbing.frames(DrivingSignal(line.generated_take), numbers))
    shown = [back_and_forth(number, len(dubbing.track)) for number in numbers]
    real = list(dubbing.footage.frames(shown))
    after, before = retracked(drawn, dubbing.rate), retracked(real, dubbing.rate)
    yield "correlation", lip_correlation(after, line.filmed, line.span)
    yield "correlation, undubbed", lip_correlation(before, line.filmed, line.span)
    yield "correlation with the take", lip_correlation(after, line.generated_take.baked(), line.span)

    outside, furthest = 0, 0.0
    for ours, theirs, *faces in zip(drawn, real, after.landmarks, before.landmarks, strict=True):
        distances = _changes_beyond(ours, theirs, np.array(faces) * Y_UP)
        outside, furthest = outside + (distances > NECK).sum(), distances.max(initial=furthest)
    yield "pixels changed outside the face", outside
    yield "furthest change from its outline, mm", furthest


def self_dubbed(dubbing: Dubbing, line: FilmedLine, other: Dubbing) -> Figures:
    """Dub the footage with its own line. The references come from another clip, so that the mouth cannot be copied."""
    dubbing, rate = copy.copy(dubbing), dubbing.rate
    dubbing.mouth, dubbing.inpainter = other.mouth, other.inpainter
    warping = copy.copy(dubbing)
    warping.inpainter = replace(other.inpainter, model_share=0)
    numbers = range(max(round(line.span[0] * rate), 0), min(round(line.span[1] * rate), len(dubbing.track)))
    tracked_faces = list(dubbing.track.tracked_faces(dubbing.mouth, numbers))
    real = np.array(list(dubbing.footage.frames(numbers)))
    holes = np.array([_hole(picture, tracked) for picture, tracked in zip(real, tracked_faces, strict=True)])
    mouth = holes > 0.5

    def pasted(reference: np.ndarray) -> np.ndarray:
        """Paste a reference mouth on every frame, following the head's pose."""
        frames = []
        for picture, tracked, hole in zip(real, tracked_faces, holes, strict=True):
            crop = tracked and tracked.crop(SURROUNDINGS).resized(reference.shape[1::-1])
            laid = crop.paste(picture.copy(), reference, np.ones(reference.shape[:2])) if crop else picture
            frames.append(cv2.blendLinear(laid, picture, hole, 1 - hole))
        return np.array(frames)

    references = [psnr(pasted(reference), real, mouth) for reference in other.inpainter.sharp[::2]]
    yield "PSNR, a reference pasted", float(np.mean(references))
    yield "PSNR, the best reference pasted", max(references)
    for driver, drive in {
        "sound": DrivingSignal(line.generated_take),
        "tracked take": DrivingSignal(line.filmed),
    }.items():
        ours, warped = (np.array(list(each.frames(drive, numbers))) for each in (dubbing, warping))
        yield f"PSNR, from {driver}", psnr(ours, real, mouth)
        yield f"PSNR, from {driver}, warp alone", psnr(warped, real, mouth)
    yield "flicker", flicker(ours, mouth) / flicker(real, mouth)


def _hole(picture: np.ndarray, tracked: TrackedFace | None) -> np.ndarray:
    """Return a mask in 0..1 of the real lips and their margin."""
    if tracked is None:
        return np.zeros(picture.shape[:2], np.float32)
    crop, white = tracked.crop(CANVAS), np.full((*CANVAS[::-1], 3), 255, np.uint8)
    hole = outline(crop.place(tracked.points), CANVAS)[..., 0]
    return crop.paste(np.zeros_like(picture), white, hole)[..., 0].astype(np.float32) / 255


def _changes_beyond(drawn: np.ndarray, real: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Return each changed pixel's distance in millimetres outside the outlines of the real and generated faces."""
    hull = cv2.convexHull(np.round(faces[:, OUTLINE, :2].reshape(-1, 2) - 0.5).astype(np.int32))
    distances = cv2.distanceTransform(cv2.fillPoly(np.ones(real.shape[:2], np.uint8), [hull], 0), cv2.DIST_L2, 0)
    return distances[(drawn != real).any(-1)] * EYE_SPAN / eye_span(faces[0])
