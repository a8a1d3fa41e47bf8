"""`lipwright evaluate --video dub`. docs/measurements.md defines each figure."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....audio.recording import load_recording
from ....capture.geometry import EYE_SPAN
from ....capture.solver import RATE
from ....capture.tracker import Y_UP
from ....direction import Direction
from ....face.take import Take
from ....layers.generation import generate
from ....layers.performance import Performance
from ....models.draw import Draw
from ....progress import Progress, silently
from ....timing import frame_count
from ....training.corpus.labels import tracks_of
from ....training.corpus.sources import Source, Split
from ....training.evaluation.measures import spoken_span
from ...crop import eye_span
from ...drive import Drive
from ...footage import back_and_forth
from ...mesh import OUTLINE
from ...opencv import cv2
from ...training.measures import flicker, judged_faces, lip_likeness, psnr, retracked
from ..canvas import CANVAS, outline
from ..network import plain_mix
from ..references import SURROUNDINGS
from ..subject import Dubbing
from ..trail import Sight
from ..weights import SHIPPED

if TYPE_CHECKING:
    from ....models.performer import Performer

CLIPS = {"test": None, "validation": 2}
"""The most of each face."""
NECK = 15
"""Millimetres under the jaw that count as the face's, since the neck must give way to a chin that moves."""

Figures = Iterator[tuple[str, float]]


class Clip(NamedTuple):
    dubbing: Dubbing
    heard: Drive
    """What the model makes of its sound."""
    filmed: Take
    span: tuple[float, float]


def evaluate(
    data: Path,
    performer: Performer,
    work: Path,
    split: Split = "test",
    weights: Path | None = None,
    progress: Progress = silently,
) -> dict[str, float]:
    """Each figure's mean over all clips, then over those of each face."""

    def prepared(sources: list[Source]) -> list[Clip]:
        clips = []
        for source, filmed in tracks_of(sources, work, RATE, progress).items():
            recording = load_recording(source.path)
            heard = Drive(Performance(generate(performer, performer.listen(recording), Draw()), Direction()))
            dubbing = Dubbing(source.path, weights=weights or SHIPPED, device=performer.device, progress=progress)
            clips.append(Clip(dubbing, heard, filmed, spoken_span(recording.samples)))
        return clips

    faces = {name: prepared(sources[: CLIPS[split]]) for name, sources in judged_faces(data, split).items()}
    turns = [(name, clip, clips[index - 1]) for name, clips in faces.items() for index, clip in enumerate(clips)]
    # Moved on by a whole speaker's clips, every line is used once, and on another's face.
    shift = max(map(len, faces.values()))
    overall, by_face = defaultdict(list), defaultdict(list)
    for done, (name, clip, other) in enumerate(turns):
        progress("Dubbing", done / len(turns))
        line = turns[(done + shift) % len(turns)][1]
        for figure, value in (*cross_dubbed(clip, line), *self_dubbed(clip, other.dubbing)):
            overall[figure].append(value)
            if split == "test":
                by_face[f"{name}: {figure}"].append(value)
    return {figure: float(np.mean(values)) for figure, values in (overall | by_face).items()}


def cross_dubbed(clip: Clip, line: Clip) -> Figures:
    """The footage says another speaker's line, from its sound alone."""
    dubbing = clip.dubbing
    numbers = range(frame_count(line.heard.duration, dubbing.rate))
    drawn = list(dubbing.frames(line.heard, numbers))
    shown = [back_and_forth(number, len(dubbing.trail)) for number in numbers]
    real = list(dubbing.footage.frames(shown))
    after, before = retracked(drawn, dubbing.rate), retracked(real, dubbing.rate)
    yield "likeness", lip_likeness(after, line.filmed, line.span)
    yield "likeness, undubbed", lip_likeness(before, line.filmed, line.span)
    yield "likeness to the take", lip_likeness(after, line.heard.take.baked(), line.span)

    outside, furthest = 0, 0.0
    for ours, theirs, *faces in zip(drawn, real, after.landmarks, before.landmarks, strict=True):
        distances = _changes_beyond(ours, theirs, np.array(faces) * Y_UP)
        outside, furthest = outside + (distances > NECK).sum(), distances.max(initial=furthest)
    yield "pixels changed outside the face", outside
    yield "furthest change from its outline, mm", furthest


def self_dubbed(clip: Clip, other: Dubbing) -> Figures:
    """The footage says its own line. All that is known of its mouth comes from another clip, or it could be copied."""
    dubbing, rate = copy.copy(clip.dubbing), clip.dubbing.rate
    dubbing.mouth, dubbing.painter = other.mouth, other.painter
    warping = copy.copy(dubbing)
    warping.painter = replace(other.painter, model=plain_mix)
    numbers = range(max(round(clip.span[0] * rate), 0), min(round(clip.span[1] * rate), len(dubbing.trail)))
    sights = list(dubbing.trail.sights(dubbing.mouth, numbers))
    real = np.array(list(dubbing.footage.frames(numbers)))
    holes = np.array([_hole(picture, sight) for picture, sight in zip(real, sights, strict=True)])
    mouth = holes > 0.5

    def pasted(reference: np.ndarray) -> np.ndarray:
        """A reference mouth, laid on by the head's pose."""
        frames = []
        for picture, sight, hole in zip(real, sights, holes, strict=True):
            crop = sight and sight.crop(SURROUNDINGS).resized(reference.shape[1::-1])
            laid = crop.paste(picture, reference, np.ones(reference.shape[:2])) if crop else picture
            frames.append(cv2.blendLinear(laid, picture, hole, 1 - hole))
        return np.array(frames)

    references = [psnr(pasted(reference), real, mouth) for reference in other.painter.sharp[::2]]
    yield "PSNR, a reference pasted", float(np.mean(references))
    yield "PSNR, the best reference pasted", max(references)
    for driver, drive in {"sound": clip.heard, "tracked take": Drive(clip.filmed)}.items():
        ours, warped = (np.array(list(each.frames(drive, numbers))) for each in (dubbing, warping))
        yield f"PSNR, from {driver}", psnr(ours, real, mouth)
        yield f"PSNR, from {driver}, warp alone", psnr(warped, real, mouth)
    yield "flicker", flicker(ours, mouth) / flicker(real, mouth)


def _hole(picture: np.ndarray, sight: Sight | None) -> np.ndarray:
    """The real lips and their margin, in 0..1."""
    if sight is None:
        return np.zeros(picture.shape[:2], np.float32)
    crop, white = sight.crop(CANVAS), np.full((*CANVAS[::-1], 3), 255, np.uint8)
    hole = outline(crop.place(sight.points), CANVAS)[..., 0]
    return crop.paste(np.zeros_like(picture), white, hole)[..., 0].astype(np.float32) / 255


def _changes_beyond(drawn: np.ndarray, real: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """For each changed pixel, its millimetres outside the outlines of the real face and the drawn one."""
    hull = cv2.convexHull(np.round(faces[:, OUTLINE, :2].reshape(-1, 2) - 0.5).astype(np.int32))
    distances = cv2.distanceTransform(cv2.fillPoly(np.ones(real.shape[:2], np.uint8), [hull], 0), cv2.DIST_L2, 0)
    return distances[(drawn != real).any(-1)] * EYE_SPAN / eye_span(faces[0])
