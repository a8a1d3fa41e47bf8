"""Aligning and tracking sources. Both are slow, so their results are cached in a work folder."""

import json
from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import numpy as np

from ...audio.recording import load_recording
from ...capture.solver import solve
from ...capture.tracker import Detections, find_face
from ...face.take import Take
from ...progress import Progress, silently
from ...system.files import replacing
from .phones import Phone, align
from .sources import Source


def phones_of(source: Source, work: Path) -> list[Phone]:
    """Return a source's aligned phones, or none if it has no transcript or cannot be aligned."""
    if source.text is None:
        return []
    kept = work / "phones" / f"{source.name}.json"
    if not kept.exists():
        with replacing(kept) as draft:
            draft.write_text(json.dumps(align(load_recording(source.path).samples, source.text)))
    return [Phone(*phone) for phone in json.loads(kept.read_text())]


def detections_of(source: Source, work: Path) -> Detections:
    return cached_detections(source.path, work / "sightings" / f"{source.name}.npz")


def cached_detections(video: Path, kept: Path, progress: Progress = silently) -> Detections:
    if not kept.exists():
        with replacing(kept) as draft:
            np.savez(draft, **vars(find_face(video, progress)))
    with np.load(kept) as arrays:
        return Detections(**{name: array[()] for name, array in arrays.items()})


def tracks_of(sources: Sequence[Source], work: Path, rate: Fraction, progress: Progress) -> dict[Source, Take]:
    """Track each video into a take. A speaker's videos must be adjacent, and share one rest pose."""
    tracks: dict[Source, Take] = {}
    for _, group in groupby(sources, lambda source: source.speaker):
        videos = list(group)
        detections: list[Detections] = []
        for video in videos:
            progress("Tracking", (len(tracks) + len(detections)) / len(sources))
            detections.append(detections_of(video, work))
        tracks |= zip(videos, solve(detections, rate), strict=True)
    return tracks
